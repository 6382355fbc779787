//! Weighs the terms of each intent's name, summaries, keywords and guides.
//!
//! A term counts for an intent by how prominent it is there, in the manner of BM25, and by how
//! little the other intents and the core use it.

use std::collections::{BTreeMap, BTreeSet};

use promptfold::private::learned::features::tokens;
use promptfold::private::learned::table::NewRow;
use promptfold::private::normalize;

use super::dataset::Dataset;
use super::{Corpus, IntentData};

/// The weight of a term that is as prominent as can be, and that only one intent has.
const FULL_WEIGHT: f32 = 18.0;
/// The number of mentions that makes a term half prominent in a short text.
const HALF_MENTIONS: f32 = 1.5;
/// The number of terms beyond which a text needs more mentions, so that length attracts nothing.
const SHORT_TEXT_TERMS: f32 = 80.0;
/// The prominence of a term of the intent's name...
const NAME_PROMINENCE: f32 = 0.8;
/// ...and of a summary or keyword, which the author chose to describe it.
const LABEL_PROMINENCE: f32 = 0.6;
/// Where examples have a term, they are the better evidence: each use discounts its weight here.
const DISCOUNT_PER_USE: f32 = 2.5;
/// That discount grows with the intent's own examples, and applies by half at this many.
const HALF_TAUGHT_EXAMPLES: f32 = 10.0;
/// Bounds the size of the table, whatever the length of the guides.
const TERMS_PER_INTENT: usize = 800;
/// Smaller weights would decide nothing.
const LEAST_TERM_WEIGHT: f32 = 0.3;

/// A number for each term, by its key.
type Terms = BTreeMap<u32, f32>;

/// The rows of the table of guide weights.
pub(super) fn rows(corpus: &Corpus, dataset: &Dataset, allowances: &[f32]) -> Vec<NewRow> {
    let profiles: Vec<Terms> = corpus.intents.iter().map(profile).collect();

    // Intents that share their guides do not compete for its terms.
    let mut totals = prominence(&[corpus.core_text]);
    let mut seen = BTreeSet::new();
    for (intent, profile) in corpus.intents.iter().zip(&profiles) {
        if intent.guide_texts.is_empty() || seen.insert(&intent.guide_texts) {
            for (&key, prominence) in profile {
                *totals.entry(key).or_default() += prominence;
            }
        }
    }

    // A term that all guides use alike is boilerplate, and counts for none of them.
    let even_share = match seen.len() {
        0 | 1 => 0.0,
        guides => 1.0 / guides as f32,
    };

    let mut rows: BTreeMap<u32, Vec<(u16, f32)>> = BTreeMap::new();
    for (column, (intent, profile)) in (0..=u16::MAX).zip(corpus.intents.iter().zip(profiles)) {
        let examples = intent.examples.len() as f32;
        let taught = examples / (examples + HALF_TAUGHT_EXAMPLES);
        let full_weight = FULL_WEIGHT * allowances[usize::from(column)];
        let weigh = |(key, prominence): (u32, f32)| {
            let total = totals.get(&key).copied().unwrap_or(0.0).max(prominence);
            let share = (prominence / total - even_share).max(0.0) / (1.0 - even_share);
            let discount = 1.0 + taught * DISCOUNT_PER_USE * dataset.occurrences(key) as f32;
            (key, full_weight * prominence * share.sqrt() / discount)
        };
        let mut weights: Vec<(u32, f32)> = profile.into_iter().map(weigh).collect();
        weights.retain(|&(_, weight)| weight >= LEAST_TERM_WEIGHT);
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (key, weight) in weights.into_iter().take(TERMS_PER_INTENT) {
            rows.entry(key).or_default().push((column, weight));
        }
    }
    let new_row = |(key, weights)| NewRow {
        key,
        salience: None,
        weights,
    };
    rows.into_iter().map(new_row).collect()
}

/// How prominent each term is in all that is written about an intent, from 0 to 1.
fn profile(intent: &IntentData) -> Terms {
    let mut profile = prominence(&intent.guide_texts);
    for (texts, boost) in [
        (&[intent.name][..], NAME_PROMINENCE),
        (&intent.summaries, LABEL_PROMINENCE),
        (&intent.keywords, LABEL_PROMINENCE),
    ] {
        for key in mentions(texts).into_keys() {
            let prominence = profile.entry(key).or_default();
            *prominence += (1.0 - *prominence) * boost;
        }
    }
    profile
}

/// How prominent each term is in running text, from 0 to 1.
fn prominence(texts: &[&str]) -> Terms {
    let mut terms = mentions(texts);
    let length: f32 = terms.values().sum();
    let half = HALF_MENTIONS * (1.0 + length / SHORT_TEXT_TERMS).sqrt();
    for count in terms.values_mut() {
        *count /= *count + half;
    }
    terms
}

fn mentions(texts: &[&str]) -> Terms {
    let mut counts = Terms::new();
    for text in texts {
        for token in tokens(&normalize(text)) {
            token.for_each_feature(|feature| {
                if feature.is_term {
                    *counts.entry(feature.key).or_default() += 1.0;
                }
            });
        }
    }
    counts
}
