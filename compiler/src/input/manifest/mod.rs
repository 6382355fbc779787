//! The manifest as it is written.

mod keys;
mod parse;
mod shapes;

#[cfg(feature = "schema")]
pub use keys::json_schema;
pub(crate) use keys::{
    Anchor, Check, Engine, Guide, Intent, Manifest, Regex, Template, ToolEntry, Variable,
};
pub(crate) use parse::parse;
pub(crate) use shapes::TextOr;
