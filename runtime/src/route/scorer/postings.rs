//! For each term, the classes that it speaks for or against.

use std::borrow::Cow;

use crate::text::terms::TermKey;

/// Weights are stored as whole numbers of this.
const STEP: f32 = 1.0 / 256.0;
const ENTRIES_PER_BUCKET: usize = 2;

/// A term's key, a row of the model, and a weight, all little-endian.
type Entry = [u8; 10];

/// A hash table, held as bytes because the Rust compiler reads those fastest.
#[derive(Clone, Debug, Default)]
pub struct Postings {
    /// Where each bucket starts, as a `u32`, and where the last one ends.
    pub starts: Cow<'static, [u8]>,
    /// Ten bytes each.
    pub entries: Cow<'static, [u8]>,
}

impl Postings {
    /// These and more: each a term, a row and a weight.
    pub(super) fn with(&self, added: impl Iterator<Item = (TermKey, usize, f32)>) -> Self {
        let mut entries: Vec<Entry> = self.entries.as_chunks().0.to_vec();
        entries.extend(added.map(|(term, row, weight)| {
            let ([a, b, c, d], [e, f, g, h]) = (term.0.to_le_bytes(), (row as u32).to_le_bytes());
            let [i, j] = ((weight / STEP) as i16).to_le_bytes();
            [a, b, c, d, e, f, g, h, i, j]
        }));
        // A counting sort, which takes linear time.
        let buckets = entries.len() / ENTRIES_PER_BUCKET + 1;
        let mut starts = vec![0_u32; buckets + 1];
        for entry in &entries {
            starts[bucket(key(entry), buckets)] += 1;
        }
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut sorted = entries.clone();
        for entry in entries.iter().rev() {
            let start = &mut starts[bucket(key(entry), buckets)];
            *start -= 1;
            sorted[*start as usize] = *entry;
        }
        let starts: Vec<_> = starts.into_iter().map(u32::to_le_bytes).collect();
        Self {
            starts: starts.into_flattened().into(),
            entries: sorted.into_flattened().into(),
        }
    }

    /// The rows that have the term, with its weight in each.
    #[inline]
    pub(super) fn get(&self, term: TermKey) -> impl Iterator<Item = (usize, f32)> {
        let starts = self.starts.as_chunks().0;
        let at = bucket(term, starts.len().saturating_sub(1));
        let start = |at| starts.get(at).map_or(0, |&it| u32::from_le_bytes(it)) as usize;
        let entries: &[Entry] = &self.entries.as_chunks().0[start(at)..start(at + 1)];
        let own = entries.iter().filter(move |entry| key(entry) == term);
        own.map(|&[_, _, _, _, e, f, g, h, i, j]| {
            let weight = f32::from(i16::from_le_bytes([i, j])) * STEP;
            (u32::from_le_bytes([e, f, g, h]) as usize, weight)
        })
    }

    pub(super) fn has(&self, term: TermKey) -> bool {
        self.get(term).next().is_some()
    }
}

#[inline]
fn key(&[a, b, c, d, ..]: &Entry) -> TermKey {
    TermKey(u32::from_le_bytes([a, b, c, d]))
}

#[inline]
fn bucket(term: TermKey, buckets: usize) -> usize {
    ((u64::from(term.0) * buckets as u64) >> 32) as usize
}
