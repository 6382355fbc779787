//! What the router chooses among.

use std::borrow::Cow;

/// One answer that the router can give, such as an intent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub u32);

impl ClassId {
    /// The limits on input keep the classes far below 2³².
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its place in a list of all classes.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What kind of thing a class is, which decides how sure the router must be of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One of the author's intents.
    Intent,
    /// A skill, or a guide that was added at run time.
    Skill {
        /// The size of its text.
        bytes: u32,
    },
    /// A tool on demand.
    Tool {
        /// The class of its toolset.
        toolset: ClassId,
        /// The size of its definition.
        bytes: u32,
    },
    /// What a toolset says of itself. It stands for the best group of its tools.
    Toolset,
}

impl Role {
    /// The size of a skill or a tool, and otherwise 0.
    pub(super) fn bytes(self) -> u64 {
        match self {
            Self::Skill { bytes } | Self::Tool { bytes, .. } => bytes.into(),
            Self::Intent | Self::Toolset => 0,
        }
    }
}

/// What there is to know about a class, apart from its rules and examples. Any text may be empty.
#[derive(Clone, Debug)]
pub struct Description<'a> {
    /// What kind of thing it is.
    pub role: Role,
    /// Its name.
    pub name: &'a str,
    /// A line or a few on what it is for.
    pub summary: Cow<'a, str>,
    /// The text of its guides, or the JSON Schema of a tool's arguments.
    pub text: Cow<'a, str>,
}

/// A query that asks for a class.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    /// `None` for a query that needs no guide.
    pub class: Option<ClassId>,
    /// As the author wrote it.
    pub query: Cow<'static, str>,
}
