//! Puts the checks and examples of both revisions to both, and keeps the answers that differ.

use std::collections::{BTreeSet, HashSet};

use promptfold::{Kind, Prompt, Reason, Rendered};
use promptfold_build::{CheckRequest, Compiled, Step};
use serde::Serialize;

use crate::output;
use crate::words::some_of;

/// A new toolset or folder of skills changes many answers in this small way.
const MOST_MINOR_CHANGES: usize = 10;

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
    /// The guides and skills in the text, and the modules that an intent brought.
    #[serde(flatten)]
    sent: Sides,
    mentions: Sides,
    tools: Sides,
}

#[derive(Serialize)]
struct Sides {
    before: Names,
    after: Names,
}

type Names = BTreeSet<String>;

impl Change {
    /// What each side got, with names as `show` writes them. Of mentions and tools, which can be
    /// many, only those that the other side lacks.
    pub fn sides(&self, none: &str, show: impl Fn(&str) -> String) -> [String; 2] {
        let side = |pick: fn(&Sides) -> (&Names, &Names)| {
            let sent = Vec::from_iter(pick(&self.sent).0.iter().map(|name| show(name)));
            let mut words = if sent.is_empty() {
                none.to_owned()
            } else {
                sent.join(", ")
            };
            for (what, sides) in [("mentions", &self.mentions), ("tools", &self.tools)] {
                let (own, other) = pick(sides);
                let only = Vec::from_iter(own.difference(other).map(|name| show(name)));
                if !only.is_empty() {
                    words += &format!("; {what} {}", some_of(&only));
                }
            }
            words
        };
        [
            side(|it| (&it.before, &it.after)),
            side(|it| (&it.after, &it.before)),
        ]
    }
}

impl Routing {
    pub fn between(old: &Compiled, new: &Compiled) -> Self {
        let checks = new.check_requests().chain(old.check_requests());
        let examples = new.examples().iter().chain(old.examples());
        let examples = examples.map(|it| CheckRequest::Single(Step::Query(it.query.clone())));
        let mut requests: Vec<_> = checks
            .map(|check| ("check", check))
            .chain(examples.map(|example| ("example", example)))
            .collect();
        let mut seen = HashSet::new();
        requests.retain(|(_, request)| seen.insert(request.clone()));

        let (old, new) = (old.prompt(), new.prompt());
        let progress = output::progress("routing", requests.len());
        let mut changed = Vec::new();
        for (kind, request) in progress.wrap_iter(requests.iter()) {
            let answers = answers(&old, request)
                .into_iter()
                .zip(answers(&new, request));
            for (turn, (before, after)) in answers.enumerate().filter(|(_, it)| it.0 != it.1) {
                let so_far = request.steps().iter().take(turn + 1).map(Step::to_string);
                let [sent, mentions, tools] = [0, 1, 2].map(|list| Sides {
                    before: before[list].clone(),
                    after: after[list].clone(),
                });
                changed.push(Change {
                    kind,
                    request: Vec::from_iter(so_far).join(" → "),
                    sent,
                    mentions,
                    tools,
                });
            }
        }
        Self {
            compared: requests.len(),
            changed,
        }
    }

    /// Every change in what is sent, then the first of those in mentions and tools alone.
    pub fn shown(&self) -> Vec<&Change> {
        let (major, minor): (Vec<_>, Vec<_>) =
            (self.changed.iter()).partition(|change| change.sent.before != change.sent.after);
        let minor = minor.into_iter().take(MOST_MINOR_CHANGES);
        major.into_iter().chain(minor).collect()
    }

    pub fn summary(&self) -> String {
        let changes = match (self.changed.len(), self.changed.len() - self.shown().len()) {
            (0, _) => "Routing did not change".to_owned(),
            (all, 0) => format!("Routing changes: {all}"),
            (all, hidden) => format!(
                "Routing changes: {all}, of which {hidden} in mentions and tools alone are left out here"
            ),
        };
        let compared = self.compared;
        format!("{changes}. Checks and examples compared: {compared}.")
    }
}

/// One answer a step. They are rendered, not only routed, so that a guide which no longer fits the
/// budget shows. A request that is refused, such as an oversized query, selects nothing.
fn answers(prompt: &Prompt, request: &CheckRequest) -> Vec<[Names; 3]> {
    let steps = request.steps().len();
    match request.play(prompt) {
        Ok(sent) => sent[sent.len() - steps..].iter().map(answer).collect(),
        Err(_) => vec![Default::default(); steps],
    }
}

/// What is sent, what is mentioned, and the new tools.
fn answer(rendered: &Rendered) -> [Names; 3] {
    let mut lists = <[Names; 3]>::default();
    for part in rendered.parts().filter(|part| part.kept()) {
        let list = match part.kind() {
            Kind::Mention => 1,
            Kind::Tool => 2,
            kind if kind.is_guide() || matches!(part.reason(), Reason::Intent(_)) => 0,
            _ => continue,
        };
        lists[list].insert(part.name().to_owned());
    }
    lists
}
