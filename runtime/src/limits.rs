//! The most that one request or turn may bring. Past these it fails with [`Error::TooMuchInput`].

use crate::error::Error;

/// Bytes in a query.
pub const QUERY_BYTES: usize = 8 << 20;
/// Bytes in all slot items together, and in all filled variables together.
pub const HOST_TEXT_BYTES: usize = 16 << 20;
/// Items in all slots together.
pub const ITEMS: usize = 100_000;

pub(crate) fn check(what: &'static str, size: usize, limit: usize) -> Result<(), Error> {
    if size > limit {
        return Err(Error::TooMuchInput { what, size, limit });
    }
    Ok(())
}
