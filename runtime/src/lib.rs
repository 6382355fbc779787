//! Gives each request only the rules of a system prompt that it needs, within a budget.
//!
//! `promptfold-build` or `promptfold-macros` cuts the prompt file into a core and guides at build
//! time. This crate reads the tables that they generate, and does no I/O.
//!
//! Start from the generated `PROMPT`, a [`Prompt`]: [`Prompt::request`] renders one system prompt,
//! and [`Prompt::conversation`] starts a [`Conversation`], which suits chats and agent loops.
//!
//! # Features
//!
//! - `tiktoken` (default) counts the host's text with `o200k_base` or `cl100k_base`.
//! - `tokenizer-json` counts it with a `tokenizer.json`.
//! - `skills` reads folders of Agent Skills.
//!
//! A prompt that needs a missing feature fails to compile, and the error names the feature.

mod conversation;
mod error;
mod item;
pub mod limits;
mod monitor;
mod names;
mod prompt;
pub mod provider;
mod render;
pub mod request;
mod route;
mod select;
mod tools;
mod workspace;

// Shared with the compiler and the generated code, which are pinned to this exact version.
#[doc(hidden)]
pub mod learned;
#[doc(hidden)]
pub mod read;
#[doc(hidden)]
pub mod tables;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod tokens;

pub use conversation::{Conversation, Gate, Held, Loaded, State, ToolCall};
pub use error::Error;
pub use item::Item;
pub use monitor::{Monitor, Record, Totals};
pub use names::{Addition, ByName, Key, KeyRef, Names};
pub use prompt::{GuideInfo, Prompt};
pub use render::{Blocks, Limit, Part, Reason, Rendered};
pub use request::Request;
pub use route::{IntentScore, Route};
pub use tables::{Budget, Kind};
pub use tools::{LOAD_GUIDE, Tool};

/// Includes the code that `promptfold_build::compile` generated, by the manifest's file stem.
///
/// Give each prompt a module of its own, as in `mod assistant { include_prompt!("assistant"); }`.
#[macro_export]
macro_rules! include_prompt {
    ($stem:literal) => {
        use $crate as rt;
        include!(concat!(
            env!(
                "OUT_DIR",
                "`include_prompt!` needs a build.rs that calls `promptfold_build::compile`"
            ),
            "/promptfold/",
            $stem,
            ".rs"
        ));
    };
}
