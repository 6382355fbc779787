//! Finds keywords and `unless` phrases in a folded query.
//!
//! A phrase can match only where the query has the same lead: its first word, or its first
//! character if that is not part of a spaced word. The table is in buckets by that lead.

use std::ops::Range;

use super::sorted::for_each_prefix;
use crate::tables::Tables;
use crate::text::script::is_spaced_word_char;

/// The length of the lead of `text` in bytes, and its bucket among `buckets`.
#[inline(always)]
pub fn lead(text: &str, buckets: usize) -> (usize, usize) {
    let (mut length, mut hash) = (0, 0_u32);
    for c in text.chars() {
        let is_word_char = is_spaced_word_char(c);
        if is_word_char || length == 0 {
            length += c.len_utf8();
            hash = hash.rotate_left(5) ^ u32::from(c);
        }
        if !is_word_char {
            break;
        }
    }
    let spread = u64::from(hash.wrapping_mul(0x9E37_79B1));
    (length, ((spread * buckets as u64) >> 32) as usize)
}

/// Calls `found` with the row and the place of every match, overlapping ones included.
pub(super) fn scan(tables: &Tables, folded: &str, mut found: impl FnMut(usize, Range<usize>)) {
    if tables.keywords.is_empty() {
        return;
    }
    let buckets = tables.keyword_buckets.len() - 1;
    let mut start = 0;
    while start < folded.len() {
        let (length, bucket) = lead(&folded[start..], buckets);
        let on_prefix = |row: usize| {
            let end = start + tables.keywords[row].text.range().len();
            if !is_inside_word(folded, end) {
                found(row, start..end);
            }
        };
        let (starts, rest) = (
            &tables.keyword_buckets[bucket..],
            &folded.as_bytes()[start..],
        );
        for_each_prefix(
            tables,
            tables.keywords,
            starts,
            |row| row.text,
            rest,
            on_prefix,
        );
        start += length;
        start += usize::from(folded.as_bytes().get(start) == Some(&b' '));
    }
}

fn is_inside_word(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    before.ends_with(is_spaced_word_char) && after.starts_with(is_spaced_word_char)
}
