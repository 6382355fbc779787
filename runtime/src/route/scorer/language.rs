//! Tells whether a query is in a language that the manifest uses.

use super::common::is_common;
use super::describe::{Field, Reader};
use super::features::{Feature, Form};
use super::postings::Postings;
use crate::route::class::ClassId;
use crate::text::words::{Gap, Word, WordKind, Words};

/// A script is the manifest's if it is the main one of some text in this share of the intents.
const SCRIPT_SHARE: f32 = 1.0 / 3.0;
/// Latin text is not plain English if more than this share of its words have no vector.
const UNKNOWN_SHARE: f32 = 0.2;
/// A query is unreadable if its foreign words weigh more than this share of its known ones.
const FOREIGN_SHARE: f32 = 1.0;
/// The weight of an unknown Latin word where there is no list of the language's words.
const UNSURE_WEIGHT: f32 = 0.25;
/// The weight of a word with an accent or in another script.
const SURE_WEIGHT: f32 = 1.5;
const LATIN: u32 = 0;

/// What the author's intents are written in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Languages {
    /// A bit for each script.
    pub scripts: u64,
    /// Whether there are vectors, and they know the Latin words.
    pub is_english: bool,
}

impl Languages {
    /// Whether too much of the query is in words that the router has no way to know.
    pub(super) fn lack(
        self,
        text: &str,
        words: &Words,
        features: &[Feature],
        postings: &Postings,
    ) -> bool {
        let (mut known, mut foreign) = (0.0, 0.0);
        for (feature, word, script) in letter_words(words, features) {
            let is_used = self.scripts >> script & 1 == 1;
            let is_plain = text[words.source(feature.word..feature.word + 1)].is_ascii();
            match feature.vector.filter(|_| self.is_english && is_plain) {
                _ if script == LATIN && is_name(text, words, feature.word) => {}
                Some(vector) if is_used => known += f32::from(!vector.is_shared()),
                _ if is_used && script != LATIN => known += size(word),
                _ if postings.has(feature.key) && (is_used || script != LATIN) => {
                    known += size(word)
                }
                _ if is_used && is_plain && is_common(feature.key) => known += 1.0,
                _ if is_used && !self.is_english => foreign += UNSURE_WEIGHT,
                // On its own, an unknown word is more often slang or a name.
                _ if is_plain => {
                    foreign += f32::from(features.iter().any(|it| it.form == Form::Pair))
                }
                _ => foreign += size(word) * SURE_WEIGHT,
            }
        }
        self.scripts != 0 && foreign >= 1.0 && foreign > FOREIGN_SHARE * known
    }
}

/// Counts the languages of the intents' texts.
#[derive(Default)]
pub(super) struct Census {
    /// For each intent, the scripts of its texts.
    scripts: Vec<u64>,
    latin_words: f32,
    unknown_words: f32,
}

impl Census {
    /// Takes the text of an intent that was just read.
    pub fn add(&mut self, intent: ClassId, field: Field, reader: &Reader) {
        // A Latin name or keyword is at home in any language.
        let is_name = matches!(field, Field::Name | Field::Keywords);
        let (
            intent,
            Reader {
                words, features, ..
            },
        ) = (intent.index(), reader);
        let mut sizes = [0.0; 64];
        for (feature, word, script) in letter_words(words, &features.list) {
            if script != LATIN || !is_name {
                let size = size(word) * feature.count as f32;
                sizes[script as usize] += size;
                if script == LATIN {
                    self.latin_words += size;
                    self.unknown_words += size * f32::from(feature.vector.is_none());
                }
            }
        }
        // Japanese has three scripts, so each needs only a third of the text.
        let least = sizes.iter().sum::<f32>() / 3.0;
        self.scripts.resize(self.scripts.len().max(intent + 1), 0);
        for (script, size) in sizes.into_iter().enumerate() {
            self.scripts[intent] |= u64::from(size > least) << script;
        }
    }

    pub fn languages(&self) -> Languages {
        let intents = self.scripts.iter().filter(|&&scripts| scripts != 0);
        let least = intents.clone().count() as f32 * SCRIPT_SHARE;
        let users = |bit: &u64| {
            intents
                .clone()
                .filter(|&scripts| scripts & bit != 0)
                .count() as f32
        };
        let bits = (0..64).map(|script| 1 << script);
        Languages {
            scripts: bits.filter(|bit| users(bit) >= least.max(1.0)).sum(),
            is_english: self.unknown_words < UNKNOWN_SHARE * self.latin_words,
        }
    }
}

/// The distinct words that have no digit, each with the number of its script.
fn letter_words<'a>(
    words: &'a Words,
    features: &'a [Feature],
) -> impl Iterator<Item = (&'a Feature, Word<'a>, u32)> {
    let features = features.iter().filter(|it| it.form == Form::Word);
    features.filter_map(|feature| {
        let word = words.get(feature.word)?;
        let script = match (word.kind, word.text.chars().next()?) {
            _ if word.text.bytes().any(|byte| byte.is_ascii_digit()) => return None,
            (WordKind::Unspaced(script), _) => 1 + script as u32,
            (_, ..='\u{2AF}' | '\u{1E00}'..='\u{1EFF}') => LATIN,
            // Unicode gives most other scripts a block of 128 characters.
            (_, letter) => 5 + (u32::from(letter) >> 7) % 59,
        };
        Some((feature, word, script))
    })
}

/// Two characters of an unspaced script count as one word.
fn size(word: Word) -> f32 {
    if word.kind == WordKind::Spaced {
        1.0
    } else {
        0.5
    }
}

/// Whether a Latin word looks like a name or a piece of code, which are the same in any language.
fn is_name(text: &str, words: &Words, at: usize) -> bool {
    let typed = &text[words.source(at..at + 1)];
    let is_capital = |skipped: usize| {
        typed
            .as_bytes()
            .get(skipped)
            .is_some_and(u8::is_ascii_uppercase)
    };
    let touches = |at| words.get(at).is_some_and(|word| word.gap == Gap::None);
    let is_mark = |at| {
        words
            .get(at)
            .is_some_and(|word| matches!(word.text, "." | "_" | "/" | "-" | "`" | "@" | "("))
    };
    let is_code = at > 0 && touches(at) && is_mark(at - 1)
        || touches(at + 1) && is_mark(at + 1) && touches(at + 2);
    is_capital(usize::from(at == 0)) || is_code && typed.is_ascii()
}
