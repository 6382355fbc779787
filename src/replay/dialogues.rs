//! The conversations file: one JSON object a line.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{anyhow, bail, ensure};
use promptfold::Prompt;
use promptfold_build::File;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::words::unknown_name;

#[derive(Deserialize)]
pub struct Dialogue {
    /// Its line number, if it has none.
    #[serde(default)]
    pub id: Value,
    pub turns: Vec<Turn>,
}

#[derive(Deserialize)]
pub struct Turn {
    pub query: String,
    /// The guide that it needs. This only scores the result.
    pub guide: Option<String>,
    /// The tool that the assistant then called.
    pub tool: Option<String>,
    #[serde(default, deserialize_with = "json_text")]
    args: String,
    /// Further tools that it called, whose arguments do not matter.
    #[serde(default)]
    tools: Vec<String>,
    /// The seconds since the turn before it.
    pub after: Option<f64>,
}

/// Arguments as a model writes them, given as JSON or as a string of it.
fn json_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    })
}

impl Turn {
    /// Each call's name and arguments.
    pub fn calls(&self) -> impl Iterator<Item = (&str, &str)> {
        let args = if self.args.is_empty() {
            "{}"
        } else {
            &self.args
        };
        let first = self.tool.as_deref().map(|tool| (tool, args));
        first
            .into_iter()
            .chain(self.tools.iter().map(|tool| (tool.as_str(), "{}")))
    }
}

pub fn read(path: &Path, prompt: &Prompt) -> anyhow::Result<Vec<Dialogue>> {
    let name = path.display();
    let file = File::read(path).map_err(|cause| anyhow!("cannot read {name}: {cause}"))?;
    let guides: Vec<&str> = prompt.guides().map(|guide| guide.name).collect();
    // A recording may have a tool under the name that its server gives it.
    let renamed = prompt
        .tools()
        .filter(|tool| prompt.tool(tool.original_name).is_none());
    let renamed: HashMap<&str, &str> = renamed
        .map(|tool| (tool.original_name, tool.name))
        .collect();
    let mut dialogues = Vec::new();
    ensure!(
        !file.text().trim_start().starts_with('['),
        "{name} is a JSON array; write one conversation a line, as `jq -c '.[]'` does"
    );
    let mut stream = serde_json::Deserializer::from_str(file.text()).into_iter::<Dialogue>();
    while let Some(next) = stream.next() {
        let shape =
            r#"each line is {"id": ..., "turns": [{"query": ..., "guide": ..., "tool": ...}]}"#;
        let mut dialogue = next.map_err(|error| anyhow!("{name}: {error}; {shape}"))?;
        let line = file.line_of(stream.byte_offset() - 1) + 1;
        if dialogue.id.is_null() {
            dialogue.id = line.into();
        }
        for turn in &mut dialogue.turns {
            turn.tool.take_if(|tool| tool.is_empty());
            for tool in turn.tool.iter_mut().chain(&mut turn.tools) {
                *tool = renamed
                    .get(tool.as_str())
                    .map_or(tool.clone(), |&name| name.to_owned());
            }
            ensure!(
                turn.after.is_none_or(|seconds| seconds >= 0.0),
                "{name}:{line}: `after` is negative"
            );
            turn.guide
                .take_if(|guide| ["", "-"].contains(&guide.trim()));
            let Some(label) = &mut turn.guide else {
                continue;
            };
            let any_case = || {
                guides
                    .iter()
                    .find(|guide| guide.eq_ignore_ascii_case(label.trim()))
            };
            match guides
                .iter()
                .find(|guide| *guide == label)
                .or_else(any_case)
            {
                Some(guide) => *label = (*guide).to_owned(),
                None => bail!("{name}:{line}: {}", unknown_name("guide", label, &guides)),
            }
        }
        dialogues.push(dialogue);
    }
    ensure!(
        dialogues.iter().any(|dialogue| !dialogue.turns.is_empty()),
        "{name} has no turns"
    );
    Ok(dialogues)
}
