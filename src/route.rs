//! `route`: which guides a query selects, and why.

use std::io::{self, Write};

use promptfold::{IntentScore, Prompt, Route};
use promptfold_build::printable;
use serde::Serialize;

use crate::arguments::answer_queries;
use crate::output::{Out, Table};

const EXAMPLES: &str = "\
Examples:
  promptfold route \"how did NVDA close today\"
  cut -f2 queries.tsv | promptfold route --json";
/// How many intents that fell short are shown to a person.
const RUNNERS_UP: usize = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The query [default: each line of stdin]
    query: Option<String>,
}

#[derive(Serialize)]
struct Choice<'a> {
    guides: &'a [&'a str],
    mentions: &'a [&'a str],
    tools: &'a [&'a str],
    unreadable: bool,
    intents: Vec<Intent<'a>>,
}

#[derive(Serialize)]
struct Intent<'a> {
    name: &'a str,
    score: f32,
    selected: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    because: Vec<String>,
}

pub fn run(prompt: &Prompt, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    answer_queries(args.query.as_deref(), out, |query, out| {
        Ok(write(&prompt.route(query)?, out)?)
    })
}

fn because(intent: &IntentScore) -> Vec<String> {
    let keywords = intent
        .keywords
        .iter()
        .map(|keyword| format!("keyword `{keyword}`"));
    let patterns = intent
        .patterns
        .iter()
        .map(|pattern| format!("pattern `{pattern}`"));
    let features = intent
        .features
        .iter()
        .map(|(word, weight)| format!("{word} {weight:+.2}"));
    keywords.chain(patterns).chain(features).collect()
}

fn write(route: &Route, out: &mut Out) -> io::Result<()> {
    let intents = route.intents.iter().map(|intent| Intent {
        name: intent.name,
        score: intent.score,
        selected: intent.selected,
        because: because(intent),
    });
    if out.is_json {
        return out.json(&Choice {
            guides: &route.guides,
            mentions: &route.mentions,
            tools: &route.tools,
            unreadable: route.is_unreadable,
            intents: intents.collect(),
        });
    }
    match route.guides.is_empty() {
        true => writeln!(out, "guides: none, so the index is sent")?,
        false => writeln!(out, "guides: {}", printable(&route.guides.join(", ")))?,
    }
    if route.is_unreadable {
        writeln!(
            out,
            "the router cannot read the query, so a request gets every guide that fits"
        )?;
    }
    for (what, names) in [("mentions", &route.mentions), ("tools", &route.tools)] {
        if !names.is_empty() {
            writeln!(out, "{what}: {}", printable(&names.join(", ")))?;
        }
    }
    let is_mentioned = |intent: &Intent| route.mentions.contains(&intent.name);
    let (chosen, short): (Vec<_>, Vec<_>) = intents.partition(|it| it.selected || is_mentioned(it));
    let mut table = Table::new(["intent", ">score", "", "because"]);
    for intent in chosen.iter().chain(short.iter().take(RUNNERS_UP)) {
        let fate = match intent.selected {
            _ if is_mentioned(intent) => "mentioned",
            true => "selected",
            false => "fell short",
        };
        table.row([
            intent.name,
            &format!("{:.3}", intent.score),
            fate,
            &intent.because.join(", "),
        ]);
    }
    if route.intents.is_empty() {
        Ok(())
    } else {
        write!(out, "{table}")
    }
}
