//! Cuts a system prompt into a core and guides at build time, and proves that nothing was lost.
//!
//! A build script calls [`compile`]. [`Compiled`] does the same in memory, for tools and tests.
//!
//! # Features
//!
//! - `tokenizer-json` accepts the path of a `tokenizer.json` as the manifest's `tokenizer`.
//! - `schema` adds `json_schema`, the manifest's JSON Schema.
//! - `jinja` and `handlebars` accept a `template` of that kind.

// `pipeline` runs the stages in order. Start reading there.
mod advice;
mod compiled;
mod diagnostic;
#[doc(hidden)]
pub mod drafting;
mod emit;
mod file;
mod ids;
mod input;
mod inspect;
mod ir;
pub mod limits;
mod lower;
mod outline;
mod pattern;
mod pipeline;
mod prose;
mod resolve;
mod script;
mod slice;
mod template;
mod verify;

pub use compiled::Compiled;
pub use diagnostic::{Advice, Diagnostic, Faults, printable};
pub use file::{File, read_bounded};
pub use input::Reader;
#[cfg(feature = "schema")]
pub use input::manifest::json_schema;
pub use inspect::{Coverage, EarlyVariable, IntentInfo, ToolInfo};
pub use ir::{Example, Step};
pub use script::{compile, compile_as};
pub use verify::{CheckLimit, CheckOutcome, CheckRequest, PartSize};
