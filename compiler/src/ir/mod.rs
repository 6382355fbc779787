//! The checked form of a prompt: its files are read, its names resolved and its defaults applied.
//!
//! Later stages read nothing else. The span of an [`At`] or a [`Text`] is in [`Ir::manifest`].

mod checks;
mod tool_names;
mod variables;

use std::ops::{Index, Range};
use std::path::PathBuf;
use std::sync::Arc;

pub use checks::Step;
pub(crate) use checks::{Check, Expect, Request, Turn};
pub(crate) use tool_names::ToolNames;
pub(crate) use variables::{Variable, Variables};

use crate::diagnostic::{Advice, Diagnostic, quoted};
use crate::file::{At, File, Text};
use crate::ids::{GuideId, ModuleId};
use crate::input::Origin;
use crate::input::tokenizer::Choice;
use crate::input::tool_list::ToolList;
use crate::pattern::Pattern;
use crate::slice::{Excerpt, Owner, Source};
use crate::template::Expansion;

#[derive(Debug)]
pub(crate) struct Ir {
    pub manifest: Arc<File>,
    /// Every path that was read, the manifest first.
    pub inputs: Vec<PathBuf>,
    pub source: Source,
    pub template: Option<Expansion>,
    pub guides: Vec<Guide>,
    pub modules: Vec<Module>,
    pub slots: Vec<Slot>,
    pub variables: Variables,
    /// Sorted by name.
    pub intents: Vec<Intent>,
    pub examples: Vec<Example>,
    /// The tools of `tool_schemas`.
    pub tools: Option<ToolList>,
    pub toolsets: Vec<Toolset>,
    pub tokenizer: Choice,
    pub budget: Budget,
    pub settings: Settings,
    pub checks: Vec<Check>,
    /// What was passed over on the way here, for `advice` to show.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(crate) struct Guide {
    pub id: GuideId,
    pub name: Text,
    /// One line.
    pub summary: String,
    /// Its text, and the file that this is from.
    pub body: Excerpt,
    pub origin: Origin,
    pub is_manual: bool,
    /// Every guide that it relies on, directly or not, nearest first.
    pub requires: Vec<GuideId>,
    pub tools: Vec<ToolEntry>,
}

/// An entry of a guide's `tools`.
#[derive(Debug)]
pub(crate) struct ToolEntry {
    pub name: Text,
    pub args: Option<Pattern>,
}

#[derive(Debug)]
pub(crate) struct Toolset {
    pub name: Text,
    pub summary: String,
    pub list: ToolList,
    /// Every guide that its tools rely on, directly or not.
    pub requires: Vec<GuideId>,
    pub keywords: Vec<String>,
    pub examples: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Module {
    pub name: Text,
    pub body: Excerpt,
    /// Higher drops first, and `None` never does.
    pub drop: Option<u32>,
    /// Whether it goes with every request, and not just with some intents.
    pub is_always: bool,
    pub is_overview: bool,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub name: Text,
    pub title: String,
    pub drop: Option<u32>,
    pub max_chars: Option<usize>,
    pub trim: bool,
    pub is_untrusted: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Intent {
    pub name: Text,
    pub guides: Vec<GuideId>,
    pub modules: Vec<ModuleId>,
    /// As written, as is `unless`.
    pub keywords: Vec<String>,
    pub unless: Vec<String>,
    pub patterns: Vec<Pattern>,
}

/// A query with the intent that it has.
#[derive(Clone, Debug)]
pub struct Example {
    /// `None` for the label `-`: the query needs no guide.
    pub intent: Option<String>,
    /// The query.
    pub query: String,
    pub(crate) file: Arc<File>,
    pub(crate) span: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Budget {
    pub max_chars: Option<At<usize>>,
    pub max_tokens: Option<At<usize>>,
    pub guide_chars: Option<At<usize>>,
    pub max_guides: usize,
    pub warn_tokens: usize,
}

/// The manifest's `[router]`, `[index]`, `[conversation]` and `[advice]`.
#[derive(Debug)]
pub(crate) struct Settings {
    pub recall: f32,
    pub vectors: Option<bool>,
    pub index_title: String,
    pub skill_tokens: usize,
    pub open: String,
    pub close: String,
    pub notice: String,
    pub loading: String,
    pub allow: Vec<Advice>,
    pub deny: Vec<Advice>,
}

impl Guide {
    /// A skill is often someone else's text, so it gets no advice and no variables.
    pub fn is_skill(&self) -> bool {
        matches!(self.origin, Origin::Skill { .. })
    }
}

impl Index<GuideId> for Ir {
    type Output = Guide;

    fn index(&self, id: GuideId) -> &Guide {
        &self.guides[id.0]
    }
}

impl Index<ModuleId> for Ir {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }
}

impl Ir {
    pub fn owner_name(&self, owner: Owner) -> &str {
        match owner {
            Owner::Core => "core",
            Owner::Guide(guide) => &self[guide].name,
            Owner::Tail => "tail",
        }
    }

    /// A part, as a message names it.
    pub fn describe(&self, owner: Owner) -> String {
        match owner {
            Owner::Guide(guide) => format!("guide {}", quoted(&self[guide].name)),
            _ => format!("the {}", self.owner_name(owner)),
        }
    }

    /// Whether `other` is sent whenever `part` is.
    pub fn comes_with(&self, part: Owner, other: Owner) -> bool {
        let Owner::Guide(other) = other else {
            return true;
        };
        matches!(part, Owner::Guide(part) if part == other || self[part].requires.contains(&other))
    }
}
