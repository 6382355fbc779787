//! The most that one request, turn or extension may bring. Past these it fails with [`Error::TooMuchInput`].

use crate::error::Error;

/// Bytes in a query.
pub const QUERY_BYTES: usize = 8 << 20;
/// Bytes in all slot items together, in all filled variables together, and in one added guide.
pub const HOST_TEXT_BYTES: usize = 16 << 20;
/// Guides, skills and tools in an extended prompt.
pub const UNITS: usize = 100_000;
/// Characters in the name of an added guide or toolset.
pub const NAME_CHARS: usize = 200;
/// Items in all slots together.
pub const ITEMS: usize = 100_000;

pub(crate) fn check(what: &'static str, size: usize, limit: usize) -> Result<(), Error> {
    if size > limit {
        return Err(Error::TooMuchInput { what, size, limit });
    }
    Ok(())
}
