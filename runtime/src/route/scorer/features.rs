//! Reads a text as its distinct terms, each with a weight and perhaps a vector.

use std::ops::Range;

use super::common::is_common;
use super::postings::Postings;
use super::spelling::Spellings;
use super::vectors::{Vector, Vectors};
use crate::text::terms::{TermKey, Terms, for_each_term};
use crate::text::words::Words;

/// The weight of a common word where there are no vectors to tell how much it says.
const COMMON_WEIGHT: f32 = 0.1;
/// One character of an unspaced script says less than a word.
const CHARACTER_WEIGHT: f32 = 0.7;
/// The weight of a pair of spaced words, against that of its words...
const PAIR_WEIGHT: f32 = 0.4;
/// ...and of a pair of characters, which is often a word.
const CHARACTER_PAIR_WEIGHT: f32 = 1.5;
/// An unknown word is also read as its runs of this many letters, which its inflections share.
const PIECE_LETTERS: usize = 4;
const PIECE_WEIGHT: f32 = 0.5;
/// The fewest letters in each part of a compound such as "airquality".
const PART_LETTERS: usize = 3;
/// A longer word is no compound, but a hash or the like.
const COMPOUND_LETTERS: usize = 32;

/// What is known about words.
#[derive(Clone, Copy)]
pub(super) struct Lexicon<'a> {
    pub vectors: Option<&'static Vectors>,
    /// For a query, the manifest's terms and its words, by which typing errors are mended.
    pub manifest: Option<(&'a Postings, &'a Spellings)>,
}

impl Lexicon<'_> {
    #[inline]
    fn vector(self, key: TermKey) -> Option<Vector> {
        self.vectors?.get(key)
    }
}

/// Where a term comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Word,
    Pair,
    /// A part of an unknown word, or a mistyped word beside the one that was meant.
    Guess,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Feature {
    pub key: TermKey,
    pub form: Form,
    /// The place of the word at which it first ends.
    pub word: usize,
    pub count: u32,
    /// How much a match of it counts, from 0 to about 1.
    pub weight: f32,
    pub vector: Option<Vector>,
}

/// The features of one text, in order. Reading another reuses the memory.
#[derive(Debug, Default)]
pub struct Features {
    pub(super) list: Vec<Feature>,
    /// A hash table of places in `list`, counted from 1.
    slots: Vec<u32>,
}

impl Features {
    pub(super) fn read(&mut self, words: &Words, runs: &[Range<usize>], lexicon: Lexicon) {
        self.list.clear();
        self.resize_slots(6 * runs.iter().map(Range::len).sum::<usize>());
        for run in runs {
            let mut previous = 0.0_f32;
            for_each_term(words, run.clone(), |terms| {
                let weight = self.add_word(terms, lexicon);
                if let Some(key) = terms.pair {
                    let share = match terms.is_spaced {
                        true => PAIR_WEIGHT,
                        false => CHARACTER_PAIR_WEIGHT,
                    };
                    let weight = share * (previous * weight).sqrt();
                    self.add(key, Form::Pair, terms.index, lexicon, |vector| {
                        vector.map_or(weight, |vector| weight.max(weigh(vector)))
                    });
                }
                previous = weight;
            });
        }
    }

    /// The features that first occur in a run of words.
    pub(super) fn within(&self, run: &Range<usize>) -> &[Feature] {
        let place = |word| self.list.partition_point(|feature| feature.word < word);
        &self.list[place(run.start)..place(run.end)]
    }

    /// Whether the text has common words only, as a greeting does.
    pub fn is_small_talk(&self) -> bool {
        (self.list.iter()).all(|feature| feature.form != Form::Word || is_common(feature.key))
    }

    /// The share of its words that have no vector.
    pub fn unknown_share(&self) -> f32 {
        let words = self.list.iter().filter(|it| it.form == Form::Word);
        let unknown = words.clone().filter(|it| it.vector.is_none()).count();
        unknown as f32 / words.count().max(1) as f32
    }

    #[inline]
    fn add_word(&mut self, terms: Terms, lexicon: Lexicon) -> f32 {
        let has_digit = || terms.text.bytes().any(|byte| byte.is_ascii_digit());
        let is_number = || terms.text.bytes().all(|byte| byte.is_ascii_digit());
        let size = if terms.is_spaced {
            1.0
        } else {
            CHARACTER_WEIGHT
        };
        let weight = |vector| match vector {
            Some(vector) => size * weigh(vector),
            None if is_common(terms.word) || is_number() => size * COMMON_WEIGHT,
            None => size,
        };
        let feature = self.add(terms.word, Form::Word, terms.index, lexicon, weight);
        let is_unknown = feature.vector.is_none() && lexicon.vectors.is_some();
        if is_unknown && feature.count == 1 && terms.is_spaced && !has_digit() {
            self.guess(terms, lexicon);
        }
        feature.weight
    }

    /// Adds what the last word, which is unknown, may stand for.
    fn guess(&mut self, terms: Terms, lexicon: Lexicon) {
        let word = terms.text;
        if let Some((postings, spellings)) = lexicon.manifest
            && !postings.has(terms.word)
            && let Some(meant) = spellings.correct(word)
        {
            let typed = self.list.len() - 1;
            (self.list[typed].form, self.list[typed].weight) = (Form::Guess, COMMON_WEIGHT);
            return self.add_guess(meant, Form::Word, terms, lexicon);
        }
        let mut rest = word;
        while word.is_ascii() && word.len() <= COMPOUND_LETTERS {
            let is_known = |&end: &usize| lexicon.vector(TermKey::of_word(&rest[..end])).is_some();
            let Some(end) = (PART_LETTERS..=rest.len()).rev().find(is_known) else {
                break;
            };
            self.add_guess(&rest[..end], Form::Guess, terms, lexicon);
            rest = &rest[end..];
        }
        let starts = word.char_indices().map(|(start, _)| start);
        let ends = starts.clone().chain([word.len()]).skip(PIECE_LETTERS);
        let no_vectors = Lexicon {
            vectors: None,
            ..lexicon
        };
        for (start, end) in starts.zip(ends).take(COMPOUND_LETTERS) {
            let key = TermKey(!TermKey::of_word(&word[start..end]).0);
            self.add(key, Form::Guess, terms.index, no_vectors, |_| PIECE_WEIGHT);
        }
    }

    fn add_guess(&mut self, word: &str, form: Form, terms: Terms, lexicon: Lexicon) {
        let weight = |vector: Option<Vector>| vector.map_or(1.0, weigh);
        self.add(TermKey::of_word(word), form, terms.index, lexicon, weight);
    }

    /// Counts a term, and returns its feature. `weight` is asked only the first time.
    #[inline]
    fn add(
        &mut self,
        key: TermKey,
        form: Form,
        word: usize,
        lexicon: Lexicon,
        weight: impl FnOnce(Option<Vector>) -> f32,
    ) -> Feature {
        if 2 * self.list.len() >= self.slots.len() {
            self.resize_slots(2 * self.slots.len());
        }
        let slot = self.slot(key);
        if let Some(place) = self.slots[slot].checked_sub(1) {
            let feature = &mut self.list[place as usize];
            feature.count += u32::from(form != Form::Guess);
            return *feature;
        }
        let vector = lexicon.vector(key);
        let feature = Feature {
            key,
            form,
            word,
            count: 1,
            weight: weight(vector),
            vector,
        };
        self.list.push(feature);
        self.slots[slot] = self.list.len() as u32;
        feature
    }

    /// The slot that has this key, or the free one that it would get.
    #[inline]
    fn slot(&self, key: TermKey) -> usize {
        let mut slot = key.0 as usize & (self.slots.len() - 1);
        while let Some(place) = self.slots[slot].checked_sub(1)
            && self.list[place as usize].key != key
        {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn resize_slots(&mut self, least: usize) {
        self.slots.clear();
        self.slots.resize(least.next_power_of_two(), 0);
        for place in 0..self.list.len() {
            let slot = self.slot(self.list[place].key);
            self.slots[slot] = place as u32 + 1;
        }
    }
}

/// Flatter than the salience, since a match of a plain word still counts for something.
#[inline]
fn weigh(vector: Vector) -> f32 {
    let salience = vector.salience().min(1.0);
    (salience + salience.sqrt()) / 2.0
}
