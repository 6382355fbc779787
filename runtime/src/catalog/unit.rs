//! A unit: a guide, a module, a tool, or one of the fixed texts around them.

use std::borrow::Cow;

use super::id::{ToolsetId, UnitId};
use super::passage::Passage;
use crate::error::Error;
use crate::read::tools::Dialect;
use crate::text::digest::digest;

/// What a part of a rendered prompt is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The lines that no guide covers.
    Core,
    /// The whole prompt file, in full mode.
    Source,
    /// Static text from another file.
    Module,
    /// A module that stands in for the index.
    Overview,
    /// The list of guides.
    Index,
    /// A guide or a skill that requests can select.
    Guide,
    /// A guide that only the host adds.
    ManualGuide,
    /// The changing sections of the prompt file, moved behind the guides.
    Tail,
    /// The host's items, under their title.
    Slot,
    /// A conversation's delimiter, or one of its notices.
    Frame,
    /// A tool on demand. Its tokens are those of its schema.
    Tool,
    /// The name and the summary of a skill that may help.
    Mention,
}

impl Kind {
    /// Whether this is a guide, manual or not.
    #[inline]
    pub fn is_guide(self) -> bool {
        matches!(self, Self::Guide | Self::ManualGuide)
    }

    /// Whether this is a module, overview or not.
    pub fn is_module(self) -> bool {
        matches!(self, Self::Module | Self::Overview)
    }
}

/// The order of a text. Within a section, ids give the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Open,
    Core,
    Modules,
    Index,
    Guides,
    IntentModules,
    Tail,
    Slots,
    Ended,
    Mentions,
    NewTools,
    Schemas,
    Close,
    /// Late items that are not to be followed as rules.
    Untrusted,
}

impl Section {
    /// The title that stands above the section's entries, if it is a list.
    pub fn title(self) -> Option<UnitId> {
        match self {
            Self::Ended => Some(UnitId::ENDED),
            Self::Mentions => Some(UnitId::MENTIONS),
            Self::NewTools => Some(UnitId::NEW_TOOLS),
            Self::Schemas => Some(UnitId::SCHEMAS),
            _ => None,
        }
    }
}

/// Where a guide's text comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// It is cut from the prompt file.
    Source,
    /// It is a file that the manifest names.
    File,
    /// It is an Agent Skill.
    Skill,
    /// The host added it at run time.
    Added,
    /// It is the instructions of a toolset's server.
    Server,
}

impl Origin {
    /// Whether the prompt's author wrote it.
    pub fn is_authors(self) -> bool {
        matches!(self, Self::Source | Self::File)
    }
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub section: Section,
    pub origin: Origin,
    /// A guide's line in the index, or a tool's description.
    pub summary: Cow<'static, str>,
    /// For a tool, its definition as JSON.
    pub text: Passage,
    /// Its entry in a list of ended modes, of mentions or of new tools.
    pub label: Passage,
    /// Of `text` as written.
    pub digest: u64,
    /// Every guide that it relies on, directly or not.
    pub requires: Cow<'static, [UnitId]>,
    /// A module's drop level; `None` is never.
    pub drop: Option<u32>,
    /// For a stretch of the source, the unit that has its lines.
    pub owner: Option<UnitId>,
    pub is_excluded: bool,
    /// It is excluded only because the template printed none of it. Nothing then relies on it.
    pub is_absent: bool,
    /// A guide's `tools`, as written.
    pub tools: Cow<'static, [Cow<'static, str>]>,
    pub schema: Option<Schema>,
}

/// What a tool has beside its name and its description.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// Its name at its server.
    pub original_name: Cow<'static, str>,
    /// Compact JSON. Empty for a built-in tool, and for one that is known only from a guide's `tools`.
    pub parameters: Cow<'static, str>,
    pub strict: Option<bool>,
    /// A JSON object of the keys that only the provider of its dialect knows, or nothing.
    /// Of a built-in tool, that is all of them.
    pub other_keys: Cow<'static, str>,
    pub dialect: Dialect,
    /// `None` for a tool of `tool_schemas`.
    pub toolset: Option<ToolsetId>,
    /// For such a tool, the guides that bring it to a request. Empty if it is always there.
    pub guides: Cow<'static, [UnitId]>,
}

impl Unit {
    pub fn new(
        name: impl Into<Cow<'static, str>>,
        kind: Kind,
        section: Section,
        text: Passage,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            section,
            origin: Origin::Source,
            summary: Cow::default(),
            digest: digest(&*text.text),
            text,
            label: Passage::default(),
            requires: Cow::default(),
            drop: None,
            owner: None,
            is_excluded: false,
            is_absent: false,
            tools: Cow::default(),
            schema: None,
        }
    }

    /// Whether the host has excluded it, so that what relies on it cannot go on.
    pub fn is_refused(&self) -> bool {
        self.is_excluded && !self.is_absent
    }

    /// The error for asking for it when it is excluded.
    pub fn missing(&self) -> Error {
        let name = self.name.to_string();
        match self.is_absent {
            true => Error::NotRendered { name },
            false => Error::Excluded {
                name,
                required_by: None,
            },
        }
    }

    /// Whether it is a tool that is sent on demand.
    pub fn is_on_demand(&self) -> bool {
        self.schema
            .as_ref()
            .is_some_and(|schema| schema.toolset.is_some())
    }

    /// Whether it is a guide that the router and the model can ask for.
    pub fn is_loadable(&self) -> bool {
        self.kind == Kind::Guide && !self.is_excluded && self.origin != Origin::Server
    }
}
