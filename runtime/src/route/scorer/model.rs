//! The tables of the scorer, and how they score a query.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::features::{Feature, Features, Form, Lexicon};
use super::language::Languages;
use super::meaning::{Calibrated, DAMPING, Meaning};
use super::postings::Postings;
use super::simd::dot_rows;
use super::spelling::Spellings;
use super::vectors::Vectors;
use crate::route::class::{ClassId, Role};
use crate::route::encoder::EncoderError;
use crate::text::words::{WordKind, Words};

/// A linear model with a row for each class, after one for "no guide is needed".
#[derive(Clone, Debug, Default)]
pub struct Scorer {
    /// Without them, only words are matched.
    pub vectors: Option<&'static Vectors>,
    /// Gives a text's meaning in place of the vectors.
    pub encoder: Option<Arc<Calibrated>>,
    /// For each row, a signed byte for each dimension of meaning...
    pub directions: Cow<'static, [u8]>,
    /// ...and the logit that a byte of 1 stands for.
    pub scales: Cow<'static, [f32]>,
    /// The logits of words.
    pub postings: Postings,
    /// The words by which typing errors are mended.
    pub spellings: Spellings,
    /// What the author's intents are written in.
    pub languages: Languages,
}

/// The row of a class, or of `None` for "no guide is needed".
#[inline]
pub(super) fn row(class: Option<ClassId>) -> usize {
    class.map_or(0, |class| class.index() + 1)
}

/// The factor that gives the weights of some features a length of about 1.
#[inline]
pub(super) fn word_scale(features: &[Feature]) -> f32 {
    let squares = features.iter().map(|it| it.weight * it.weight);
    1.0 / (squares.sum::<f32>() + DAMPING).sqrt()
}

/// A query, as typed and as read.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    pub words: &'a Words,
    pub features: &'a Features,
}

/// A logit for each row. Scoring again reuses the memory.
#[derive(Debug, Default)]
pub struct Logits {
    rows: Vec<f32>,
    meaning: Meaning,
}

impl Logits {
    /// The logit of a class, less the evidence that no guide is needed.
    #[inline]
    pub fn in_role(&self, class: ClassId, role: Role) -> f32 {
        self.rows[row(Some(class))] - discount(self.rows[row(None)], role)
    }

    /// The same for each class, in order.
    #[inline]
    pub fn in_roles(&self, roles: &[Role]) -> impl Iterator<Item = f32> {
        let none = self.rows[row(None)];
        (self.rows[1..].iter().zip(roles)).map(move |(own, &role)| own - discount(none, role))
    }
}

/// Evidence against "no guide is needed" speaks only for the intents, whose examples it comes from,
/// and none bears on tools.
#[inline]
fn discount(none: f32, role: Role) -> f32 {
    match role {
        Role::Intent => none,
        Role::Skill { .. } => none.max(0.0),
        Role::Tool { .. } | Role::Toolset => 0.0,
    }
}

impl Scorer {
    /// Reads some runs of a query's words.
    #[inline]
    pub(crate) fn read(&self, words: &Words, runs: &[Range<usize>], features: &mut Features) {
        let lexicon = Lexicon {
            vectors: self.vectors,
            manifest: Some((&self.postings, &self.spellings)),
        };
        features.read(words, runs, lexicon);
    }

    /// Scores a run of the query's words, for some classes or for all.
    pub(crate) fn score(
        &self,
        query: Query,
        run: &Range<usize>,
        wanted: Option<&[ClassId]>,
        logits: &mut Logits,
    ) -> Result<(), EncoderError> {
        let Logits { rows, meaning } = logits;
        rows.clear();
        rows.resize(self.scales.len(), 0.0);
        let features = query.features.within(run);
        let scale = word_scale(features);
        for feature in features {
            let value = feature.weight * scale;
            (self.postings.get(feature.key)).for_each(|(row, logit)| rows[row] += logit * value);
        }
        match &self.encoder {
            Some(encoder) => {
                *meaning = encoder.encode(&query.text[query.words.source(run.clone())])?
            }
            None if self.vectors.is_some() => meaning.sum(features),
            None => return Ok(()),
        }
        match wanted {
            Some(classes) => {
                let wanted = classes.iter().copied().map(Some).chain([None]);
                self.add_meaning(meaning, wanted.map(row), rows);
            }
            None => self.add_meaning(meaning, 0..rows.len(), rows),
        }
        Ok(())
    }

    fn add_meaning(
        &self,
        meaning: &Meaning,
        rows: impl Iterator<Item = usize>,
        logits: &mut [f32],
    ) {
        let scales = &*self.scales;
        dot_rows(&meaning.values, &self.directions, rows, |row, product| {
            logits[row] += product as f32 * meaning.scale * scales[row];
        });
    }

    /// Whether a run of the query's words is in a language that the scorer has no way to know.
    pub(crate) fn cannot_read(&self, query: Query, run: &Range<usize>) -> bool {
        let Query {
            text,
            words,
            features,
        } = query;
        !self
            .encoder
            .as_ref()
            .is_some_and(|encoder| encoder.is_multilingual)
            && self
                .languages
                .lack(text, words, features.within(run), &self.postings)
            && !features.is_small_talk()
    }

    /// The meaning of a class, as a signed byte for each dimension.
    pub(crate) fn direction(&self, class: ClassId) -> &[u8] {
        let dimensions = self.directions.len() / self.scales.len();
        &self.directions[row(Some(class)) * dimensions..][..dimensions]
    }

    /// What each word of the query adds to the logit of a class. An encoder's share is left out,
    /// as it cannot be traced to words.
    pub(crate) fn word_logits(
        &self,
        words: &Words,
        features: &Features,
        class: ClassId,
    ) -> Vec<(String, f32)> {
        let (own, scale) = (row(Some(class)), word_scale(&features.list));
        let (mut whole, mut part) = (Meaning::default(), Meaning::default());
        whole.sum(&features.list);
        let logit = |features: &[Feature]| {
            let terms = features.iter().flat_map(|feature| {
                let postings = self.postings.get(feature.key).filter(|it| it.0 == own);
                postings.map(|(_, logit)| logit * feature.weight * scale)
            });
            let mut logit: f32 = terms.sum();
            if self.encoder.is_none() && self.vectors.is_some() {
                part.sum(features);
                dot_rows(
                    &part.values,
                    &self.directions,
                    own..own + 1,
                    |_, product| {
                        logit += product as f32 * whole.scale * self.scales[own];
                    },
                );
            }
            let word = features[0].word;
            // A character says little alone, so it is shown with the one that it pairs with.
            let is_paired = |it: &Feature| it.form == Form::Pair && it.vector.is_some();
            let is_character = words
                .get(word)
                .is_some_and(|it| it.kind != WordKind::Spaced);
            let first = word - usize::from(is_character && features.iter().any(is_paired));
            (words.joined(first..word + 1).to_owned(), logit)
        };
        let by_word = features.list.chunk_by(|a, b| a.word == b.word);
        by_word.map(logit).collect()
    }
}
