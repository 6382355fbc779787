//! `check`: the build's checks, advice, and a table of sizes.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use promptfold::{Kind, Origin};
use promptfold_build::{Advice, Compiled, Diagnostic, PartSize, printable};
use serde_json::{Value, json};

use crate::output::{self, Out, Table, percent, ratio};

const EXAMPLES: &str = "\
Examples:
  promptfold check -m prompts/assistant.toml
  promptfold check -m prompts/assistant.toml --deny warnings";
const EVERY_KIND: &str = "warnings";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Fail on advice of this kind, or on all `warnings`
    #[arg(short = 'D', long, value_name = "KIND", num_args = 0..=1, default_missing_value = EVERY_KIND, value_parser = kinds())]
    deny: Vec<String>,
}

fn kinds() -> PossibleValuesParser {
    PossibleValuesParser::new(
        Advice::ALL
            .map(Advice::name)
            .into_iter()
            .chain([EVERY_KIND]),
    )
}

pub fn run(compiled: &Compiled, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let judge = |warning: Diagnostic| {
        let kind = warning.advice().map(Advice::name);
        let is_denied = args
            .deny
            .iter()
            .any(|name| name == EVERY_KIND || Some(name.as_str()) == kind);
        if is_denied { warning.denied() } else { warning }
    };
    let advice: Vec<Diagnostic> = compiled.advice().into_iter().map(judge).collect();
    output::diagnostics(&advice);
    match out.is_json {
        true => out.json(&as_json(compiled, &advice))?,
        false => write_table(compiled, out)?,
    }
    let denied = advice.iter().filter(|warning| warning.is_error()).count();
    let left_out = compiled.prompt().problems().len();
    let denied = denied
        + if args.deny.iter().any(|name| name == EVERY_KIND) {
            left_out
        } else {
            0
        };
    ensure!(denied == 0, "denied warnings: {denied}");
    Ok(())
}

/// The titles that each guide covers, so that a section which it took by accident shows.
fn titles(compiled: &Compiled) -> HashMap<&str, Vec<&str>> {
    let owners: Vec<_> = compiled.line_owners().collect();
    let mut titles = HashMap::<_, Vec<_>>::new();
    for (line, title) in compiled.titles().filter(|it| owners[it.0].0.is_guide()) {
        titles.entry(owners[line].1).or_default().push(title);
    }
    titles
}

fn as_json(compiled: &Compiled, advice: &[Diagnostic]) -> Value {
    let prompt = compiled.prompt();
    // The tail is the core's own text in another place, so that core and guides make up the source.
    let core = [compiled.core(), compiled.tail()].join("\n\n");
    let core = core.trim_matches('\n');
    let titles = titles(compiled);
    let guides = prompt.guides().map(|guide| {
        json!({ "name": guide.name, "text": guide.text, "tokens": guide.tokens, "tools": guide.tools,
                "requires": guide.requires, "manual": guide.manual, "origin": format!("{:?}", guide.origin).to_lowercase(),
                "titles": titles.get(guide.name).map_or(&[][..], Vec::as_slice) })
    });
    let sizes = compiled.sizes().into_iter();
    let sizes =
        sizes.map(|part| json!({ "name": part.name, "kind": format!("{:?}", part.kind), "tokens": part.tokens, "chars": part.chars }));
    let early = compiled.early_variables().into_iter().map(|variable| {
        json!({ "name": variable.name, "part": variable.part,
                "tokens_before": variable.tokens_before, "tokens_after": variable.tokens_after })
    });
    let warnings = advice.iter();
    let warnings = warnings.map(|warning| json!({ "kind": warning.advice().map(Advice::name), "message": warning.message() }));
    json!({
        "core": { "text": core, "tokens": prompt.tables().catalog.tokenizer.count(core) },
        "tail": compiled.tail(),
        "guides": guides.collect::<Value>(),
        "tools": prompt.tools().map(|tool| json!({ "name": tool.name, "original_name": tool.original_name, "toolset": tool.toolset, "tokens": tool.tokens })).collect::<Value>(),
        "problems": prompt.problems().iter().map(ToString::to_string).collect::<Value>(),
        "sizes": sizes.collect::<Value>(),
        "early_variables": early.collect::<Value>(),
        "warnings": warnings.collect::<Value>(),
        "checks": compiled.checks().len(),
    })
}

fn write_table(compiled: &Compiled, out: &mut Out) -> std::io::Result<()> {
    let (source, parts): (Vec<PartSize>, _) = compiled
        .sizes()
        .into_iter()
        .partition(|part| part.kind == Kind::Source);
    let whole = source.iter().map(|part| part.tokens).sum();
    let prompt = compiled.prompt();
    let skills: HashSet<&str> = prompt
        .guides()
        .filter(|guide| guide.origin == Origin::Skill)
        .map(|guide| guide.name)
        .collect();
    let mut table = Table::new(["part", "kind", ">chars", ">tokens", ">of source"]);
    for part in parts.into_iter().chain(source) {
        let kind = match part.kind {
            Kind::Guide if skills.contains(&*part.name) => "skill",
            Kind::Tool => "toolset",
            Kind::Guide => "guide",
            Kind::ManualGuide => "manual guide",
            Kind::Module => "module",
            Kind::Overview => "overview",
            _ => "",
        };
        let share = percent(ratio(part.tokens, whole));
        table.row([
            part.name,
            kind.into(),
            part.chars.to_string(),
            part.tokens.to_string(),
            share,
        ]);
    }
    writeln!(out, "{table}")?;
    let (titles, mut table) = (titles(compiled), Table::new(["guide", "covers"]));
    for part in compiled.sizes().iter().filter(|part| part.kind.is_guide()) {
        if let Some(titles) = titles.get(&*part.name) {
            table.row([&part.name, &titles.join(" | ")]);
        }
    }
    if !titles.is_empty() {
        writeln!(out, "{table}")?;
    }
    for variable in compiled.early_variables() {
        writeln!(
            out,
            "The variable `{}` in {} costs {} tokens of stable prefix when it changes; {} stay cached. `tail` can move its section behind the guides.",
            printable(variable.name),
            printable(variable.part),
            variable.tokens_after,
            variable.tokens_before,
        )?;
    }
    writeln!(
        out,
        "No line was lost. Checks passed: {}.",
        compiled.checks().len()
    )
}
