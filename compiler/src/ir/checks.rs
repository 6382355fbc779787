//! The manifest's `[[checks]]`: what each asks, and what it expects.

use std::fmt;
use std::ops::Range;

use crate::file::{At, Text};

#[derive(Debug)]
pub(crate) struct Check {
    pub span: Range<usize>,
    /// Each variable's name, with its value.
    pub vars: Vec<(String, String)>,
    /// A template's values.
    pub context: Option<serde_json::Value>,
    /// Guides and modules to add.
    pub with: Vec<Text>,
    pub request: Request,
    /// For a conversation, this is about all that it sent.
    pub expect: Expect,
}

#[derive(Debug)]
pub(crate) enum Request {
    Single(Step),
    Turns(Vec<Turn>),
}

#[derive(Debug)]
pub(crate) struct Turn {
    pub step: Step,
    pub with: Vec<Text>,
    /// About the text that this turn adds.
    pub expect: Expect,
}

/// How a request or a turn selects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// By this query.
    Query(String),
    /// By a call of this tool with these arguments.
    Tool(String, String),
    /// By `load_guide` with this name.
    Load(String),
    /// The index alone.
    Index,
}

/// Its guides and intents are known to exist.
#[derive(Debug, Default)]
pub(crate) struct Expect {
    pub intents: Option<At<Vec<Text>>>,
    pub guides: Option<At<Vec<Text>>>,
    pub contains: Vec<Text>,
    pub lacks: Vec<Text>,
    pub max_tokens: Option<At<usize>>,
}

impl Check {
    /// None for a single request.
    pub fn turns(&self) -> &[Turn] {
        match &self.request {
            Request::Single(_) => &[],
            Request::Turns(turns) => turns,
        }
    }

    /// Whether it expects anything of the text, beyond which guides are in it.
    pub fn reads_text(&self) -> bool {
        let mut expected = self
            .turns()
            .iter()
            .map(|turn| &turn.expect)
            .chain([&self.expect]);
        expected
            .any(|it| !it.contains.is_empty() || !it.lacks.is_empty() || it.max_tokens.is_some())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Query(query) => f.write_str(query),
            Self::Tool(name, args) if args.is_empty() => write!(f, "tool {name}"),
            Self::Tool(name, args) => write!(f, "tool {name} {args}"),
            Self::Load(guide) => write!(f, "load {guide}"),
            Self::Index => f.write_str("the index"),
        }
    }
}
