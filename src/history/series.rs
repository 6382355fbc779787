//! One part's tokens over the commits that compile.

use std::ops::Range;

use super::walk::History;
use crate::parts::{self, PartId};

pub struct Series<'a> {
    pub id: &'a PartId,
    /// Oldest first, with `None` where there is no such part.
    pub tokens: Vec<Option<usize>>,
    /// At one commit at least.
    pub is_always_paid: bool,
}

impl<'a> Series<'a> {
    /// The latest commit's parts, then those that are gone.
    pub fn all(history: &'a History) -> Vec<Self> {
        let sized = history.sized();
        let revisions = || sized.iter().map(|&(_, sizes)| sizes);
        let series = |id| Self {
            id,
            tokens: revisions().map(|sizes| sizes.tokens(id)).collect(),
            is_always_paid: revisions().any(|sizes| sizes.is_always_paid(id)),
        };
        let ids = parts::union(revisions().rev());
        ids.into_iter().map(series).collect()
    }

    pub fn largest(&self) -> usize {
        self.tokens.iter().flatten().copied().max().unwrap_or(0)
    }

    pub fn has_changed(&self) -> bool {
        self.changes_in(0..self.tokens.len())
    }

    /// Whether one of these commits changed it.
    pub fn changes_in(&self, commits: Range<usize>) -> bool {
        let tokens = &self.tokens[commits.start.saturating_sub(1)..commits.end];
        tokens.windows(2).any(|pair| pair[0] != pair[1])
    }

    /// Ranks the parts that grew or shrank above those that only came or went, which may be hundreds.
    pub fn movement(&self) -> (usize, bool, usize) {
        let smallest = self.tokens.iter().flatten().min().unwrap_or(&0);
        let largest = self.largest();
        (largest - smallest, self.has_changed(), largest)
    }
}
