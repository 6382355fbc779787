//! The one normal form in which queries, keywords and examples are compared.
//!
//! It takes two steps. Tidying undoes how the text was entered: it applies NFKC, drops invisible
//! characters and collapses white space. Folding then removes case and accents.

use std::iter::once;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfkc_quick};

use super::compatibility::compatibility_form;
use super::compose::nfc;
use super::fold::fold;
use super::script::{COMMON_HAN_FIRST, COMMON_HAN_LAST};

/// The text [tidied](tidy_into), in lower case, without accents or Arabic and Hebrew vowel marks, and
/// in Simplified Chinese. A mark that makes another letter, as in kana and Indic scripts, stays.
pub fn normalize(text: &str) -> String {
    if is_tidy_ascii(text.as_bytes()) {
        return text.to_ascii_lowercase();
    }
    let mut out = String::new();
    let mut writer = Writer::new(&mut out);
    for_each_tidy_char(text, |_, c| fold(c, |c| writer.push(c)));
    out
}

/// Replaces the contents of `out` with `text` in NFKC, without invisible characters, and with plain
/// apostrophes and hyphens. A run of white space becomes one `'\n'` if it held a line break and one
/// `' '` otherwise, and both ends are trimmed.
pub fn tidy_into(text: &str, out: &mut String) {
    if is_tidy_ascii(text.as_bytes()) {
        return text.clone_into(out);
    }
    let mut writer = Writer::new(out);
    for_each_tidy_char(text, |_, c| writer.push(c));
}

/// Whether this is ASCII with no white space but single blanks between its words, as most queries are.
fn is_tidy_ascii(text: &[u8]) -> bool {
    let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if !is_visible(text.first()) || !is_visible(text.last()) {
        return false;
    }
    // No early exit, so that this runs on many bytes at once.
    !text
        .iter()
        .zip(&text[1..])
        .fold(false, |is_messy, (&a, &b)| {
            is_messy | !(b' '..=b'~').contains(&a) | (a == b' ') & (b == b' ')
        })
}

/// Gives `emit` each tidied character, with the offset in `text` of what it was made from. White
/// space is not yet collapsed.
#[inline]
pub(super) fn for_each_tidy_char(text: &str, mut emit: impl FnMut(usize, char)) {
    let mut start = 0;
    while start < text.len() {
        while let Some(&[byte @ ..0x80, ..0x80]) = text.as_bytes().get(start..start + 2) {
            emit(start, char::from(byte));
            start += 1;
        }
        let mut chars = text[start..].chars();
        let Some(first) = chars.next() else { return };
        let joined: usize = chars
            .take_while(|&c| joins_previous(c))
            .map(char::len_utf8)
            .sum();
        let end = start + first.len_utf8() + joined;
        match common_form(first) {
            Some(c) if joined == 0 => emit(start, c),
            _ => tidy_cluster(&text[start..end], &mut |c| emit(start, c)),
        }
        start = end;
    }
}

/// The tidied form of the characters that need no Unicode table, and of those where we differ from NFKC.
#[inline]
fn common_form(c: char) -> Option<char> {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match c {
        '\0'..='\x7F' | COMMON_HAN_FIRST..=COMMON_HAN_LAST | '、' | '。' => Some(c),
        // Latin-1, Russian, Arabic, kana and Hangul.
        'À'..='ÿ' | 'А'..='я' | '\u{621}'..='\u{64A}' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '가'..='힣' => {
            Some(c)
        }
        '！'..='～' => char::from_u32(u32::from(c) - FULL_WIDTH_OFFSET),
        '‘' | '’' | 'ʼ' | '´' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some('-'),
        // As letters, these would become part of the name before them.
        '™' | '℠' => Some(c),
        _ => None,
    }
}

/// Whether `c` can combine with what precedes it, or stand unseen between a letter and its accent.
#[inline]
fn joins_previous(c: char) -> bool {
    c >= '\u{AD}' && common_form(c).is_none() && (is_invisible(c) || is_combining(c))
}

fn is_combining(c: char) -> bool {
    usual_form(c).next().is_some_and(|first| {
        canonical_combining_class(first) != 0 || quick_check(first) == IsNormalized::Maybe
    })
}

/// Whether NFKC keeps a character, changes it, or may join it to the one before.
fn quick_check(c: char) -> IsNormalized {
    is_nfkc_quick(once(c))
}

/// What a character becomes before letters and marks are joined.
fn usual_form(c: char) -> impl Iterator<Item = char> {
    let may_change = common_form(c).is_none() && quick_check(c) == IsNormalized::No;
    let form = may_change.then(|| compatibility_form(c)).flatten();
    let (first, rest) = form.unwrap_or((c, ""));
    let chars = once(first).chain(rest.chars());
    chars.map(|c| common_form(c).unwrap_or(c))
}

/// Tidies one character with all that joins it.
fn tidy_cluster(cluster: &str, emit: &mut dyn FnMut(char)) {
    let visible = cluster.chars().filter(|&c| !is_invisible(c));
    nfc(&mut visible.flat_map(usual_form), emit);
}

/// Unicode's default ignorable characters: soft hyphens, joiners, direction marks, fillers,
/// variation selectors and tags.
fn is_invisible(c: char) -> bool {
    matches!(u32::from(c),
        0xAD | 0x34F | 0x61C | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180B..=0x180F
        | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF
        | 0xFFA0 | 0xFFF0..=0xFFF8 | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}

pub(super) fn breaks_line(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Collapses white space.
struct Writer<'a> {
    out: &'a mut String,
    /// White space that is written only if something follows it.
    space: Option<char>,
}

impl<'a> Writer<'a> {
    fn new(out: &'a mut String) -> Self {
        out.clear();
        Self { out, space: None }
    }

    #[inline(always)]
    fn push(&mut self, c: char) {
        if !c.is_whitespace() {
            if let Some(space) = self.space.take().filter(|_| !self.out.is_empty()) {
                self.out.push(space);
            }
            self.out.push(c);
        } else if breaks_line(c) {
            self.space = Some('\n');
        } else {
            self.space.get_or_insert(' ');
        }
    }
}
