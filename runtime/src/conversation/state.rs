//! A conversation's saved forms, which speak of names and digests, never of ids.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::items::Items;
use super::memory::Mode;
use super::seen::{Mark, Seen};

/// The format that this release writes.
pub(super) const VERSION: u32 = 2;

/// What it takes to continue a [`Conversation`](crate::Conversation). Store it with serde, beside
/// the history.
///
/// It holds no rules and no messages. It does hold the host's variables, the items of the system
/// prompt, and each slot's latest items.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct State(pub(super) Format);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub(super) enum Format {
    First(First),
    Second(Second),
    /// It gets as far as the error that names its version.
    Unknown {
        version: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Second {
    pub version: u32,
    pub system: System,
    pub memory: Box<SavedMemory>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct System {
    pub digest: Mark,
    pub full: bool,
    pub with: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub items: Vec<FrozenItem>,
    pub max_chars: Option<usize>,
    pub max_tokens: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FrozenItem {
    pub slot: String,
    pub text: String,
    pub priority: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedMemory {
    /// The variables as they are now.
    pub variables: BTreeMap<String, String>,
    pub modes: BTreeMap<String, Mode>,
    /// The text that each mode had.
    pub wordings: BTreeMap<String, Mark>,
    pub slots: BTreeMap<String, Items>,
    pub task: Units,
    pub turn: Units,
    pub offered: Seen,
    pub unanswered: BTreeSet<Mark>,
    pub seen: Seen,
    /// The late guides and modules that are seen, so that a later build can send those that it has changed.
    pub seen_guides: Vec<String>,
    /// The author's guides that are seen or offered, which tell this prompt from another.
    pub authors_guides: Vec<String>,
    /// The tools on demand, in the order in which they came.
    pub tools: Vec<String>,
    /// Of the whole list of tools. Format 1 has none.
    pub tools_digest: Option<Mark>,
}

/// A guide and a tool can have the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Units {
    pub guides: Vec<String>,
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct First {
    pub version: u32,
    pub system: System,
    /// Guides and modules.
    pub guides: BTreeMap<String, FirstGuide>,
    pub items: BTreeMap<Mark, Size>,
    pub pending_items: Vec<PendingItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FirstGuide {
    pub digest: Mark,
    pub pending: bool,
    size: Size,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PendingItem {
    pub slot: String,
    pub text: String,
    digest: Mark,
    size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Size {
    chars: usize,
    pub tokens: usize,
}

/// The fields of every format.
#[derive(Default, Deserialize)]
struct Fields {
    version: u32,
    #[serde(default)]
    system: System,
    #[serde(default)]
    guides: BTreeMap<String, FirstGuide>,
    #[serde(default)]
    items: BTreeMap<Mark, Size>,
    #[serde(default)]
    pending_items: Vec<PendingItem>,
    memory: Option<Box<SavedMemory>>,
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const NAMES: &[&str] = &[
            "version",
            "system",
            "guides",
            "items",
            "pending_items",
            "memory",
        ];
        let Fields {
            version,
            system,
            guides,
            items,
            pending_items,
            memory,
        } = deserializer.deserialize_struct("State", NAMES, FieldsVisitor)?;
        Ok(Self(match (version, memory) {
            (1, _) => Format::First(First {
                version,
                system,
                guides,
                items,
                pending_items,
            }),
            (VERSION, Some(memory)) => Format::Second(Second {
                version,
                system,
                memory,
            }),
            (VERSION, None) => return Err(D::Error::missing_field("memory")),
            _ => Format::Unknown { version },
        }))
    }
}

/// A binary format has no names for fields, so the version must say which ones follow.
struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a saved conversation")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Fields, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Fields, A::Error> {
        fn next<'de, A: SeqAccess<'de>, T: Deserialize<'de>>(seq: &mut A) -> Result<T, A::Error> {
            seq.next_element()?
                .ok_or_else(|| A::Error::custom("the saved conversation is cut short"))
        }
        let (seq, mut fields) = (&mut seq, Fields::default());
        fields.version = next(seq)?;
        match fields.version {
            1 => {
                (
                    fields.system,
                    fields.guides,
                    fields.items,
                    fields.pending_items,
                ) = (next(seq)?, next(seq)?, next(seq)?, next(seq)?)
            }
            VERSION => (fields.system, fields.memory) = (next(seq)?, Some(next(seq)?)),
            _ => {}
        }
        Ok(fields)
    }
}
