//! Runs regular expressions that the build has compiled into a [`PatternSet`].
//!
//! The text is read in blocks, with one bit for each position. A step of a pattern moves the bits of
//! all partial matches at once, so a pattern costs a few instructions a block, and `.*` no more
//! than a letter. One automaton for a whole set would double in size with each `.*`.

mod bits;
pub mod program;
mod search;

use std::cell::Cell;

pub use program::{PatternId, PatternSet};

use super::normalize::tidy_into;
use search::Search;

/// A thread keeps no more than this of a buffer that one long text made it grow.
const KEPT_BYTES: usize = 1 << 18;

/// From here on, large blocks pay for themselves.
const SHORT_BYTES: usize = 256;

/// Kept by each thread, so that a warm search allocates nothing.
#[derive(Default)]
struct Memory {
    tidied: String,
    short: Search<1>,
    long: Search<8>,
}

thread_local! {
    static IDLE: Cell<Option<Box<Memory>>> = const { Cell::new(None) };
}

impl PatternSet {
    /// Whether any pattern matches; see [`Self::for_each_match`].
    pub fn is_match(&self, text: &str) -> bool {
        let mut is_match = false;
        self.for_each_match(text, &mut |_| is_match = true);
        is_match
    }

    /// Calls `found` once for each pattern that matches anywhere in `text`, as typed or
    /// [tidied](tidy_into), in the order of their ids.
    pub fn for_each_match(&self, text: &str, found: &mut dyn FnMut(PatternId)) {
        if self.steps.is_empty() {
            return;
        }
        let idle = IDLE.try_with(Cell::take).ok().flatten();
        let mut memory = idle.unwrap_or_default();
        let Memory {
            tidied,
            short,
            long,
        } = &mut *memory;
        tidy_into(text, tidied);
        match text.len() {
            ..SHORT_BYTES => short.find(self, [text, tidied], found),
            _ => long.find(self, [text, tidied], found),
        }
        if tidied.capacity() <= KEPT_BYTES {
            let _ = IDLE.try_with(|idle| idle.set(Some(memory)));
        }
    }
}
