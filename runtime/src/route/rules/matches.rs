//! What the rules found in one query.

use std::ops::Range;

use super::phrases::RuleId;
use crate::route::class::ClassId;
use crate::sort::sort_by_key;
use crate::text::words::Words;

/// The findings on the last query. The next one reuses the memory.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub(super) words: Words,
    /// The keywords and patterns that matched, once each.
    pub(super) hits: Vec<(ClassId, RuleId)>,
    /// By rule: whether it is in `hits`.
    pub(super) is_hit: Vec<bool>,
    pub(super) spans: Spans,
    /// The query as one class sees it.
    pub(super) hidden: String,
}

impl Matches {
    /// Each keyword and pattern that matched, once, with its class.
    pub fn hits(&self) -> &[(ClassId, RuleId)] {
        &self.hits
    }

    /// The words of the query.
    pub fn words(&self) -> &Words {
        &self.words
    }

    /// The classes that have an `unless` phrase in the query.
    pub fn hiding(&self) -> impl Iterator<Item = ClassId> {
        self.spans.classes()
    }

    /// Replaces the contents of `out` with the same query as a class sees it: each of its `unless`
    /// phrases has become a NUL, which no word spans.
    pub fn hide(&self, class: ClassId, query: &str, out: &mut String) {
        out.clear();
        let mut copied = 0;
        for (_, span) in self.spans.of(class) {
            let bytes = self.words.source(span.clone());
            out.push_str(&query[copied..bytes.start]);
            out.push('\0');
            copied = bytes.start + query[bytes].trim_end().len();
        }
        out.push_str(&query[copied..]);
    }
}

/// The words that `unless` phrases cover.
#[derive(Clone, Debug, Default)]
pub(super) struct Spans(pub Vec<(ClassId, Range<usize>)>);

impl Spans {
    /// Sorts them and joins those that overlap, as the other methods need.
    pub fn merge(&mut self) {
        sort_by_key(&mut self.0, |(class, span)| (*class, span.start));
        self.0.dedup_by(|(class, span), (kept_class, kept)| {
            let overlaps = class == kept_class && span.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(span.end);
            }
            overlaps
        });
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.0.chunk_by(|a, b| a.0 == b.0).map(|spans| spans[0].0)
    }

    pub fn of(&self, class: ClassId) -> &[(ClassId, Range<usize>)] {
        let start = self.0.partition_point(|span| span.0 < class);
        &self.0[start..self.0.partition_point(|span| span.0 <= class)]
    }

    /// Whether a class has a span over any of these words.
    pub fn hides(&self, class: ClassId, words: Range<usize>) -> bool {
        let spans = self.of(class);
        let next = spans.get(spans.partition_point(|span| span.1.end <= words.start));
        next.is_some_and(|span| span.1.start < words.end)
    }
}
