//! What `init` says about its draft.

use std::path::Path;

use promptfold::Kind;
use promptfold_build::printable;
use serde_json::{Value, json};

use super::draft::Draft;
use crate::output::Table;
use crate::words::{percent, ratio};

/// Below either of these, routing mistakes and a second file cost more than the tokens saved.
const WORTHWHILE_TOKENS: usize = 300;
const WORTHWHILE_SHARE: f64 = 0.15;
const NAMED_PLACEHOLDERS: usize = 5;

pub fn about(draft: &Draft) -> String {
    let mut notes = Vec::from_iter((!draft.offers.is_empty()).then(|| table(draft)));
    notes.push(savings(draft));
    if let Some(Ok(engine)) = draft.template {
        notes.push(format!("It is a template, so these sizes are of all its branches. Enable the feature `{engine}` on both crates below."));
    }
    notes.extend(cautions(draft));
    notes.join("\n\n")
}

fn tokens_of(draft: &Draft, kinds: &[Kind]) -> usize {
    let sizes = draft.compiled.sizes().into_iter();
    sizes
        .filter(|part| kinds.contains(&part.kind))
        .map(|part| part.tokens)
        .sum()
}

pub fn as_json(draft: &Draft) -> Value {
    let guides = draft.offers.iter().map(|offer| {
        let prohibitions: Vec<_> = offer.prohibitions.iter().map(|ban| &ban.text).collect();
        json!({ "name": offer.name, "title": offer.title, "live": offer.is_live,
                "tokens": offer.tokens, "prohibitions": prohibitions, "tools": offer.tools })
    });
    json!({
        "manifest": draft.manifest,
        "guides": guides.collect::<Value>(),
        "source_tokens": tokens_of(draft, &[Kind::Source]),
        "least_tokens": tokens_of(draft, &[Kind::Core, Kind::Index]),
    })
}

fn table(draft: &Draft) -> String {
    let mut table = Table::new(["section", "goes to", ">tokens", ">prohibitions", "tools"]);
    for offer in &draft.offers {
        let place = if offer.is_live { "a guide" } else { "the core" };
        let (tokens, bans) = (
            offer.tokens.to_string(),
            offer.prohibitions.len().to_string(),
        );
        table.row([&offer.title, place, &tokens, &bans, &offer.tools.join(", ")]);
    }
    table.to_string().trim_end().to_owned()
}

fn savings(draft: &Draft) -> String {
    let whole = tokens_of(draft, &[Kind::Source]);
    let saved = whole.saturating_sub(tokens_of(draft, &[Kind::Core, Kind::Index]));
    let in_core = draft.offers.iter().filter(|offer| !offer.is_live);
    let offered: usize = in_core.map(|offer| offer.tokens).sum();
    let share = |tokens| {
        format!(
            "{tokens} of {whole} tokens ({})",
            percent(ratio(tokens, whole))
        )
    };
    let pays =
        |tokens| tokens >= WORTHWHILE_TOKENS && ratio(tokens, whole) >= Some(WORTHWHILE_SHARE);
    let mut lines = vec![match draft.offers.iter().any(|offer| offer.is_live) {
        true => format!(
            "A request that needs no guide can leave out {}, after paying for the index.",
            share(saved)
        ),
        false => "Everything is in the core. Choose guides with --guide TITLE, or uncomment them."
            .to_owned(),
    }];
    if offered > 0 {
        lines.push(format!(
            "Slicing the sections in the core could save up to {}.",
            share(offered.min(whole))
        ));
    }
    if !pays(saved + offered) {
        lines.push("That is too little to pay: sending the whole prompt is simpler, and it caches as well.".to_owned());
    }
    lines.join("\n")
}

fn cautions(draft: &Draft) -> Vec<String> {
    let mut cautions = Vec::new();
    let live = draft.offers.iter().filter(|offer| offer.is_live);
    let bans: usize = live.map(|offer| offer.prohibitions.len()).sum();
    if bans > 0 {
        cautions.push(format!("prohibitions that leave the core: {bans}; uncomment in `keep` those that must always hold"));
    }
    let variables = &draft.placeholders.variables;
    if !variables.is_empty() {
        let named = variables.iter().take(NAMED_PLACEHOLDERS);
        let mut named: Vec<String> = named.map(|it| printable(&it.placeholder)).collect();
        named.extend((variables.len() > NAMED_PLACEHOLDERS).then(|| "…".to_owned()));
        let named = named.join(", ");
        cautions.push(format!(
            "placeholders would reach the model until you uncomment `[variables]`: {named}"
        ));
    }
    if let Some(Err(fault)) = &draft.template {
        cautions.push(format!(
            "the prompt looks like a template, but `template` would fail: {fault}"
        ));
    }
    if !draft.placeholders.statements.is_empty() {
        cautions.push("template statements would reach the model; see `literal`".to_owned());
    }
    cautions
        .iter()
        .map(|caution| format!("\x1b[1;33mwarning\x1b[0m: {caution}"))
        .collect()
}

pub fn next_steps(output: Option<&Path>) -> String {
    let manifest = output.unwrap_or(Path::new("prompt.toml"));
    let stem = manifest.file_stem().unwrap_or_default().to_string_lossy();
    let path = manifest
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let shown = printable(&path);
    let first = if output.is_some() {
        "Wrote"
    } else {
        "Save the draft in this folder as"
    };
    format!(
        "{first} {shown}. Read it, then run `promptfold check -m {shown}`. To build it in:

Cargo.toml, with the address of promptfold's repository
    [dependencies]
    promptfold = {{ git = \"URL\" }}
    [build-dependencies]
    promptfold-build = {{ git = \"URL\" }}
build.rs, with the path from the package's folder
    fn main() {{ promptfold_build::compile({path:?}); }}
src/main.rs
    mod prompt {{ promptfold::include_prompt!({stem:?}); }}"
    )
}
