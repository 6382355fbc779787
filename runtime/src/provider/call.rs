//! A model's call of a tool, and what the host answers.

use serde_json::Value;

use crate::conversation::gate::{Loaded, ToolCall};
use crate::tables::{Borrowed, Handle};

/// A call in the model's answer. [`Provider::calls`](super::Provider::calls) finds them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The provider's id for it. Gemini may give none.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments, as the model wrote them.
    pub args: String,
    /// It is of one of OpenAI's custom tools, which take free text.
    pub(super) is_custom: bool,
}

impl Call {
    pub(super) fn new(id: &Value, name: &Value, args: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            id: text(id),
            name: text(name),
            args: match args {
                Value::Null => "{}".to_owned(),
                Value::String(text) => text.clone(),
                json => json.to_string(),
            },
            is_custom: false,
        }
    }

    pub(super) fn custom(id: &Value, call: &Value) -> Self {
        Self {
            is_custom: true,
            ..Self::new(id, &call["name"], &call["input"])
        }
    }
}

impl<'a> From<&'a Call> for ToolCall<'a> {
    fn from(call: &'a Call) -> Self {
        Self {
            name: &call.name,
            args: &call.args,
        }
    }
}

/// The answer to a [`Call`] that ran.
#[derive(Clone, Debug)]
pub enum Output<'t, H: Handle = Borrowed<'t>> {
    /// What a tool returned. It is escaped on its way into the history.
    Text(String),
    /// The answer to `load_guide`.
    Loaded(Box<Loaded<'t, H>>),
}

impl<H: Handle> From<String> for Output<'_, H> {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<'t, H: Handle> From<Loaded<'t, H>> for Output<'t, H> {
    fn from(loaded: Loaded<'t, H>) -> Self {
        Self::Loaded(Box::new(loaded))
    }
}
