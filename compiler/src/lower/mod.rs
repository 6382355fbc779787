//! From the checked form to the runtime's tables.

pub(crate) mod catalog;
pub(crate) mod counts;
pub(crate) mod routing;
mod template;
