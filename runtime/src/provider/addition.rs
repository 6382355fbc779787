//! What one step adds to a history, before it takes a provider's shape.

use serde_json::Value;

use super::call::Call;

/// The host's choices among the forms that only some models accept.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub late_system: bool,
    pub append_tools: bool,
    pub cache_ttl: Option<String>,
}

/// The fields are in the order in which the model reads them.
#[derive(Default)]
pub struct Addition<'a> {
    pub results: Vec<(&'a Call, String)>,
    /// Late text in its delimiter, or nothing.
    pub rules: String,
    /// The definitions of the tools that come in a message.
    pub tools: Vec<Value>,
    /// Untrusted items and the user's words, which never go into a system message.
    pub words: Vec<String>,
}

impl Addition<'_> {
    /// The texts of the user's message, with or without the rules. Providers refuse blank ones.
    pub fn user_texts(&self, with_rules: bool) -> impl Iterator<Item = &str> {
        let texts = with_rules
            .then_some(&self.rules)
            .into_iter()
            .chain(&self.words);
        texts
            .map(String::as_str)
            .filter(|text| !text.trim().is_empty())
    }
}

/// The items of an array, and none of any other value.
pub fn items(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The items of the array under `key`, if there is one.
pub fn items_mut<'a>(
    value: &'a mut Value,
    key: &str,
) -> impl DoubleEndedIterator<Item = &'a mut Value> + use<'a> {
    value
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

/// The block that holds the opening turn's rules, which conversations that open alike share.
pub fn opening_rules<'a>(messages: &'a mut [Value], delimiter: &str) -> Option<&'a mut Value> {
    let first = messages
        .iter_mut()
        .find(|message| message["type"] != "additional_tools")?;
    let block = items_mut(first, "content").next()?;
    block["text"]
        .as_str()?
        .starts_with(delimiter)
        .then_some(block)
}
