//! The forms in which a host keeps its messages.

use std::borrow::Cow;

use serde_json::Value;

/// What a [`Message`] holds. Hosts cannot name it, which seals the trait.
pub enum Content<'a> {
    Text(&'a str),
    Json(&'a Value),
}

/// A message that the model gets: its text, or the JSON that goes to a provider.
pub trait Message {
    #[doc(hidden)]
    fn content(&self) -> Content<'_>;
}

/// Whether the model wrote this message, or this item of OpenAI's Responses.
pub fn is_models(message: &Value) -> bool {
    match (message["role"].as_str(), message["type"].as_str()) {
        (Some(role), _) => role == "assistant" || role == "model",
        (None, kind) => !kind.is_some_and(|kind| kind.ends_with("_output")),
    }
}

impl Message for Value {
    fn content(&self) -> Content<'_> {
        Content::Json(self)
    }
}

macro_rules! text_messages {
    ($($text:ty),*) => {$(
        impl Message for $text {
            fn content(&self) -> Content<'_> {
                Content::Text(self)
            }
        }
    )*};
}

text_messages!(str, String, Cow<'_, str>, Box<str>);

impl<M: Message + ?Sized> Message for &M {
    fn content(&self) -> Content<'_> {
        (**self).content()
    }
}
