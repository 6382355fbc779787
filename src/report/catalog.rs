//! The sections on skills and tools. There can be hundreds, so the largest come first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};
use promptfold::Kind;

use super::data::{Part, Report, Tool};
use super::tables::chips;
use crate::html::{Palette, table, text, words};
use crate::parts::{PartId, PartKind};
use crate::words::{counted, number, shortened};

/// Some descriptions run to pages. JSON has them whole.
const DESCRIPTION_CHARS: usize = 200;

fn description(whole: &str) -> String {
    let line = Vec::from_iter(whole.split_whitespace()).join(" ");
    text(&shortened(&line, DESCRIPTION_CHARS))
}

pub fn skills(report: &Report) -> Option<Markup> {
    let is_skill = |part: &&Part| part.size.id.kind == PartKind::Skill;
    let mut skills = Vec::from_iter(report.parts.iter().filter(is_skill));
    skills.first()?;
    skills.sort_by_key(|skill| Reverse(skill.size.tokens));
    let rows = skills.iter().map(|skill| {
        let offered = match skill.listed {
            _ if skill.manual => "host only",
            Some(true) => "listed",
            _ => "not listed",
        };
        html! {
            td.name { (text(&skill.size.id.name)) }
            td.n { (number(skill.size.tokens)) }
            td.whole { (offered) }
            td.prose.soft dir="auto" { (description(skill.summary)) }
        }
    });
    Some(html! {
        p { "Largest first. A skill that does not fit the index can still be sent, mentioned, or found by a search." }
        (table(&["Skill", ">Tokens", "Index", "Description"], rows))
    })
}

pub fn tools(report: &Report, palette: &Palette) -> Option<Markup> {
    let mut toolsets = BTreeMap::<_, Vec<&Tool>>::new();
    for tool in report.schemas.iter().filter(|_| report.sizes.has_tools()) {
        toolsets.entry(&tool.schema.toolset).or_default().push(tool);
    }
    let entries = report.tools.iter().map(|tool| {
        html! {
            td.name {
                code { (text(tool.name)) }
                @if let Some(args) = tool.args { small { " if its arguments match " } (words(&[args])) }
            }
            td { (chips(report, palette, Kind::Guide, &tool.guides)) }
        }
    });
    (!toolsets.is_empty() || !report.tools.is_empty()).then(|| html! {
        @if !toolsets.is_empty() {
            p { "A conversation has the fixed tools on every turn, and those of a toolset once it needs them." }
        }
        @for (name, tools) in toolsets { (toolset(name.as_deref(), tools, palette)) }
        @if !report.tools.is_empty() {
            h3 { "Calls that bring a guide" }
            (table(&["Tool", "Selects"], entries))
        }
    })
}

fn toolset(name: Option<&str>, mut tools: Vec<&Tool>, palette: &Palette) -> Markup {
    let id = name.map_or_else(PartId::fixed_tools, |it| PartId::new(PartKind::Toolset, it));
    let tokens = tools.iter().map(|tool| tool.schema.tokens).sum();
    tools.sort_by_key(|tool| Reverse(tool.schema.tokens));
    let rows = tools.iter().map(|tool| {
        html! {
            td.name { code { (text(&tool.schema.name)) } }
            td.n { (number(tool.schema.tokens)) }
            td.prose.soft dir="auto" { (description(tool.description)) }
        }
    });
    html! {
        details {
            summary { (palette.chip(&id)) " " (counted(tools.len(), "tool")) ", " (counted(tokens, "token")) }
            (table(&["Tool", ">Tokens", "Description"], rows))
        }
    }
}
