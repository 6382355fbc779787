//! Text that is sent whole, with what is known of its size.

use std::borrow::Cow;

use super::id::VariableId;
use super::variable::{Values, Variable, value};
use crate::text::count::seams::{gap, opens};
use crate::text::count::tokenizer::LazyCost;

#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// As written. Empty for a stretch of the source, which only its runs describe.
    pub text: Cow<'static, str>,
    /// Empty when `text` is sent as it stands.
    pub runs: Cow<'static, [Run]>,
    /// With each variable at its fallback, as is `cost`.
    pub shape: Shape,
    pub cost: LazyCost,
}

/// A stretch of a passage that is put together for each request.
#[derive(Clone, Debug)]
pub enum Run {
    /// Text, with its tokens if it stands between safe boundaries and the build has counted it.
    Text(Cow<'static, str>, Option<u32>),
    Variable(VariableId),
}

/// What joining needs to know of a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    pub chars: u32,
    /// How many line breaks leave one blank line after it.
    pub gap: u8,
    /// It starts at a safe boundary.
    pub opens: bool,
}

impl Shape {
    pub fn of(text: &str) -> Self {
        Self {
            chars: text.chars().count() as u32,
            gap: gap(text).len() as u8,
            opens: opens(text),
        }
    }

    #[inline]
    pub fn gap(self) -> &'static str {
        &"\n\n"[..usize::from(self.gap)]
    }
}

impl Passage {
    pub const fn empty() -> Self {
        Self {
            text: Cow::Borrowed(""),
            runs: Cow::Borrowed(&[]),
            shape: Shape {
                chars: 0,
                gap: 2,
                opens: false,
            },
            cost: LazyCost::known(0, 0),
        }
    }

    /// Text without variables.
    pub fn plain(text: impl Into<Cow<'static, str>>) -> Self {
        let text = text.into();
        Self {
            shape: Shape::of(&text),
            text,
            ..Self::default()
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.runs.is_empty()
    }

    /// The text with these values, and the other variables at their fallbacks.
    pub fn filled(&self, variables: &[Variable], values: &Values) -> Cow<'_, str> {
        self.with(|id| value(values, id).unwrap_or(variables[id.index()].fallback()))
    }

    /// The text with its placeholders.
    pub fn written(&self, variables: &[Variable]) -> Cow<'_, str> {
        self.with(|id| &variables[id.index()].placeholder)
    }

    fn with<'a>(&self, text_of: impl Fn(VariableId) -> &'a str) -> Cow<'_, str> {
        if self.runs.is_empty() {
            return Cow::Borrowed(&self.text);
        }
        let texts = self.runs.iter().map(|run| match run {
            Run::Text(text, _) => text,
            Run::Variable(id) => text_of(*id),
        });
        Cow::Owned(texts.collect())
    }
}
