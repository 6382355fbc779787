//! What makes a part the same in two revisions, and how it is named to a reader.

use std::collections::HashSet;
use std::fmt;

use promptfold::{Kind, Origin};
use promptfold_build::Compiled;
use serde::Serialize;

/// A guide that becomes manual is still that guide.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PartId {
    pub name: String,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Core,
    Tail,
    Index,
    Guide,
    Skill,
    Module,
    Toolset,
    /// Those of `tool_schemas` and `load_guide`, together.
    FixedTools,
    /// In a request, one tool on demand.
    Tool,
    /// In a request, a skill's name and summary.
    Mention,
    /// In a request, a conversation's delimiter and notices, or a title.
    Frame,
}

impl PartId {
    pub fn new(kind: PartKind, name: &str) -> Self {
        let name = name.to_owned();
        Self { name, kind }
    }

    pub fn fixed_tools() -> Self {
        Self::new(PartKind::FixedTools, "fixed tools")
    }
}

/// With its kind, wherever the name alone could be another part's.
impl fmt::Display for PartId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_taken = ["core", "tail", "index", "fixed tools"].contains(&&*self.name);
        let kind = match self.kind {
            PartKind::Guide if is_taken => " (guide)",
            PartKind::Module if is_taken => " (module)",
            PartKind::Skill => " (skill)",
            PartKind::Toolset => " (toolset)",
            _ => "",
        };
        write!(f, "{}{kind}", self.name)
    }
}

/// Identifies the parts of one prompt.
pub struct Ids<'a> {
    skills: HashSet<&'a str>,
}

impl<'a> Ids<'a> {
    pub fn of(compiled: &'a Compiled) -> Self {
        let prompt = compiled.prompt();
        let skills = prompt
            .guides()
            .filter(|guide| guide.origin == Origin::Skill);
        Self {
            skills: skills.map(|skill| skill.name).collect(),
        }
    }

    pub fn get(&self, kind: Kind, name: &str) -> PartId {
        // The runtime renames a built-in part when a guide takes its name.
        let (kind, name) = match kind {
            Kind::Core => (PartKind::Core, "core"),
            Kind::Tail => (PartKind::Tail, "tail"),
            Kind::Index => (PartKind::Index, "index"),
            Kind::Tool => (PartKind::Tool, name),
            Kind::Mention => (PartKind::Mention, name),
            _ if kind.is_guide() && self.skills.contains(name) => (PartKind::Skill, name),
            _ if kind.is_guide() => (PartKind::Guide, name),
            _ if kind.is_module() => (PartKind::Module, name),
            _ => (PartKind::Frame, name),
        };
        PartId::new(kind, name)
    }

    /// For each line of the prompt file, the part that has it.
    pub fn line_owners(&self, compiled: &Compiled) -> Vec<PartId> {
        let owners = compiled.line_owners();
        owners.map(|(kind, name)| self.get(kind, name)).collect()
    }
}
