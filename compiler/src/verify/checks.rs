//! Runs the manifest's `[[checks]]`.

use std::collections::BTreeSet;

use promptfold::{Kind, Prompt, Rendered};
use serde::Serialize;

use super::play::{CheckRequest, Setup};
use crate::diagnostic::{Reporter, quoted};
use crate::file::Text;
use crate::ir::{Check, Expect, Ir, Step};

/// What a check's request gave. For several turns, all that the conversation sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOutcome {
    /// The request in a few words, such as its query.
    pub request: String,
    /// The intents that it selected.
    pub intents: Vec<String>,
    /// The guides in its text.
    pub guides: Vec<String>,
    /// The parts in its text, in order.
    pub parts: Vec<PartSize>,
    /// The tokens of its text.
    pub tokens: usize,
    /// The characters of its text.
    pub chars: usize,
    /// Whether it has `turns`.
    pub is_conversation: bool,
    /// The tokens of the tools on demand that came with it.
    pub new_tool_tokens: usize,
    /// The tokens of the other tools that go with its system prompt.
    pub fixed_tool_tokens: usize,
    /// Each `max_tokens` of its turns, then its own.
    pub limits: Vec<CheckLimit>,
}

/// A `max_tokens` of a check, and how near the request came to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CheckLimit {
    /// The turn that has it, from 1.
    pub turn: Option<usize>,
    /// The limit.
    pub max_tokens: usize,
    /// What was held against it, with the safety factor.
    pub tokens: usize,
}

/// The size of a part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartSize {
    /// Its name in the manifest, or `core`, `index` or `tail`.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// Its tokens, counted on its own.
    pub tokens: usize,
    /// Its characters.
    pub chars: usize,
}

/// An outcome, with the text and the drops that expectations and their faults speak of.
#[derive(Default)]
struct Seen {
    outcome: CheckOutcome,
    text: String,
    drops: Vec<String>,
}

impl Seen {
    fn new<'a>(request: String, sent: impl IntoIterator<Item = &'a Rendered<'a>>) -> Self {
        let mut seen = Self::default();
        seen.outcome.request = request;
        sent.into_iter().for_each(|rendered| seen.add(rendered));
        seen
    }

    fn add(&mut self, rendered: &Rendered) {
        let outcome = &mut self.outcome;
        outcome.guides.extend(rendered.guides().map(str::to_owned));
        outcome.tokens += rendered.tokens();
        outcome.chars += rendered.chars();
        outcome.new_tool_tokens += rendered.new_tools().map(|it| it.tokens).sum::<usize>();
        self.text.push_str(rendered.text());
        for part in rendered.parts() {
            let name = part.name().to_owned();
            match part.kept() {
                true => outcome.parts.push(PartSize {
                    name,
                    kind: part.kind(),
                    tokens: part.tokens(),
                    chars: part.chars(),
                }),
                false => self
                    .drops
                    .push(format!("{name} was dropped, {}", part.reason())),
            }
        }
    }
}

pub(super) fn run(
    ir: &Ir,
    prompt: &Prompt,
    check: &Check,
    report: &mut Reporter,
) -> Option<CheckOutcome> {
    let turns = check.turns();
    let setup = Setup {
        vars: &check.vars,
        with: &check.with,
        turns_with: turns.iter().map(|turn| turn.with.as_slice()).collect(),
    };
    let fail = |error| _ = report.error(&check.span, format!("this check cannot run: {error}"));
    let request = CheckRequest::of(check);
    let sent = request.play_with(prompt, &setup).map_err(fail).ok()?;
    let mut limits = Vec::new();
    for (number, (turn, late)) in (1..).zip(turns.iter().zip(&sent[1..])) {
        let seen = Seen::new(turn.step.to_string(), [late]);
        limits.extend(compare(ir, &turn.expect, &seen, Some(number), report));
    }
    let steps: Vec<String> = request.steps().iter().map(Step::to_string).collect();
    let mut seen = Seen::new(steps.join(" → "), &sent);
    if let CheckRequest::Single(Step::Query(query)) = &request {
        let is_intent = |name: &&str| ir.intents.iter().any(|intent| intent.name.value == *name);
        let selected = prompt
            .route(query)
            .ok()?
            .intents
            .into_iter()
            .filter(|intent| intent.selected);
        seen.outcome.intents = selected
            .map(|intent| intent.name)
            .filter(is_intent)
            .map(str::to_owned)
            .collect();
    }
    limits.extend(compare(ir, &check.expect, &seen, None, report));
    let fixed = sent[0].tools().filter(|tool| tool.toolset.is_none());
    Some(CheckOutcome {
        is_conversation: matches!(request, CheckRequest::Turns(_)),
        fixed_tool_tokens: fixed.map(|tool| tool.tokens).sum(),
        limits,
        ..seen.outcome
    })
}

fn compare(
    ir: &Ir,
    expect: &Expect,
    seen: &Seen,
    turn: Option<usize>,
    report: &mut Reporter,
) -> Option<CheckLimit> {
    let (source, outcome) = (&ir.source.file, &seen.outcome);
    let mut fail = |span, problem: String, text: Option<&Text>| {
        let message = format!("the check {} failed: {problem}", quoted(&outcome.request));
        let fault = report
            .error(span, message)
            .help(match seen.drops.is_empty() {
                true => {
                    "`promptfold route` explains a choice; if the change is meant, update the check"
                        .to_owned()
                }
                false => seen.drops.join("; "),
            });
        if let Some(text) = text
            && let Some(at) = source.text().find(text.as_str())
        {
            let owner = ir.owner_name(ir.source.owners[source.line_of(at)]);
            let note = format!("this line is in {owner}");
            fault.at(source, at..at + text.len(), note);
        }
    };
    for (kind, expected, actual) in [
        ("guides", &expect.guides, &outcome.guides),
        ("intents", &expect.intents, &outcome.intents),
    ] {
        let Some(expected) = expected else { continue };
        let wanted: BTreeSet<&str> = expected.iter().map(|name| name.as_str()).collect();
        if wanted != actual.iter().map(String::as_str).collect() {
            let (wanted, actual) = (Vec::from_iter(wanted).join(", "), actual.join(", "));
            let problem = format!("expected the {kind} [{wanted}], but got [{actual}]");
            fail(&expected.span, problem, None);
        }
    }
    let is_there = |text: &&Text| seen.text.contains(text.as_str());
    for text in expect.contains.iter().filter(|text| !is_there(text)) {
        let problem = format!("the text does not contain {}", quoted(text));
        fail(&text.span, problem, Some(text));
    }
    for text in expect.lacks.iter().filter(is_there) {
        let problem = format!("the text should lack {}", quoted(text));
        fail(&text.span, problem, Some(text));
    }
    let tokens = ir
        .tokenizer
        .tokenizer
        .with_safety(outcome.tokens + outcome.new_tool_tokens);
    let max = expect.max_tokens.as_ref()?;
    if tokens > max.value {
        let problem = format!(
            "the text has {tokens} tokens, over its max_tokens of {}",
            max.value
        );
        fail(&max.span, problem, None);
    }
    Some(CheckLimit {
        turn,
        max_tokens: max.value,
        tokens,
    })
}
