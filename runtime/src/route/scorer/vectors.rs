//! The vectors of English and Chinese terms. `data/vectors.md` has their format and their origin.

use std::array::from_fn;
use std::fmt;

use crate::text::terms::TermKey;

pub const DIMENSIONS: usize = 256;
/// The weight of a typical word that names a subject.
const UNIT_WEIGHT: f32 = 40.0;
/// The length of that word's vector.
pub const UNIT_LENGTH: f32 = UNIT_WEIGHT * 16.0;
const BUCKET_BITS: u32 = 15;
const DIRECTORY_BYTES: usize = 4 * ((1 << BUCKET_BITS) + 1);
const SHARED_BIT: u8 = 0x80;
/// A term that is repeated more often says no more.
const MOST_COUNT: u32 = 9;

/// Two bytes of key, a weight, and a sign for each dimension.
type Row = [u8; 3 + DIMENSIONS / 8];

/// A table of vectors, read in place.
pub struct Vectors(&'static [u8]);

/// The project's vectors. A host whose code does not name them does not link them.
pub static VECTORS: Vectors = Vectors(include_bytes!("../../../data/vectors.bin"));

impl Vectors {
    #[inline]
    pub(super) fn get(&self, key: TermKey) -> Option<Vector> {
        let (directory, rows) = self.0.split_at(DIRECTORY_BYTES);
        let start = |bucket: usize| u32::from_le_bytes(directory.as_chunks().0[bucket]) as usize;
        let bucket = (key.0 >> (32 - BUCKET_BITS)) as usize;
        let rows: &[Row] = &rows.as_chunks().0[start(bucket)..start(bucket + 1)];
        let is_own = |row: &Row| u16::from_le_bytes([row[0], row[1]]) == key.0 as u16;
        let rows = &rows[rows.iter().position(is_own)?..];
        let count = rows.iter().take_while(|row| is_own(row)).count();
        Some(Vector(&rows[..count]))
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Vectors")
    }
}

/// The vector of one term, which is the sum of one to three rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vector(&'static [Row]);

impl Vector {
    /// How much the term says: about 0.2 for "the", and 1 or more for "invoice".
    #[inline]
    pub fn salience(self) -> f32 {
        let weights = self.0.iter().map(|row| f32::from(row[2] & !SHARED_BIT));
        weights.map(|weight| weight * weight).sum::<f32>().sqrt() / UNIT_WEIGHT
    }

    /// Whether the term is a common word in other languages too.
    pub fn is_shared(self) -> bool {
        self.0[0][2] & SHARED_BIT != 0
    }

    /// Adds up vectors, each by the root of its count. A sum too large for its type wraps around,
    /// which takes hundreds of terms of one meaning.
    #[inline(always)]
    pub fn sum(vectors: impl Iterator<Item = (Self, u32)>) -> [i16; DIMENSIONS] {
        let (mut sum, mut weights) = ([0_i16; DIMENSIONS], 0_i16);
        for (row, count) in vectors.flat_map(|(it, count)| it.0.iter().map(move |row| (row, count)))
        {
            let mut weight = i16::from(row[2] & !SHARED_BIT);
            if count > 1 {
                weight = (f32::from(weight) * (count.min(MOST_COUNT) as f32).sqrt()) as i16;
            }
            // A set bit adds twice the weight, and all dimensions lose it once at the end.
            weights = weights.wrapping_add(weight);
            // Sixteen words each give up their top bit in turn, which suits vector instructions.
            let mut signs: [i16; 16] =
                from_fn(|at| i16::from_le_bytes([row[3 + 2 * at], row[4 + 2 * at]]));
            for lanes in sum.as_chunks_mut::<16>().0 {
                // A `for` loop takes several times as long in a build script, which is unoptimised.
                let mut lane = 0;
                while lane < 16 {
                    lanes[lane] = lanes[lane].wrapping_add((signs[lane] >> 15) & (2 * weight));
                    signs[lane] <<= 1;
                    lane += 1;
                }
            }
        }
        sum.map(|value| value.wrapping_sub(weights))
    }
}
