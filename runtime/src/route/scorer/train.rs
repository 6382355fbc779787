//! Moves the rows of the intents towards their examples.
//!
//! This is softmax regression with a margin, regularised towards the descriptions. It is solved by
//! coordinate ascent on the dual, which keeps a coefficient for each example and row.

use std::collections::BTreeMap;

use super::describe::Reader;
use super::meaning::{add, dot};
use super::model::word_scale;
use super::weights::Weights;
use crate::text::terms::TermKey;

const EPOCHS: usize = 4;
/// How firmly the rows are held to their descriptions.
const REGULARIZATION: f32 = 0.15;
/// How far ahead of every other row an example's own should be.
const MARGIN: f32 = 4.0;
/// The logit of "no guide is needed" where it has no examples, and its start where it has.
const NONE_LOGIT: f32 = 1.8;
const LEARNED_NONE_LOGIT: f32 = 3.1;
/// The steepest slope of the softmax, which bounds a safe step.
const CURVATURE: f32 = 0.25;
/// A row that is less likely than this is left as it is, which keeps the words' weights sparse.
const LEAST_PROBABILITY: f32 = 0.02;
/// An example is scored in full only against this many rows, and roughly against the others.
const RIVALS: usize = 24;
/// Their meaning is judged roughly: opposite signs in every dimension cost this much.
const ANGLE_LOGIT: f32 = 30.0;
/// With this many examples, an intent's description counts half.
const HALVING_EXAMPLES: f32 = 50.0;

/// An example, as the model sees it.
pub(super) struct Sample {
    row: usize,
    meaning: Vec<f32>,
    terms: Vec<(TermKey, f32)>,
}

impl Sample {
    /// The text that was just read.
    pub fn new(row: usize, reader: &Reader) -> Self {
        let features = &reader.features.list;
        let scale = word_scale(features);
        Self {
            row,
            meaning: reader.meaning.floats(),
            terms: features
                .iter()
                .map(|it| (it.key, it.weight * scale))
                .collect(),
        }
    }
}

/// For one term, the rows that have a weight for it, in order.
type Column = Vec<(usize, f32)>;

/// Trains rows against each other. The first is that of "no guide is needed".
pub(super) fn train(rows: &mut [Weights], samples: &[Sample]) {
    let mut counts = vec![0.0; rows.len()];
    samples.iter().for_each(|sample| counts[sample.row] += 1.0);
    let (mut places, mut columns) = (BTreeMap::new(), Vec::<Column>::new());
    let mut place_of = |term: TermKey, columns: &mut Vec<Column>| {
        *places.entry(term).or_insert_with(|| {
            columns.push(Column::new());
            columns.len() - 1
        })
    };
    for (row, (weights, count)) in rows.iter_mut().zip(counts).enumerate() {
        let trust = HALVING_EXAMPLES / (HALVING_EXAMPLES + count);
        weights.meaning.iter_mut().for_each(|value| *value *= trust);
        for (term, logit) in weights.terms.drain(..) {
            let place = place_of(term, &mut columns);
            columns[place].push((row, logit * trust));
        }
    }
    let mut place_terms = |sample: &Sample| -> Vec<(usize, f32)> {
        let terms = sample.terms.iter();
        terms
            .map(|&(term, value)| (place_of(term, &mut columns), value))
            .collect()
    };
    let terms: Vec<_> = samples.iter().map(&mut place_terms).collect();

    let mut trainer = Trainer {
        learns_none: samples.iter().any(|it| it.row == 0),
        logits: vec![0.0; rows.len()],
        signs: Vec::new(),
        rows,
        columns,
    };
    let mut coefficients = vec![Vec::new(); samples.len()];
    let signs: Vec<_> = samples.iter().map(|it| signs(&it.meaning)).collect();
    let mut order: Vec<usize> = (0..samples.len()).collect();
    for epoch in 0..EPOCHS {
        order.sort_by_key(|&at| shuffled(at + epoch * samples.len()));
        let rows = trainer.rows.iter();
        trainer.signs = rows.flat_map(|it| self::signs(&it.meaning)).collect();
        for &at in &order {
            trainer.step(&samples[at], &terms[at], &mut coefficients[at], &signs[at]);
        }
    }
    let columns = trainer.columns;
    for (term, place) in places {
        for &(row, logit) in &columns[place] {
            rows[row].terms.push((term, logit));
        }
    }
}

struct Trainer<'a> {
    rows: &'a mut [Weights],
    columns: Vec<Column>,
    logits: Vec<f32>,
    /// Those of each row in turn, as they were when the epoch began.
    signs: Vec<u64>,
    /// Without examples of its own, "no guide" would only learn to give way.
    learns_none: bool,
}

impl Trainer<'_> {
    /// Moves one example's coefficients towards what the present rows call for. `terms` has the
    /// places of its terms' columns.
    fn step(
        &mut self,
        sample: &Sample,
        terms: &[(usize, f32)],
        coefficients: &mut Vec<(usize, f32)>,
        signs: &[u64],
    ) {
        self.logits.fill(0.0);
        let mut squared_length = dot(&sample.meaning, &sample.meaning);
        for &(place, value) in terms {
            squared_length += value * value;
            add_column(&mut self.logits, &self.columns[place], value);
        }
        let mut rivals = self.rivals(signs);
        rivals.extend([0, sample.row]);
        rivals.extend(coefficients.iter().map(|it| it.0));
        rivals.sort_unstable();
        rivals.dedup();
        self.logits[0] += if self.learns_none {
            LEARNED_NONE_LOGIT
        } else {
            NONE_LOGIT
        };
        self.logits[sample.row] -= MARGIN;
        let logit = |&row: &usize| self.logits[row] + dot(&self.rows[row].meaning, &sample.meaning);
        let probabilities = softmax(rivals.iter().map(logit).collect());

        let rate = 1.0 / (REGULARIZATION + CURVATURE * squared_length);
        let mut changes = Column::new();
        for (row, probability) in rivals.into_iter().zip(probabilities) {
            let error = f32::from(row == sample.row) - probability;
            let is_fixed = row == 0 && !self.learns_none;
            if !is_fixed && (error != 0.0 || coefficients.iter().any(|it| it.0 == row)) {
                let coefficient = entry(coefficients, row);
                let change = rate * (error - REGULARIZATION * *coefficient);
                *coefficient += change;
                add(&mut self.rows[row].meaning, &sample.meaning, change);
                changes.push((row, change));
            }
        }
        for &(place, value) in terms {
            merge_column(&mut self.columns[place], &changes, value);
        }
    }

    /// The rows that are likely to score best, by the logits of the words and a rough angle.
    fn rivals(&self, signs: &[u64]) -> Vec<usize> {
        let per_bit = ANGLE_LOGIT / (64 * signs.len().max(1)) as f32;
        let (mut best, mut least) = (Column::new(), f32::MIN);
        let (mut logits, mut others, mut row) = (&*self.logits, &*self.signs, 0);
        while let [logit, rest @ ..] = logits {
            let (mut own, mut bits) = (signs, 0);
            while let ([a, own_rest @ ..], [b, others_rest @ ..]) = (own, others) {
                bits += (*a ^ *b).count_ones();
                (own, others) = (own_rest, others_rest);
            }
            let rough = *logit - per_bit * bits as f32;
            if rough > least {
                best.insert(best.partition_point(|it| it.1 >= rough), (row, rough));
                best.truncate(RIVALS);
                least = best.get(RIVALS - 1).map_or(least, |it| it.1);
            }
            (logits, row) = (rest, row + 1);
        }
        best.into_iter().map(|it| it.0).collect()
    }
}

// These two and `rivals` use `while` and patterns, which are several times as fast in an unoptimised build script.

fn add_column(logits: &mut [f32], mut column: &[(usize, f32)], times: f32) {
    while let [(row, logit), rest @ ..] = column {
        logits[*row] += *logit * times;
        column = rest;
    }
}

fn merge_column(column: &mut Column, mut changes: &[(usize, f32)], times: f32) {
    let (mut entries, mut at) = (column.as_mut_slice(), 0);
    while let [(row, change), rest @ ..] = changes {
        // A common word has a weight in most rows.
        while at + 32 < entries.len() && entries[at + 32].0 < *row {
            at += 32;
        }
        while at < entries.len() && entries[at].0 < *row {
            at += 1;
        }
        if at == entries.len() || entries[at].0 != *row {
            column.insert(at, (*row, 0.0));
            entries = column;
        }
        entries[at].1 += *change * times;
        changes = rest;
    }
}

/// The value of a row in a list that is sorted by row.
fn entry(list: &mut Vec<(usize, f32)>, row: usize) -> &mut f32 {
    let at = list.partition_point(|entry| entry.0 < row);
    if list.get(at).is_none_or(|entry| entry.0 != row) {
        list.insert(at, (row, 0.0));
    }
    &mut list[at].1
}

/// Probabilities, with the unlikely ones left out.
fn softmax(mut values: Vec<f32>) -> Vec<f32> {
    let best = values.iter().copied().fold(f32::MIN, f32::max);
    for value in &mut values {
        // The library's `exp` differs between platforms. This is (1 + x/256)²⁵⁶.
        let odds = (0..8).fold((1.0 + (*value - best) / 256.0).max(0.0), |it, _| it * it);
        *value = if odds < LEAST_PROBABILITY { 0.0 } else { odds };
    }
    let total: f32 = values.iter().sum();
    values.into_iter().map(|odds| odds / total).collect()
}

/// A bit for each dimension. The share of bits that differ gives the angle between two vectors.
fn signs(values: &[f32]) -> Vec<u64> {
    let bits = |chunk: &[f32]| (chunk.iter()).fold(0, |bits, &it| bits << 1 | u64::from(it > 0.0));
    values.chunks(64).map(bits).collect()
}

/// A fixed order that looks random.
fn shuffled(number: usize) -> u64 {
    let mixed = (number as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
