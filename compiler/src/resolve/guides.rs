//! Each guide's summary, what it requires, and which tools lead to it.

use std::iter::successors;

use super::names::Lookup;
use super::pattern;
use crate::diagnostic::{Reporter, quoted};
use crate::file::{At, Text};
use crate::ids::GuideId;
use crate::input::Origin;
use crate::input::manifest::{self, TextOr};
use crate::input::tool_list::ToolList;
use crate::ir::{Guide, ToolEntry, ToolNames, Toolset};
use crate::limits;
use crate::outline::parse_tag;
use crate::slice::CutGuide;
use crate::template::Expansion;

pub(super) fn resolve(
    cut: Vec<CutGuide>,
    template: Option<&Expansion>,
    report: &mut Reporter,
) -> Vec<Guide> {
    let names: Vec<Text> = cut.iter().map(|guide| guide.name.clone()).collect();
    let known = Lookup::new("guide", names.iter());
    let mut find = |name: &Text| Some(name.with(known.find(name, report)?));
    let direct: Vec<Vec<At<usize>>> = (cut.iter())
        .map(|guide| guide.keys.requires.iter().filter_map(&mut find).collect())
        .collect();
    let guides = cut.into_iter().enumerate();
    let guides = guides.map(
        |(
            id,
            CutGuide {
                name,
                keys,
                origin,
                body,
            },
        )| Guide {
            id: GuideId(id),
            summary: match template.filter(|_| matches!(origin, Origin::Source)) {
                Some(template) => {
                    summary(keys.summary.as_ref(), &template.first_line(body.spans()))
                }
                None => summary(keys.summary.as_ref(), &body.text),
            },
            is_manual: keys.manual,
            requires: all_required(&names, &direct, id, report).unwrap_or_default(),
            tools: keys
                .tools
                .iter()
                .filter_map(|it| tool(it, report))
                .collect(),
            name,
            origin,
            body,
        },
    );
    guides.collect()
}

/// The written summary on one line, else the first line of the text without its markup.
fn summary(written: Option<&Text>, text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let heading = line.trim().trim_start_matches('#').strip_prefix(' ');
    let title = parse_tag(line).map(|tag| tag.0).or(heading).unwrap_or(line);
    let lines = written.map_or(title, |text| text.trim()).lines();
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Walks breadth first. A cycle is reported once, by the first guide in it.
fn all_required(
    names: &[Text],
    direct: &[Vec<At<usize>>],
    start: usize,
    report: &mut Reporter,
) -> Option<Vec<GuideId>> {
    // Each guide reached, with the place in this list of the one that led to it.
    let mut reached = vec![(start, 0)];
    let mut next = 0;
    while let Some(&(guide, _)) = reached.get(next) {
        for required in &direct[guide] {
            if required.value == start {
                let back = successors(Some(next), |&at| (at > 0).then(|| reached[at].1));
                let cycle: Vec<usize> = back.map(|at| reached[at].0).collect();
                if cycle.iter().all(|&member| member >= start) {
                    let path = cycle.iter().rev().chain([&start]);
                    let path: Vec<&str> = path.map(|&guide| names[guide].as_str()).collect();
                    let message = format!("`requires` has a cycle: {}", path.join(" -> "));
                    let help = "remove one link, or make these one guide with several `segments`";
                    report.error(&required.span, message).help(help);
                }
                return None;
            }
            if reached.iter().all(|entry| entry.0 != required.value) {
                reached.push((required.value, next));
            }
            if reached.len() > limits::REQUIRED_GUIDES + 1 {
                let (name, limit) = (quoted(&names[start]), limits::REQUIRED_GUIDES);
                let message =
                    format!("guide {name} relies on more than the limit of {limit} guides");
                let help = "move what so many guides share into the core";
                report.error(&names[start].span, message).help(help);
                return None;
            }
        }
        next += 1;
    }
    Some(reached[1..].iter().map(|entry| GuideId(entry.0)).collect())
}

fn tool(entry: &At<TextOr<manifest::ToolEntry>>, report: &mut Reporter) -> Option<ToolEntry> {
    let (name, args) = match &entry.value {
        TextOr::Text(name) => (name, None),
        TextOr::Other(manifest::ToolEntry { name, args }) => (name, args.as_ref()),
    };
    let tool = ToolEntry {
        name: entry.with(name.clone()),
        args: args.and_then(|args| pattern::compile(args, report)),
    };
    if name.contains(char::is_whitespace) {
        let fault = report.error(&entry.span, format!("{} can match no tool", quoted(name)));
        fault.help("a tool's name has no spaces");
    }
    (report.is_phrase("tool name", name, &entry.span)).then_some(tool)
}

/// Reports each tool of a guide that is not in `tool_schemas`. An entry with a `*` or a server's prefix
/// may be meant for tools that come at run time.
pub(super) fn check_tools(
    guides: &[Guide],
    list: Option<&ToolList>,
    toolsets: &[Toolset],
    report: &mut Reporter,
) {
    let Some(ToolList { file, tools, .. }) = list else {
        return;
    };
    let entries: Vec<&Text> = guides
        .iter()
        .flat_map(|guide| &guide.tools)
        .map(|tool| &tool.name)
        .collect();
    let lookup = ToolNames::new(entries.iter().map(|name| name.as_str()));
    let mut is_listed: Vec<bool> = entries
        .iter()
        .map(|name| name.contains('*') || name.starts_with("mcp__"))
        .collect();
    let on_demand = toolsets.iter().flat_map(|toolset| &toolset.list.tools);
    let names = tools.iter().chain(on_demand).map(|tool| tool.name.as_str());
    names
        .clone()
        .flat_map(|name| lookup.answering(name))
        .for_each(|place| is_listed[place] = true);
    for (entry, _) in entries.into_iter().zip(is_listed).filter(|entry| !entry.1) {
        let message = format!(
            "the tool {} is not in {}",
            quoted(entry),
            file.path().display()
        );
        report.misnamed(message, entry, names.clone());
    }
}
