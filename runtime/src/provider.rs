//! Pieces of request bodies for Anthropic's and OpenAI's APIs, as JSON values.
//!
//! Tools without a schema, which is all of them without `tool_schemas`, are left out.
//!
//! A [`Value`] sorts its keys, and a model tends to write arguments in the schema's order. To keep
//! the order of your file, turn on serde_json's `preserve_order` feature.

use serde_json::{Value, json};

use crate::catalog::tool::Tool;

/// Each tool as an object with its schema under `schema_key`.
fn definitions<'t>(
    tools: impl IntoIterator<Item = Tool<'t>>,
    schema_key: &'static str,
) -> impl Iterator<Item = Value> {
    tools.into_iter().filter_map(move |tool| {
        let schema: Value = serde_json::from_str(tool.parameters).ok()?;
        let mut definition = json!({ "name": tool.name, schema_key: schema });
        if !tool.description.is_empty() {
            definition["description"] = tool.description.into();
        }
        if let Some(strict) = tool.strict {
            definition["strict"] = strict.into();
        }
        Some(definition)
    })
}

/// The Messages API, which caches the prefix tools, system, messages up to each marker.
pub mod anthropic {
    use serde_json::{Value, json};

    use crate::assemble::rendered::Rendered;
    use crate::catalog::tool::Tool;
    use crate::tables::Handle;

    fn marker() -> Value {
        json!({ "type": "ephemeral" })
    }

    /// The `system` field, with one cache marker after the stable block.
    pub fn system(prompt: &Rendered<'_, impl Handle>) -> Value {
        let blocks = prompt.blocks();
        let stable = json!({ "type": "text", "text": blocks.stable, "cache_control": marker() });
        let changing = json!({ "type": "text", "text": blocks.changing });
        let both = [(blocks.stable, stable), (blocks.changing, changing)].into_iter();
        // The API refuses a block without text.
        both.filter_map(|(text, block)| (!text.trim().is_empty()).then_some(block))
            .collect()
    }

    /// The `tools` field.
    pub fn tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
        let mut tools: Vec<Value> = super::definitions(tools, "input_schema").collect();
        for tool in &mut tools {
            // This API requires the type, which a schema written for OpenAI may leave out.
            if let Some(schema) = tool["input_schema"].as_object_mut() {
                schema.entry("type").or_insert_with(|| "object".into());
            }
        }
        tools.into()
    }

    /// The `messages` field: the history, with a cache marker on the last block that can take one.
    /// Keep the history itself unmarked, as a request may have only four markers.
    pub fn messages(history: &[Value]) -> Value {
        let mut messages = history.to_vec();
        for message in messages.iter_mut().rev() {
            let Some(content) = message.get_mut("content") else {
                continue;
            };
            if let Some(text) = content.as_str().filter(|text| !text.trim().is_empty()) {
                *content = json!([{ "type": "text", "text": text }]);
            }
            let mut blocks = content.as_array_mut().into_iter().flatten();
            if let Some(block) = blocks.rfind(|block| takes_marker(block)) {
                block["cache_control"] = marker();
                break;
            }
        }
        messages.into()
    }

    fn takes_marker(block: &Value) -> bool {
        match block["type"].as_str() {
            Some("text") => (block["text"].as_str()).is_some_and(|text| !text.trim().is_empty()),
            Some("thinking" | "redacted_thinking" | "fallback" | "mcp_tool_listing") | None => {
                false
            }
            Some(_) => true,
        }
    }
}

/// Chat Completions and Responses, which cache exact prefixes without markers.
pub mod openai {
    use serde_json::{Value, json};

    use crate::assemble::rendered::Rendered;
    use crate::catalog::tool::Tool;
    use crate::tables::Handle;

    /// The first of Chat Completions' `messages`, or of Responses' `input`.
    pub fn system(prompt: &Rendered<'_, impl Handle>) -> Value {
        json!({ "role": "system", "content": prompt.text() })
    }

    /// The `tools` field of Chat Completions.
    pub fn chat_tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
        let functions = super::definitions(tools, "parameters");
        functions
            .map(|function| json!({ "type": "function", "function": function }))
            .collect()
    }

    /// The `tools` field of Responses. A tool is strict only if its definition says so.
    pub fn responses_tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
        let functions = super::definitions(tools, "parameters");
        functions
            .map(|mut function| {
                function["type"] = "function".into();
                // Unless told otherwise, Responses rewrites a schema to be strict; Chat does not.
                function["strict"] = (function["strict"] == true).into();
                function
            })
            .collect()
    }
}
