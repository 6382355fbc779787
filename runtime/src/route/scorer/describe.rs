//! Makes a row of the model from what a class says about itself.

use super::features::{Features, Form, Lexicon};
use super::meaning::{Calibrated, Meaning, add, normalize};
use super::vectors::{DIMENSIONS, Vectors};
use super::weights::Weights;
use crate::route::encoder::EncoderError;
use crate::text::terms::TermKey;
use crate::text::words::{WordKind, Words};

/// The logit of a query that means just what a class does.
const MEANING_LOGIT: f32 = 14.0;
/// Chinese vectors span fewer directions, so unrelated texts are more alike. A class that is described
/// in Chinese gives up this share of that logit.
const CHINESE_DISCOUNT: f32 = 0.25;
/// The logit of a word that is all of a query, and frequent in a class.
const WORD_LOGIT: f32 = 6.0;
/// A word without a vector has no meaning to speak for it, so its match counts this much more.
const UNKNOWN_GAIN: f32 = 1.8;
/// How many mentions of a term give half its full logit, as `k1` does in BM25.
const SATURATION: f32 = 0.6;

/// A kind of text that describes a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Name,
    Summary,
    Keywords,
    Text,
}

/// How much a [`Field`] says.
struct Share {
    meaning: f32,
    words: f32,
    /// In a text of more words than this, each counts for less.
    usual_length: f32,
    /// Terms of a lower weight are left out, which keeps the table small.
    least_weight: f32,
}

impl Field {
    fn share(self) -> Share {
        let (meaning, words, usual_length, least_weight) = match self {
            Self::Name => (0.35, 1.5, 3.0, 0.0),
            Self::Summary => (1.0, 1.0, 15.0, 0.15),
            Self::Keywords | Self::Text => (0.6, 0.5, 50.0, 0.5),
        };
        Share {
            meaning,
            words,
            usual_length,
            least_weight,
        }
    }
}

/// Reads descriptions and examples. The findings on the last text stay in its fields.
pub(super) struct Reader<'a> {
    vectors: Option<&'static Vectors>,
    encoder: Option<&'a Calibrated>,
    pub words: Words,
    pub features: Features,
    pub meaning: Meaning,
}

impl<'a> Reader<'a> {
    pub fn new(vectors: Option<&'static Vectors>, encoder: Option<&'a Calibrated>) -> Self {
        Self {
            vectors,
            encoder,
            words: Words::default(),
            features: Features::default(),
            meaning: Meaning::default(),
        }
    }

    pub fn dimensions(&self) -> usize {
        let own = self.vectors.map_or(0, |_| DIMENSIONS);
        self.encoder.map_or(own, Calibrated::dimensions)
    }

    pub fn read_words(&mut self, text: &str) {
        self.words.read(text);
        let lexicon = Lexicon {
            vectors: self.vectors,
            manifest: None,
        };
        (self.features).read(
            &self.words,
            std::slice::from_ref(&(0..self.words.len())),
            lexicon,
        );
    }

    pub fn read(&mut self, text: &str) -> Result<(), EncoderError> {
        self.read_words(text);
        match self.encoder {
            Some(encoder) => self.meaning = encoder.encode(text)?,
            None if self.vectors.is_some() => self.meaning.sum(&self.features.list),
            None => {}
        }
        Ok(())
    }
}

/// Gathers the texts of one class.
pub(super) struct Describer {
    meaning: Vec<f32>,
    /// How many vectors went into it, and how many of those are Chinese.
    vectors: [f32; 2],
    /// A term, its weighted count in one text, and its full logit.
    mentions: Vec<(TermKey, f32, f32)>,
}

impl Describer {
    pub fn new(dimensions: usize) -> Self {
        Self {
            meaning: vec![0.0; dimensions],
            vectors: [0.0; 2],
            mentions: Vec::new(),
        }
    }

    /// Takes the text that was just read.
    pub fn add(&mut self, field: Field, reader: &Reader) {
        let (field, mut meaning) = (field.share(), reader.meaning.floats());
        normalize(&mut meaning);
        add(&mut self.meaning, &meaning, field.meaning);

        let features = &reader.features.list;
        let words = features.iter().filter(|feature| feature.form == Form::Word);
        for feature in words
            .clone()
            .filter(|it| it.vector.is_some() && reader.encoder.is_none())
        {
            let word = reader.words.get(feature.word);
            self.vectors[0] += 1.0;
            self.vectors[1] += f32::from(word.is_some_and(|it| it.kind != WordKind::Spaced));
        }
        let length = words.map(|feature| feature.count).sum::<u32>() as f32;
        let weight = 2.0 * field.words / (1.0 + (length / field.usual_length).max(1.0));
        for feature in features.iter().filter(|it| it.weight >= field.least_weight) {
            let is_word = feature.form == Form::Word || reader.vectors.is_none();
            let gain = if is_word && feature.vector.is_none() {
                UNKNOWN_GAIN
            } else {
                1.0
            };
            (self.mentions).push((
                feature.key,
                feature.count as f32 * weight,
                gain * WORD_LOGIT,
            ));
        }
    }

    /// `is_left_out` names terms that must not count on their own.
    pub fn finish(mut self, is_left_out: impl Fn(TermKey) -> bool) -> Weights {
        normalize(&mut self.meaning);
        let [all, chinese] = self.vectors;
        let logit = MEANING_LOGIT * (1.0 - CHINESE_DISCOUNT * chinese / all.max(1.0));
        self.meaning.iter_mut().for_each(|value| *value *= logit);
        self.mentions.sort_by_key(|mention| mention.0);
        let terms = self.mentions.chunk_by(|a, b| a.0 == b.0).map(|mentions| {
            let (key, _, logit) = mentions[0];
            let count: f32 = mentions.iter().map(|mention| mention.1).sum();
            (key, logit * count / (count + SATURATION))
        });
        Weights {
            terms: terms.filter(|term| !is_left_out(term.0)).collect(),
            meaning: self.meaning,
        }
    }
}
