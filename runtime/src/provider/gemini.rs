//! Gemini's `generateContent`, which caches exact prefixes without markers.

use serde_json::{Value, json};

use super::addition::{Addition, items};
use super::call::Call;
use super::definition::definitions;
use crate::assemble::rendered::Rendered;
use crate::catalog::tool::Tool;
use crate::read::tools::Dialect;
use crate::tables::Handle;

/// The `systemInstruction` field.
pub fn system(prompt: &Rendered<'_, impl Handle>) -> Value {
    json!({ "parts": [{ "text": prompt.text() }] })
}

/// The `tools` field.
pub fn tools<'t>(tools: impl IntoIterator<Item = Tool<'t>>) -> Value {
    let tools = definitions(tools, Dialect::Gemini).into_iter();
    let (functions, built_in): (Vec<Value>, _) = tools.partition(|tool| tool["name"].is_string());
    let functions = (!functions.is_empty()).then(|| json!({ "functionDeclarations": functions }));
    functions.into_iter().chain(built_in).collect()
}

pub(super) fn calls(message: &Value) -> impl Iterator<Item = Call> {
    let calls = items(&message["parts"]).filter_map(|part| part.get("functionCall"));
    calls.map(|call| Call::new(&call["id"], &call["name"], &call["args"]))
}

/// Some models refuse a message that has both results and text.
pub(super) fn add(history: &mut Vec<Value>, addition: Addition) {
    let result = |(call, text): &(&Call, String)| {
        let mut response = json!({ "name": call.name, "response": { "output": text } });
        if !call.id.is_empty() {
            response["id"] = call.id.as_str().into();
        }
        json!({ "functionResponse": response })
    };
    let results: Vec<Value> = addition.results.iter().map(result).collect();
    let texts = addition
        .user_texts(true)
        .map(|text| json!({ "text": text }))
        .collect();
    let messages = [results, texts]
        .into_iter()
        .filter(|parts| !parts.is_empty());
    history.extend(messages.map(|parts| json!({ "role": "user", "parts": parts })));
}
