//! What the inflections of a word have in common.
//!
//! This knows English plurals, `-ed` and `-ing`, Russian case endings and the Arabic article.
//! A Snowball stemmer also takes off suffixes that change the meaning, so that "university" would
//! be "universe", and it allocates.

/// Common words that only look inflected.
const UNINFLECTED: [&str; 11] = [
    "news", "goods", "means", "lens", "evening", "herring", "earring", "united", "wicked", "does",
    "embed",
];
/// With the prepositions and conjunctions that are written onto it.
const ARABIC_ARTICLES: [&str; 6] = ["ال", "وال", "بال", "كال", "فال", "لل"];
/// Longest first.
const RUSSIAN_ENDINGS: &[&str] = &[
    "ами", "ями", "ого", "его", "ому", "ему", "ыми", "ими", "ам", "ям", "ах", "ях", "ов", "ев",
    "ом", "ем", "ой", "ей", "ью", "ый", "ий", "ая", "яя", "ое", "ее", "ые", "ие", "ую", "юю", "ых",
    "их", "ым", "им", "ия", "ии", "ию", "а", "я", "о", "е", "ы", "и", "у", "ю", "ь",
];
/// What is left of a shorter Arabic or Russian word could be any other.
const FEWEST_LETTERS: usize = 3;

/// Equal for the inflections of one word. It is `root` and then `tail`, and need not be a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stem<'a> {
    /// A part of the word.
    pub root: &'a str,
    /// A final `e` or `y`, which an ending may have replaced, or nothing.
    pub tail: &'static str,
}

impl Stem<'_> {
    /// A hash that is the same on every platform.
    #[inline]
    pub fn key(self) -> u64 {
        let bytes = self.root.bytes().chain(self.tail.bytes());
        bytes.fold(0xCBF2_9CE4_8422_2325, |hash: u64, byte| {
            (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
    }
}

/// What was taken off an English word to get its [`Stem`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inflection {
    /// A final `s`.
    pub is_plural: bool,
    /// What stood before that.
    pub suffix: Suffix,
}

/// The ending of an English word in the singular.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Suffix {
    /// None of the others.
    #[default]
    None,
    /// The silent `e` by which "paste" differs from "past".
    E,
    /// As in "refunded".
    Ed,
    /// As in "refunding".
    Ing,
}

/// The stem of a word in the [normal form](super::normalize::normalize).
#[inline]
pub fn stem(word: &str) -> (Stem<'_>, Inflection) {
    if word.ends_with(['s', 'd', 'g', 'e', 'y', 'l']) && word.is_ascii() {
        return english(word);
    }
    let is_long = |root: &&str| root.chars().count() >= FEWEST_LETTERS;
    let root =
        match word.chars().next() {
            Some('а'..='я') => (RUSSIAN_ENDINGS.iter())
                .find_map(|ending| word.strip_suffix(ending).filter(is_long)),
            Some('\u{620}'..='\u{64A}') => (ARABIC_ARTICLES.iter())
                .find_map(|article| word.strip_prefix(article).filter(is_long)),
            _ => None,
        };
    let root = root.unwrap_or(word);
    (Stem { root, tail: "" }, Inflection::default())
}

/// After the first and last steps of Porter's algorithm.
fn english(word: &str) -> (Stem<'_>, Inflection) {
    let without = |word, letters| -> &str { &word[..str::len(word) - letters] };
    let is_plural = match word.as_bytes() {
        [_, _, .., last, b's'] => *last != b's' && !UNINFLECTED.contains(&word),
        // "ads" and "prs", but not "his" or "gas".
        [_, last, b's'] => *last != b's' && !is_vowel(*last),
        _ => false,
    };
    let word = without(word, usize::from(is_plural));
    let is_verb =
        |root: &[u8]| root.len() > 1 && syllables(root) > 0 && !UNINFLECTED.contains(&word);
    let (root, suffix) = match word.as_bytes() {
        // "need" and "speed" are no past tenses.
        [.., b'e', b'e', b'd'] | [.., b'e', b'e'] => (word, Suffix::None),
        [root @ .., b'e', b'd'] if is_verb(root) => (without(word, 2), Suffix::Ed),
        [root @ .., b'i', b'n', b'g'] if is_verb(root) => (without(word, 3), Suffix::Ing),
        [_, _, .., b'e'] => (without(word, 1), Suffix::E),
        _ => (word, Suffix::None),
    };
    let is_cut = suffix != Suffix::None;
    let (root, tail) = match root.as_bytes() {
        [_, .., b'y'] => (without(root, 1), "y"),
        [_, .., b'e'] => (without(root, 1), "e"),
        [_, _, .., b'i'] if is_cut && suffix != Suffix::Ing => (without(root, 1), "y"),
        letters if is_cut && needs_e(letters, suffix) => (root, "e"),
        // "cancel" and "cancelled", but not "call".
        letters @ [.., b'l', b'l'] if syllables(letters) > 1 => (without(root, 1), ""),
        [_, _, .., a, b] if a == b && suffix != Suffix::E && is_cut && is_doubled(*a) => {
            (without(root, 1), "")
        }
        // "status" has lost its `s` as if it were a plural, so "statuses" does too.
        [_, _, .., b'u', b's'] | [.., b'i', b'a', b's'] if is_cut => (without(root, 1), ""),
        _ => (root, ""),
    };
    // The `e` of "boxes" and "echoes" comes with the plural.
    let takes_es = matches!(
        without(word, usize::from(is_cut)).as_bytes(),
        [.., b's' | b'x' | b'z' | b'h' | b'o' | b'i']
    );
    let suffix = match suffix {
        Suffix::E if takes_es => Suffix::None,
        _ => suffix,
    };
    (Stem { root, tail }, Inflection { is_plural, suffix })
}

/// Whether the word is told from another by a final `e` that its endings replace, as "rate" and
/// "rated" are from "rat" and "ratted".
fn needs_e(root: &[u8], suffix: Suffix) -> bool {
    match *root {
        [.., b'u'] => true,
        [_, b'o'] => suffix == Suffix::E,
        [_, _] => true,
        [.., before, vowel, last] => {
            let is_closed = is_vowel(vowel) && !is_vowel(last) && !b"wx".contains(&last);
            let is_qu = root.ends_with(&[b'q', b'u', vowel, last]);
            is_closed && (is_qu || !is_vowel(before)) && syllables(root) == 1
        }
        _ => false,
    }
}

/// The consonants that an ending doubles, and that few words end with twice.
fn is_doubled(letter: u8) -> bool {
    b"bdgmnprt".contains(&letter)
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')
}

/// The runs of vowels.
fn syllables(letters: &[u8]) -> usize {
    let runs = letters.split(|&letter| !is_vowel(letter));
    runs.filter(|run| !run.is_empty()).count()
}
