//! Counting a passage at a time, so that the sum is exactly the count of the joined text.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::counter::Counter;
use super::seams::Seams;

/// The tokens of a passage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// When nothing follows it.
    pub alone: u32,
    /// With the gap before the next passage.
    pub joined: u32,
}

/// A cost that is counted when it is first needed, unless the build has counted it.
#[derive(Debug)]
pub struct LazyCost(AtomicU64);

impl LazyCost {
    const UNKNOWN: u64 = u64::MAX;

    pub const fn known(alone: u32, joined: u32) -> Self {
        Self(AtomicU64::new((joined as u64) << 32 | alone as u64))
    }

    #[inline]
    pub fn get(&self) -> Option<Cost> {
        let bits = self.0.load(Relaxed);
        let (alone, joined) = (bits as u32, (bits >> 32) as u32);
        (bits != Self::UNKNOWN).then_some(Cost { alone, joined })
    }

    #[inline]
    pub fn get_or_count(&self, count: impl FnOnce() -> Cost) -> Cost {
        self.get().unwrap_or_else(|| {
            let cost = count();
            (self.0).store(Self::from(cost).0.into_inner(), Relaxed);
            cost
        })
    }
}

impl From<Cost> for LazyCost {
    fn from(cost: Cost) -> Self {
        Self::known(cost.alone, cost.joined)
    }
}

impl Default for LazyCost {
    #[inline]
    fn default() -> Self {
        Self(AtomicU64::new(Self::UNKNOWN))
    }
}

impl Clone for LazyCost {
    #[inline]
    fn clone(&self) -> Self {
        Self(AtomicU64::new(self.0.load(Relaxed)))
    }
}

/// Which tokenizer the manifest names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    O200k,
    Cl100k,
    /// A `tokenizer.json`, by its digest.
    Json(u64),
}

impl Vocabulary {
    /// The counter of a built-in vocabulary. Whoever calls this links the vocabularies.
    pub fn counter(self) -> Counting {
        match self {
            #[cfg(feature = "tiktoken")]
            Self::O200k => Counting::Static(&super::tiktoken::O200K_BASE),
            #[cfg(feature = "tiktoken")]
            Self::Cl100k => Counting::Static(&super::tiktoken::CL100K_BASE),
            _ => Counting::Bytes,
        }
    }
}

/// How text is counted at run time.
#[derive(Clone, Debug)]
pub enum Counting {
    /// No tokenizer is linked, so a text's length stands in for its tokens.
    Bytes,
    Static(&'static dyn Counter),
    Shared(Arc<dyn Counter>),
}

/// What a token that spans two passages adds to their costs.
#[derive(Clone, Debug)]
pub struct Join {
    /// The end of the first passage, with the gap.
    pub ending: Cow<'static, str>,
    pub beginning: Cow<'static, str>,
    pub extra: i32,
}

/// A tokenizer, with the shortcuts that hold for it.
#[derive(Clone, Debug)]
pub struct Tokenizer {
    pub vocabulary: Vocabulary,
    pub seams: Seams,
    /// No text has more tokens than UTF-8 bytes.
    pub byte_bound: bool,
    /// The safety factor, in thousandths.
    pub safety: u32,
    /// The joins that the build has counted, sorted.
    pub joins: Cow<'static, [Join]>,
    pub counting: Counting,
}

impl Tokenizer {
    pub fn is_exact(&self) -> bool {
        !matches!(self.counting, Counting::Bytes)
    }

    pub fn count(&self, text: &str) -> u32 {
        let tokens = match &self.counting {
            // Most items end in one mark, which is counted apart.
            _ if text.len() == 1 && self.seams == Seams::Words => 1,
            Counting::Static(counter) if !text.is_empty() => counter.count(text),
            Counting::Shared(counter) if !text.is_empty() => counter.count(text),
            _ => text.len(),
        };
        tokens as u32
    }

    /// Counts all but the last word once. `gap` is what would follow the text.
    pub fn cost(&self, text: &str, gap: &str) -> Cost {
        let (body, ending) = text.split_at(self.seams.ending_start(text));
        let body = self.count(body);
        Cost {
            alone: body + self.count(ending),
            joined: body + self.count(&[ending, gap].concat()),
        }
    }

    /// What to add to the costs of two neighbours when the second does not start at a safe
    /// boundary. `None` if only counting the whole text can tell.
    pub fn join(&self, before: &str, gap: &str, after: &str) -> Option<i32> {
        let (ending, beginning) = (self.seams.ending(before)?, self.seams.beginning(after)?);
        let ending = [ending, gap].concat();
        let key = (ending.as_str(), beginning);
        let known =
            (self.joins).binary_search_by(|join| (&*join.ending, &*join.beginning).cmp(&key));
        Some(known.map_or_else(
            |_| self.count_join(&ending, beginning),
            |at| self.joins[at].extra,
        ))
    }

    pub fn count_join(&self, ending: &str, beginning: &str) -> i32 {
        let apart = self.count(ending) + self.count(beginning);
        self.count(&[ending, beginning].concat()) as i32 - apart as i32
    }

    /// The most tokens that stay within `limit` once the safety factor is applied.
    #[inline]
    pub fn allowance(&self, limit: usize) -> usize {
        match self.safety {
            1000 => limit,
            safety => ((limit as u64).saturating_mul(1000) / u64::from(safety)) as usize,
        }
    }

    pub fn with_safety(&self, tokens: usize) -> usize {
        (tokens as u64 * u64::from(self.safety)).div_ceil(1000) as usize
    }
}
