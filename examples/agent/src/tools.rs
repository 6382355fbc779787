//! Runs the model's calls. The tools of `prompts/tools.json` reach nothing outside this process.

use anyhow::{Context, Result, bail};
use promptfold::{Prompt, provider::Call};
use serde_json::Value;

use crate::mcp::Servers;

pub struct Tools<'a> {
    prompt: Prompt<'a>,
    servers: &'a Servers,
    notes: Vec<String>,
}

impl<'a> Tools<'a> {
    pub fn new(prompt: Prompt<'a>, servers: &'a Servers) -> Self {
        Self {
            prompt,
            servers,
            notes: Vec::new(),
        }
    }

    /// A fault is a result too, so that the model can mend its call.
    pub async fn run(&mut self, call: &Call) -> String {
        eprintln!("[ran {}]", call.name);
        let result = self.try_run(&call.name, &call.args).await;
        result.unwrap_or_else(|error| format!("Error: {error:#}"))
    }

    async fn try_run(&mut self, name: &str, args: &str) -> Result<String> {
        // The model may know a server's tool by another name than the server does.
        if let Some(tool) = self.prompt.tool(name)
            && let Some(server) = tool.toolset
        {
            // Some models write nothing for a tool that takes nothing.
            let args = if args.trim().is_empty() { "{}" } else { args };
            let args = serde_json::from_str(args).context("the arguments are not a JSON object")?;
            return self.servers.call(server, tool.original_name, args).await;
        }
        let argument = |key: &str| -> Result<Value> {
            let args: Value = serde_json::from_str(args).context("the arguments are not JSON")?;
            let value = args.get(key).cloned();
            value.with_context(|| format!("`{key}` is missing"))
        };
        match name {
            "terminal" => {
                let command: String = serde_json::from_value(argument("command")?)?;
                Ok(format!("This terminal only echoes. Would run: {command}"))
            }
            "note_add" => {
                self.notes.push(serde_json::from_value(argument("text")?)?);
                Ok(format!("Kept as note {}.", self.notes.len()))
            }
            "note_list" => Ok(serde_json::to_string(&self.notes)?),
            "sum" => {
                let numbers: Vec<f64> = serde_json::from_value(argument("numbers")?)?;
                Ok(numbers.iter().fold(0.0, |sum, n| sum + n).to_string())
            }
            _ => bail!("no tool is named `{name}`"),
        }
    }
}
