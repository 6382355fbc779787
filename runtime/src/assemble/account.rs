//! The account of a result: each part's size, whether it was kept, and why.

use std::fmt;

use super::assembly::Assembly;
use super::measure::{Measure, chars};
use super::piece::{Cause, Fate, Limit, Piece};
use crate::catalog::unit::{Kind, Section};
use crate::tables::Tables;

/// Why a part is in the text, or is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason<'t> {
    /// It goes with every request.
    Always,
    /// The rollback switch is on.
    Rollback,
    /// This intent was selected.
    Intent(&'t str),
    /// The skill, the tool or the added guide was selected by its own description.
    Routed,
    /// The router could not read the query, so every guide of the author's was wanted.
    Unreadable,
    /// It lists the tool, or is the tool.
    Tool,
    /// It was asked for by name.
    Named,
    /// It was added by `with`.
    Added,
    /// This guide or tool requires it.
    RequiredBy(&'t str),
    /// The index, since no guide was selected.
    NoGuide,
    /// The index or a mention, since a guide or an overview was dropped.
    Fallback,
    /// The host supplied it.
    Host,
    /// The conversation still owed it to the model.
    Pending,
    /// It is not in the text: with all that it requires, it would have passed this limit.
    Dropped(Limit),
}

/// One line of the account. A slot is one part, however many items it has.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    tables: &'a Tables,
    measure: Measure<'a>,
    first: &'a Piece,
    pieces: &'a [Piece],
}

impl<'a> Part<'a> {
    pub(crate) fn all(tables: &'a Tables, assembly: &'a Assembly) -> impl Iterator<Item = Self> {
        let is_same_part = |a: &Piece, b: &Piece| {
            let is_spread =
                matches!(a.kind, Kind::Source | Kind::Index) || a.place.section == Section::Ended;
            a.place.section == b.place.section
                && a.kind == b.kind
                && (is_spread || a.place.unit == b.place.unit)
        };
        let measure = assembly.measure(&tables.catalog);
        assembly
            .draft
            .pieces
            .chunk_by(is_same_part)
            .filter_map(move |pieces| {
                let first = pieces
                    .iter()
                    .find(|piece| matches!(piece.fate, Fate::Kept | Fate::Dropped(_)))?;
                Some(Self {
                    tables,
                    measure,
                    first,
                    pieces,
                })
            })
    }

    /// Its name in the manifest, or a built-in one such as `core`, `index`, `tail` or `source`.
    /// A built-in name is in parentheses if one of the author's parts has it too.
    pub fn name(&self) -> &'a str {
        &self.tables.catalog[self.first.place.unit].name
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        self.first.kind
    }

    /// Whether it is sent. A slot is if any of its items is.
    pub fn kept(&self) -> bool {
        self.pieces.iter().any(Piece::is_kept)
    }

    /// Why it was kept or dropped.
    pub fn reason(&self) -> Reason<'a> {
        let kept = self.pieces.iter().find(|piece| piece.is_kept());
        self.reason_for(kept.unwrap_or(self.first))
    }

    /// The characters that it has in the text, or would have had.
    pub fn chars(&self) -> usize {
        chars(self.measured())
    }

    /// Its tokens, counted on its own. For text that the build did not see, this loads the tokenizer.
    pub fn tokens(&self) -> usize {
        self.measure.charge(self.measured())
    }

    /// For a slot, the reason for each item that is not blank, in the host's order.
    pub fn items(&self) -> impl Iterator<Item = Reason<'a>> {
        let items = self.pieces.iter().filter(|piece| piece.item().is_some());
        items.map(|piece| self.reason_for(piece))
    }

    /// For a slot, the places in [`items`](Self::items) of those that were dropped, counted from 1.
    pub fn dropped_items(&self) -> impl Iterator<Item = usize> {
        (1..)
            .zip(self.items())
            .filter_map(|(place, reason)| (reason != Reason::Host).then_some(place))
    }

    /// How many of a slot's items were shortened to fit.
    pub fn trimmed(&self) -> usize {
        let own = self
            .pieces
            .iter()
            .filter_map(|piece| self.measure.draft.own(piece));
        own.filter(|own| own.is_trimmed).count()
    }

    fn measured(&self) -> impl Iterator<Item = &'a Piece> + Clone {
        let kept = self.kept();
        self.pieces
            .iter()
            .filter(move |piece| piece.is_kept() == kept)
    }

    fn reason_for(&self, piece: &Piece) -> Reason<'a> {
        let unit = &self.tables.catalog[piece.place.unit];
        let is_described = unit.kind == Kind::Tool || !unit.origin.is_authors();
        match (piece.fate, piece.cause) {
            (Fate::Dropped(limit), _) => Reason::Dropped(limit),
            (_, Cause::Always) => Reason::Always,
            (_, Cause::Rollback) => Reason::Rollback,
            (_, Cause::Class(id)) if is_described && self.tables.class(id).name == unit.name => {
                Reason::Routed
            }
            (_, Cause::Class(id)) => Reason::Intent(&self.tables.class(id).name),
            (_, Cause::Unreadable) => Reason::Unreadable,
            (_, Cause::Tool) => Reason::Tool,
            (_, Cause::Named) => Reason::Named,
            (_, Cause::Added) => Reason::Added,
            (_, Cause::RequiredBy(id)) => Reason::RequiredBy(&self.tables.catalog[id].name),
            (_, Cause::NoGuide) => Reason::NoGuide,
            (_, Cause::Fallback) => Reason::Fallback,
            (_, Cause::Host) => Reason::Host,
            (_, Cause::Owed) => Reason::Pending,
        }
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.reason())
    }
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Always => f.write_str("always sent"),
            Self::Rollback => f.write_str("full mode"),
            Self::Intent(name) => write!(f, "intent {name}"),
            Self::Routed => f.write_str("chosen for the query"),
            Self::Unreadable => f.write_str("the router could not read the query"),
            Self::Tool => f.write_str("lists the tool"),
            Self::Named => f.write_str("asked for by name"),
            Self::Added => f.write_str("added by the host"),
            Self::RequiredBy(name) => write!(f, "required by {name}"),
            Self::NoGuide => f.write_str("no guide was selected"),
            Self::Fallback => f.write_str("a guide or an overview was dropped"),
            Self::Host => f.write_str("supplied by the host"),
            Self::Pending => f.write_str("still owed to the model"),
            Self::Dropped(limit) => write!(f, "over {limit}"),
        }
    }
}
