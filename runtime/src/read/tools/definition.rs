//! What a tool list is read into.

use std::ops::Range;

/// The format that a tool was written in. Only that provider knows its other keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// A name, a description and `parameters`, with nothing that tells whose they are.
    #[default]
    Plain,
    /// OpenAI's Chat Completions.
    OpenAiChat,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
    /// Bedrock's Converse.
    Bedrock,
    /// The Model Context Protocol.
    Mcp,
}

/// One tool. Its JSON is compact, with keys in the author's order and needless escapes decoded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definition {
    /// As written. A built-in tool that has none goes by its type.
    pub name: String,
    /// May be empty.
    pub description: String,
    /// The JSON Schema of its arguments. Empty for a built-in tool.
    pub parameters: String,
    /// Its `strict` setting, if it has one.
    pub strict: Option<bool>,
    /// A JSON object of its remaining keys, or nothing if there are none.
    pub other_keys: String,
    /// For a tool that is no function, such as `bash_20250124`, all of it, to be sent as it is.
    pub built_in: Option<String>,
    /// The format that it was written in.
    pub dialect: Dialect,
    /// Its bytes in the list.
    pub span: Range<usize>,
}

/// Something wrong with a list, or with one of its tools.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The bytes of the list that it is about.
    pub span: Range<usize>,
    /// The cause, on one line.
    pub message: String,
}

/// A name as a message shows it, safe for a terminal.
pub(super) fn quoted(name: &str) -> String {
    const SHOWN_BYTES: usize = 160;
    let start = &name[..name.floor_char_boundary(SHOWN_BYTES)];
    let rest = if start.len() < name.len() { "…" } else { "" };
    format!("`{}{rest}`", start.escape_debug())
}
