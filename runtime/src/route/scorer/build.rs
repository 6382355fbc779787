//! Builds a scorer from descriptions, keywords and examples.

use std::collections::BTreeMap;
use std::iter::once;
use std::mem::take;

use super::describe::{Describer, Field, Reader};
use super::language::Census;
use super::model::{Scorer, row};
use super::spelling::Spellings;
use super::train::{Sample, train};
use super::weights::Weights;
use crate::route::class::{ClassId, Description, Example, Role};
use crate::route::encoder::EncoderError;
use crate::text::terms::{TermKey, for_each_term};
use crate::text::words::{WordKind, Words};

/// How much of an intent's text is read. Of other texts a quarter of this is, as there may be
/// thousands, and their start says what they are for.
const TEXT_BYTES: usize = 8_000;
/// A smaller logit is not worth its place in the table.
const LEAST_WEIGHT: f32 = 0.15;
/// The words of JSON Schema itself, which every tool has.
const SCHEMA_WORDS: [&str; 20] = [
    "type",
    "properties",
    "description",
    "required",
    "object",
    "string",
    "integer",
    "number",
    "boolean",
    "array",
    "items",
    "default",
    "enum",
    "null",
    "anyOf",
    "title",
    "minimum",
    "maximum",
    "additionalProperties",
    "$schema",
];

/// What the author wrote to route by.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    /// Sorted by class.
    pub keywords: &'a [(ClassId, &'a str)],
    /// Sorted by class.
    pub examples: &'a [Example],
}

impl Scorer {
    /// Adds the classes that it does not have yet. Only the first ones are trained on examples.
    pub(crate) fn add_classes(
        &mut self,
        classes: &[Description],
        evidence: Evidence,
    ) -> Result<(), EncoderError> {
        let encoder = self.encoder.clone();
        let mut builder = Builder {
            reader: Reader::new(self.vectors, encoder.as_deref()),
            evidence,
            census: Census::default(),
            spellings: Vec::new(),
        };
        let (first_row, dimensions) = (self.scales.len(), builder.reader.dimensions());
        let mut rows = Vec::new();
        if first_row == 0 {
            rows.push(Describer::new(dimensions).finish(|_| false));
        }
        for (index, class) in classes.iter().enumerate().skip(first_row.saturating_sub(1)) {
            rows.push(builder.describe(ClassId::new(index), class)?);
        }
        if self.vectors.is_none() {
            discount_shared_terms(&mut rows);
        }
        if first_row == 0 {
            builder.train(classes, &mut rows)?;
            self.languages = builder.census.languages();
        }
        if self.vectors.is_some() {
            self.spellings = self.spellings.with(builder.spellings);
        }
        self.append(&rows);
        Ok(())
    }

    fn append(&mut self, rows: &[Weights]) {
        let postings = (self.scales.len()..).zip(rows).flat_map(|(row, weights)| {
            let terms = weights.terms.iter().filter(|it| it.1.abs() >= LEAST_WEIGHT);
            terms.map(move |&(term, logit)| (term, row, logit))
        });
        self.postings = self.postings.with(postings);
        for Weights { meaning, .. } in rows {
            let largest = meaning.iter().fold(1e-6, |max, it| it.abs().max(max));
            let bytes = meaning.iter().map(|it| (it / largest * 127.0) as i8 as u8);
            self.directions.to_mut().extend(bytes);
            self.scales.to_mut().push(largest / 127.0);
        }
    }
}

struct Builder<'a> {
    reader: Reader<'a>,
    evidence: Evidence<'a>,
    census: Census,
    spellings: Vec<[u8; 16]>,
}

impl Builder<'_> {
    fn describe(&mut self, id: ClassId, class: &Description) -> Result<Weights, EncoderError> {
        let Evidence { keywords, examples } = self.evidence;
        let keywords = run_of(keywords, id, |keyword| keyword.0);
        let keywords = keywords.iter().map(|keyword| keyword.1);
        let (phrases, words): (Vec<_>, Vec<_>) = keywords.partition(|it| is_phrase(it));
        let (name, keywords) = (class.name.replace(['_', '-'], " "), words.join("\n"));
        let text = match class.role {
            Role::Tool { .. } => &schema_words(&class.text),
            _ => &*class.text,
        };
        let own = [
            (Field::Name, &*name),
            (Field::Summary, &class.summary),
            (Field::Keywords, &keywords),
            (Field::Text, text),
        ];
        // A toolset has no rivals to be trained against, so its examples only describe it.
        let examples = if class.role == Role::Toolset {
            examples
        } else {
            &[]
        };
        let examples = run_of(examples, Some(id), |example| example.class).iter();
        let texts = own
            .into_iter()
            .chain(examples.map(|it| (Field::Text, &*it.query)));

        let limit = TEXT_BYTES / if class.role == Role::Intent { 1 } else { 4 };
        let mut describer = Describer::new(self.reader.dimensions());
        for (field, text) in texts.filter(|(_, text)| !text.trim().is_empty()) {
            self.reader.read(&text[..text.floor_char_boundary(limit)])?;
            describer.add(field, &self.reader);
            if class.role == Role::Intent {
                self.census.add(id, field, &self.reader);
            }
            if field != Field::Text && !matches!(class.role, Role::Tool { .. }) {
                self.note_spellings();
            }
        }
        // The words of "tech debt" count only together, unless one is a keyword or the name too.
        let (together, mut alone) = (word_keys(&phrases), word_keys(&words));
        if !together.is_empty() && !is_phrase(&name) {
            alone.extend(word_keys(&[&name]));
        }
        Ok(describer.finish(|term| together.contains(&term) && !alone.contains(&term)))
    }

    /// Trains the rows of "no guide", of the intents, and of the skills that have examples. The
    /// others stay out of it, so that they are the same whether they are compiled or added later.
    fn train(&mut self, classes: &[Description], rows: &mut [Weights]) -> Result<(), EncoderError> {
        let examples = self.evidence.examples;
        let is_trained = |&class: &ClassId| match classes[class.index()].role {
            Role::Intent => true,
            Role::Skill { .. } => !run_of(examples, Some(class), |it| it.class).is_empty(),
            Role::Tool { .. } | Role::Toolset => false,
        };
        let trained = (0..classes.len()).map(ClassId::new).filter(is_trained);
        let trained: Vec<_> = once(None).chain(trained.map(Some)).collect();
        let mut samples = Vec::new();
        for (place, &class) in trained.iter().enumerate() {
            for Example { query, .. } in run_of(examples, class, |it| it.class) {
                self.reader
                    .read(&query[..query.floor_char_boundary(TEXT_BYTES)])?;
                samples.push(Sample::new(place, &self.reader));
                if let Some(class) = class {
                    self.census.add(class, Field::Text, &self.reader);
                    self.note_spellings();
                }
            }
        }
        if !samples.is_empty() {
            let mut taken: Vec<_> = trained.iter().map(|&it| take(&mut rows[row(it)])).collect();
            train(&mut taken, &samples);
            (trained.into_iter().zip(taken))
                .for_each(|(class, weights)| rows[row(class)] = weights);
        }
        Ok(())
    }

    fn note_spellings(&mut self) {
        let words = self.reader.words.iter();
        (self.spellings).extend(words.filter_map(|word| Spellings::entry(word.text)));
    }
}

/// The entries of a sorted list that have this key.
fn run_of<T, K: Ord>(list: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    &list[list.partition_point(|it| key(it) < wanted)..list.partition_point(|it| key(it) <= wanted)]
}

/// Whether a keyword is more than one word. One in Chinese counts as a word, however long.
fn is_phrase(keyword: &str) -> bool {
    let words = Words::new(keyword);
    words.len() > 1 && words.iter().any(|word| word.kind == WordKind::Spaced)
}

fn word_keys(texts: &[&str]) -> Vec<TermKey> {
    let mut keys = Vec::new();
    for words in texts.iter().copied().map(Words::new) {
        for_each_term(&words, 0..words.len(), |terms| keys.push(terms.word));
    }
    keys
}

/// The strings of a schema that its author chose: names, descriptions and values.
fn schema_words(schema: &str) -> String {
    let unescaped = schema.replace("\\\"", " ").replace("\\n", " ");
    let strings = unescaped.split('"').skip(1).step_by(2);
    let chosen: Vec<_> = strings
        .filter(|text| !SCHEMA_WORDS.contains(text))
        .collect();
    chosen.join("\n")
}

/// Without vectors, only the number of classes that have a term tells how much it says.
fn discount_shared_terms(rows: &mut [Weights]) {
    let mut counts = BTreeMap::new();
    for (term, _) in rows.iter().flat_map(|row| &row.terms) {
        *counts.entry(*term).or_insert(0.0_f32) += 1.0;
    }
    for (term, logit) in rows.iter_mut().flat_map(|row| &mut row.terms) {
        *logit /= counts[term].sqrt();
    }
}
