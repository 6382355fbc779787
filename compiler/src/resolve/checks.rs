//! From the keys of `[[checks]]` to steps and expectations.

use std::ops::Range;

use super::names::Lookup;
use crate::diagnostic::Reporter;
use crate::input::manifest::{self, Manifest, TextOr};
use crate::ir::{Check, Expect, Guide, Intent, Request, Step, Turn};

pub(super) fn resolve(
    manifest: &Manifest,
    guides: &[Guide],
    intents: &[Intent],
    report: &mut Reporter,
) -> Vec<Check> {
    let guides = Lookup::new("guide", guides.iter().map(|guide| &guide.name));
    let intents = Lookup::new("intent", intents.iter().map(|intent| &intent.name));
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
    let checks = manifest.checks.iter().map(|check| {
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
            with,
            expect,
        }
    });
    checks.collect()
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
    if is_turn && (ways != 1 || has_turns || !check.vars.is_empty()) {
        Some("a turn has one of `query`, `tool` and `load`; `vars` belong to the whole check")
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
