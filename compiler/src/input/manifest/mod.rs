//! The manifest as it is written.

mod keys;
mod parse;
mod shapes;

#[cfg(feature = "schema")]
pub use keys::json_schema;
pub(crate) use keys::{Anchor, Check, Guide, Intent, Manifest, Regex, ToolEntry, Variable};
pub(crate) use parse::parse;
pub(crate) use shapes::TextOr;
