//! The reverse lookup: which guides a tool call needs.

use super::sorted::for_each_prefix;
use crate::tables::{Kind, Tables, ToolKey};

/// One more than the highest [`tool_bucket`].
pub const TOOL_BUCKETS: usize = 28;

/// Rises with the first byte, so that sorted names are in their buckets.
#[inline]
pub fn tool_bucket(name: &str) -> usize {
    let by_letter = |byte: u8| usize::from(byte.clamp(b'a' - 1, b'z') + 2 - b'a');
    name.bytes().next().map_or(0, by_letter)
}

impl Tables<'_> {
    /// Calls `found` with each entry of a guide's `tools` that answers for this name.
    /// Among those without `args`, only the longest count; one with `args` hides no other.
    #[inline]
    pub fn for_each_tool_key(&self, name: &str, mut found: impl FnMut(&ToolKey)) {
        let mut longest = smallvec::SmallVec::<[&ToolKey; 8]>::new();
        let mut on_prefix = |row: usize| {
            let key = &self.tool_keys[row];
            let length = key.stem.range().len();
            let is_wildcard = key.stem != key.name;
            if !is_wildcard && name.as_bytes().get(length).is_some_and(|&b| b != b'.') {
                return;
            }
            if key.args.is_some() {
                return found(key);
            }
            longest.retain(|other| other.stem.range().len() == length);
            longest.push(key);
        };
        // The bucket of a lone `*`, and the name's own.
        for bucket in [0, tool_bucket(name).max(1)] {
            let (starts, name) = (&self.tool_buckets[bucket..], name.as_bytes());
            for_each_prefix(
                self,
                self.tool_keys,
                starts,
                |key| key.stem,
                name,
                &mut on_prefix,
            );
        }
        longest.into_iter().for_each(found);
    }

    /// Calls `found` with each guide that a call needs, perhaps more than once. `args` gives the
    /// [`argument_texts`], so that a host that passes no arguments links no JSON parser.
    #[inline]
    pub(crate) fn for_each_tool_guide(
        &self,
        name: &str,
        args: impl Fn() -> Vec<String>,
        mut found: impl FnMut(u32),
    ) {
        let mut texts = None;
        self.for_each_tool_key(name, |key| {
            let applies = key.args.is_none_or(|pattern| {
                let mut matches = false;
                for text in texts.get_or_insert_with(&args) {
                    self.tool_args
                        .for_each_match(text, &mut |id| matches |= id == pattern);
                }
                matches
            });
            if applies && self.part(key.guide).kind == Kind::Guide {
                found(key.guide);
            }
        });
    }
}

/// The arguments as given, and each JSON string in them decoded: in `"cd x\ngit push"`, the escape
/// would otherwise hide the start of the word `git`.
pub(crate) fn argument_texts(args: &str) -> Vec<String> {
    use serde_json::Value;
    let mut texts = vec![args.to_owned()];
    let mut values: Vec<Value> = serde_json::from_str(args).into_iter().collect();
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => texts.push(text),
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
    texts
}
