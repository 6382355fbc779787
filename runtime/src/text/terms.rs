//! The units by which texts are compared: stems, and pairs of neighbouring stems.

use std::ops::Range;

use super::stem::stem;
use super::words::{Gap, WordKind, Words};

/// The hash of a term. The vectors are filed under it, so a change here means making them again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermKey(pub u32);

impl TermKey {
    /// The key of one word in the normal form.
    #[inline]
    pub fn of_word(word: &str) -> Self {
        Self((stem(word).0.key() >> 32) as u32)
    }

    #[inline]
    fn followed_by(self, next: Self) -> Self {
        let both = u64::from(self.0) << 32 | u64::from(next.0);
        Self((both.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32)
    }
}

/// The terms that end at one word.
#[derive(Clone, Copy, Debug)]
pub struct Terms<'a> {
    /// The place of the word in its [`Words`].
    pub index: usize,
    /// The word, in the normal form.
    pub text: &'a str,
    /// Whether its script puts spaces between words. If not, it is one character.
    pub is_spaced: bool,
    /// The word alone.
    pub word: TermKey,
    /// The word with the one before it. The parts of "GitHub" pair up as the word "github".
    pub pair: Option<TermKey>,
}

/// Gives `visit` the terms of each word in a run. No pair spans punctuation, other than the marks
/// inside a name.
#[inline]
pub fn for_each_term<'a>(words: &'a Words, run: Range<usize>, mut visit: impl FnMut(Terms<'a>)) {
    let (mut previous, mut follows_spaced) = (None::<TermKey>, false);
    for index in run {
        let Some(word) = words.get(index) else { return };
        let is_spaced = word.kind == WordKind::Spaced;
        if word.kind == WordKind::Symbol {
            previous = previous.filter(|_| matches!(word.text, "-" | "_" | "'"));
        } else {
            let key = TermKey::of_word(word.text);
            let pair = match word.gap {
                Gap::None if is_spaced && follows_spaced => {
                    Some(TermKey::of_word(words.joined(index - 1..index + 1)))
                }
                Gap::Line => None,
                _ => previous.map(|previous| previous.followed_by(key)),
            };
            previous = Some(key);
            visit(Terms {
                index,
                text: word.text,
                is_spaced,
                word: key,
                pair,
            });
        }
        follows_spaced = is_spaced;
    }
}
