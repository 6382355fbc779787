//! Finds the word of the manifest that a query has mistyped.

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// A shorter word is one slip away from too many others.
const LETTERS: RangeInclusive<usize> = 5..=WIDTH;
const WIDTH: usize = 16;

/// Sorted words of ASCII letters, each padded with spaces to one width.
#[derive(Clone, Debug, Default)]
pub struct Spellings(pub Cow<'static, [u8]>);

impl Spellings {
    /// The word as it is stored, unless it is of a kind that is never corrected.
    pub(super) fn entry(word: &str) -> Option<[u8; WIDTH]> {
        let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
        (is_plain && LETTERS.contains(&word.len())).then(|| {
            let mut entry = [b' '; WIDTH];
            entry[..word.len()].copy_from_slice(word.as_bytes());
            entry
        })
    }

    pub(super) fn with(&self, mut entries: Vec<[u8; WIDTH]>) -> Self {
        entries.extend(self.0.as_chunks().0);
        entries.sort_unstable_by_key(|entry| u128::from_be_bytes(*entry));
        entries.dedup();
        Self(entries.into_flattened().into())
    }

    /// A word that is one slip of the keyboard away. The first letter is taken to be right.
    pub(super) fn correct(&self, word: &str) -> Option<&str> {
        let typed = Self::entry(word)?;
        let entries = self.0.as_chunks::<WIDTH>().0;
        let entries = &entries[entries.partition_point(|entry| entry[0] < typed[0])..];
        let mut entries = entries.iter().take_while(|entry| entry[0] == typed[0]);
        let found = entries.find(|entry| is_one_slip(entry, &typed))?;
        str::from_utf8(found.trim_ascii_end()).ok()
    }
}

/// Whether a letter was changed, left out or added, or two were swapped.
fn is_one_slip(right: &[u8; WIDTH], typed: &[u8; WIDTH]) -> bool {
    let same = right.iter().zip(typed).take_while(|(a, b)| a == b).count();
    match (&right[same..], &typed[same..]) {
        ([a, b, right @ ..], [c, d, typed @ ..]) if (a, b) == (d, c) && right == typed => true,
        (right @ [_, after_right @ ..], typed @ [_, after_typed @ ..]) => {
            after_right == after_typed
                || typed.starts_with(after_right)
                || right.starts_with(after_typed)
        }
        _ => true,
    }
}
