//! Prefix search in a sorted table, which serves as a trie without being stored as one.

use crate::tables::{Span, Tables};

/// Up to this many rows, comparing each is quicker than narrowing them down.
const FEW_ROWS: usize = 8;

/// Calls `found` with the id of each row of a bucket whose key is a prefix of `text`, shortest first.
/// `starts` begins with the row at which that bucket starts and the one at which the next does.
#[inline(always)]
pub(super) fn for_each_prefix<T>(
    tables: &Tables,
    rows: &[T],
    starts: &[u32],
    key: impl Fn(&T) -> Span,
    text: &[u8],
    mut found: impl FnMut(usize),
) {
    let pool = tables.text.as_bytes();
    let (mut low, mut high, mut depth) = (starts[0] as usize, starts[1] as usize, 0);
    // The rows in low..high all start with the first `depth` bytes of the text.
    while high - low > FEW_ROWS {
        if key(&rows[low]).range().len() == depth {
            found(low);
            low += 1;
            continue;
        }
        let Some(byte) = text.get(depth).copied() else {
            return;
        };
        let byte_of = |row: &T| pool[key(row).0 as usize + depth];
        if byte_of(&rows[low]) != byte {
            low += rows[low..high].partition_point(|row| byte_of(row) < byte);
        }
        if byte_of(&rows[high - 1]) != byte {
            high = low + rows[low..high].partition_point(|row| byte_of(row) == byte);
        }
        depth += 1;
    }
    for (id, row) in (low..).zip(&rows[low..high]) {
        let key = &pool[key(row).range()];
        // Neighbours in the table start alike, so the end tells them apart sooner.
        if let Some(start) = text.get(..key.len())
            && start.last() == key.last()
            && start == key
        {
            found(id);
        }
    }
}
