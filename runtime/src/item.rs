//! The host's text for a slot.

use std::borrow::Cow;

use crate::text::count::tokenizer::{Cost, Vocabulary};

/// One whole piece of the host's text, such as a skill or an open file.
///
/// Strings convert into items, as do `(text, priority)` pairs and references to items.
/// Blank lines at its edges are left out.
#[derive(Clone, Debug)]
pub struct Item<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) priority: i32,
    /// With the tokenizer that counted it, as another prompt may use another.
    pub(crate) cost: Option<(Vocabulary, Cost)>,
    /// The bytes of a trimmed copy that the conversation has. Only a longer one is worth sending.
    pub(crate) shown: usize,
}

impl<'a> Item<'a> {
    /// An item with priority 0.
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            priority: 0,
            cost: None,
            shown: 0,
        }
    }

    /// Higher priorities are kept first. Among equals, earlier items are.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// The text as it is sent.
    pub fn text(&self) -> &str {
        trim_blank_lines(&self.text)
    }
}

pub(crate) fn trim_blank_lines(text: &str) -> &str {
    const BREAKS: [char; 2] = ['\n', '\r'];
    let first = text.len() - text.trim_start().len();
    if first == text.len() {
        return "";
    }
    let last = text.trim_end().len();
    let start = text[..first].rfind(BREAKS).map_or(0, |at| at + 1);
    let end = text[last..].find(BREAKS).map_or(text.len(), |at| last + at);
    &text[start..end]
}

impl<'a> From<&'a str> for Item<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

impl<'a> From<&&'a str> for Item<'a> {
    fn from(text: &&'a str) -> Self {
        Self::new(*text)
    }
}

impl<'a> From<&'a String> for Item<'a> {
    fn from(text: &'a String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Item<'_> {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl<'a, T: Into<Item<'a>>> From<(T, i32)> for Item<'a> {
    fn from((text, priority): (T, i32)) -> Self {
        text.into().priority(priority)
    }
}

impl<'a> From<&'a Item<'_>> for Item<'a> {
    fn from(item: &'a Item<'_>) -> Self {
        Self {
            text: Cow::Borrowed(&item.text),
            ..*item
        }
    }
}
