//! What every format of examples has in common.

use crate::file::File;

/// What a header or a JSON key may call the columns, in any case.
pub(super) const LABEL_COLUMNS: &[&str] =
    &["intent", "label", "guide", "class", "category", "意图"];
pub(super) const QUERY_COLUMNS: &[&str] = &[
    "query",
    "text",
    "example",
    "utterance",
    "question",
    "sentence",
    "message",
];
/// Marks a row of a host's log.
pub(super) const VIA_COLUMNS: &[&str] = &["via"];

pub(crate) struct Row {
    /// Where it starts, from 0.
    pub line: usize,
    pub label: String,
    pub query: String,
    /// Whether a host logged it, so that its label may name something added at run time.
    pub is_logged: bool,
}

/// The lines that are neither blank nor comments.
pub(super) fn filled_lines(file: &File) -> impl Iterator<Item = usize> + Clone {
    (0..file.line_count())
        .filter(|&line| !file.is_blank(line) && !file.line(line).trim_start().starts_with('#'))
}
