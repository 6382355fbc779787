//! HTML comments, which may hold whole sections.

use std::ops::Range;

/// The bytes of each closed comment whose `<!--` is accepted.
///
/// A comment that was never closed must not take the sections after it. So it ends at no later
/// comment's `-->`, and past a heading at no `-->` that reads as an arrow.
pub(super) fn find(text: &str, can_open: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let starts: Vec<usize> = text.match_indices("<!--").map(|found| found.0).collect();
    let limits = starts.iter().skip(1).copied().chain([text.len()]);
    let comment = |(&start, limit): (&usize, usize)| {
        let (inside, after) = text[start..limit].split_once("-->")?;
        let ends_line = after.trim_start_matches([' ', '\t']).starts_with('\n') || after.is_empty();
        let is_closed = ends_line || inside.ends_with('\n') || !inside.contains("\n#");
        (is_closed && can_open(start)).then(|| start..limit - after.len())
    };
    starts.iter().zip(limits).filter_map(comment).collect()
}
