//! What some provider would refuse, and names that all of them take.

use std::collections::HashSet;

use super::definition::{Definition, Problem, quoted};

/// The longest name that OpenAI and Bedrock take.
const NAME_CHARS: usize = 64;
/// The most tools in a request to OpenAI's Chat Completions.
const REQUEST_TOOLS: usize = 128;

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn starts_well(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// Why some provider would refuse a name, if one would.
fn name_refusal(name: &str) -> Option<String> {
    if let Some(c) = name.chars().find(|&c| !is_name_char(c)) {
        Some(format!(
            "its name has {c:?}, but OpenAI, Anthropic and Bedrock take only ASCII letters, digits, `_` and `-`"
        ))
    } else if name.len() > NAME_CHARS {
        let length = name.len();
        Some(format!(
            "its name has {length} characters, but OpenAI and Bedrock take {NAME_CHARS}"
        ))
    } else {
        (!starts_well(name))
            .then(|| "Gemini takes only a name that starts with a letter or `_`".to_owned())
    }
}

/// Why some provider would refuse a tool's schema, if one would.
fn schema_refusal(parameters: &str) -> Option<String> {
    let root: serde_json::Value = serde_json::from_str(parameters).ok()?;
    if let Some(kind) = root.get("type").filter(|kind| *kind != "object") {
        let kind = quoted(&kind.to_string().replace('"', ""));
        return Some(format!(
            "its arguments must be an object, but its schema has the type {kind}"
        ));
    }
    let choice = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .find(|key| root.get(key).is_some())?;
    Some(format!(
        "its arguments must be one object, but its schema has `{choice}` at the root"
    ))
}

/// What some provider would refuse in a tool: its name, or a schema whose root is no object.
pub fn refusal(tool: &Definition) -> impl Iterator<Item = Problem> {
    let name = name_refusal(&tool.name).filter(|_| tool.built_in.is_none());
    name.into_iter()
        .chain(schema_refusal(&tool.parameters))
        .map(|cause| Problem {
            span: tool.span.clone(),
            message: format!(
                "a provider would refuse the tool {}: {cause}",
                quoted(&tool.name)
            ),
        })
}

/// What some provider would refuse if one request had all these tools: each [`refusal`], and their number.
pub fn refusals(tools: &[Definition]) -> Vec<Problem> {
    let too_many = tools.get(REQUEST_TOOLS).map(|tool| Problem {
        span: tool.span.clone(),
        message: format!(
            "a provider would refuse these {} tools in one request: OpenAI's Chat Completions takes {REQUEST_TOOLS}",
            tools.len()
        ),
    });
    too_many
        .into_iter()
        .chain(tools.iter().flat_map(refusal))
        .collect()
}

/// For each tool of the set with this name, a name that every provider takes, that is not taken,
/// and that no other of them gets.
///
/// A tool keeps its own if it can, and a built-in tool always does. Otherwise `files.read` becomes
/// `files_read`, or `SET__files_read`, or that with a hash of both names at its end.
pub fn portable_names(
    set: &str,
    tools: &[Definition],
    is_taken: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut given = HashSet::new();
    let mut claim = |name: &String| {
        name_refusal(name).is_none() && !is_taken(name) && given.insert(name.clone())
    };
    // No new name may push out a tool that was well named.
    let keeps: Vec<bool> = tools
        .iter()
        .map(|it| claim(&it.name) || it.built_in.is_some())
        .collect();
    let name_of = |(tool, keeps): (&Definition, bool)| match keeps {
        true => tool.name.clone(),
        false => candidates(set, &tool.name)
            .find(&mut claim)
            .unwrap_or_default(),
    };
    tools.iter().zip(keeps).map(name_of).collect()
}

/// New names without end, the plainest first.
fn candidates(set: &str, name: &str) -> impl Iterator<Item = String> {
    let clean = |name: &str| {
        let start = if starts_well(name) { "" } else { "_" };
        start.to_owned() + &name.replace(|c| !is_name_char(c), "_")
    };
    let (plain, prefixed) = (clean(name), clean(&format!("{set}__{name}")));
    // Two Chinese names would come out alike, and swap tools if the list changed its order.
    let readable = name.is_ascii().then(|| [plain, prefixed.clone()]);
    let hashed = (0..).map(move |seed| {
        let hash = twox_hash::XxHash64::oneshot(seed, format!("{set}\0{name}").as_bytes()) as u32;
        format!("{prefixed:.length$}_{hash:08x}", length = NAME_CHARS - 9)
    });
    readable.into_iter().flatten().chain(hashed)
}
