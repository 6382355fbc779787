//! Removes from one character what people vary without meaning another word.

use unicode_normalization::char::decompose_canonical;

use super::script::{COMMON_HAN_FIRST, COMMON_HAN_LAST};
use super::simplified::simplified;

/// Gives `emit` a character of NFKC text in lower case, without accents, and in Simplified Chinese.
/// That can be no character, or several.
#[inline]
pub(super) fn fold(c: char, mut emit: impl FnMut(char)) {
    match c {
        '\0'..='\x7F' => emit(c.to_ascii_lowercase()),
        COMMON_HAN_FIRST..=COMMON_HAN_LAST => emit(simplified(c).unwrap_or(c)),
        'а'..='я' | 'ぁ'..='ヺ' | '가'..='힣' => emit(c),
        _ => fold_other(c, &mut emit),
    }
}

fn fold_other(c: char, emit: &mut dyn FnMut(char)) {
    for small in without_accents(c).into_iter().flat_map(char::to_lowercase) {
        respell(small, emit);
    }
}

/// A letter without its optional marks, or nothing for such a mark alone.
fn without_accents(c: char) -> Option<char> {
    let (mut base, mut is_other_letter) = (None, matches!(c, 'й' | 'Й' | 'ї' | 'Ї' | 'ў' | 'Ў'));
    decompose_canonical(c, |part| {
        if !is_optional_mark(part) {
            // The voicing mark of a kana, the rest of a Hangul syllable, half of an Indic vowel.
            is_other_letter |= base.replace(part).is_some();
        }
    });
    if is_other_letter { Some(c) } else { base }
}

fn is_optional_mark(c: char) -> bool {
    matches!(u32::from(c),
        // Accents, apart from the stroke that negates `=`.
        0x300..=0x337 | 0x339..=0x36F | 0x1AB0..=0x1AFF | 0x1DC0..=0x1DFF | 0x20D0..=0x20FF
        // Hebrew points.
        | 0x591..=0x5BD | 0x5BF | 0x5C1 | 0x5C2 | 0x5C4 | 0x5C5 | 0x5C7
        // Arabic vowel marks and hamzas, and the tatweel that stretches a word.
        | 0x610..=0x61A | 0x640 | 0x64B..=0x65F | 0x670 | 0x6D6..=0x6ED)
}

/// Letters that people or capitals replace by others, though Unicode does not decompose them.
fn respell(c: char, emit: &mut dyn FnMut(char)) {
    let digit = |zero: char| char::from(b'0' + (u32::from(c) - u32::from(zero)) as u8);
    let usual = match c {
        'ß' => return "ss".chars().for_each(emit),
        'æ' => return "ae".chars().for_each(emit),
        'œ' => return "oe".chars().for_each(emit),
        'ς' => 'σ',
        'ı' => 'i',
        'ø' => 'o',
        'ł' => 'l',
        'đ' | 'ð' => 'd',
        'ħ' => 'h',
        // Alef wasla; alef maksura and the Persian yeh; teh marbuta; the Persian kaf.
        '\u{671}' => '\u{627}',
        '\u{649}' | '\u{6CC}' => '\u{64A}',
        '\u{629}' => '\u{647}',
        '\u{6A9}' => '\u{643}',
        '\u{660}'..='\u{669}' => digit('\u{660}'),
        '\u{6F0}'..='\u{6F9}' => digit('\u{6F0}'),
        _ => c,
    };
    emit(usual);
}
