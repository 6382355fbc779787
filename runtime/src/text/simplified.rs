//! From Traditional to Simplified Chinese, by the table that `data/simplified.md` describes.

use super::script::{COMMON_HAN_FIRST, COMMON_HAN_LAST};

/// Only the compiler reads it. A host links the two tables below, which are half its size.
const LINES: &[[u8; 7]] = include_bytes!("../../data/simplified.txt").as_chunks().0;
const BLOCKS: usize = (COMMON_HAN_LAST as usize + 1 - COMMON_HAN_FIRST as usize) / 64;

/// For each 64 characters, a bit for each that has a line, and the first of those lines.
static INDEX: ([u64; BLOCKS], [u16; BLOCKS]) = {
    let (mut listed, mut first_lines) = ([0; BLOCKS], [0; BLOCKS]);
    let mut line = LINES.len();
    while line > 0 {
        line -= 1;
        let [a, b, c, ..] = LINES[line];
        let place = decode([a, b, c]) as usize - COMMON_HAN_FIRST as usize;
        listed[place / 64] |= 1 << (place % 64);
        first_lines[place / 64] = line as u16;
    }
    (listed, first_lines)
};

/// The Simplified form of each line.
static FORMS: [u16; LINES.len()] = {
    let (mut forms, mut line) = ([0; LINES.len()], 0);
    while line < LINES.len() {
        let [.., a, b, c, _] = LINES[line];
        forms[line] = decode([a, b, c]);
        line += 1;
    }
    forms
};

/// The code of a character that takes three bytes in UTF-8.
const fn decode([a, b, c]: [u8; 3]) -> u16 {
    (a as u16 & 0xF) << 12 | (b as u16 & 0x3F) << 6 | c as u16 & 0x3F
}

/// The Simplified form of a character, if it has another.
#[inline]
pub(super) fn simplified(c: char) -> Option<char> {
    let place = (c as usize).checked_sub(COMMON_HAN_FIRST as usize)?;
    let (listed, first_line) = (INDEX.0.get(place / 64)?, usize::from(INDEX.1[place / 64]));
    let bit = 1 << (place % 64);
    if listed & bit == 0 {
        return None;
    }
    let line = first_line + (listed & (bit - 1)).count_ones() as usize;
    char::from_u32(FORMS[line].into())
}
