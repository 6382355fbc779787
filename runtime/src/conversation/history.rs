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

/// What a JSON message says of itself.
#[derive(Default)]
pub struct Header<'a> {
    role: Option<&'a str>,
    kind: Option<&'a str>,
    /// Whether the provider shows it only until the next user's message.
    pub is_passing: bool,
}

impl<'a> Header<'a> {
    /// One pass over the few fields is faster than a look-up for each.
    pub fn of(message: &'a Value) -> Self {
        let mut header = Self::default();
        for (key, value) in message.as_object().into_iter().flatten() {
            match key.as_str() {
                "role" => header.role = value.as_str(),
                "type" => header.kind = value.as_str(),
                "clear_at" => header.is_passing = value == "next_user_message",
                _ => {}
            }
        }
        header
    }

    pub fn is_users(&self) -> bool {
        self.role == Some("user")
    }

    /// Whether the model wrote this message, or this item of OpenAI's Responses.
    pub fn is_models(&self) -> bool {
        match self.role {
            Some(role) => role == "assistant" || role == "model",
            None => !self.kind.is_some_and(|kind| kind.ends_with("_output")),
        }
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
