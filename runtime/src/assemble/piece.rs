//! A piece: one passage or item that a result wants, and what becomes of it.

use std::fmt;

use crate::catalog::id::UnitId;
use crate::catalog::passage::{Passage, Shape};
use crate::catalog::unit::{Kind, Section};
use crate::route::class::ClassId;
use crate::text::count::tokenizer::LazyCost;

/// A limit that cost a part its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The budget's `max_chars`.
    MaxChars,
    /// The budget's `max_tokens`.
    MaxTokens,
    /// The budget's `guide_chars`.
    GuideChars,
    /// The budget's `max_guides`.
    MaxGuides,
    /// The slot's own `max_chars`.
    SlotChars,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MaxChars => "max_chars",
            Self::MaxTokens => "max_tokens",
            Self::GuideChars => "guide_chars",
            Self::MaxGuides => "max_guides",
            Self::SlotChars => "the slot's max_chars",
        })
    }
}

/// Why a piece is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Always,
    Rollback,
    Class(ClassId),
    Unreadable,
    Tool,
    Named,
    Added,
    RequiredBy(UnitId),
    NoGuide,
    /// The index, should something be dropped.
    Fallback,
    Host,
    Owed,
}

/// When the budget considers a piece. The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    NeverDropped,
    At {
        level: u32,
        rank: u32,
    },
    /// Only together with a piece that requires it, or that it is the title of.
    Carried,
}

impl Priority {
    /// `drop` is a drop level, or `None` for never.
    #[inline]
    pub fn new(drop: Option<u32>, rank: u32) -> Self {
        drop.map_or(Self::NeverDropped, |level| Self::At { level, rank })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Dropped(Limit),
    /// The index when nothing calls for it, or a title with nothing under it.
    Unneeded,
    /// The conversation has it already.
    InContext,
    /// In full mode, a guide whose lines stand in the source.
    InSource,
}

/// What a piece writes of its unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Text,
    Label,
    /// Nothing: it is a tool that goes beside the text.
    Beside,
    /// The request's item of this number. The unit is the title of its slot.
    Item(u32),
}

/// Where a piece stands in the text. No two pieces of a result have the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub section: Section,
    pub unit: UnitId,
    pub form: Form,
}

impl Place {
    #[inline]
    pub fn new(section: Section, unit: UnitId, form: Form) -> Self {
        Self {
            section,
            unit,
            form,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub place: Place,
    pub kind: Kind,
    pub priority: Priority,
    pub cause: Cause,
    pub fate: Fate,
    pub shape: Shape,
    pub cost: LazyCost,
    /// Its row among the draft's own texts, if it is an item or had to be put together.
    pub own: Option<u32>,
}

impl Piece {
    #[inline]
    pub fn new(
        place: Place,
        kind: Kind,
        passage: &Passage,
        priority: Priority,
        cause: Cause,
    ) -> Self {
        Self {
            place,
            kind,
            priority,
            cause,
            fate: Fate::Kept,
            shape: passage.shape,
            cost: passage.cost.clone(),
            own: None,
        }
    }

    #[inline]
    pub fn is_kept(&self) -> bool {
        self.fate == Fate::Kept
    }

    /// Whether it is kept, and has text in the result.
    #[inline]
    pub fn is_written(&self) -> bool {
        self.is_kept() && self.place.form != Form::Beside
    }

    /// Whether it is kept, and counts against the budget. What the rollback brings does not.
    #[inline]
    pub fn is_charged(&self) -> bool {
        self.is_kept() && self.cause != Cause::Rollback
    }

    /// For an item, its number in the request.
    pub fn item(&self) -> Option<usize> {
        match self.place.form {
            Form::Item(number) => Some(number as usize),
            _ => None,
        }
    }
}
