//! A tool's definition in a provider's shape.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use crate::catalog::tool::Tool;
use crate::read::tools::Dialect;

/// `None` for a tool that has no schema, or is built into another provider.
pub fn definition(tool: Tool, dialect: Dialect) -> Option<Value> {
    let own_keys = (tool.dialect == dialect).then_some(tool.other_keys);
    let mut keys: Map<String, Value> = own_keys
        .and_then(|keys| serde_json::from_str(keys).ok())
        .unwrap_or_default();
    // A request may have only four markers, and a tool that is announced must not be hidden.
    keys.retain(|key, _| {
        key != "cache_control" && (key != "defer_loading" || tool.toolset.is_none())
    });
    if tool.parameters.is_empty() {
        return (!keys.is_empty()).then(|| keys.into());
    }
    let mut schema: Map<String, Value> = serde_json::from_str(tool.parameters).ok()?;
    if matches!(dialect, Dialect::Anthropic | Dialect::Gemini) {
        // These require the type, which a schema written for OpenAI may leave out.
        schema.entry("type").or_insert_with(|| "object".into());
    }
    let (schema_key, strict) = match dialect {
        Dialect::Anthropic => ("input_schema", tool.strict),
        Dialect::Gemini => ("parametersJsonSchema", None),
        // Unless told otherwise, Responses rewrites a schema to be strict; Chat does not.
        Dialect::OpenAiResponses => ("parameters", tool.strict.or(Some(false))),
        _ => ("parameters", tool.strict),
    };
    let mut function = json!({ "name": tool.name, schema_key: schema });
    let description =
        (!tool.description.is_empty()).then(|| ("description".to_owned(), tool.description.into()));
    let strict = strict.map(|strict| ("strict".to_owned(), strict.into()));
    for (key, value) in keys.into_iter().chain(description).chain(strict) {
        function[key] = value;
    }
    match dialect {
        Dialect::OpenAiChat => function = json!({ "type": "function", "function": function }),
        Dialect::OpenAiResponses => function["type"] = "function".into(),
        _ => {}
    }
    Some(function)
}

pub fn definitions<'t>(tools: impl IntoIterator<Item = Tool<'t>>, dialect: Dialect) -> Vec<Value> {
    tools
        .into_iter()
        .filter_map(|tool| definition(tool, dialect))
        .collect()
}

/// The `tools` field: those that no message defines. A message's definition is brought up to date,
/// as the catalogue may have changed since it was written.
pub fn unlisted<'a, 't>(
    tools: impl Iterator<Item = Tool<'t>>,
    appended: impl Iterator<Item = &'a mut Value>,
    dialect: Dialect,
) -> Vec<Value> {
    let tools: Vec<Tool> = tools.collect();
    let by_name: HashMap<&str, Tool> = tools.iter().map(|&tool| (tool.name, tool)).collect();
    let mut names = HashSet::new();
    for written in appended {
        if let Some(&tool) = written["name"].as_str().and_then(|name| by_name.get(name))
            && let Some(current) = definition(tool, dialect)
        {
            *written = current;
            names.insert(tool.name);
        }
    }
    definitions(
        tools.into_iter().filter(|tool| !names.contains(tool.name)),
        dialect,
    )
}
