//! tiktoken-rs, kept away from the one input that makes it panic.
//!
//! Its pattern `\s+(?!\S)` pushes a stack frame for each blank, and the stack ends at a million.
//! A long run of blanks is one split of the text, so it is merged here without that pattern.

use std::ops::Range;
use std::sync::OnceLock;

use tiktoken_rs::CoreBPE;

use super::counter::Counter;

/// Far below the stack's end, and far above any indentation.
const LONG_RUN_BYTES: usize = 1 << 16;

pub static O200K_BASE: Tiktoken = Tiktoken::new(tiktoken_rs::o200k_base_singleton, false);
pub static CL100K_BASE: Tiktoken = Tiktoken::new(tiktoken_rs::cl100k_base_singleton, true);

pub struct Tiktoken {
    load: fn() -> &'static CoreBPE,
    /// Its pattern has a branch of its own for blanks that end the text, which needs no stack.
    takes_final_blanks: bool,
    blanks: OnceLock<Option<CoreBPE>>,
    /// By ASCII character, its count with a blank line after it. Most items end so, and counting
    /// that takes a third of a short item's time.
    endings: [OnceLock<usize>; 128],
}

impl Tiktoken {
    const fn new(load: fn() -> &'static CoreBPE, takes_final_blanks: bool) -> Self {
        Self {
            load,
            takes_final_blanks,
            blanks: OnceLock::new(),
            endings: [const { OnceLock::new() }; 128],
        }
    }

    /// The first long split that consists of blanks without a line break.
    fn long_run(&self, text: &str) -> Option<Range<usize>> {
        if text.len() < LONG_RUN_BYTES {
            return None;
        }
        let (mut start, mut last_blank) = (0, 0);
        for (at, c) in text.char_indices() {
            let is_break = c == '\n' || c == '\r';
            if c.is_whitespace() && !is_break {
                last_blank = at;
            } else if at - start >= LONG_RUN_BYTES && !is_break {
                // The last blank goes with what follows it.
                return Some(start..last_blank);
            } else {
                start = at + c.len_utf8();
            }
        }
        let is_long = text.len() - start >= LONG_RUN_BYTES;
        (is_long && !self.takes_final_blanks).then_some(start..text.len())
    }

    /// The vocabulary's tokens that blanks can hold, with a pattern that never splits.
    fn blank_merger(&self) -> Option<CoreBPE> {
        let blanks: String = ('\0'..='\u{3000}').filter(|c| c.is_whitespace()).collect();
        let vocabulary = (self.load)();
        let ranks = (0..)
            .map_while(|rank| Some((vocabulary.decode_bytes(&[rank]).ok()?, rank)))
            .filter(|(token, _)| token.iter().all(|byte| blanks.as_bytes().contains(byte)));
        CoreBPE::new(ranks.collect(), Default::default(), "(?s).+").ok()
    }
}

impl Counter for Tiktoken {
    fn count(&self, mut text: &str) -> usize {
        let vocabulary = (self.load)();
        if let &[mark @ ..128, b'\n', b'\n'] = text.as_bytes() {
            return *self.endings[usize::from(mark)]
                .get_or_init(|| vocabulary.count_ordinary(text));
        }
        let mut tokens = 0;
        while let Some(run) = self.long_run(text)
            && let Some(merger) = self.blanks.get_or_init(|| self.blank_merger())
        {
            tokens += vocabulary.count_ordinary(&text[..run.start]);
            tokens += merger.count_ordinary(&text[run.clone()]);
            text = &text[run.end..];
        }
        tokens + vocabulary.count_ordinary(text)
    }
}

impl std::fmt::Debug for Tiktoken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Tiktoken")
    }
}
