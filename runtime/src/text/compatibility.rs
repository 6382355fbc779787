//! Ligatures, styled letters and their like, by the table that `data/compatibility.md` describes.

use std::cmp::Ordering;

static TABLE: &str = include_str!("../../data/compatibility.txt");

/// What a character stands for, if it is only another form of that: its first character, and the rest.
pub(super) fn compatibility_form(c: char) -> Option<(char, &'static str)> {
    // A binary search, over lines of any length.
    let (mut lines, mut before, mut is_in_run) = (TABLE, None, false);
    while !lines.is_empty() {
        let bytes = lines.as_bytes();
        let start = bytes[..bytes.len() / 2]
            .iter()
            .rposition(|&byte| byte == b'\n');
        let (earlier, rest) = lines.split_at(start.map_or(0, |at| at + 1));
        let (line, later) = rest.split_once('\n')?;
        let mut chars = line.chars();
        let (listed, first) = (chars.next()?, chars.next());
        match (c.cmp(&listed), first) {
            (Ordering::Equal, Some(first)) => return Some((first, chars.as_str())),
            (Ordering::Greater, _) => (lines, before) = (later, first.zip(Some(listed))),
            _ => (lines, is_in_run) = (earlier, first.is_none()),
        }
    }
    let (first, listed) = before.filter(|_| is_in_run)?;
    Some((
        char::from_u32(first as u32 + (c as u32 - listed as u32))?,
        "",
    ))
}
