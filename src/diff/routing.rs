//! Puts the checks and examples of both revisions to both, and keeps the answers that differ.

use std::collections::{BTreeSet, HashSet};

use promptfold::{Prompt, Reason, Rendered};
use promptfold_build::{CheckRequest, Compiled, Step};
use serde::Serialize;

use crate::output;

#[derive(Default, Serialize)]
pub struct Routing {
    /// How many different checks and examples were put.
    pub compared: usize,
    pub changed: Vec<Change>,
}

#[derive(Serialize)]
pub struct Change {
    /// `check` or `example`.
    pub kind: &'static str,
    /// For a conversation, its turns up to the one that changed.
    pub request: String,
    pub before: Selected,
    pub after: Selected,
}

/// The guides in a text, and the modules that an intent brought.
pub type Selected = BTreeSet<String>;

impl Routing {
    pub fn between(old: &Compiled, new: &Compiled) -> Self {
        let checks = new.check_requests().chain(old.check_requests());
        let examples = new.examples().iter().chain(old.examples());
        let examples = examples.map(|it| {
            (
                "example",
                CheckRequest::Single(Step::Query(it.query.clone())),
            )
        });
        let mut requests: Vec<_> = checks
            .map(|check| ("check", check))
            .chain(examples)
            .collect();
        let mut seen = HashSet::new();
        requests.retain(|(_, request)| seen.insert(request.clone()));

        let (old, new) = (old.prompt(), new.prompt());
        let progress = output::progress("routing", requests.len());
        let mut changed = Vec::new();
        for (kind, request) in progress.wrap_iter(requests.iter()) {
            let steps = request.steps();
            let answers = answers(&old, request)
                .into_iter()
                .zip(answers(&new, request));
            for (turn, (before, after)) in answers.enumerate() {
                if before != after {
                    let so_far: Vec<String> =
                        steps.iter().take(turn + 1).map(Step::to_string).collect();
                    let request = so_far.join(" → ");
                    changed.push(Change {
                        kind,
                        request,
                        before,
                        after,
                    });
                }
            }
        }
        Self {
            compared: requests.len(),
            changed,
        }
    }

    pub fn summary(&self) -> String {
        match self.changed.len() {
            0 => format!(
                "Routing did not change. Checks and examples compared: {}.",
                self.compared
            ),
            count => format!(
                "Routing changes: {count}. Checks and examples compared: {}.",
                self.compared
            ),
        }
    }
}

/// One answer a step. They are rendered, not only routed, so that a guide which no longer fits the
/// budget shows. A request that is refused, such as an oversized query, selects nothing.
fn answers(prompt: &Prompt, request: &CheckRequest) -> Vec<Selected> {
    let steps = request.steps().len();
    match request.play(prompt) {
        Ok(sent) => sent[sent.len() - steps..].iter().map(selected).collect(),
        Err(_) => vec![Selected::new(); steps],
    }
}

fn selected(rendered: &Rendered) -> Selected {
    let kept = rendered.parts().filter(|part| part.kept());
    let chosen =
        kept.filter(|part| part.kind().is_guide() || matches!(part.reason(), Reason::Intent(_)));
    chosen.map(|part| part.name().to_owned()).collect()
}
