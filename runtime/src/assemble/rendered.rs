//! The result of a request or a turn.

use std::fmt;
use std::marker::PhantomData;

use super::account::Part;
use super::assembly::{Assembly, Purpose};
use crate::catalog::id::UnitId;
use crate::catalog::tool::Tool;
use crate::catalog::unit::{Kind, Section};
use crate::tables::{Borrowed, Handle, Lends, Tables};

/// Text for the model, with the account of how it was chosen.
#[derive(Clone)]
#[must_use = "the model gets these rules only if their text is sent"]
pub struct Rendered<'t, H = Borrowed<'t>> {
    pub(crate) tables: H,
    pub(crate) assembly: Assembly,
    lifetime: PhantomData<&'t ()>,
}

/// A system prompt in two blocks that make up its text, for providers that cache by block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks<'a> {
    /// The start that other requests share: the core and the always-on modules.
    /// In a conversation, all that stands before the tail and the slots. Of late text, all but the
    /// untrusted items.
    pub stable: &'a str,
    /// The rest, which may be empty.
    pub changing: &'a str,
}

pub(crate) fn tools(tables: &Tables, ids: Vec<UnitId>) -> impl Iterator<Item = Tool<'_>> {
    ids.into_iter()
        .filter_map(|id| Tool::new(&tables.catalog, id))
}

impl<H: Handle> Rendered<'_, H> {
    #[inline]
    pub(crate) fn new(tables: H, assembly: Assembly) -> Self {
        Self {
            tables,
            assembly,
            lifetime: PhantomData,
        }
    }

    /// The text to send.
    #[inline]
    pub fn text(&self) -> &str {
        &self.assembly.text
    }

    /// The text to send, without a copy.
    pub fn into_text(self) -> String {
        self.assembly.text
    }

    /// Whether there is no text, as on most turns of a conversation.
    pub fn is_empty(&self) -> bool {
        self.text().is_empty()
    }

    /// The Unicode scalar values in the text.
    pub fn chars(&self) -> usize {
        self.assembly.chars()
    }

    /// Exactly what the tokenizer gives for the text. Only what the build did not see is counted at
    /// run time, the first time that this is needed.
    #[inline]
    pub fn tokens(&self) -> usize {
        self.assembly.tokens(&self.tables.catalog)
    }

    /// The tokens of the text and of the [`new_tools`](Self::new_tools), times the manifest's
    /// `safety_factor`: what `max_tokens` limits.
    pub fn estimated_tokens(&self) -> usize {
        let catalog = &self.tables.catalog;
        catalog.tokenizer.with_safety(self.assembly.charge(catalog))
    }

    /// Whether never-dropped text is over `max_tokens`, and so was rendered alone.
    pub fn is_over_budget(&self) -> bool {
        self.assembly.is_over_budget
    }

    /// Every part that was wanted, kept or not, in the order of the text.
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        Part::all(&self.tables, &self.assembly)
    }

    /// The names of the guides and the skills in the text.
    pub fn guides<'h, 'n>(&'h self) -> impl Iterator<Item = &'n str>
    where
        H: Lends<'h, 'n>,
    {
        let catalog = &self.tables.lend().catalog;
        self.assembly
            .units(Kind::is_guide)
            .map(|id| &*catalog[id].name)
    }

    /// The names of the skills that the text only mentions.
    pub fn mentions<'h, 'n>(&'h self) -> impl Iterator<Item = &'n str>
    where
        H: Lends<'h, 'n>,
    {
        let catalog = &self.tables.lend().catalog;
        self.assembly
            .units(|kind| kind == Kind::Mention)
            .map(|id| &*catalog[id].name)
    }

    /// The tools to send with a request: those of `tool_schemas` that its guides list or that no
    /// guide claims, then the [`new_tools`](Self::new_tools). Without `tool_schemas`, the first are
    /// the names that those guides give, with no schemas.
    ///
    /// A conversation's system prompt gives the tools that the conversation starts with.
    pub fn tools<'h, 'n>(&'h self) -> impl Iterator<Item = Tool<'n>> + use<'n, H>
    where
        H: Lends<'h, 'n>,
    {
        tools(
            self.tables.lend(),
            self.assembly.tools(&self.tables.catalog),
        )
    }

    /// The tools on demand that come with this result.
    pub fn new_tools<'h, 'n>(&'h self) -> impl Iterator<Item = Tool<'n>> + use<'n, H>
    where
        H: Lends<'h, 'n>,
    {
        tools(
            self.tables.lend(),
            self.assembly.units(|kind| kind == Kind::Tool).collect(),
        )
    }

    /// About what [`tools`](Self::tools) cost. Each provider rewrites schemas in its own way.
    pub fn tool_tokens(&self) -> usize {
        let tables = &*self.tables;
        tools(tables, self.assembly.tools(&tables.catalog))
            .map(|tool| tool.tokens)
            .sum()
    }

    /// The text, split where it starts to differ between requests.
    pub fn blocks(&self) -> Blocks<'_> {
        let (draft, catalog) = (&self.assembly.draft, &self.tables.catalog);
        let first_changing = match self.assembly.purpose {
            Purpose::Frozen => Section::Tail,
            Purpose::Request => Section::Index,
            Purpose::Late => Section::Untrusted,
        };
        let stable = draft
            .written()
            .take_while(|piece| piece.place.section < first_changing);
        let (end, _) = stable.fold((0, 0), |(end, gap), piece| {
            (
                end + gap + draft.text(catalog, piece).len(),
                usize::from(piece.shape.gap),
            )
        });
        let (stable, changing) = self.text().split_at(end);
        Blocks { stable, changing }
    }
}

impl<H: Handle> fmt::Display for Rendered<'_, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl<H: Handle> fmt::Debug for Rendered<'_, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.parts()).finish()
    }
}
