//! The feature extractor, shared by training and routing.
//!
//! A token is a word, or one character of an unspaced script. Its features are the token itself,
//! the pair that it ends, and the pieces of a word, which carry over to other forms and to typos.

use super::common_words::{is_common, is_particle};
use crate::text::script::{Unspaced, is_spaced_word_char, unspaced_script};

/// Added to the squared length of a text's features, so that a word or two is not scaled up into
/// the evidence of a whole sentence.
pub const LENGTH_PRIOR: f32 = 1.0;

/// The value of a pair of words, where a word has 1: pairs are too sparse to trust as much.
const WORD_PAIR_VALUE: f32 = 0.75;
/// The value of a clause's opening, which often tells a question from a command.
const OPENING_VALUE: f32 = 0.5;
/// The value of each piece of a word. A long word so counts for more, and is indeed more specific.
const PIECE_VALUE: f32 = 0.48;
/// Scales the features of common words, which a handful of examples cannot show to be common.
const COMMON_VALUE: f32 = 0.86;
/// Pieces come from this many leading characters; anything longer is hardly a word.
const PIECE_REACH: usize = 32;
/// The high bits of a hash are its best mixed.
const KEY_SHIFT: u32 = 32;

pub(super) const HASH_SEED: u64 = 0xCBF2_9CE4_8422_2325;

pub(super) const fn hash_byte(hash: u64, byte: u8) -> u64 {
    combine(hash, byte as u64)
}

const fn combine(first: u64, second: u64) -> u64 {
    (first.rotate_left(23) ^ second).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn hash_text(text: &str) -> u64 {
    text.bytes().fold(HASH_SEED, hash_byte)
}

/// One piece of evidence in a text.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// A hash that identifies it, the same on every platform.
    pub key: u32,
    /// How much it counts, before its salience is known.
    pub value: f32,
    /// Whether it can name a subject: a whole word or a run of unspaced characters, and not a
    /// common one. Only terms are matched against guide text.
    pub is_term: bool,
}

/// What stands between a token and the one before it. No feature spans a clause or sentence gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    Clause,
    Sentence,
}

/// A token as its neighbours see it.
#[derive(Clone, Copy, Debug)]
struct Unit {
    hash: u64,
    start: usize,
    script: Option<Unspaced>,
    gap: Gap,
    is_common: bool,
    is_particle: bool,
}

/// A word, or one character of an unspaced script.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// The word; or the character, with the one before it if the two touch.
    pub(super) text: &'a str,
    unit: Unit,
    /// The two tokens before it in its clause, nearest first.
    before: [Option<Unit>; 2],
}

/// Cuts [folded](crate::text::normalize) text into tokens.
pub fn tokens(folded: &str) -> impl Iterator<Item = Token<'_>> {
    let mut chars = folded.char_indices().peekable();
    let mut before: [Option<Unit>; 2] = [None; 2];
    std::iter::from_fn(move || {
        let mut gap = Gap::None;
        let (start, first, script) = loop {
            let (at, c) = chars.next()?;
            let script = unspaced_script(c);
            if script.is_some() || is_spaced_word_char(c) {
                break (at, c, script);
            }
            gap = gap.max(gap_at(c, chars.peek().map(|next| next.1)));
        };
        while script.is_none() && chars.next_if(|next| is_spaced_word_char(next.1)).is_some() {}
        let end = chars.peek().map_or(folded.len(), |next| next.0);
        let text = &folded[start..end];
        let hash = hash_text(text);
        let is_number = first.is_ascii_digit() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_particle = script.is_some() && is_particle(hash);
        let is_common = is_number || is_particle || is_common(hash);
        let unit = Unit {
            hash: match singular(text) {
                _ if is_number => hash_text("0"),
                Some(singular) if !is_common => hash_text(singular),
                _ => hash,
            },
            start,
            script,
            gap,
            is_common,
            is_particle: is_particle || script == Some(Unspaced::Hiragana),
        };
        if gap >= Gap::Clause {
            before = [None; 2];
        }
        let text = match before[0] {
            Some(previous) if unit.continues(&previous) => &folded[previous.start..end],
            _ => text,
        };
        let token = Token { text, unit, before };
        before = [Some(unit), before[0]];
        Some(token)
    })
}

/// The gap that a character outside any token makes. The dot in `a.pdf` ends no sentence.
fn gap_at(c: char, next: Option<char>) -> Gap {
    match c {
        '.' | ':' if next.is_some_and(|next| next.is_ascii_alphanumeric()) => Gap::Space,
        '\n' | '.' | ':' | '?' | '!' | '。' | '؟' | '।' => Gap::Sentence,
        '\0' | ',' | ';' | '、' | '،' => Gap::Clause,
        _ => Gap::Space,
    }
}

/// A word without its plural `s`. No other ending is safe to take off without a dictionary.
fn singular(word: &str) -> Option<&str> {
    word.strip_suffix('s')
        .filter(|stem| stem.len() >= 3 && !stem.ends_with('s') && *stem != "new")
}

impl Unit {
    /// Whether this and the unit before it are unspaced characters that touch.
    fn continues(&self, previous: &Unit) -> bool {
        self.gap == Gap::None && self.script.is_some() && previous.script.is_some()
    }
}

impl Token<'_> {
    /// What precedes the token. A conjunction opens a clause, as a comma would.
    #[inline]
    pub(super) fn gap(&self) -> Gap {
        match self.text {
            "and" | "also" | "then" | "plus" | "还有" | "然后" | "另外" | "并且" | "而且"
            | "以及" | "顺便" | "同时" => self.unit.gap.max(Gap::Clause),
            _ => self.unit.gap,
        }
    }

    /// The key of the word, or of the pair of unspaced characters that ends here, and whether it
    /// is a common one.
    pub fn word(&self) -> (u32, bool) {
        let (hash, is_common) = match &self.before[0] {
            Some(previous) if self.unit.continues(previous) => (
                combine(previous.hash, self.unit.hash),
                is_common(hash_text(self.text)),
            ),
            _ => (self.unit.hash, self.unit.is_common),
        };
        ((hash >> KEY_SHIFT) as u32, is_common)
    }

    /// Calls `visit` with each feature that ends at this token.
    #[inline]
    pub fn for_each_feature(&self, mut visit: impl FnMut(Feature)) {
        let unit = &self.unit;
        let damping = |is_common| if is_common { COMMON_VALUE } else { 1.0 };
        let mut emit = |hash: u64, value, is_term| {
            let key = (hash >> KEY_SHIFT) as u32;
            visit(Feature {
                key,
                value,
                is_term,
            });
        };

        let is_content_word = unit.script.is_none() && !unit.is_common;
        let is_term = is_content_word && self.text.len() > 1;
        emit(unit.hash, damping(unit.is_common), is_term);
        if is_content_word {
            for_each_piece(self.text, |hash| emit(hash, PIECE_VALUE, false));
        }

        let Some(previous) = &self.before[0] else {
            return emit(combine(HASH_SEED, unit.hash), OPENING_VALUE, false);
        };
        let pair = combine(previous.hash, unit.hash);
        let both_common = previous.is_common && unit.is_common;
        if !unit.continues(previous) {
            return emit(pair, WORD_PAIR_VALUE * damping(both_common), false);
        }
        let is_common = both_common || is_common(hash_text(self.text));
        let is_letter = unit.script == Some(Unspaced::Letters);
        let is_term = !(is_common || is_letter || previous.is_particle || unit.is_particle);
        emit(pair, damping(is_common), is_term);

        // Outside Han, two characters are often less than a word.
        if let Some(first) = &self.before[1]
            && unit.script != Some(Unspaced::Han)
            && previous.continues(first)
        {
            emit(combine(first.hash, pair), 1.0, is_letter);
        }
    }
}

/// Calls `visit` with the hash of each run of four characters in `word`, counting its two ends.
#[inline]
fn for_each_piece(word: &str, mut visit: impl FnMut(u64)) {
    const END: u64 = b' ' as u64;
    let mut recent = [0, 0, END];
    for c in word.chars().take(PIECE_REACH).map(u64::from).chain([END]) {
        let [first, second, third] = recent;
        if first != 0 {
            // Another seed keeps a piece apart from the word that is spelled like it.
            let start = combine(combine(!HASH_SEED, first), second);
            visit(combine(combine(start, third), c));
        }
        recent = [second, third, c];
    }
}
