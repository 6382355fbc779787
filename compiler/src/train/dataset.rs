//! Turns examples into sparse vectors over one vocabulary.

use std::collections::{BTreeSet, HashMap};
use std::f32::consts::LOG2_E;

use promptfold::private::learned::features::{LENGTH_PRIOR, tokens};
use promptfold::private::normalize;

use super::Corpus;
use super::lexicon::{self, Word};
use super::math::{DIMENSIONS, Vector, add_scaled, dot, ln};

/// Stands for texts that the author did not write, so that a word is not thought common for being
/// in three examples out of four.
const UNSEEN_SAMPLES: f32 = 100.0;
/// The salience of a feature that was seen once is about this, where an unseen one has 1.
const SEEN_SALIENCE: f32 = 0.83;
/// A language is in use if the samples have one of its words for every so many of them.
const SAMPLES_PER_WORD: usize = 3;

/// How much of the samples' common theme is taken out of their meanings. Left whole, it outweighs
/// what tells them apart.
const THEME_DAMPING: f32 = 0.6;

/// One text with its label.
pub(super) struct Sample {
    /// Its intent, or the number of intents if it needs no guide.
    pub column: u16,
    /// Feature ids, with their values as the runtime scales them.
    pub vector: Vec<(usize, f32)>,
    /// The sum of its words' vectors, each times the word's value, with the theme damped.
    pub meaning: Vector,
}

/// A feature of the vocabulary.
pub(super) struct Entry {
    pub key: u32,
    /// High if it is rare, and if most samples that have it are of one column.
    pub salience: f32,
    /// How often the samples have it.
    pub samples: usize,
    /// Its vector, if it is a word of the lexicon.
    pub meaning: Option<Box<Vector>>,
}

#[derive(Default)]
pub(super) struct Dataset {
    /// In a well mixed order that depends only on their text.
    pub samples: Vec<Sample>,
    /// Indexed by feature id.
    pub vocabulary: Vec<Entry>,
    /// For each column, how many distinct examples the author gave.
    pub example_counts: Vec<usize>,
    /// The words of the lexicon that no sample has, in the languages that the samples use.
    pub unseen_words: Vec<Word>,
    /// The direction of the samples' mean meaning, if they have any.
    pub theme: Option<Vector>,
    /// Feature ids by key. Never iterated, so its order cannot matter.
    ids: HashMap<u32, usize>,
}

impl Dataset {
    pub fn new(corpus: &Corpus) -> Self {
        let mut dataset = Self::default();
        let mut texts = BTreeSet::new();
        let examples = corpus.intents.iter().map(|intent| &intent.examples);
        for (column, examples) in (0..=u16::MAX).zip(examples.chain([&corpus.none_examples])) {
            let count_before = texts.len();
            texts.extend(examples.iter().map(|text| shuffled(text, column)));
            dataset.example_counts.push(texts.len() - count_before);
        }
        if texts.is_empty() {
            return dataset;
        }
        // A name or a keyword is the shortest example of its intent.
        for (column, intent) in (0..=u16::MAX).zip(&corpus.intents) {
            let labels = intent.keywords.iter().chain([&intent.name]);
            texts.extend(labels.map(|text| shuffled(text, column)));
        }

        for (_, text, column) in texts {
            dataset.add(&text, column);
        }
        dataset.consult_lexicon();
        dataset.scale();
        dataset.damp_theme();
        dataset
    }

    /// How often the samples have the feature with this key.
    pub fn occurrences(&self, key: u32) -> usize {
        self.ids
            .get(&key)
            .map_or(0, |&id| self.vocabulary[id].samples)
    }

    fn add(&mut self, folded: &str, column: u16) {
        let mut vector = Vec::new();
        for token in tokens(folded) {
            token.for_each_feature(|feature| {
                let id = *self.ids.entry(feature.key).or_insert(self.vocabulary.len());
                if id == self.vocabulary.len() {
                    self.vocabulary.push(Entry {
                        key: feature.key,
                        salience: 1.0,
                        samples: 0,
                        meaning: None,
                    });
                }
                self.vocabulary[id].samples += 1;
                vector.push((id, feature.value));
            });
        }
        self.samples.push(Sample {
            column,
            vector,
            meaning: [0.0; DIMENSIONS],
        });
    }

    /// Gives the features that are words their vectors, and sets the other words aside.
    fn consult_lexicon(&mut self) {
        let mut seen = [0, 0];
        for word in lexicon::words() {
            if let Some(&id) = self.ids.get(&word.key) {
                self.vocabulary[id].meaning = Some(Box::new(word.vector()));
                seen[usize::from(word.is_english)] += self.vocabulary[id].samples;
            } else {
                self.unseen_words.push(word);
            }
        }
        let is_used = seen.map(|count| count * SAMPLES_PER_WORD >= self.samples.len());
        self.unseen_words
            .retain(|word| is_used[usize::from(word.is_english)]);
    }

    /// For each feature, how often the column that has it most has it.
    fn highest_counts(&self) -> Vec<usize> {
        let mut by_column: Vec<&Sample> = self.samples.iter().collect();
        by_column.sort_by_key(|sample| sample.column);
        let mut highest = vec![0; self.vocabulary.len()];
        let mut running = vec![(0, 0); self.vocabulary.len()];
        for sample in by_column {
            for &(id, _) in &sample.vector {
                let (column, count) = running[id];
                let count = if column == sample.column {
                    count + 1
                } else {
                    1
                };
                running[id] = (sample.column, count);
                highest[id] = count.max(highest[id]);
            }
        }
        highest
    }

    /// Weighs features by their salience, and brings each vector to about unit length.
    fn scale(&mut self) {
        let total = self.samples.len() as f32 + UNSEEN_SAMPLES;
        let idf = |count: usize| 1.0 + ln(total / (count + 1) as f32).max(0.0) * LOG2_E;
        let highest_counts = self.highest_counts();
        for (entry, highest) in self.vocabulary.iter_mut().zip(highest_counts) {
            let rarity = idf(entry.samples) / idf(0);
            let purity = 2.0 * highest as f32 / (entry.samples + 1) as f32;
            entry.salience = SEEN_SALIENCE * (rarity * purity).sqrt().sqrt();
        }
        for sample in &mut self.samples {
            let mut squared_length = LENGTH_PRIOR;
            for (id, value) in &mut sample.vector {
                *value *= self.vocabulary[*id].salience;
                squared_length += *value * *value;
            }
            let length = squared_length.sqrt();
            for (id, value) in &mut sample.vector {
                *value /= length;
                if let Some(meaning) = &self.vocabulary[*id].meaning {
                    add_scaled(&mut sample.meaning, meaning, *value);
                }
            }
        }
    }

    fn damp_theme(&mut self) {
        let mut sum = [0.0; DIMENSIONS];
        for sample in &self.samples {
            add_scaled(&mut sum, &sample.meaning, 1.0);
        }
        let length = dot(&sum, &sum).sqrt();
        self.theme = (length > 0.0).then(|| sum.map(|component| component / length));
        for sample in &mut self.samples {
            damp_along(&mut sample.meaning, &self.theme);
        }
    }
}

/// Shrinks the part of `vector` that lies along `theme`. Doing so to either side of a dot product
/// has the same effect.
pub(super) fn damp_along(vector: &mut Vector, theme: &Option<Vector>) {
    if let Some(theme) = theme {
        add_scaled(vector, theme, -THEME_DAMPING * dot(vector, theme));
    }
}

/// A folded text and its column, behind a hash that sorts them into a fixed, well mixed order.
fn shuffled(text: &str, column: u16) -> (u32, String, u16) {
    let folded = normalize(text);
    let mix =
        |hash: u32, byte: u8| (hash.rotate_left(5) ^ u32::from(byte)).wrapping_mul(0x9E37_79B9);
    (folded.bytes().fold(0, mix), folded, column)
}
