//! A tool call's arguments, as the texts that an `args` pattern is tried on.

use serde_json::Value;

use crate::text::pattern::{PatternId, PatternSet};

#[derive(Clone, Debug)]
pub enum Arguments {
    /// Only the tool is asked about, so no pattern matches.
    None,
    /// They are not JSON. The tool may still make sense of them, so every pattern matches.
    Unreadable,
    Texts(Vec<String>),
}

impl Arguments {
    /// Takes the arguments as given, and each string in them decoded: in `"cd x\ngit push"`, the
    /// escape would otherwise hide the start of the word `git`.
    pub fn read(json: &str) -> Self {
        let Ok(root @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(json) else {
            return Self::Unreadable;
        };
        let (mut texts, mut values) = (vec![json.to_owned()], vec![root]);
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => {
                    // A model sometimes encodes an object twice.
                    values.extend(serde_json::from_str::<Value>(&text));
                    texts.push(text);
                }
                Value::Array(items) => {
                    // A command is often given as a list of words.
                    let words: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
                    texts.push(words.join(" "));
                    values.extend(items);
                }
                Value::Object(fields) => values.extend(fields.into_values()),
                _ => {}
            }
        }
        // This reaches the escapes that no parse decodes: in a repeated key, or in broken inner JSON.
        texts.push(
            json.replace("\\n", " ")
                .replace("\\r", " ")
                .replace("\\t", " "),
        );
        Self::Texts(texts)
    }

    pub fn matches(&self, set: &PatternSet, pattern: PatternId) -> bool {
        match self {
            Self::None => false,
            Self::Unreadable => true,
            Self::Texts(texts) => texts.iter().any(|text| {
                let mut matches = false;
                set.for_each_match(text, &mut |id| matches |= id == pattern);
                matches
            }),
        }
    }
}
