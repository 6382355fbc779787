//! Gives each request only the rules of a system prompt that it needs, within a budget.
//!
//! `promptfold-build` or `promptfold-macros` cuts the prompt file into a core and guides at build
//! time. This crate reads the tables that they generate. [`Prompt::extend`] adds skills, tools and
//! a template's values at run time.
//!
//! Start from the generated `PROMPT`, a [`Prompt`]: [`Prompt::request`] renders one system prompt,
//! and [`Prompt::conversation`] starts a [`Conversation`], which suits chats and agent loops.
//!
//! # Features
//!
//! - `tiktoken` (default) counts the host's text with `o200k_base` or `cl100k_base`.
//! - `tokenizer-json` counts it with a `tokenizer.json`.
//! - `skills` reads folders of Agent Skills.
//! - `encoder` runs a sentence-transformers model, for [`Extension::encoder`].
//! - `jinja` and `handlebars` render templates of that kind, and re-export their engine.
//!
//! A prompt that needs a missing feature fails to compile, and the error names the feature.

// Each module uses only those above it. Those that allow missing docs are reached through `private`.
mod error;
pub mod limits;
mod sort;
#[allow(missing_docs)]
mod text;

mod read;

#[allow(missing_docs)]
mod catalog;
mod item;
#[allow(missing_docs)]
mod route;
#[allow(missing_docs)]
mod tables;

mod classes;
#[allow(missing_docs)]
mod template;

mod assemble;
mod explain;
mod monitor;
mod names;
pub mod request;

mod conversation;
mod prompt;

mod extend;
pub mod provider;

#[doc(hidden)]
pub mod private;

pub use assemble::account::{Part, Reason};
pub use assemble::piece::Limit;
pub use assemble::rendered::{Blocks, Rendered};
pub use catalog::contents::Budget;
pub use catalog::tool::{LOAD_GUIDE, Tool};
pub use catalog::unit::{Kind, Origin};
pub use conversation::chat::{Conversation, OwnedConversation};
pub use conversation::gate::{Gate, Held, Loaded, Miss, ToolCall};
pub use conversation::history::Message;
pub use conversation::state::State;
pub use error::{Error, Problem};
pub use explain::{Found, IntentScore, Route};
pub use extend::Extension;
pub use item::Item;
pub use monitor::{Monitor, Record, Totals};
pub use names::{Addition, ByName, Key, Names, Takes};
pub use prompt::{GuideInfo, OwnedPrompt, Prompt};
pub use request::Request;
pub use route::encoder::{Encoder, EncoderError};
#[cfg(feature = "encoder")]
pub use route::sentence_transformer::SentenceTransformer;
pub use tables::{Borrowed, Handle, Lends, Shared};

#[cfg(feature = "handlebars")]
pub use handlebars;
#[cfg(feature = "jinja")]
pub use minijinja;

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
