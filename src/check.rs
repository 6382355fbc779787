//! `check`: the build's checks, advice, and a table of sizes.

use std::collections::HashMap;
use std::io::{self, Write};
use std::slice::from_ref;

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use promptfold::Kind;
use promptfold_build::{Advice, Compiled, Coverage, Diagnostic, PartSize, printable};
use serde_json::{Value, json};

use crate::output::{self, Out, Table};
use crate::parts::{Costs, Ids, PartKind, Request, Sizes};
use crate::subject::Subject;
use crate::words::{counted, percent, ratio, shortened, shortlist, some_of};

const EXAMPLES: &str = "\
Examples:
  promptfold check -m prompts/assistant.toml
  promptfold check -m prompts/assistant.toml --deny warnings";
const EVERY_KIND: &str = "warnings";
/// The table of parts has this many of the largest skills.
const MOST_SKILLS: usize = 10;
const REQUEST_CHARS: usize = 48;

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

pub fn run(subject: &Subject, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let compiled = &subject.compile()?;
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
        false => write_text(compiled, subject.is_extended(), out)?,
    }
    let left_out = compiled.prompt().problems().len();
    let denies_all = args.deny.iter().any(|name| name == EVERY_KIND);
    let denied =
        advice.iter().filter(|it| it.is_error()).count() + left_out * usize::from(denies_all);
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

fn coverage(compiled: &Compiled) -> HashMap<&str, Coverage<'_>> {
    (compiled.coverage().into_iter())
        .map(|it| (it.guide, it))
        .collect()
}

fn as_json(compiled: &Compiled, advice: &[Diagnostic]) -> Value {
    let prompt = compiled.prompt();
    // The tail is the core's own text in another place, so that core and guides make up the source.
    let core = [compiled.core(), compiled.tail()].join("\n\n");
    let core = core.trim_matches('\n');
    let (titles, coverage) = (titles(compiled), coverage(compiled));
    let guides = prompt.guides().map(|guide| {
        let covered = coverage.get(guide.name);
        json!({ "name": guide.name, "text": guide.text, "tokens": guide.tokens, "tools": guide.tools,
                "requires": guide.requires, "manual": guide.manual, "origin": format!("{:?}", guide.origin).to_lowercase(),
                "includes": covered.map_or(&[][..], |it| &it.includes), "values": covered.map_or(&[][..], |it| &it.values),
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
        "totals": Sizes::of(compiled).totals,
        "requests": Request::checks(compiled),
        "early_variables": early.collect::<Value>(),
        "warnings": warnings.collect::<Value>(),
        "checks": compiled.checks().len(),
    })
}

fn parts_table(compiled: &Compiled) -> Table {
    let ids = Ids::of(compiled);
    let (source, parts): (Vec<PartSize>, Vec<_>) =
        (compiled.sizes().into_iter()).partition(|part| part.kind == Kind::Source);
    let (skills, parts): (Vec<_>, Vec<_>) = (parts.into_iter())
        .partition(|part| ids.get(part.kind, &part.name).kind == PartKind::Skill);
    let (toolsets, parts): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.kind == Kind::Tool);
    let (skills, others) = shortlist(skills, MOST_SKILLS, |skill| skill.tokens);

    let whole = source.iter().map(|part| part.tokens).sum();
    let mut table = Table::new(["part", "kind", ">chars", ">tokens", ">of source"]);
    let mut row = |name: &str, kind: &str, parts: &[PartSize], share: &str| {
        let sum = |size: fn(&PartSize) -> usize| parts.iter().map(size).sum::<usize>().to_string();
        table.row([name, kind, &sum(|it| it.chars), &sum(|it| it.tokens), share]);
    };
    for part in parts.into_iter().chain(source) {
        let kind = match part.kind {
            Kind::Guide => "guide",
            Kind::ManualGuide => "manual guide",
            Kind::Module => "module",
            Kind::Overview => "overview",
            _ => "",
        };
        row(
            &part.name,
            kind,
            from_ref(&part),
            &percent(ratio(part.tokens, whole)),
        );
    }
    for skill in &skills {
        let is_manual = skill.kind == Kind::ManualGuide;
        row(
            &skill.name,
            if is_manual { "manual skill" } else { "skill" },
            from_ref(skill),
            "",
        );
    }
    if !others.is_empty() {
        row(&counted(others.len(), "smaller skill"), "", &others, "");
    }
    for toolset in &toolsets {
        row(&toolset.name, "toolset", from_ref(toolset), "");
    }
    table
}

fn write_costs(compiled: &Compiled, out: &mut Out) -> io::Result<()> {
    let sizes = Sizes::of(compiled);
    let mut table = Table::new(["cost", ">tokens", ""]);
    for (title, sum, rows) in Costs::of(&compiled.prompt(), &sizes).lists() {
        table.row([title.to_lowercase(), sum.to_string()]);
        for row in rows {
            table.row([
                &format!("  {}", row.what),
                &row.tokens.to_string(),
                &row.remark,
            ]);
        }
    }
    writeln!(out, "{table}")?;
    let checks = Request::checks(compiled);
    let mut table = Table::new(["check", ">tokens", "carries"]);
    for check in &checks {
        let selected = Some(some_of(&check.selected(&sizes))).filter(|it| !it.is_empty());
        let carries = selected
            .into_iter()
            .chain(check.extras())
            .chain(check.margins());
        let carries = Vec::from_iter(carries).join("; ");
        table.row([
            shortened(check.request, REQUEST_CHARS),
            check.total().to_string(),
            carries,
        ]);
    }
    table.write_unless_empty(out)
}

/// The titles, includes and values of each guide that has any.
fn write_coverage(compiled: &Compiled, out: &mut Out) -> io::Result<()> {
    let (titles, coverage) = (titles(compiled), coverage(compiled));
    let mut table = Table::new(["guide", "covers"]);
    for guide in compiled.prompt().guides() {
        let mut covers = Vec::from_iter(titles.get(guide.name).map(|titles| titles.join(" | ")));
        if let Some(it) = coverage.get(guide.name) {
            let lists = [
                ("includes", it.includes.join(", ")),
                ("values", it.values.join(", ")),
            ];
            let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
            covers.extend(lists.map(|(what, list)| format!("{what}: {list}")));
        }
        for (number, covered) in covers.iter().enumerate() {
            table.row([if number == 0 { guide.name } else { "" }, covered]);
        }
    }
    table.write_unless_empty(out)
}

fn write_text(compiled: &Compiled, is_extended: bool, out: &mut Out) -> io::Result<()> {
    writeln!(out, "{}", parts_table(compiled))?;
    write_coverage(compiled, out)?;
    write_costs(compiled, out)?;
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
    let unjudged = match is_extended && !compiled.checks().is_empty() {
        true => " They were judged on the manifest alone, without what the options add.",
        false => "",
    };
    let passed = compiled.check_requests().count();
    writeln!(out, "No line was lost. Checks passed: {passed}.{unjudged}")
}
