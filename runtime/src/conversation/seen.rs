//! What stands in the model's context, and in which order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::catalog::contents::Catalog;
use crate::catalog::id::UnitId;
use crate::catalog::unit::Section;
use crate::catalog::variable::Values;
use crate::text::digest::digest;

/// Stands for one text that was sent. It comes from the text and not from an id, so it means the
/// same on every build, and a text that has changed has another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Mark(pub u64);

// As text, since many JSON readers round large numbers.
impl From<Mark> for String {
    fn from(mark: Mark) -> Self {
        format!("{:016x}", mark.0)
    }
}

impl TryFrom<String> for Mark {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
}

impl Mark {
    pub fn of(text: &str) -> Self {
        Self(digest(text))
    }

    /// A unit's text, with these values.
    pub fn text(catalog: &Catalog, values: &Values, id: UnitId) -> Self {
        match catalog[id].text.runs.is_empty() {
            true => Self(catalog[id].digest),
            false => Self::of(&catalog[id].text.filled(&catalog.variables, values)),
        }
    }

    /// A unit's entry in a list. A notice ends a mode whatever text the mode had.
    pub fn label(catalog: &Catalog, section: Section, id: UnitId) -> Self {
        let unit = &catalog[id];
        Self(match section {
            Section::Ended => digest(&*unit.name).rotate_left(2),
            Section::Mentions => digest(&*unit.name).rotate_left(3),
            _ => unit.digest.rotate_left(4),
        })
    }

    pub fn item(slot: &str, text: &str) -> Self {
        Self(digest(slot).rotate_left(1) ^ digest(text))
    }
}

/// Counts the stretches of late text in a history, from 1. The system prompt is 0.
pub type Position = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    /// Where the text stands last.
    pub at: Position,
    /// 0 in late text that may be gone. That can still undo an earlier text, but is not itself seen.
    pub times: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seen(pub BTreeMap<Mark, Sighting>);

impl Seen {
    pub fn at(&self, mark: Mark) -> Option<Position> {
        self.0.get(&mark).map(|sighting| sighting.at)
    }

    /// Like [`at`](Self::at), unless the text may be gone.
    pub fn surely_at(&self, mark: Mark) -> Option<Position> {
        self.at(mark).filter(|&at| at == 0 || self.times(mark) > 0)
    }

    pub fn times(&self, mark: Mark) -> usize {
        self.0
            .get(&mark)
            .map_or(0, |sighting| sighting.times as usize)
    }

    pub fn last(&self) -> Position {
        self.0
            .values()
            .map(|sighting| sighting.at)
            .max()
            .unwrap_or(0)
    }

    pub fn add(&mut self, mark: Mark, at: Position, times: u32) {
        let sighting = self.0.entry(mark).or_insert(Sighting { at, times: 0 });
        (sighting.at, sighting.times) = (sighting.at.max(at), sighting.times.saturating_add(times));
    }

    /// Adds what comes after all of this.
    pub fn append(&mut self, later: &Self) {
        if !later.0.is_empty() {
            let last = self.last();
            for (&mark, sighting) in &later.0 {
                self.add(mark, last.saturating_add(sighting.at), sighting.times);
            }
        }
    }
}
