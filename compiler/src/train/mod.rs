//! Trains the learned router.
//!
//! The tables are the same on every platform and for every order of the examples: the arithmetic is
//! limited to operations that IEEE 754 defines exactly, and runs in an order fixed by the data.

mod classifier;
mod dataset;
mod example_words;
mod guide_words;
mod lexicon;
mod math;
#[cfg(test)]
mod tests;

use promptfold::private::learned::Model;
use promptfold::private::learned::table::Table;

/// Beyond this many examples, more give an intent little edge over the others.
const AMPLE_EXAMPLES: usize = 40;
/// Added to both counts in a ratio of examples, so that it is finite and mild for small ones.
const FEW_EXAMPLES: usize = 4;

/// All that the manifest says about one intent, as written.
#[derive(Clone, Debug, Default)]
pub struct IntentData<'a> {
    /// Its name in the manifest.
    pub name: &'a str,
    /// Queries that ask for it.
    pub examples: Vec<&'a str>,
    /// Its keywords.
    pub keywords: Vec<&'a str>,
    /// The summary of each of its guides.
    pub summaries: Vec<&'a str>,
    /// The text of each of its guides.
    pub guide_texts: Vec<&'a str>,
}

/// What the router learns from.
#[derive(Clone, Debug)]
pub struct Corpus<'a> {
    /// An intent's id is its position here.
    pub intents: Vec<IntentData<'a>>,
    /// Queries that need no guide.
    pub none_examples: Vec<&'a str>,
    /// The text that is always sent. Its words say less about any one guide.
    pub core_text: &'a str,
    /// From 0 to 1: the higher, the less evidence selects an intent.
    pub recall: f32,
}

impl Corpus<'_> {
    /// For each intent, the factor that keeps it from being drowned by those with more examples.
    fn allowances(&self) -> Vec<f32> {
        let counts = self.intents.iter().map(|intent| intent.examples.len());
        let most = counts.clone().max().unwrap_or(0).min(AMPLE_EXAMPLES);
        let shortage =
            |count: usize| (most + FEW_EXAMPLES) as f32 / (count.min(most) + FEW_EXAMPLES) as f32;
        counts.map(|count| shortage(count).sqrt().sqrt()).collect()
    }
}

/// Owns the tables of a [`Model`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    intents: u32,
    none_examples: u32,
    recall: f32,
    example_weights: Vec<u8>,
    guide_weights: Vec<u8>,
}

impl Trained {
    /// The router over these tables.
    pub fn model(&self) -> Model<'_> {
        Model {
            intents: self.intents,
            none_examples: self.none_examples,
            recall: self.recall,
            example_weights: &self.example_weights,
            guide_weights: &self.guide_weights,
        }
    }
}

/// Trains a router, in time about linear in the size of the corpus.
pub fn train(corpus: &Corpus) -> Trained {
    let allowances = corpus.allowances();
    let dataset = dataset::Dataset::new(corpus);
    let guide_weights = Table::encode(guide_words::rows(corpus, &dataset, &allowances));
    let example_rows = example_words::rows(&dataset, &allowances, guide_weights.len());
    Trained {
        intents: corpus.intents.len() as u32,
        none_examples: corpus.none_examples.len() as u32,
        recall: corpus.recall,
        example_weights: Table::encode(example_rows),
        guide_weights,
    }
}
