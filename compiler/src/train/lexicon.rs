//! Vectors for common English and Chinese words, in which similar words lie close together.
//!
//! The file's format and origin are in `data/README.md`.

use promptfold::private::learned::features::tokens;

use super::math::{DIMENSIONS, Vector};

static LEXICON: &[u8] = include_bytes!("../../data/lexicon.bin");

/// Eight components are packed into three bytes.
const PACKED_BYTES: usize = DIMENSIONS * 3 / 8;
/// What one level of a component stands for, for each unit of the word's length byte.
const LEVEL_STEP: f32 = 0.0598 / 128.0;
/// How much an English word's vector counts beside the word itself.
const ENGLISH_WEIGHT: f32 = 1.25;
/// The same for a pair of Han characters, which may straddle two words...
const PAIR_WEIGHT: f32 = 0.75;
/// ...and for a single one, which has many meanings.
const CHARACTER_WEIGHT: f32 = 0.75;
/// Scales the vectors of function words.
const COMMON_WEIGHT: f32 = 0.7;

/// A word of the lexicon.
pub(super) struct Word {
    /// The key of its feature.
    pub key: u32,
    pub is_english: bool,
    /// Its place among the words of its language, from 0 for the most frequent.
    pub rank: usize,
    step: f32,
    packed: &'static [u8],
}

/// All words, English ones first.
pub(super) fn words() -> Vec<Word> {
    let mut words = Vec::new();
    let mut ranks = [0, 0];
    let mut rest = LEXICON;
    while let [text_bytes, record @ ..] = rest {
        let (text, record) = record.split_at(usize::from(*text_bytes));
        let (length, packed) = (record[0], &record[1..=PACKED_BYTES]);
        rest = &record[1 + PACKED_BYTES..];

        let text = str::from_utf8(text).expect("the lexicon's words are UTF-8");
        let token = tokens(text).last().expect("a word is a token");
        let (key, is_common) = token.word();
        let is_english = text.is_ascii();
        let weight = match text.chars().nth(1) {
            _ if is_english => ENGLISH_WEIGHT,
            Some(_) => PAIR_WEIGHT,
            None => CHARACTER_WEIGHT,
        };
        let damping = if is_common { COMMON_WEIGHT } else { 1.0 };
        let rank = &mut ranks[usize::from(is_english)];
        words.push(Word {
            key,
            is_english,
            rank: *rank,
            step: f32::from(length) * LEVEL_STEP * weight * damping,
            packed,
        });
        *rank += 1;
    }
    words
}

impl Word {
    pub fn vector(&self) -> Vector {
        let mut vector = [0.0; DIMENSIONS];
        let (mut packed, mut at) = (self.packed, 0);
        while let [low, middle, high, rest @ ..] = packed {
            let mut bits = *low as u32 | (*middle as u32) << 8 | (*high as u32) << 16;
            let end = at + 8;
            while at < end {
                vector[at] = ((bits & 7) as f32 - 3.5) * self.step;
                (bits, at) = (bits >> 3, at + 1);
            }
            packed = rest;
        }
        vector
    }
}
