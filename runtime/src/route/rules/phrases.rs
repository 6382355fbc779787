//! Finds keywords and `unless` phrases among the words of a query.
//!
//! The phrases form a tree with a word on each edge. An edge is stored under a 64-bit hash of its
//! path, so a word of the query costs one look-up however many phrases there are.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::stem::{Inflection, Suffix, stem};
use crate::text::words::{Gap, WordKind, Words};

/// Most words of a query should meet an empty bucket.
const BUCKETS_PER_EDGE: usize = 3;
/// The most parts of a name in camel case that are also read as one word, like "Git" and "Hub".
const MOST_JOINED_PARTS: usize = 6;
/// After one of these a word is often part of an idiom, which has no other form.
const PREPOSITIONS: [&str; 8] = ["at", "by", "for", "in", "of", "on", "to", "under"];
const ROOT: u64 = 0;

/// A keyword's, pattern's or `unless` phrase's place among the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub u32);

/// The tree of phrases.
#[derive(Clone, Debug, Default)]
pub struct Phrases {
    /// Sorted by key.
    pub edges: Cow<'static, [Edge]>,
    /// The edge at which each equal share of the keys starts, then their end.
    pub buckets: Cow<'static, [u32]>,
}

/// One word of a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// A hash of the edges before it and of the word's stem.
    pub key: u64,
    /// A bit for each inflection that the word may have.
    pub inflections: u8,
    /// The rule whose phrase ends here, or `None` for an edge on which phrases go on.
    pub rule: Option<RuleId>,
}

impl Edge {
    /// Where it leads.
    fn node(&self) -> u64 {
        mix(self.key, self.inflections.into())
    }
}

/// Appends the edges of a phrase. A name in camel case is added whole, and in its parts.
pub(super) fn add_edges(edges: &mut Vec<Edge>, rule: RuleId, phrase: &str, is_unless: bool) {
    let words = Words::new(phrase);
    for most_parts in [MOST_JOINED_PARTS, 1] {
        let (mut node, mut next, mut previous) = (ROOT, 0, "");
        while next < words.len() {
            let start = after_joiners(&words, next).unwrap_or(next);
            let end = word_ends(&words, start)
                .take(most_parts)
                .last()
                .unwrap_or(start + 1);
            let word = words.joined(start..end);
            let (key, inflection) = key(&words, node, next, start..end);
            // `Windows` and `ups` are names, and `in stock` is not about "investing in stocks".
            let is_name =
                word.len() <= 3 || phrase[words.source(start..end)].contains(char::is_uppercase);
            let is_fixed =
                is_name && inflection.is_plural || is_unless && PREPOSITIONS.contains(&previous);
            let edge = Edge {
                key,
                inflections: if is_fixed {
                    bit(inflection)
                } else {
                    related(inflection.suffix)
                },
                rule: (end == words.len()).then_some(rule),
            };
            edges.push(edge);
            (node, next, previous) = (edge.node(), end, word);
        }
    }
}

fn bit(inflection: Inflection) -> u8 {
    1 << (2 * inflection.suffix as u8 + u8::from(inflection.is_plural))
}

/// The inflections that a keyword with this suffix stands for. `book` finds "booking", but
/// `meeting` does not find "meet", nor `paste` "past".
fn related(suffix: Suffix) -> u8 {
    let both_numbers = |suffix| {
        bit(Inflection {
            is_plural: false,
            suffix,
        }) * 0b11
    };
    match suffix {
        Suffix::Ed => u8::MAX,
        _ => both_numbers(suffix) | both_numbers(Suffix::Ed) | both_numbers(Suffix::Ing),
    }
}

impl Phrases {
    /// Takes edges that are sorted.
    pub(super) fn new(edges: Vec<Edge>) -> Self {
        let count = edges.len() * BUCKETS_PER_EDGE;
        let start = |of| edges.partition_point(|edge| bucket(edge.key, count) < of) as u32;
        let buckets = (0..=count).map(start).collect();
        let edges = edges.into();
        Self { edges, buckets }
    }

    /// Calls `found` with the rule and the words of every match, overlapping ones included.
    pub(super) fn scan(&self, words: &Words, found: &mut dyn FnMut(RuleId, Range<usize>)) {
        if !self.edges.is_empty() {
            for first in 0..words.len() {
                self.follow(words, ROOT, first, first, &mut |rule, end| {
                    found(rule, first..end)
                });
            }
        }
    }

    /// Takes each edge from `node` that fits the word at `start`. The words before `next` led here.
    fn follow(
        &self,
        words: &Words,
        node: u64,
        next: usize,
        start: usize,
        found: &mut dyn FnMut(RuleId, usize),
    ) {
        for end in word_ends(words, start).take(MOST_JOINED_PARTS) {
            let (key, inflection) = key(words, node, next, start..end);
            let bucket = bucket(key, self.buckets.len() - 1);
            for edge in
                &self.edges[self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize]
            {
                match edge.rule {
                    _ if edge.key != key || edge.inflections & bit(inflection) == 0 => {}
                    Some(rule) => found(rule, end),
                    None => {
                        for start in after_joiners(words, end).into_iter().chain([end]) {
                            self.follow(words, edge.node(), end, start, found);
                        }
                    }
                }
            }
        }
    }
}

/// Where a word that starts here can end: after each part of a name in camel case.
#[inline]
fn word_ends(words: &Words, start: usize) -> impl Iterator<Item = usize> {
    let is_spaced = move |index| words.kind(index) == Some(WordKind::Spaced);
    let goes_on = move |at| is_spaced(start) && is_spaced(at) && words.gap(at) == Gap::None;
    (start + 1..=words.len()).take_while(move |&end| end == start + 1 || goes_on(end - 1))
}

/// If one or two hyphens or underscores at `next` join two words, the second word. They count as a blank.
fn after_joiners(words: &Words, next: usize) -> Option<usize> {
    let touching = |index| words.get(index).filter(|word| word.gap == Gap::None);
    let is_joiner =
        |&index: &usize| touching(index).is_some_and(|word| matches!(word.text, "-" | "_"));
    let after = next + (next..next + 2).take_while(is_joiner).count();
    let sides = [words.get(next.checked_sub(1)?)?, touching(after)?];
    (after > next && sides.iter().all(|word| word.kind != WordKind::Symbol)).then_some(after)
}

/// The key of the edge from `node` for a word, when the words before `next` led to that node.
#[inline]
fn key(words: &Words, node: u64, next: usize, word: Range<usize>) -> (u64, Inflection) {
    // A blank matters beside a symbol, as in ". net", and inside unspaced text. People differ on
    // whether one parts Latin from Chinese.
    let is_apart = node != ROOT
        && (word.start > next || words.gap(next) != Gap::None)
        && match [next - 1, word.start].map(|index| words.kind(index)) {
            [Some(WordKind::Symbol), _] | [_, Some(WordKind::Symbol)] => true,
            kinds => !kinds.contains(&Some(WordKind::Spaced)),
        };
    let (stem, inflection) = stem(words.joined(word));
    (mix(node ^ u64::from(is_apart), stem.key()), inflection)
}

fn mix(first: u64, second: u64) -> u64 {
    (first.rotate_left(29) ^ second).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Rises with the key, so that sorted edges are in their buckets.
fn bucket(key: u64, buckets: usize) -> usize {
    (((key >> 32) * buckets as u64) >> 32) as usize
}
