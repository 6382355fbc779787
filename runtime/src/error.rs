//! What can go wrong at run time.

use std::fmt;

/// A longer list of names would bury the message.
const SHOWN_NAMES: usize = 50;

/// Why a request, a turn or a saved conversation was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The text that is never dropped is longer than `max_chars`.
    OverMaxChars {
        /// The characters in that text.
        chars: usize,
        /// The limit.
        max_chars: usize,
    },
    /// A variable with no default was given no value.
    UnsetVariable {
        /// Its name in the manifest.
        name: String,
    },
    /// A name that was given as text is not in the manifest.
    UnknownName {
        /// What the name should stand for, such as `"guide"`.
        kind: &'static str,
        /// The name as given.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// A guide or a module that `exclude` took out was asked for, or is required by another guide.
    Excluded {
        /// Its name.
        name: String,
        /// The guide that requires it, if that is the cause.
        required_by: Option<String>,
    },
    /// The prompt is a template, and [`Extension::context`](crate::Extension::context) has not rendered it.
    NoContext,
    /// A template could not be rendered with its context.
    Template {
        /// The file at fault, from the manifest's folder.
        file: String,
        /// Its line, from 1, if the fault has one.
        line: Option<usize>,
        /// The cause.
        message: String,
    },
    /// A guide was asked for, of which the template has printed nothing with this context.
    NotRendered {
        /// Its name.
        name: String,
    },
    /// The input is past one of the [`limits`](crate::limits).
    TooMuchInput {
        /// What was measured.
        what: &'static str,
        /// How much was given.
        size: usize,
        /// How much is allowed.
        limit: usize,
    },
    /// A sentence encoder could not be loaded, or failed on the prompt's own text.
    Encoder {
        /// The cause.
        message: String,
    },
    /// A turn, or a saved conversation, belongs to another prompt.
    OtherPrompt,
    /// The saved state has a format that this release does not know.
    StateVersion {
        /// The version in the state.
        found: u32,
        /// The version that this release writes.
        supported: u32,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OverMaxChars { chars, max_chars } => write!(
                f,
                "the text that is never dropped has {chars} characters, but max_chars is {max_chars}"
            ),
            Self::UnsetVariable { name } => {
                write!(f, "the variable `{name}` has no value and no default")
            }
            Self::UnknownName { kind, name, known } => {
                write!(f, "no {kind} is named `{}`; ", name.escape_debug())?;
                match known.as_slice() {
                    [] => write!(f, "the manifest has none"),
                    _ if known.len() > SHOWN_NAMES => write!(f, "there are {} names", known.len()),
                    _ => write!(f, "the names are: {}", known.join(", ")),
                }
            }
            Self::Excluded { name, required_by } => match required_by {
                Some(guide) => write!(f, "`{name}` cannot be excluded, as `{guide}` requires it"),
                None => write!(f, "`{name}` is excluded"),
            },
            Self::NoContext => write!(
                f,
                "the prompt is a template, and has no context yet: call `extend().context(&values).build()`, and use the prompt that it gives"
            ),
            Self::Template {
                file,
                line,
                message,
            } => match line {
                Some(line) => write!(f, "{file}:{line}: {message}"),
                None => write!(f, "{file}: {message}"),
            },
            Self::NotRendered { name } => write!(
                f,
                "the guide `{name}` does not exist with this context: the template prints none of it"
            ),
            Self::TooMuchInput { what, size, limit } => {
                write!(f, "{size} {what} are over the limit of {limit}")
            }
            Self::Encoder { message } => write!(f, "cannot use the encoder: {message}"),
            Self::OtherPrompt => write!(
                f,
                "the turn or the saved conversation belongs to another prompt"
            ),
            Self::StateVersion { found, supported } => write!(
                f,
                "the saved conversation has format version {found}, but this release reads versions up to {supported}"
            ),
        }
    }
}

impl std::error::Error for Error {}

/// A skill, a guide or a tool that [`Extension::build`](crate::Extension::build) left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Its file, or the name that it or its toolset was given under.
    pub place: String,
    /// The cause, on one line.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place.escape_debug(), self.message)
    }
}
