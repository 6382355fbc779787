//! `render`: the prompt for one request.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow};
use promptfold::{ByName, Error, Kind, Part, Prompt, Rendered, Request};
use promptfold_build::File;
use serde_json::{Value, json};

use crate::arguments::pair;
use crate::output::{self, Out, Table};
use crate::words::counted;

const EXAMPLES: &str = "\
Examples:
  promptfold render \"will it rain in Beijing?\"
  promptfold render --tool stock_query.quote --json
  promptfold render --intent markets=0.9 --slot skills=skill.md --var cwd=/srv/app --max-tokens 4000";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Select by this query, with the built-in router
    #[arg(group = "selector")]
    query: Option<String>,
    /// Select by scored intents; the score is 1 by default
    #[arg(long, group = "selector", value_name = "NAME[=SCORE]", value_parser = scored)]
    intent: Vec<(String, f32)>,
    /// Select the guides that list this tool, and the tool itself if it comes on demand
    #[arg(long, group = "selector", value_name = "NAME")]
    tool: Option<String>,
    /// The tool call's arguments
    #[arg(long, requires = "tool", value_name = "JSON")]
    args: Option<String>,
    /// Select no guide, which gives the index
    #[arg(long, group = "selector", conflicts_with = "full")]
    index: bool,
    /// Select this guide or skill; beside another way to select, the same as --with
    #[arg(long, value_name = "NAME")]
    guide: Vec<String>,
    /// Add a guide or a module that is never dropped
    #[arg(long, value_name = "NAME")]
    with: Vec<String>,
    /// Send the whole source in place of the core, the index and the guides
    #[arg(long)]
    full: bool,
    /// Add a file to a slot as one item; earlier ones matter more
    #[arg(long, value_name = "NAME=FILE", value_parser = pair)]
    slot: Vec<(String, String)>,
    /// Give a variable its value
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    var: Vec<(String, String)>,
    /// Replace the manifest's max_chars
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// Replace the manifest's max_tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
}

fn scored(text: &str) -> Result<(String, f32), &'static str> {
    let (name, score) = text.rsplit_once('=').unwrap_or((text, "1"));
    let score = score.parse().ok().filter(|score: &f32| score.is_finite());
    Ok((name.to_owned(), score.ok_or("the score must be a number")?))
}

pub fn run(prompt: &Prompt, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let mut request = select(prompt.request(), args).full_if(args.full);
    for (slot, path) in &args.slot {
        let file = File::read(Path::new(path)).map_err(|cause| anyhow!(cause));
        let file = file.with_context(|| format!("cannot read {path}"))?;
        request = request.slot(slot, [file.text().to_owned()]);
    }
    for (name, value) in &args.var {
        request = request.var(name, value);
    }
    if let Some(limit) = args.max_chars {
        request = request.max_chars(limit);
    }
    if let Some(limit) = args.max_tokens {
        request = request.max_tokens(limit);
    }
    let rendered = request.render().map_err(|error| match &error {
        Error::UnsetVariable { name } => anyhow!("{error}; give it one with --var {name}=VALUE"),
        _ => error.into(),
    })?;
    if out.is_json {
        out.json(&as_json(&rendered))?;
    } else {
        out.document(rendered.text())?;
        out.flush()?;
        if !out.is_closed {
            output::note(&account(&rendered));
        }
    }
    if rendered.is_over_budget() {
        output::note(
            "warning: the text that is never dropped is over max_tokens, so it was rendered alone\n",
        );
    }
    Ok(())
}

fn select<'t, 'r>(request: Request<'t, 'r, ByName>, args: &'r Args) -> Request<'t, 'r, ByName> {
    let with = |request: Request<'t, 'r, ByName>, name: &String| request.with(name.as_str());
    let request = args.with.iter().fold(request, with);
    let request = if let Some(query) = &args.query {
        request.query(query)
    } else if let Some(tool) = &args.tool {
        request.tool_call(tool, args.args.as_deref().unwrap_or_default())
    } else if !args.intent.is_empty() {
        request.intents(
            args.intent
                .iter()
                .map(|(name, score)| (name.as_str(), *score)),
        )
    } else if args.index {
        request.index()
    } else {
        return args
            .guide
            .iter()
            .fold(request, |request, name| request.guide(name));
    };
    args.guide.iter().fold(request, with)
}

fn reason(part: &Part) -> String {
    let mut reason = part.reason().to_string();
    if part.kind() == Kind::Slot {
        let (dropped, all): (Vec<String>, _) = (
            part.dropped_items()
                .map(|place| format!("#{place}"))
                .collect(),
            part.items().count(),
        );
        reason += &format!("; {} of {all} items", all - dropped.len());
        if part.trimmed() > 0 {
            reason += &format!(", {} trimmed", part.trimmed());
        }
        if !dropped.is_empty() {
            reason += &format!("; dropped {}", dropped.join(" "));
        }
    }
    reason
}

fn as_json(rendered: &Rendered) -> Value {
    let parts = rendered.parts().map(|part| {
        json!({ "name": part.name(), "kind": format!("{:?}", part.kind()), "tokens": part.tokens(),
                "chars": part.chars(), "kept": part.kept(), "dropped_items": part.dropped_items().collect::<Value>(), "reason": reason(&part) })
    });
    json!({
        "text": rendered.text(),
        "chars": rendered.chars(),
        "tokens": rendered.tokens(),
        "estimated_tokens": rendered.estimated_tokens(),
        "over_budget": rendered.is_over_budget(),
        "guides": rendered.guides().collect::<Value>(),
        "mentions": rendered.mentions().collect::<Value>(),
        "parts": parts.collect::<Value>(),
        "tools": rendered.tools().map(|tool| tool.name).collect::<Value>(),
        "new_tools": rendered.new_tools().map(|tool| tool.name).collect::<Value>(),
        "tool_tokens": rendered.tool_tokens(),
    })
}

fn account(rendered: &Rendered) -> String {
    let mut table = Table::new(["part", ">tokens", "", "why"]);
    for part in rendered.parts() {
        let status = match part.kind() {
            _ if !part.kept() => "dropped",
            Kind::Mention => "mentioned",
            Kind::Tool => "new tool",
            _ => "kept",
        };
        table.row([
            part.name(),
            &part.tokens().to_string(),
            status,
            &reason(&part),
        ]);
    }
    let mut size = format!("{} characters", rendered.chars());
    if rendered.estimated_tokens() != rendered.tokens() {
        size += &format!(
            ", {} tokens against max_tokens",
            rendered.estimated_tokens()
        );
    }
    table.row(["total", &rendered.tokens().to_string(), "", &size]);
    if rendered.tool_tokens() > 0 {
        let count = format!(
            "{}, new and fixed, sent beside the text",
            counted(rendered.tools().count(), "schema")
        );
        table.row(["tools", &format!("~{}", rendered.tool_tokens()), "", &count]);
    }
    format!("\n{table}")
}
