//! What tells the model about the rules that it has not been sent: the index, and `load_guide`.

use serde_json::Value;

use super::contents::Catalog;
use super::unit::Unit;

/// A toolset with no summary shows this many of its names.
const SAMPLE_TOOLS: usize = 6;
const SKILLS_TITLE: &str = "These tools and skills can be loaded too:";
const LOADS_BY_NAME: &str = "Loads the rules for one topic of the system prompt's list. Call it before you act on a topic whose rules are not yet in the conversation.";
const LOADS_BY_NEED: &str = "Loads rules, a skill or tools that are not yet in the conversation. Call it before you act on a listed topic, and when no tool that you have fits the task.";
const NEED_PARAMETERS: &str = r#"{"type":"object","properties":{"name":{"type":"string","description":"A name from the system prompt's lists, or a few words on what you need"}},"required":["name"],"additionalProperties":false}"#;

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An entry of a list.
pub fn entry(name: &str, summary: &str) -> String {
    match summary.is_empty() || summary == name {
        true => format!("- {name}"),
        false => format!("- {name}: {summary}"),
    }
}

fn loadable(catalog: &Catalog, is_authors: bool) -> impl Iterator<Item = &Unit> + Clone {
    let units = catalog.units.iter();
    units.filter(move |unit| unit.is_loadable() && unit.origin.is_authors() == is_authors)
}

fn list(title: &str, entries: Vec<String>) -> String {
    match entries.is_empty() {
        true => String::new(),
        false => format!("{title}\n{}", entries.join("\n")).trim().to_owned(),
    }
}

/// An entry for each of the author's guides that a request can select.
pub fn guides(catalog: &Catalog) -> String {
    let entries = loadable(catalog, true).map(|guide| entry(&guide.name, &guide.summary));
    list(&catalog.index.title, entries.collect())
}

/// An entry for each toolset, and for the first skills, as many as fit their budget.
pub fn skills(catalog: &Catalog) -> String {
    let mut entries = Vec::new();
    for toolset in catalog.toolsets.iter() {
        let tools = toolset
            .tools
            .iter()
            .map(|&id| &catalog[id])
            .filter(|tool| !tool.is_excluded);
        let names: Vec<&str> = tools.map(|tool| &*tool.name).collect();
        let samples = || {
            names
                .iter()
                .step_by(names.len().div_ceil(SAMPLE_TOOLS))
                .copied()
                .collect::<Vec<_>>()
                .join(", ")
        };
        if !names.is_empty() {
            let summary = if toolset.summary.is_empty() {
                format!("such as {}", samples())
            } else {
                toolset.summary.to_string()
            };
            let noun = if names.len() == 1 { "tool" } else { "tools" };
            entries.push(entry(
                &format!("{} ({} {noun})", toolset.name, names.len()),
                &summary,
            ));
        }
    }
    let rest = |count: usize| format!("- {count} skills that are not listed");
    let mut unlisted = loadable(catalog, false).count();
    let fixed = [SKILLS_TITLE, &rest(unlisted)].map(rough_tokens);
    let mut tokens: usize = entries
        .iter()
        .map(|entry| rough_tokens(entry))
        .chain(fixed)
        .sum();
    for skill in loadable(catalog, false) {
        tokens += rough_tokens(&skill.label.text);
        if tokens > catalog.index.skill_tokens {
            entries.push(rest(unlisted));
            break;
        }
        entries.push(skill.label.text.to_string());
        unlisted -= 1;
    }
    list(SKILLS_TITLE, entries)
}

/// A little more than tokenizers give for prose. An exact count would load one at start-up.
fn rough_tokens(line: &str) -> usize {
    let words = line.split(|c: char| !c.is_ascii_alphabetic());
    let marks = line
        .chars()
        .filter(|&c| c != ' ' && !c.is_ascii_alphabetic());
    let in_words: usize = words.map(|word| word.len().div_ceil(9)).sum();
    1 + in_words + marks.map(|c| c.len_utf8().div_ceil(3)).sum::<usize>()
}

/// The description and the parameters of `load_guide`, unless there is nothing to load.
/// Where the index lists all that there is, the schema allows only those names.
pub fn load_guide(catalog: &Catalog) -> Option<(&'static str, String)> {
    if loadable(catalog, false).next().is_some() || catalog.on_demand_tools().next().is_some() {
        return Some((LOADS_BY_NEED, NEED_PARAMETERS.to_owned()));
    }
    let names: Vec<&str> = loadable(catalog, true).map(|guide| &*guide.name).collect();
    let parameters = |names: Value| {
        format!(
            r#"{{"type":"object","properties":{{"name":{{"type":"string","enum":{names}}}}},"required":["name"],"additionalProperties":false}}"#
        )
    };
    (!names.is_empty()).then(|| (LOADS_BY_NAME, parameters(names.into())))
}
