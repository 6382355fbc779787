//! The tables of costs, parts and intents.

use std::collections::HashMap;

use maud::{Markup, html};
use promptfold::Kind;

use super::data::{Intent, Part, Report, Run};
use crate::html::{Palette, largest_open, table, text, words};
use crate::parts::{PartId, PartKind};
use crate::words::{number, percent, ratio};

pub fn costs(report: &Report) -> Markup {
    html! {
        p {
            "In tokens. A conversation pays the first list on every turn, and adds from the second what it needs. "
            "A single request that selects a guide goes without the index."
        }
        table.costs {
            @for (title, sum, rows) in report.costs.lists() { tbody {
                tr { th { (title) } th.n { (number(sum)) } th {} }
                @for row in rows {
                    tr { td.whole { (row.what) } td.n { (number(row.tokens)) } td { (text(&row.remark)) } }
                }
            } }
        }
    }
}

/// Skills and toolsets have sections of their own.
pub fn parts(report: &Report, palette: &Palette) -> Markup {
    let mut runs = HashMap::<&PartId, Vec<&Run>>::new();
    for run in &report.runs {
        runs.entry(&run.owner).or_default().push(run);
    }
    let row = |part: &Part| {
        let size = &part.size;
        html! {
            td { (palette.chip(&size.id)) }
            td.n { (number(size.tokens)) }
            td.n { (percent(ratio(size.tokens, report.whole.total()))) }
            td.n { (number(size.chars)) }
            td.long {
                (when_sent(part))
                @if !part.requires.is_empty() { "; requires " (chips(report, palette, Kind::Guide, &part.requires)) }
            }
            td.lines {
                @for run in runs.get(&size.id).into_iter().flatten() {
                    a.whole href={ "#" (run.anchor()) } { (run.range()) } " \u{a0}"
                }
            }
        }
    };
    let is_shown = |part: &&Part| !matches!(part.size.id.kind, PartKind::Skill | PartKind::Toolset);
    let headings = [
        "Part",
        ">Tokens",
        ">Of whole",
        ">Characters",
        "Sent",
        "Lines",
    ];
    let parts = report.parts.iter().filter(is_shown).collect();
    let size = |part: &&Part| (part.always_sent, part.size.tokens);
    table(&headings, largest_open(parts, size).map(row))
}

fn when_sent(part: &Part) -> &'static str {
    match part.size.id.kind {
        PartKind::Module if part.always_sent => "always (a module)",
        PartKind::Module => "with its intents (a module)",
        PartKind::Index => "in a conversation, or with no guide",
        _ if part.always_sent => "always",
        _ if part.is_instructions => "with its tools",
        _ if part.manual => "when the host adds it",
        _ => "when selected",
    }
}

pub fn intents(report: &Report, palette: &Palette) -> Option<Markup> {
    // Each skill gets an intent, which would only repeat its name.
    let is_shown = |Intent { info, examples }: &&Intent| {
        report.ids.get(Kind::Guide, info.name).kind != PartKind::Skill
            || info.keywords.len() + info.patterns.len() + info.unless.len() + examples > 0
    };
    let mut intents = report.intents.iter().filter(is_shown).peekable();
    intents.peek()?;
    let rows = intents.map(|Intent { info: intent, examples }| {
        html! {
            td { (text(intent.name)) }
            td {
                (chips(report, palette, Kind::Guide, &intent.guides))
                (chips(report, palette, Kind::Module, &intent.modules))
            }
            td.prose {
                @if !intent.keywords.is_empty() { div { (words(intent.keywords)) } }
                @if !intent.patterns.is_empty() { div { small { "patterns " } (words(&intent.patterns)) } }
                @if !intent.unless.is_empty() { div { small { "unless " } (words(intent.unless)) } }
                @if *examples > 0 { small { "examples: " (number(*examples)) } }
            }
        }
    });
    Some(table(&["Intent", "Selects", "Keywords"], rows))
}

pub fn chips(report: &Report, palette: &Palette, kind: Kind, names: &[&str]) -> Markup {
    html! { @for name in names { (palette.chip(&report.ids.get(kind, name))) " " } }
}
