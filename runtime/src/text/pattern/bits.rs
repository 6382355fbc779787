//! A set of positions in one block of text. Position `n` is just before character `n`.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use super::program::UNBOUNDED;

#[derive(Clone, Copy)]
pub(super) struct Bits<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    /// The characters in a block.
    pub const BLOCK: usize = WORDS * 64;
    pub const NONE: Self = Self([0; WORDS]);

    /// The positions before this one.
    pub fn below(end: usize) -> Self {
        Self(from_fn(|word| {
            low_bits(end.saturating_sub(word * 64) as u32)
        }))
    }

    #[inline]
    pub fn insert(&mut self, position: usize) {
        self.0[position / 64 % WORDS] |= 1 << (position % 64);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn has_last(&self) -> bool {
        self.0[WORDS - 1] >> 63 == 1
    }

    /// Each position moved on by one. `has_first` is what the block before it moved out.
    #[inline]
    pub fn advance(self, has_first: bool) -> Self {
        Self(from_fn(|word| match word {
            0 => self.0[0] << 1 | u64::from(has_first),
            _ => self.0[word] << 1 | self.0[word - 1] >> 63,
        }))
    }

    /// The positions that these reach over at most `most` characters of `class`.
    ///
    /// `reach` says over how many positions a run from the last block may go on, and is updated for
    /// the next one.
    pub fn run(self, class: &Self, most: u32, reach: &mut u32) -> Self {
        Self(from_fn(|word| {
            let (own, class) = (self.0[word], class.0[word]);
            let starts = own | u64::from(*reach > 0);
            // Adding a bit to a run of ones flips the rest of the run, and the bit after it.
            let mut reached = ((starts & class).wrapping_add(class) ^ class) | starts;
            if most != UNBOUNDED && starts != 0 {
                reached &= smear(own, most) | low_bits(*reach);
            }
            *reach = match (reached & class) >> 63 {
                0 => 0,
                _ if most == UNBOUNDED => UNBOUNDED,
                _ if own == 0 => *reach - 64,
                _ => most - own.leading_zeros(),
            };
            reached
        }))
    }
}

fn low_bits(count: u32) -> u64 {
    1_u64.unbounded_shl(count).wrapping_sub(1)
}

/// Each bit, and the `length` bits above it.
fn smear(mut bits: u64, length: u32) -> u64 {
    let (length, mut done) = (length.min(63), 0);
    while done < length {
        let shift = (done + 1).min(length - done);
        bits |= bits << shift;
        done += shift;
    }
    bits
}

impl<const WORDS: usize> BitAnd for Bits<WORDS> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const WORDS: usize> BitOr for Bits<WORDS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const WORDS: usize> Not for Bits<WORDS> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
