//! Running totals over a query's tokens, from which any span is scored without reading it again.

use std::ops::Range;

use super::Model;
use super::features::{Gap, LENGTH_PRIOR, tokens};
use crate::text::script::is_spaced_word_char;

/// How much is read at each end of a long text. People put their request before or after what they
/// paste, and the pasted text would match something in every guide.
const EDGE_BYTES: usize = 600;
/// The least that a term must add to an intent to count as being about it.
const ANCHOR_AMOUNT: f32 = 0.3;

#[derive(Clone, Debug, Default)]
pub(super) struct Totals {
    /// One for each intent, and a last one for "no guide is needed".
    columns: usize,
    /// For each token boundary, a row of the sums of all weights before it.
    sums: Vec<f32>,
    /// For each token boundary, the squared length of all features before it.
    squared_lengths: Vec<f32>,
    /// For each token, what precedes it.
    gaps: Vec<Gap>,
    /// For each column, the most that one term added to it.
    best_terms: Vec<f32>,
}

/// The start and the end of a long text, cut between words; or a short text and an empty string.
pub(super) fn edges(text: &str) -> [&str; 2] {
    if text.len() <= 2 * EDGE_BYTES {
        return [text, ""];
    }
    let head = (0..=EDGE_BYTES).rev().find_map(|end| text.get(..end));
    let tail = (text.len() - EDGE_BYTES..text.len()).find_map(|start| text.get(start..));
    let [head, tail] = [head, tail].map(Option::unwrap_or_default);
    [
        head.trim_end_matches(is_spaced_word_char),
        tail.trim_start_matches(is_spaced_word_char),
    ]
}

impl Totals {
    /// Replaces the totals with those of `folded`.
    pub(super) fn read(&mut self, model: &Model, folded: &str) {
        self.columns = model.intents as usize + 1;
        for row in [&mut self.sums, &mut self.best_terms] {
            row.clear();
            row.resize(self.columns, 0.0);
        }
        self.gaps.clear();
        self.squared_lengths.clear();
        self.squared_lengths.push(0.0);

        let mut squared_length = 0.0;
        for edge in edges(folded) {
            let mut least_gap = Gap::Sentence;
            for token in tokens(edge) {
                let row_start = self.sums.len();
                self.sums.extend_from_within(row_start - self.columns..);
                let sums = &mut self.sums[row_start..];
                let best_terms = &mut self.best_terms[..];
                squared_length += model.weigh(&token, |row, value, is_term| {
                    row.apply(value, sums, |sum, amount| *sum += amount);
                    if is_term {
                        row.apply(value, best_terms, |best, amount| *best = best.max(amount));
                    }
                });
                self.squared_lengths.push(squared_length);
                self.gaps.push(token.gap().max(least_gap));
                least_gap = Gap::None;
            }
        }
    }

    /// For each token, what precedes it.
    pub(super) fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The logits of a range of tokens.
    #[inline(always)]
    pub(super) fn span(&self, tokens: Range<usize>) -> Span<'_> {
        let row = |boundary: usize| &self.sums[boundary * self.columns..][..self.columns];
        let squared_length = self.squared_lengths[tokens.end] - self.squared_lengths[tokens.start];
        Span {
            start: row(tokens.start),
            end: row(tokens.end),
            scale: 1.0 / (squared_length + LENGTH_PRIOR).sqrt(),
        }
    }

    /// Whether a term speaks for the intent, rather than only common words and parts of words.
    pub(super) fn is_anchored(&self, intent: usize) -> bool {
        self.best_terms[intent] >= ANCHOR_AMOUNT
    }
}

/// A run of tokens, scored as if it were the whole query. A logit of 0 means no evidence.
pub(super) struct Span<'a> {
    start: &'a [f32],
    end: &'a [f32],
    scale: f32,
}

impl Span<'_> {
    #[inline]
    pub(super) fn logit(&self, column: usize) -> f32 {
        let sums = self.end.get(column).zip(self.start.get(column));
        sums.map_or(0.0, |(end, start)| (end - start) * self.scale)
    }

    /// The logit for "no guide is needed".
    pub(super) fn none_logit(&self) -> f32 {
        self.logit(self.end.len() - 1)
    }

    /// Whether any logit is this high. Unlike [`best`](Self::best), it runs on many columns at once.
    #[inline]
    pub(super) fn reaches(&self, bar: f32) -> bool {
        let sums = self.end.iter().zip(self.start);
        sums.fold(false, |found, (end, start)| {
            found | ((end - start) * self.scale >= bar)
        })
    }

    /// The first intent with the highest logit, and that logit, if any is positive.
    pub(super) fn best(&self) -> Option<(usize, f32)> {
        let intents = &self.end[..self.end.len() - 1];
        let (mut winner, mut highest) = (0, 0.0);
        for (intent, (end, start)) in intents.iter().zip(self.start).enumerate() {
            if end - start > highest {
                (winner, highest) = (intent, end - start);
            }
        }
        (highest > 0.0).then_some((winner, highest * self.scale))
    }
}
