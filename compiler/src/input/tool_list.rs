//! The `tool_schemas` file, in OpenAI's, Anthropic's or MCP's shape.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::{Reporter, quoted};
use crate::file::File;
use crate::limits;

const NO_PARAMETERS: &str = r#"{"type":"object","properties":{}}"#;

#[derive(Debug)]
pub(crate) struct ListedTool {
    pub name: String,
    pub description: String,
    /// Compact JSON, with its keys in the author's order.
    pub parameters: String,
    pub strict: Option<bool>,
}

/// A request body or an MCP response, which holds the list.
#[derive(Deserialize)]
struct Wrapper<'a> {
    #[serde(borrow, alias = "result")]
    tools: &'a RawValue,
}

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(borrow)]
    function: Option<Box<Entry<'a>>>,
    name: Option<String>,
    description: Option<String>,
    #[serde(borrow, alias = "input_schema", alias = "inputSchema")]
    parameters: Option<&'a RawValue>,
    strict: Option<bool>,
}

pub(crate) struct ToolList {
    pub file: Arc<File>,
    pub tools: Vec<ListedTool>,
}

pub(super) fn read(file: Arc<File>, report: &mut Reporter) -> Option<ToolList> {
    let entries = entries(&file, report)?;
    report.is_within("listed tools", entries.len(), limits::ENTRIES);
    let (mut tools, mut names) = (Vec::new(), BTreeSet::new());
    for raw in entries.into_iter().take(limits::ENTRIES) {
        let is_new = |tool: ListedTool| match names.insert(tool.name.clone()) {
            true => Ok(tool),
            false => Err(format!("the tool {} is listed twice", quoted(&tool.name))),
        };
        let start = raw.get().as_ptr().addr() - file.text().as_ptr().addr();
        match tool(raw).and_then(is_new) {
            Ok(tool) => tools.push(tool),
            Err(cause) => _ = (report.fault(cause)).at(&file, start..start + raw.get().len(), ""),
        }
    }
    Some(ToolList { file, tools })
}

fn entries<'a>(file: &'a Arc<File>, report: &mut Reporter) -> Option<Vec<&'a RawValue>> {
    let invalid = |error: serde_json::Error| {
        let line = file.line_span(error.line().saturating_sub(1));
        let at = (line.start + error.column().saturating_sub(1)).min(line.end);
        let message = format!("the tool list is not valid JSON: {error}");
        report.fault(message).at(file, at..at + 1, "");
    };
    let mut list: &RawValue = serde_json::from_str(file.text()).map_err(invalid).ok()?;
    // At most `result`, then `tools`.
    for _ in 0..2 {
        list = serde_json::from_str(list.get()).map_or(list, |wrapper: Wrapper| wrapper.tools);
    }
    let no_list = |_| {
        (report.fault("this is not a list of tools"))
            .at_line(file, 0, "")
            .help("give a JSON array, or an object with one under `tools`");
    };
    serde_json::from_str(list.get()).map_err(no_list).ok()
}

fn tool(raw: &RawValue) -> Result<ListedTool, String> {
    let mut entry: Entry = serde_json::from_str(raw.get())
        .map_err(|error| format!("this is not a tool's definition: {error}"))?;
    let kind = entry.kind.take().unwrap_or_else(|| "function".to_owned());
    let entry = entry.function.take().map_or(entry, |function| *function);
    if kind != "function" && entry.parameters.is_none() {
        let kind = quoted(&kind);
        return Err(format!(
            "a tool of type {kind} has no schema; leave it out, and add it to the request in the host"
        ));
    }
    let name = entry
        .name
        .filter(|name| !name.is_empty())
        .ok_or("this tool has no `name`")?;
    if name == promptfold::LOAD_GUIDE {
        return Err(format!(
            "promptfold generates `{name}` itself; remove or rename this tool"
        ));
    }
    let parameters = entry.parameters.map_or(NO_PARAMETERS, RawValue::get);
    // Parsed in full, so that the runtime is sure to manage it too.
    if let Err(error) = serde_json::from_str::<serde_json::Map<_, _>>(parameters) {
        return Err(format!(
            "the schema of {} is not a usable JSON object: {error}",
            quoted(&name)
        ));
    }
    Ok(ListedTool {
        name,
        description: entry.description.unwrap_or_default(),
        parameters: compact(parameters),
        strict: entry.strict,
    })
}

/// Valid JSON without the white space between its tokens. Parsing it would sort its keys.
fn compact(json: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let is_kept = |&c: &char| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        in_string || !c.is_whitespace()
    };
    json.chars().filter(is_kept).collect()
}

impl ListedTool {
    /// What a provider is sent, give or take its own wrapping.
    pub fn definition(&self) -> String {
        let [name, description] =
            [&self.name, &self.description].map(|text| serde_json::Value::from(text.as_str()));
        format!(
            r#"{{"name":{name},"description":{description},"parameters":{}}}"#,
            self.parameters
        )
    }

    /// The tool by which the model asks for one of these guides.
    pub fn load_guide(guides: &[&str]) -> Self {
        let names = serde_json::Value::from(guides);
        Self {
            name: promptfold::LOAD_GUIDE.to_owned(),
            description: "Loads the rules for one topic of the system prompt's list. Call it before you act on a topic whose rules are not yet in the conversation.".to_owned(),
            parameters: format!(r#"{{"type":"object","properties":{{"name":{{"type":"string","enum":{names}}}}},"required":["name"],"additionalProperties":false}}"#),
            strict: None,
        }
    }
}
