//! The lines that `keep` holds in the core.

use std::ops::Range;

use super::anchors::Anchors;
use crate::diagnostic::{Reporter, quoted};
use crate::file::Text;

/// The lines of every block that has this text, however it is wrapped.
pub(super) fn blocks(anchors: &Anchors, text: &Text, report: &mut Reporter) -> Vec<Range<usize>> {
    if !report.is_phrase("`keep` text", text, &text.span) {
        return Vec::new();
    }
    let file = anchors.file;
    let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
    let pattern = regex::Regex::new(&words.join(r"\s+")).ok();
    let places = pattern.iter().flat_map(|it| it.find_iter(file.text()));
    let mut blocks = Vec::new();
    for line in places.flat_map(|place| file.lines_of(place.range())) {
        let mut block = anchors.outline.block(line);
        // Its blank line goes with it, so that it stays a paragraph of its own.
        let is_set_off = |line| line < file.line_count() && file.is_blank(line);
        block.end += usize::from(is_set_off(block.end) && is_set_off(block.start.wrapping_sub(1)));
        blocks.extend((blocks.last() != Some(&block)).then_some(block));
    }
    if blocks.is_empty() {
        let what = format!("the `keep` text {}", quoted(text));
        let fault = anchors.missing_text(&text.span, &what, text, report);
        fault.help("if the rule was reworded, copy the new text into `keep`");
    }
    blocks
}
