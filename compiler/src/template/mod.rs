//! A source that is a template: its files, and the one text in which anchors are resolved.
//!
//! Nothing here renders. The scanners only find where each tag is and what kind it is, and the
//! engine itself judges the syntax.

mod expand;
mod handlebars;
mod includes;
mod jinja;
mod load;
mod scan;
mod scopes;
mod tree;

pub(crate) use expand::Expansion;
pub(crate) use load::{engine_name, read};
pub(crate) use scopes::Scopes;
pub(crate) use tree::{Kind, Node, NodeId, Parsed};
