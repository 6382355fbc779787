//! Chat Completions and Responses, which cache exact prefixes without markers.

use serde_json::{Value, json};

use super::addition::{Addition, Options, items, items_mut, opening_rules};
use super::call::Call;
use super::definition::{definitions, unlisted};
use crate::assemble::rendered::Rendered;
use crate::catalog::tool::Tool;
use crate::read::tools::Dialect;
use crate::tables::Handle;

/// The first of Chat Completions' `messages`, or of Responses' `input`.
pub fn system(prompt: &Rendered<'_, impl Handle>) -> Value {
    json!({ "role": "system", "content": prompt.text() })
}

/// The `tools` field of Chat Completions.
pub fn chat_tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
    definitions(tools, Dialect::OpenAiChat).into()
}

/// The `tools` field of Responses. A tool is strict only if its definition says so.
pub fn responses_tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
    definitions(tools, Dialect::OpenAiResponses).into()
}

/// The words in which the two APIs differ.
pub(super) struct Api {
    dialect: Dialect,
    messages: &'static str,
    text_part: &'static str,
    late_role: &'static str,
    result: fn(&Call, &str) -> Value,
}

pub(super) const CHAT: Api = Api {
    dialect: Dialect::OpenAiChat,
    messages: "messages",
    text_part: "text",
    late_role: "system",
    result: |call, text| json!({ "role": "tool", "tool_call_id": call.id, "content": text }),
};

pub(super) const RESPONSES: Api = Api {
    dialect: Dialect::OpenAiResponses,
    messages: "input",
    text_part: "input_text",
    late_role: "developer",
    result: |call, text| {
        let kind = if call.is_custom {
            "custom_tool_call_output"
        } else {
            "function_call_output"
        };
        json!({ "type": kind, "call_id": call.id, "output": text })
    },
};

impl Api {
    /// Only a part can take a marker, but some compatible servers take only a string.
    fn message<'a>(
        &self,
        role: &str,
        texts: impl IntoIterator<Item = &'a str>,
        options: &Options,
    ) -> Option<Value> {
        let texts: Vec<&str> = texts
            .into_iter()
            .filter(|text| !text.trim().is_empty())
            .collect();
        let content: Value = match options.cache_ttl {
            Some(_) => texts
                .iter()
                .map(|text| json!({ "type": self.text_part, "text": text }))
                .collect(),
            None => texts.join("\n\n").into(),
        };
        (!texts.is_empty()).then(|| json!({ "role": role, "content": content }))
    }

    pub fn request<'t>(
        &self,
        prompt: &Rendered<'_, impl Handle>,
        tools: impl Iterator<Item = Tool<'t>>,
        mut messages: Vec<Value>,
        options: &Options,
    ) -> Value {
        let appended = messages
            .iter_mut()
            .filter(|item| item["type"] == "additional_tools");
        let tools = unlisted(
            tools,
            appended.flat_map(|item| items_mut(item, "tools")),
            self.dialect,
        );
        let (mut body, mut first) = (json!({ "tools": tools }), Some(system(prompt)));
        if let Some(ttl) = &options.cache_ttl {
            let blocks = prompt.blocks();
            first = self.message("system", [blocks.stable, blocks.changing], options);
            let stable = first
                .as_mut()
                .and_then(|system| items_mut(system, "content").next());
            let rules = opening_rules(&mut messages, prompt.tables.catalog.delimiters()[0]);
            for part in stable.into_iter().chain(rules) {
                part["prompt_cache_breakpoint"] = json!({ "mode": "explicit" });
            }
            body["prompt_cache_options"] = json!({ "ttl": ttl });
        }
        body[self.messages] = first.into_iter().chain(messages).collect();
        body
    }

    pub fn add(&self, history: &mut Vec<Value>, addition: Addition, options: &Options) {
        history.extend(
            addition
                .results
                .iter()
                .map(|(call, text)| (self.result)(call, text)),
        );
        if !addition.tools.is_empty() {
            history.push(
                json!({ "type": "additional_tools", "role": "developer", "tools": addition.tools }),
            );
        }
        let late = options.late_system.then_some(&*addition.rules);
        history.extend(self.message(self.late_role, late, options));
        history.extend(self.message("user", addition.user_texts(late.is_none()), options));
    }
}

pub(super) fn chat_calls(message: &Value) -> impl Iterator<Item = Call> {
    items(&message["tool_calls"]).map(|call| match call["type"].as_str() {
        Some("custom") => Call::custom(&call["id"], &call["custom"]),
        _ => Call::new(
            &call["id"],
            &call["function"]["name"],
            &call["function"]["arguments"],
        ),
    })
}

pub(super) fn responses_call(item: &Value) -> Option<Call> {
    match item["type"].as_str()? {
        "function_call" => Some(Call::new(
            &item["call_id"],
            &item["name"],
            &item["arguments"],
        )),
        "custom_tool_call" => Some(Call::custom(&item["call_id"], item)),
        _ => None,
    }
}
