//! The kinds of warning.

use serde::Deserialize;

/// A kind of warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Advice {
    /// The same example query stands under different intents.
    ContradictingExamples,
    /// The same passage stands in several parts.
    RepeatedText,
    /// No query and no tool call can bring a guide that is not `manual`.
    UnselectableGuide,
    /// The core or a guide points to a section that may be absent.
    DanglingReference,
    /// A guide names a tool that only other guides list.
    UnlistedTool,
    /// A keyword selects more guides than `max_guides` allows.
    SharedKeyword,
    /// The front matter of the source or of a module is sent to the model.
    FrontMatter,
    /// A host's log has a label that names nothing in this manifest.
    UnknownLabel,
    /// A provider would refuse a tool of `tool_schemas`, or their number.
    RefusedTool,
    /// A conversation's system prompt is over the budget, though a request's is not.
    ConversationOverBudget,
    /// A check failed on a template that was rendered without the host's filters or helpers.
    UnjudgedCheck,
}

impl Advice {
    /// Every kind.
    pub const ALL: [Self; 11] = [
        Self::ContradictingExamples,
        Self::RepeatedText,
        Self::UnselectableGuide,
        Self::DanglingReference,
        Self::UnlistedTool,
        Self::SharedKeyword,
        Self::FrontMatter,
        Self::UnknownLabel,
        Self::RefusedTool,
        Self::ConversationOverBudget,
        Self::UnjudgedCheck,
    ];

    /// Its name in the manifest and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ContradictingExamples => "contradicting-examples",
            Self::RepeatedText => "repeated-text",
            Self::UnselectableGuide => "unselectable-guide",
            Self::DanglingReference => "dangling-reference",
            Self::UnlistedTool => "unlisted-tool",
            Self::SharedKeyword => "shared-keyword",
            Self::ConversationOverBudget => "conversation-over-budget",
            Self::FrontMatter => "front-matter",
            Self::UnknownLabel => "unknown-label",
            Self::RefusedTool => "refused-tool",
            Self::UnjudgedCheck => "unjudged-check",
        }
    }

    /// Only `check` looks for the others, so that builds stay quick and quiet.
    pub(crate) fn is_shown_by_builds(self) -> bool {
        matches!(self, Self::ContradictingExamples | Self::UnknownLabel)
    }
}
