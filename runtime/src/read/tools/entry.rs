//! Reads one entry of a list, and tells its dialect from its keys.

use super::definition::{Definition, Dialect, quoted};
use super::json::{Json, Object, object_of};

const NO_PARAMETERS: &str = r#"{"type":"object","properties":{}}"#;
const NAME_BYTES: usize = 2_000;
/// Each key that holds a schema, with the dialect that it shows.
const SCHEMA_KEYS: [(&str, Dialect); 5] = [
    ("inputSchema", Dialect::Mcp),
    ("input_schema", Dialect::Anthropic),
    ("parametersJsonSchema", Dialect::Gemini),
    ("parameters_json_schema", Dialect::Gemini),
    ("parameters", Dialect::Plain),
];
/// MCP's Python types spell the schema's key as Anthropic does. These keys tell the two apart.
const MCP_KEYS: [&str; 7] = [
    "annotations",
    "title",
    "icons",
    "execution",
    "output_schema",
    "meta",
    "_meta",
];

/// `dialect` is what the list around the entry has shown.
pub(super) fn definition<'a>(
    value: Json<'a>,
    mut entry: Object<'a>,
    dialect: Dialect,
) -> Result<Definition, String> {
    for (key, dialect) in [
        ("function", Dialect::OpenAiChat),
        ("toolSpec", Dialect::Bedrock),
    ] {
        if let Some(inner) = entry.take(key) {
            let inner = inner
                .object()
                .ok_or_else(|| format!("`{key}` is not an object"))?;
            entry.0.extend(inner.0);
            return function(entry, dialect);
        }
    }
    let inner_name = |key| entry.get(key)?.object()?.string("name");
    let (name, dialect) = match entry.string("type") {
        None => match inner_name("systemTool") {
            Some(name) => (name, Dialect::Bedrock),
            None => return function(entry, dialect),
        },
        Some(kind) if kind == "function" => return function(entry, Dialect::OpenAiResponses),
        Some(_) if entry.get("name").is_some() && has_schema(&entry) => {
            return function(entry, dialect);
        }
        Some(kind) if kind == "object" => {
            return Err("this is a schema, without the tool around it".to_owned());
        }
        Some(kind) => match inner_name("custom") {
            Some(name) => (name, Dialect::OpenAiChat),
            None => {
                let keys = ["name", "server_label", "mcp_server_name"];
                let (name, dialect) = (
                    keys.iter().find_map(|key| entry.string(key)),
                    provider_of(&kind),
                );
                (name.unwrap_or(kind), dialect)
            }
        },
    };
    Ok(Definition {
        description: entry.string("description").unwrap_or_default(),
        ..built_in(checked(name)?, value.text().to_owned(), dialect)
    })
}

pub(super) fn has_schema(entry: &Object) -> bool {
    entry.has_any(&SCHEMA_KEYS.map(|key| key.0))
}

/// Anthropic's types end in a date, as `bash_20250124` does.
fn provider_of(kind: &str) -> Dialect {
    let digits = kind.bytes().rev().take_while(u8::is_ascii_digit).count();
    match digits == 8 || kind == "mcp_toolset" || kind.starts_with("tool_search_tool") {
        true => Dialect::Anthropic,
        false => Dialect::OpenAiResponses,
    }
}

pub(super) fn built_in(name: String, whole: String, dialect: Dialect) -> Definition {
    Definition {
        name,
        built_in: Some(whole),
        dialect,
        ..Definition::default()
    }
}

fn function(mut entry: Object, outer: Dialect) -> Result<Definition, String> {
    let name = checked(take_string(&mut entry, "name")?)?;
    match details(entry, outer) {
        Ok(definition) => Ok(Definition { name, ..definition }),
        Err(cause) => Err(unusable(&name, &cause)),
    }
}

/// All of a function but its name.
fn details(mut entry: Object, outer: Dialect) -> Result<Definition, String> {
    let mut schemas = SCHEMA_KEYS
        .iter()
        .filter_map(|&(key, dialect)| Some((entry.take(key)?, dialect)));
    let (mut schema, shown) = schemas.next().unzip();
    if schemas.next().is_some() {
        return Err("it has a schema under two keys".to_owned());
    }
    let mut dialect = match (outer, shown) {
        (Dialect::Plain, Some(Dialect::Anthropic)) if entry.has_any(&MCP_KEYS) => Dialect::Mcp,
        (Dialect::Plain, Some(shown)) => shown,
        _ => outer,
    };
    // Bedrock has MCP's key, but wraps the schema.
    if let Some(wrapper) = schema.filter(|it| it.text().starts_with("{\"json\":")) {
        (schema, dialect) = (wrapper.items().nth(1), Dialect::Bedrock);
    }
    let parameters = schema.map_or(NO_PARAMETERS, Json::text);
    if !parameters.starts_with('{') {
        return Err("its schema is not a JSON object".to_owned());
    }
    let strict = entry.take("strict").map(|it| it.text().parse()).transpose();
    entry.take("type");
    Ok(Definition {
        description: take_string(&mut entry, "description")?,
        parameters: parameters.to_owned(),
        strict: strict.map_err(|_| "`strict` is not `true` or `false`")?,
        other_keys: object_of(&entry.0),
        dialect,
        ..Definition::default()
    })
}

fn take_string(entry: &mut Object, key: &str) -> Result<String, String> {
    let string = entry.take(key).map_or(Some(String::new()), Json::string);
    string.ok_or_else(|| format!("`{key}` is not a string"))
}

fn checked(name: String) -> Result<String, String> {
    match name.trim().len() {
        0 => Err("this tool has no `name`".to_owned()),
        _ if name.len() > NAME_BYTES => Err(format!(
            "this tool's name is over the limit of {NAME_BYTES} bytes"
        )),
        _ => Ok(name),
    }
}

fn unusable(name: &str, cause: &str) -> String {
    format!("the tool {} cannot be used: {cause}", quoted(name))
}
