//! All that differs between two revisions, which is also the JSON.

use promptfold_build::Compiled;
use serde::Serialize;

use super::growth::{self, Limit, Total};
use super::moves::{self, Move};
use super::routing::Routing;
use super::sizes::{self, Change, ToolId};
use super::titles::{self, NewTitle};
use crate::git::Commit;
use crate::parts::{PartId, Sizes};
use crate::revision::Outcome;

pub const TOKENIZER_CHANGED: &str =
    "The tokenizer changed, so the same text may count differently.";

#[derive(Serialize)]
pub struct Diff<'a> {
    pub base: Base<'a>,
    pub tokenizer_changed: bool,
    parts: Vec<Change<PartId>>,
    schemas: Vec<Change<ToolId>>,
    pub totals: Vec<Total>,
    max_growth: Option<Limit>,
    pub moved: Vec<Move<'a>>,
    pub new_titles: Vec<NewTitle<'a>>,
    pub routing: Routing,
    #[serde(skip)]
    has_tools: bool,
}

#[derive(Serialize)]
pub struct Base<'a> {
    pub revision: &'a str,
    #[serde(flatten)]
    pub commit: Commit,
    #[serde(flatten)]
    pub outcome: Outcome<()>,
}

impl<'a> Diff<'a> {
    pub fn new(
        base: Base<'a>,
        old: Option<&Compiled>,
        new: &'a Compiled,
        limit: Option<Limit>,
    ) -> Self {
        let (before, after) = (old.map(Sizes::of), &Sizes::of(new));
        let before = before.as_ref();
        let has_tools = after.has_tools() || before.is_some_and(Sizes::has_tools);
        let tokenizer =
            |compiled: &Compiled| compiled.prompt().tables().catalog.tokenizer.vocabulary;
        Self {
            base,
            tokenizer_changed: old.is_some_and(|old| tokenizer(old) != tokenizer(new)),
            parts: sizes::parts(before, after),
            schemas: sizes::tools(before, after),
            totals: growth::totals(before.map(|it| it.totals), after.totals, has_tools, limit),
            max_growth: limit,
            moved: old.map(|old| moves::between(old, new)).unwrap_or_default(),
            new_titles: old.map(|old| titles::between(old, new)).unwrap_or_default(),
            routing: old
                .map(|old| Routing::between(old, new))
                .unwrap_or_default(),
            has_tools,
        }
    }

    pub fn excesses(&self) -> Vec<String> {
        let Some(limit) = self.max_growth else {
            return Vec::new();
        };
        let over = self.totals.iter().filter(|total| total.over_limit);
        over.map(|total| total.excess(limit)).collect()
    }

    pub fn part_rows(&self) -> Vec<Change<String>> {
        sizes::part_rows(&self.parts)
    }

    /// None without tools, when only `load_guide` could change, along with the guides' names.
    pub fn tool_rows(&self) -> Vec<Change<String>> {
        match self.has_tools && self.has_base() {
            true => sizes::tool_rows(&self.schemas, &self.parts),
            false => Vec::new(),
        }
    }

    /// In the order for a reader. In JSON, the one with the fixed tools is last.
    pub fn total_rows(&self) -> impl Iterator<Item = &Total> {
        [0, 1, 3, 2]
            .into_iter()
            .filter_map(|at| self.totals.get(at))
    }

    /// A remark on the parts that have no row.
    pub fn unchanged(&self) -> Option<String> {
        let same = self.parts.iter().filter(|it| it.before == it.after).count();
        (same > 0).then(|| format!("Parts that kept their size: {same}."))
    }

    pub fn cells<T>(&self, change: &Change<T>) -> [String; 4] {
        change.cells(self.has_base())
    }

    fn has_base(&self) -> bool {
        matches!(self.base.outcome, Outcome::Ok(()))
    }
}
