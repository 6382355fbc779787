//! Which characters make words, and which scripts put no spaces between them.

use unicode_normalization::char::canonical_combining_class;

/// The block that holds nearly all Chinese text. It needs no Unicode table.
pub(super) const COMMON_HAN_FIRST: char = '\u{4E00}';
pub(super) const COMMON_HAN_LAST: char = '\u{9FFF}';

/// Scripts in which spaces do not mark off words, grouped by how much one character says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unspaced {
    /// Chinese characters, in any language.
    Han,
    /// Mostly endings and particles.
    Hiragana,
    /// Katakana and Hangul.
    Syllables,
    /// Thai, Lao, Khmer and Myanmar.
    Letters,
}

/// Every character of an unspaced script, as inclusive ranges.
pub const UNSPACED: [(char, char, Unspaced); 17] = [
    (COMMON_HAN_FIRST, COMMON_HAN_LAST, Unspaced::Han),
    ('\u{3005}', '\u{3007}', Unspaced::Han),
    ('\u{3400}', '\u{4DBF}', Unspaced::Han),
    ('\u{F900}', '\u{FAFF}', Unspaced::Han),
    ('\u{20000}', '\u{3FFFF}', Unspaced::Han),
    ('\u{3041}', '\u{309F}', Unspaced::Hiragana),
    ('\u{30A1}', '\u{30FA}', Unspaced::Syllables),
    ('\u{30FC}', '\u{30FF}', Unspaced::Syllables),
    ('\u{31F0}', '\u{31FF}', Unspaced::Syllables),
    ('\u{FF66}', '\u{FFDC}', Unspaced::Syllables),
    ('\u{1100}', '\u{11FF}', Unspaced::Syllables),
    ('\u{3130}', '\u{318F}', Unspaced::Syllables),
    ('\u{A960}', '\u{A97F}', Unspaced::Syllables),
    ('\u{AC00}', '\u{D7FF}', Unspaced::Syllables),
    ('\u{0E00}', '\u{0EFF}', Unspaced::Letters),
    ('\u{1000}', '\u{109F}', Unspaced::Letters),
    ('\u{1780}', '\u{17FF}', Unspaced::Letters),
];

/// The unspaced script that `c` belongs to, if any.
#[inline]
pub fn unspaced_script(c: char) -> Option<Unspaced> {
    if c < '\u{0E00}' {
        return None;
    }
    let mut ranges = UNSPACED.into_iter();
    ranges.find_map(|(first, last, script)| (first..=last).contains(&c).then_some(script))
}

/// Whether `c` is part of a word in a script that puts spaces between its words.
#[inline]
pub fn is_spaced_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    // Vowel signs are alphabetic, but viramas are not.
    unspaced_script(c).is_none() && (c.is_alphanumeric() || canonical_combining_class(c) != 0)
}
