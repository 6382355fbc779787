//! The Messages API, which caches the prefix tools, system, messages up to each marker.

use serde_json::{Value, json};

use super::addition::{Addition, Options, items, items_mut, opening_rules};
use super::call::Call;
use super::definition::{definitions, unlisted};
use crate::assemble::rendered::{Blocks, Rendered};
use crate::catalog::tool::Tool;
use crate::read::tools::Dialect;
use crate::tables::Handle;

/// The `system` field, with one cache marker after the stable block.
pub fn system(prompt: &Rendered<'_, impl Handle>) -> Value {
    system_blocks(prompt.blocks(), &marker(None))
}

/// The `tools` field.
pub fn tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
    definitions(tools, Dialect::Anthropic).into()
}

/// The `messages` field: the history, with a cache marker on the last block that can take one.
/// Keep the history itself unmarked, as a request may have only four markers.
pub fn messages(history: &[Value]) -> Value {
    let mut messages = history.to_vec();
    mark_last(&mut messages, &marker(None));
    messages.into()
}

fn marker(ttl: Option<&str>) -> Value {
    match ttl {
        Some(ttl) => json!({ "type": "ephemeral", "ttl": ttl }),
        None => json!({ "type": "ephemeral" }),
    }
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn system_blocks(blocks: Blocks, marker: &Value) -> Value {
    let mut stable = text_block(blocks.stable);
    stable["cache_control"] = marker.clone();
    [stable, text_block(blocks.changing)]
        .into_iter()
        .filter(has_text)
        .collect()
}

/// The API refuses a text block without text.
fn has_text(block: &Value) -> bool {
    block["text"]
        .as_str()
        .is_some_and(|text| !text.trim().is_empty())
}

/// A message's blocks. Content that is a string becomes one.
fn blocks_mut(message: &mut Value) -> Option<&mut Vec<Value>> {
    let content = message.get_mut("content")?;
    if let Some(block) = content.as_str().map(text_block).filter(has_text) {
        *content = json!([block]);
    }
    content.as_array_mut()
}

/// A system message with `clear_at` is shown for one turn only.
fn is_lasting(message: &Value) -> bool {
    message["clear_at"] != "next_user_message"
}

fn mark_last(messages: &mut [Value], marker: &Value) {
    // Only these are known to take a marker. Thinking, among others, refuses one.
    let takes_marker = |block: &&mut Value| match block["type"].as_str() {
        Some("text") => has_text(block),
        kind => matches!(
            kind,
            Some(
                "image"
                    | "document"
                    | "search_result"
                    | "tool_use"
                    | "tool_result"
                    | "tool_addition"
            )
        ),
    };
    let mut lasting = messages
        .iter_mut()
        .rev()
        .filter(|message| is_lasting(message));
    if let Some(block) =
        lasting.find_map(|message| blocks_mut(message)?.iter_mut().rfind(takes_marker))
    {
        block["cache_control"] = marker.clone();
    }
}

pub(super) fn request<'t>(
    system: &Rendered<'_, impl Handle>,
    tools: impl Iterator<Item = Tool<'t>>,
    mut messages: Vec<Value>,
    options: &Options,
) -> Value {
    let blocks = messages
        .iter_mut()
        .flat_map(|message| items_mut(message, "content"));
    let appended = blocks.filter_map(|block| {
        block.as_object_mut()?.remove("cache_control");
        block.pointer_mut("/tool/definition")
    });
    let tools = unlisted(tools, appended, Dialect::Anthropic);
    let marker = marker(options.cache_ttl.as_deref());
    if let Some(rules) = opening_rules(&mut messages, system.tables.catalog.delimiters()[0]) {
        rules["cache_control"] = marker.clone();
    }
    mark_last(&mut messages, &marker);
    json!({ "system": system_blocks(system.blocks(), &marker), "tools": tools, "messages": messages })
}

pub(super) fn calls(message: &Value) -> impl Iterator<Item = Call> {
    let calls = items(&message["content"]).filter(|block| block["type"] == "tool_use");
    calls.map(|call| Call::new(&call["id"], &call["name"], &call["input"]))
}

/// A system message must follow a user's message, and only the model's may follow it.
pub(super) fn add(history: &mut Vec<Value>, addition: Addition, options: &Options) {
    let is_system = |message: &mut Value| message["role"] == "system" && is_lasting(message);
    let mut unanswered = history.pop_if(is_system);
    let mut system = unanswered
        .as_mut()
        .and_then(blocks_mut)
        .map(std::mem::take)
        .unwrap_or_default();
    let result = |(call, text): &(&Call, String)| json!({ "type": "tool_result", "tool_use_id": call.id, "content": text });
    let mut user: Vec<Value> = addition.results.iter().map(result).collect();
    let has_user = !user.is_empty() || addition.user_texts(false).next().is_some();
    // The opening turn's rules stay before the user's words, where other conversations share them.
    let is_system = options.late_system
        && history
            .last()
            .is_some_and(|last| has_user || last["role"] == "user");
    user.extend(addition.user_texts(!is_system).map(text_block));
    system.extend(
        is_system
            .then(|| text_block(&addition.rules))
            .filter(has_text),
    );
    let appended = |tool| json!({ "type": "tool_addition", "tool": { "type": "tool_definition", "definition": tool } });
    system.extend(addition.tools.into_iter().map(appended));
    if !user.is_empty() {
        history.push(json!({ "role": "user", "content": user }));
    }
    if !system.is_empty() {
        let mut message = unanswered
            .take()
            .unwrap_or_else(|| json!({ "role": "system" }));
        message["content"] = system.into();
        history.push(message);
    }
    history.extend(unanswered);
}
