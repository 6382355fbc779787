//! From the keys of `[[checks]]` to steps and expectations.

use std::ops::Range;

use serde_json::Value;

use super::names::Lookup;
use crate::diagnostic::Reporter;
use crate::input::Input;
use crate::input::manifest::{self, TextOr};
use crate::ir::{Check, Expect, Guide, Intent, Request, Step, Turn};

pub(super) fn resolve(
    input: &Input,
    guides: &[Guide],
    intents: &[Intent],
    report: &mut Reporter,
) -> Vec<Check> {
    let guides = Lookup::new("guide", guides.iter().map(|guide| &guide.name));
    let intents = Lookup::new("intent", intents.iter().map(|intent| &intent.name));
    let contexts = input
        .manifest
        .checks
        .iter()
        .map(|check| context(input, check, report));
    let contexts: Vec<_> = contexts.collect();
    let mut turn = |keys: &manifest::Check, span: &Range<usize>, is_turn| {
        if let Some(help) = mixed_keys(keys, is_turn) {
            let message = "this check mixes keys that do not go together";
            report.error(span, message).help(help);
        }
        for (known, expected) in [(&guides, &keys.guides), (&intents, &keys.intents)] {
            for name in expected.iter().flat_map(|names| &names.value) {
                known.find(name, report);
            }
        }
        as_turn(keys.clone())
    };
    let checks = input
        .manifest
        .checks
        .iter()
        .zip(contexts)
        .map(|(check, context)| {
            let Turn { step, with, expect } = turn(check, &check.span, false);
            let turns = check.turns.iter().map(|written| match &written.value {
                TextOr::Other(keys) => turn(keys, &written.span, true),
                TextOr::Text(query) => Turn {
                    step: Step::Query(query.clone()),
                    with: Vec::new(),
                    expect: Expect::default(),
                },
            });
            let vars = check.vars.iter().cloned();
            Check {
                span: check.span.clone(),
                vars: vars.map(|(name, value)| (name.value, value)).collect(),
                request: match check.turns.is_empty() {
                    true => Request::Single(step),
                    false => Request::Turns(turns.collect()),
                },
                context,
                with,
                expect,
            }
        });
    checks.collect()
}

fn context(input: &Input, check: &manifest::Check, report: &mut Reporter) -> Option<Value> {
    let written = check.context.as_ref()?;
    if input.manifest.template.is_none() {
        (report.error(
            &written.span,
            "this check has a `context`, but the prompt is no template",
        ))
        .help("set `template`, or give variables their values with `vars`");
    }
    let file = match &written.value {
        TextOr::Other(table) => return Some(as_json(&table.clone().into())),
        TextOr::Text(path) => input.texts.get(path)?,
    };
    let fail = |error: serde_json::Error| {
        let fault = report.fault(format!("the context is not valid JSON: {error}"));
        fault.at_line(file, error.line().saturating_sub(1), "");
    };
    serde_json::from_str(file.text()).map_err(fail).ok()
}

/// A date becomes its text, as it would be in JSON.
fn as_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(list) => list.iter().map(as_json).collect(),
        toml::Value::Table(table) => table
            .iter()
            .map(|(key, it)| (key.clone(), as_json(it)))
            .collect(),
        other => serde_json::to_value(other).unwrap_or_default(),
    }
}

fn as_turn(keys: manifest::Check) -> Turn {
    Turn {
        step: match (keys.query, keys.tool, keys.load) {
            (Some(query), ..) => Step::Query(query.value),
            (_, Some(tool), _) => Step::Tool(tool.value, keys.args.unwrap_or_default().value),
            (.., Some(guide)) => Step::Load(guide.value),
            _ => Step::Index,
        },
        with: keys.with,
        expect: Expect {
            intents: keys.intents,
            guides: keys.guides,
            contains: keys.contains,
            lacks: keys.lacks,
            max_tokens: keys.max_tokens,
        },
    }
}

/// The rule that these keys break, if any.
fn mixed_keys(check: &manifest::Check, is_turn: bool) -> Option<&'static str> {
    let has_turns = !check.turns.is_empty();
    let steps = [&check.query, &check.tool, &check.load];
    let ways = steps.into_iter().flatten().count() + usize::from(has_turns);
    if is_turn && (ways != 1 || has_turns || !check.vars.is_empty() || check.context.is_some()) {
        Some(
            "a turn has one of `query`, `tool` and `load`; `vars` and `context` belong to the whole check",
        )
    } else if !is_turn && (ways > 1 || check.load.is_some()) {
        Some("a check has at most one of `query`, `tool` and `turns`; `load` belongs in a turn")
    } else if check.args.is_some() && check.tool.is_none() {
        Some("`args` goes with `tool`")
    } else if is_turn && check.query.is_none() && !check.with.is_empty() {
        Some("in a turn, `with` goes with `query`")
    } else if check.intents.is_some() && (is_turn || check.query.is_none()) {
        Some("`intents` is what a `query` selects on its own, outside `turns`")
    } else {
        None
    }
}
