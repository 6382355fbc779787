//! Ligatures, styled letters and their like, by the table that `data/compatibility.md` describes.

use std::cmp::Ordering;

static TABLE: &str = include_str!("../../data/compatibility.txt");

/// What a character stands for, if it is only another form of that.
pub(super) fn compatibility_form(c: char) -> Option<&'static str> {
    // A binary search, over lines of any length.
    let mut lines = TABLE;
    while !lines.is_empty() {
        let bytes = lines.as_bytes();
        let before = bytes[..bytes.len() / 2]
            .iter()
            .rposition(|&byte| byte == b'\n');
        let (earlier, rest) = lines.split_at(before.map_or(0, |at| at + 1));
        let (line, later) = rest.split_once('\n')?;
        lines = match c.cmp(&line.chars().next()?) {
            Ordering::Less => earlier,
            Ordering::Equal => return Some(&line[c.len_utf8()..]),
            Ordering::Greater => later,
        };
    }
    None
}
