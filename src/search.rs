//! `search`: the guides and tools that fit some words best.

use std::io::Write;

use promptfold::{Found, Kind, Origin, Prompt};
use serde_json::{Value, json};

use crate::arguments::answer_queries;
use crate::output::{Out, Table};
use crate::words::shortened;

const EXAMPLES: &str = "\
Examples:
  promptfold search \"dim the lights\"
  promptfold search --tools github=github.json --skills ~/.agent/skills \"merge a pull request\"";
const ABOUT_CHARS: usize = 60;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The words [default: each line of stdin]
    query: Option<String>,
}

/// Its kind, and its summary or description.
fn about<'a>(prompt: &Prompt<'a>, found: &Found) -> (&'static str, &'a str) {
    if found.kind == Kind::Tool {
        return (
            "tool",
            prompt.tool(found.name).map_or("", |it| it.description),
        );
    }
    match prompt.guides().find(|guide| guide.name == found.name) {
        Some(skill) if skill.origin == Origin::Skill => ("skill", skill.summary),
        guide => ("guide", guide.map_or("", |guide| guide.summary)),
    }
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
        let mut table = Table::new(["name", "kind", ">score", "about"]);
        for found in &results {
            let (kind, about) = about(prompt, found);
            let about = shortened(about.lines().next().unwrap_or(""), ABOUT_CHARS);
            table.row([found.name, kind, &format!("{:.3}", found.score), &about]);
        }
        Ok(write!(out, "{table}")?)
    })
}
