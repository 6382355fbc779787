//! `search`: the guides and tools that fit some words best.

use std::io::Write;

use promptfold::{Found, Kind, Prompt};
use serde_json::{Value, json};

use crate::arguments::answer_queries;
use crate::output::{Out, Table};

const EXAMPLES: &str = "\
Examples:
  promptfold search \"dim the lights\"
  promptfold search --tools github=github.json --skills ~/.agent/skills \"merge a pull request\"";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The words [default: each line of stdin]
    query: Option<String>,
}

pub fn run(prompt: &Prompt, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let kind = |found: &Found| {
        if found.kind == Kind::Tool {
            "tool"
        } else {
            "guide"
        }
    };
    answer_queries(args.query.as_deref(), out, |query, out| {
        let results = prompt.search(query)?;
        if out.is_json {
            let results = results
                .iter()
                .map(|it| json!({ "kind": kind(it), "name": it.name, "score": it.score }));
            return Ok(out.json(&json!({ "results": results.collect::<Value>() }))?);
        } else if results.is_empty() {
            return Ok(writeln!(out, "nothing matches")?);
        }
        let mut table = Table::new(["name", "kind", ">score"]);
        for found in &results {
            table.row([found.name, kind(found), &format!("{:.3}", found.score)]);
        }
        Ok(write!(out, "{table}")?)
    })
}
