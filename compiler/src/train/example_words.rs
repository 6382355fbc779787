//! Turns the classifier into rows of weights.
//!
//! A text's meaning is a sum over its words, so the directions fold into a weight for each word,
//! whether or not an example has it. The runtime so needs neither the vectors nor the lexicon.

use promptfold::private::learned::table::NewRow;

use super::classifier::{Classifier, Weights, add_to_logits, strongest};
use super::dataset::Dataset;

/// Smaller weights are left out of the table.
const LEAST_WEIGHT: f32 = 0.25;
/// The same for a word of the lexicon, which has a small weight for every column.
const LEAST_WORD_WEIGHT: f32 = 0.5;
/// The most weights of such a word, which bounds the time to route it.
const WORD_WIDTH: usize = 40;
/// The most weights of a word that no example has. Its likeness to more columns is chance...
const UNSEEN_WIDTH: usize = 4;
/// ...and so is a smaller weight.
const LEAST_UNSEEN_WEIGHT: f32 = 0.7;
/// Such words get rows until all tables together have this size...
const TARGET_BYTES: usize = 280_000;
/// ...or this size for each column, if that is more.
const TARGET_BYTES_PER_COLUMN: usize = 8_000;
/// They always get this much room, so that many examples or long guides do not crowd them out...
const LEAST_UNSEEN_BYTES: usize = 30_000;
/// ...and never more than this, since further words seldom occur.
const MOST_UNSEEN_BYTES: usize = 130_000;
/// Queries seldom have rare words: one of this rank needs twice the weight of the most frequent
/// one to get a row.
const RARE_RANK: f32 = 8000.0;
/// Few examples cover less of a new query, so weights are scaled by `1 + this / (examples + 2)`.
const SCARCITY_BOOST: f32 = 3.5;
/// With no examples of what needs no guide, this share of a feature's best weight counts for that
/// instead. So features that agree on an intent select it, and scattered ones do not.
const SCATTER_SHARE: f32 = 0.36;
/// That share falls as such examples are added, and is halved by this many.
const HALVING_EXAMPLES: f32 = 5.0;

/// The rows of the table of example weights. The other table takes `other_bytes`.
pub(super) fn rows(dataset: &Dataset, allowances: &[f32], other_bytes: usize) -> Vec<NewRow> {
    if dataset.samples.is_empty() {
        return Vec::new();
    }
    let classifier = Classifier::fit(dataset);
    let calibration = Calibration::new(&dataset.example_counts, allowances);
    let mut rows = Vec::new();
    for (own, entry) in classifier.weights.iter().zip(&dataset.vocabulary) {
        let weights = match &entry.meaning {
            Some(meaning) => {
                let mut weights = classifier.project(meaning);
                add_to_logits(own, 1.0, &mut weights);
                let sizes: Vec<f32> = weights.iter().map(|weight| weight.abs()).collect();
                pick(&weights, strongest(&sizes, WORD_WIDTH, LEAST_WORD_WEIGHT))
            }
            None => own.clone(),
        };
        rows.push(NewRow {
            key: entry.key,
            salience: Some(entry.salience),
            weights: calibration.apply(weights),
        });
    }

    let used = other_bytes + rows.iter().map(NewRow::size).sum::<usize>();
    let target = TARGET_BYTES.max(TARGET_BYTES_PER_COLUMN * dataset.example_counts.len());
    let mut room = target
        .saturating_sub(used)
        .clamp(LEAST_UNSEEN_BYTES, MOST_UNSEEN_BYTES);
    for (key, weights) in unseen_words(dataset, &classifier) {
        let row = NewRow {
            key,
            salience: None,
            weights: calibration.apply(weights),
        };
        if row.size() > room {
            break;
        }
        if !row.weights.is_empty() {
            room -= row.size();
            rows.push(row);
        }
    }
    rows
}

/// The keys and weights of the words that no example has, the most useful first.
fn unseen_words(dataset: &Dataset, classifier: &Classifier) -> Vec<(u32, Weights)> {
    let mut candidates = Vec::new();
    for word in &dataset.unseen_words {
        let weights = classifier.project(&word.vector());
        let columns = strongest(&weights, UNSEEN_WIDTH, LEAST_UNSEEN_WEIGHT);
        if let Some(&best) = columns.first() {
            let worth = weights[best] / (RARE_RANK + word.rank as f32);
            candidates.push((worth, (word.key, pick(&weights, columns))));
        }
    }
    // A stable sort leaves ties in the order of the lexicon.
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.into_iter().map(|(_, word)| word).collect()
}

fn pick(weights: &[f32], columns: Vec<usize>) -> Weights {
    let entry = |column: usize| (column as u16, weights[column]);
    columns.into_iter().map(entry).collect()
}

/// Makes up for examples that the author did not give, so that one set of bars serves every manifest.
struct Calibration {
    /// For each column, the factor of its weights. The last is that of "no guide is needed".
    boosts: Vec<f32>,
    scatter_share: f32,
}

impl Calibration {
    fn new(example_counts: &[usize], allowances: &[f32]) -> Self {
        let boost = |(column, &examples): (usize, &usize)| match examples {
            // With no examples an intent is left to its guide text, which is held to whole words.
            0 => 0.0,
            _ => {
                let allowance = allowances.get(column).unwrap_or(&1.0);
                allowance * (1.0 + SCARCITY_BOOST / (examples + 2) as f32)
            }
        };
        let none_examples = example_counts.last().map_or(0.0, |&count| count as f32);
        Self {
            boosts: example_counts.iter().enumerate().map(boost).collect(),
            scatter_share: SCATTER_SHARE / (1.0 + none_examples / HALVING_EXAMPLES),
        }
    }

    fn apply(&self, mut weights: Weights) -> Weights {
        let none = (self.boosts.len() - 1) as u16;
        let (mut best, mut none_weight) = (0.0_f32, 0.0);
        weights.retain_mut(|(column, weight)| {
            *weight *= self.boosts[usize::from(*column)];
            if *column == none {
                none_weight = *weight;
                return false;
            }
            best = best.max(*weight);
            weight.abs() >= LEAST_WEIGHT
        });
        none_weight += best * self.scatter_share;
        if none_weight.abs() >= LEAST_WEIGHT {
            weights.push((none, none_weight));
        }
        weights
    }
}
