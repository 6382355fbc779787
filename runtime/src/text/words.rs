//! Cuts text into normalised words.

use std::ops::Range;

use super::fold::fold;
use super::normalize::{breaks_line, for_each_tidy_char};
use super::script::{Unspaced, is_spaced_word_char, unspaced_script};

/// What a word is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    /// Letters and digits of scripts that put spaces between words.
    Spaced,
    /// One character of a script that does not.
    Unspaced(Unspaced),
    /// One other character, such as a comma, `_` or an emoji.
    Symbol,
}

/// The white space before a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// None. Two spaced words that touch are parts of one name in camel case.
    #[default]
    None,
    /// Blanks.
    Space,
    /// At least one line break.
    Line,
}

/// A word, a part of a name in camel case, a character of an unspaced script, or a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// In the [normal form](super::normalize::normalize).
    pub text: &'a str,
    /// What it is made of.
    pub kind: WordKind,
    /// What stands before it.
    pub gap: Gap,
}

/// The words of one text. Reading another reuses the memory.
#[derive(Clone, Debug, Default)]
pub struct Words {
    /// The words, with nothing between them.
    text: String,
    entries: Vec<Entry>,
    source_length: usize,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    place: Place,
    kind: WordKind,
    gap: Gap,
}

/// Where a character starts in the normalised text, and in the text as typed. The limits on input
/// keep both far below 4 GiB.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    normal: u32,
    source: u32,
}

impl Words {
    /// The words of `text`.
    pub fn new(text: &str) -> Self {
        let mut words = Self::default();
        words.read(text);
        words
    }

    /// Replaces the words by those of `text`.
    pub fn read(&mut self, text: &str) {
        self.text.clear();
        self.entries.clear();
        self.source_length = text.len();
        let mut reader = Reader::default();
        for_each_tidy_char(
            text,
            #[inline(always)]
            |at, typed| {
                // Most characters just go on with a word.
                if typed.is_ascii_lowercase() && matches!(reader.ending, Some(Ending::Small)) {
                    self.text.push(typed);
                } else {
                    fold(typed, |c| reader.push(self, at, typed, c));
                }
            },
        );
    }

    /// How many there are, symbols included.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether the text was blank.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The word at an index.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Word<'_>> {
        let &Entry { kind, gap, .. } = self.entries.get(index)?;
        let text = self.joined(index..index + 1);
        Some(Word { text, kind, gap })
    }

    /// The kind of the word at an index.
    #[inline]
    pub fn kind(&self, index: usize) -> Option<WordKind> {
        self.entries.get(index).map(|entry| entry.kind)
    }

    /// What stands before the word at an index.
    #[inline]
    pub fn gap(&self, index: usize) -> Gap {
        self.entries.get(index).map_or(Gap::None, |entry| entry.gap)
    }

    /// The words in order, symbols included.
    pub fn iter(&self) -> impl Iterator<Item = Word<'_>> + Clone {
        (0..).map_while(|index| self.get(index))
    }

    /// A run of words with nothing between them: `github` for both parts of "GitHub".
    #[inline]
    pub fn joined(&self, run: Range<usize>) -> &str {
        let start = |index| match self.entries.get(index) {
            Some(Entry { place, .. }) => place.normal as usize,
            None => self.text.len(),
        };
        &self.text[start(run.start)..start(run.end)]
    }

    /// The bytes of the text as typed that hold a run of words, and the white space after it.
    pub fn source(&self, run: Range<usize>) -> Range<usize> {
        let start = |index| match self.entries.get(index) {
            Some(Entry { place, .. }) => place.source as usize,
            None => self.source_length,
        };
        start(run.start)..start(run.end)
    }
}

/// Decides where words start.
#[derive(Default)]
struct Reader {
    gap: Gap,
    /// How the spaced word that is being read ends, if there is one.
    ending: Option<Ending>,
}

#[derive(Clone, Copy)]
enum Ending {
    Small,
    /// A word's first capital, a digit, or a letter of a script without capitals.
    Other,
    /// A capital after one of those, and then perhaps one small letter. A second small letter shows
    /// that the capital began a new part: "HTTPServer" has two parts, but "PDFs" and "IPv6" one.
    Capital(Place),
    CapitalAndSmall(Place),
}

impl Reader {
    /// Takes a character `c` of the normal form, which was `typed` at the offset `at`.
    #[inline]
    fn push(&mut self, words: &mut Words, at: usize, typed: char, c: char) {
        let place = Place {
            normal: words.text.len() as u32,
            source: at as u32,
        };
        let mut start = |place, kind| {
            let gap = std::mem::take(&mut self.gap);
            words.entries.push(Entry { place, kind, gap });
        };
        if is_spaced_word_char(c) {
            let (new_part, ending) = match (self.ending, typed.is_lowercase()) {
                (None, true) => (Some(place), Ending::Small),
                (None, false) => (Some(place), Ending::Other),
                (Some(Ending::Capital(capital)), true) => (None, Ending::CapitalAndSmall(capital)),
                (Some(Ending::CapitalAndSmall(capital)), true) => (Some(capital), Ending::Small),
                (Some(_), true) => (None, Ending::Small),
                (Some(_), false) if !typed.is_uppercase() => (None, Ending::Other),
                (Some(Ending::Other | Ending::Capital(_)), false) => (None, Ending::Capital(place)),
                (Some(_), false) => (Some(place), Ending::Other),
            };
            self.ending = Some(ending);
            if let Some(place) = new_part {
                start(place, WordKind::Spaced);
            }
        } else if c.is_whitespace() {
            let gap = if breaks_line(c) {
                Gap::Line
            } else {
                Gap::Space
            };
            (self.gap, self.ending) = (self.gap.max(gap), None);
            return;
        } else {
            self.ending = None;
            start(
                place,
                unspaced_script(c).map_or(WordKind::Symbol, WordKind::Unspaced),
            );
        }
        words.text.push(c);
    }
}
