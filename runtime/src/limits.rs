//! The most that one request, turn or extension may bring. Past these it fails with [`Error::TooMuchInput`].

use crate::error::Error;

/// Bytes in a query.
pub const QUERY_BYTES: usize = 8 << 20;
/// Bytes in all slot items together, in all filled variables together, in one added guide, and in a
/// rendered template.
pub const HOST_TEXT_BYTES: usize = 16 << 20;
/// Guides, skills and tools in an extended prompt.
pub const UNITS: usize = 100_000;
/// Characters in the name of an added guide or toolset.
pub const NAME_CHARS: usize = 200;
/// Items in all slots together.
pub const ITEMS: usize = 100_000;
/// Steps in rendering a template: about one for each tag or operation, and in Jinja for each 64 bytes.
pub const TEMPLATE_STEPS: usize = 1_000_000;
/// A template's blocks and files inside each other. While it renders, Jinja has its own such limit.
pub const TEMPLATE_DEPTH: usize = 64;

pub(crate) fn check(what: &'static str, size: usize, limit: usize) -> Result<(), Error> {
    if size > limit {
        return Err(Error::TooMuchInput { what, size, limit });
    }
    Ok(())
}
