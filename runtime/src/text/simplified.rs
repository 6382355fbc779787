//! From Traditional to Simplified Chinese, by the table that `data/simplified.md` describes.

use super::script::{COMMON_HAN_FIRST, COMMON_HAN_LAST};

static TABLE: &str = include_str!("../../data/simplified.txt");
const CHAR_BYTES: usize = 3;
const LINE_BYTES: usize = 2 * CHAR_BYTES + 1;
const BLOCKS: usize = (COMMON_HAN_LAST as usize + 1 - COMMON_HAN_FIRST as usize) / 64;

/// For each 64 characters, a bit for each that has a line, and the first of those lines.
static INDEX: ([u64; BLOCKS], [u16; BLOCKS]) = {
    let (mut listed, mut first_lines) = ([0; BLOCKS], [0; BLOCKS]);
    let lines = TABLE.as_bytes().as_chunks::<LINE_BYTES>().0;
    let mut line = lines.len();
    while line > 0 {
        line -= 1;
        let [a, b, c, ..] = lines[line];
        let code = (a as usize & 0xF) << 12 | (b as usize & 0x3F) << 6 | c as usize & 0x3F;
        let place = code - COMMON_HAN_FIRST as usize;
        listed[place / 64] |= 1 << (place % 64);
        first_lines[place / 64] = line as u16;
    }
    (listed, first_lines)
};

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
    TABLE[line * LINE_BYTES + CHAR_BYTES..].chars().next()
}
