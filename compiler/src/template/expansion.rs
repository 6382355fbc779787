//! A template as one text, with the place of each tag and line in it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use promptfold::private::Engine;

use super::scopes::Scopes;
use super::tree::{Kind, NodeId, Parsed};
use crate::file::File;

#[derive(Debug)]
pub(crate) struct Expansion {
    pub engine: Engine,
    /// The source comes first.
    pub files: Vec<Parsed>,
    /// The expanded text.
    pub file: Arc<File>,
    pub scopes: Scopes,
    /// In the order of the expanded text.
    pub visits: Vec<Visit>,
    /// The files that are imported or that recurse. No visit shows where all of their text goes, so
    /// all of it counts as captured.
    pub captured_files: HashSet<usize>,
}

/// One place of a node in the expanded text. The nodes of a file that is included twice have two.
#[derive(Debug)]
pub(crate) struct Visit {
    pub file: usize,
    pub node: NodeId,
    pub kind: Kind,
    /// Of a block, its first tag.
    pub span: Range<usize>,
    /// The visit of the tag that prints its file or its body.
    pub caller: Option<usize>,
    /// Whether the template can read its text back, as that of a macro or a filter block.
    pub is_captured: bool,
}

impl Expansion {
    /// The visits that start in these bytes of the expanded text.
    pub fn visits_in(&self, span: Range<usize>) -> &[Visit] {
        let before = |at| self.visits.partition_point(|visit| visit.span.start < at);
        &self.visits[before(span.start)..before(span.end)]
    }

    /// The literal text of the first line in these stretches that has words, with `…` for each value.
    pub fn first_line(&self, spans: impl Iterator<Item = Range<usize>>) -> String {
        let text = self.file.text();
        let line = |number| {
            let (mut line, mut end) = (String::new(), 0);
            for visit in self.visits_in(self.file.line_span(number)) {
                line.extend((end < visit.span.start && !line.is_empty()).then_some(' '));
                line.push_str(match visit.kind {
                    Kind::Text => &text[visit.span.clone()],
                    Kind::Value => "…",
                    _ => "",
                });
                end = visit.span.end;
            }
            line
        };
        let mut lines = spans.flat_map(|span| self.file.lines_of(span)).map(line);
        lines
            .find(|line| line.contains(char::is_alphanumeric))
            .unwrap_or_default()
    }
}
