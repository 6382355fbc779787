//! Runs the manifest's `[[checks]]`.

use std::collections::BTreeSet;

use promptfold::request::System;
use promptfold::{ByName, Conversation, Error, Gate, Kind, Prompt, Rendered, Request};

use crate::diagnostic::{Reporter, quoted};
use crate::file::Text;
use crate::ir::{self, Check, Expect, Ir, Step, Turn};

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
    fn new(request: String) -> Self {
        let mut seen = Self::default();
        seen.outcome.request = request;
        seen
    }

    fn add(&mut self, rendered: &Rendered) {
        let outcome = &mut self.outcome;
        outcome.guides.extend(rendered.guides().map(str::to_owned));
        outcome.tokens += rendered.tokens();
        outcome.chars += rendered.chars();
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
    let seen = match &check.request {
        ir::Request::Single(step) => request(prompt, check, step),
        ir::Request::Turns(turns) => conversation(prompt, check, turns, |turn, seen| {
            compare(ir, &turn.expect, seen, report)
        }),
    };
    let fail = |error| _ = report.error(&check.span, format!("this check cannot run: {error}"));
    let seen = seen.map_err(fail).ok()?;
    compare(ir, &check.expect, &seen, report);
    Some(seen.outcome)
}

fn prepared<'t, 'r, M: System>(
    mut request: Request<'t, 'r, ByName, M>,
    check: &'r Check,
) -> Request<'t, 'r, ByName, M> {
    for (name, value) in &check.vars {
        request = request.var(name, value);
    }
    (check.with.iter()).fold(request.preview(), |it, name| it.with(name.as_str()))
}

fn request(prompt: &Prompt, check: &Check, step: &Step) -> Result<Seen, Error> {
    let mut seen = Seen::new(step.to_string());
    let mut request = prepared(prompt.request(), check);
    if let Step::Query(query) = step {
        let intents = prompt.route(query)?.intents.into_iter();
        let selected = intents.filter(|intent| intent.selected);
        seen.outcome.intents = selected.map(|intent| intent.name.to_owned()).collect();
        request = request.query(query);
    } else if let Step::Tool(name, args) = step {
        request = request.tool_call(name, args);
    }
    seen.add(&request.render()?);
    Ok(seen)
}

fn conversation(
    prompt: &Prompt,
    check: &Check,
    turns: &[Turn],
    mut after_turn: impl FnMut(&Turn, &Seen),
) -> Result<Seen, Error> {
    let mut chat = prepared(prompt.conversation(), check).start()?;
    let steps: Vec<String> = turns.iter().map(|turn| turn.step.to_string()).collect();
    let mut all = Seen::new(steps.join(" → "));
    all.add(chat.system());
    for (turn, step) in turns.iter().zip(steps) {
        let (mut seen, late) = (Seen::new(step), play(prompt, &mut chat, turn)?);
        seen.add(&late);
        all.add(&late);
        after_turn(turn, &seen);
        chat.commit();
    }
    Ok(all)
}

fn play<'t>(
    prompt: &'t Prompt<'t>,
    chat: &mut Conversation<'t>,
    turn: &Turn,
) -> Result<Rendered<'t>, Error> {
    Ok(match &turn.step {
        Step::Query(query) => {
            let request = prompt.turn().query(query);
            chat.turn_with((turn.with.iter()).fold(request, |it, name| it.with(name.as_str())))?
        }
        Step::Load(guide) => chat.load(guide).rules,
        Step::Tool(name, args) => match chat.before_tools([(name.as_str(), args.as_str())]) {
            Gate::Hold(held) => held.rules,
            Gate::Run => prompt.buffer(),
        },
        Step::Index => prompt.buffer(),
    })
}

fn compare(ir: &Ir, expect: &Expect, seen: &Seen, report: &mut Reporter) {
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
    let tokens = ir.tokenizer.tokenizer().with_safety(outcome.tokens);
    if let Some(max) = expect.max_tokens.as_ref().filter(|max| tokens > max.value) {
        let problem = format!(
            "the text has {tokens} tokens, over its max_tokens of {}",
            max.value
        );
        fail(&max.span, problem, None);
    }
}
