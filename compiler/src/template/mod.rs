//! A source that is a template: its files, and the one text in which anchors are resolved.
//!
//! Nothing here renders. The scanners (`jinja`, `handlebars`) only find where each tag is and what
//! kind it is, and the engine itself judges the syntax. `load` reads each file into a `tree`, and
//! `expand` writes the trees out as one text.

mod bodies;
mod expand;
mod expansion;
mod handlebars;
mod includes;
mod jinja;
mod load;
mod parse;
mod scan;
mod scopes;
mod settings;
mod tree;
mod writer;

pub(crate) use expansion::Expansion;
pub(crate) use load::read;
pub(crate) use parse::engine_name;
pub(crate) use scopes::Scopes;
pub(crate) use tree::{Kind, Node, NodeId, Parsed};
