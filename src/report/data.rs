//! All that the page shows, which is also its JSON.

use std::collections::HashMap;

use promptfold::Kind;
use promptfold_build::{CheckRequest, Compiled, IntentInfo, ToolInfo};
use serde::Serialize;

use crate::parts::{self, PartId, PartKind, Size, Sizes, Totals};

#[derive(Serialize)]
pub struct Report<'a> {
    /// The prompt file's name. Its folder would tell a reader about the author's machine.
    pub source: String,
    pub budget: Budget,
    pub totals: Totals,
    pub parts: Vec<Part<'a>>,
    pub whole: Request<'a>,
    pub checks: Vec<Request<'a>>,
    pub runs: Vec<Run<'a>>,
    pub intents: Vec<Intent<'a>>,
    pub tools: Vec<ToolInfo<'a>>,
}

#[derive(Serialize)]
pub struct Budget {
    pub max_tokens: Option<usize>,
    pub warn_tokens: usize,
    pub max_chars: Option<usize>,
    pub guide_chars: Option<usize>,
    pub safety_factor: f64,
}

#[derive(Serialize)]
pub struct Part<'a> {
    #[serde(flatten)]
    pub size: Size,
    pub always_sent: bool,
    pub manual: bool,
    pub requires: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Request<'a> {
    pub request: &'a str,
    pub conversation: bool,
    pub tokens: usize,
    pub chars: usize,
    pub parts: Vec<Size>,
}

/// Consecutive lines of the prompt file with one owner.
#[derive(Serialize)]
pub struct Run<'a> {
    pub owner: PartId,
    /// From 1.
    pub first_line: usize,
    pub lines: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Intent<'a> {
    #[serde(flatten)]
    pub info: IntentInfo<'a>,
    pub examples: usize,
}

impl<'a> Report<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        let sizes = Sizes::of(compiled);
        let parts = parts(compiled, sizes.parts);
        let source = compiled.source().path().file_name().unwrap_or_default();
        Self {
            source: source.to_string_lossy().into_owned(),
            budget: budget(compiled),
            totals: sizes.totals,
            whole: whole(compiled, &parts),
            parts,
            checks: checks(compiled),
            runs: runs(compiled),
            intents: intents(compiled),
            tools: compiled.tools().collect(),
        }
    }
}

fn budget(compiled: &Compiled) -> Budget {
    let prompt = compiled.prompt();
    let budget = prompt.budget();
    Budget {
        max_tokens: budget.max_tokens,
        warn_tokens: budget.warn_tokens,
        max_chars: budget.max_chars,
        guide_chars: budget.guide_chars,
        safety_factor: f64::from(prompt.tables().catalog.tokenizer.safety) / 1000.0,
    }
}

fn parts(compiled: &Compiled, sizes: Vec<Size>) -> Vec<Part<'_>> {
    let prompt = compiled.prompt();
    let guides = prompt.guides();
    let guides = guides.map(|guide| (PartId::new(Kind::Guide, guide.name), guide));
    let mut guides: HashMap<_, _> = guides.collect();
    let is_always_sent = parts::always_sent(compiled);
    let part = |size: Size| {
        let guide = guides.remove(&size.id);
        Part {
            always_sent: is_always_sent(&size.id),
            manual: guide.as_ref().is_some_and(|guide| guide.manual),
            requires: guide.map(|guide| guide.requires).unwrap_or_default(),
            size,
        }
    };
    sizes.into_iter().map(part).collect()
}

/// What full mode sends: the prompt file and the always-on modules.
fn whole<'a>(compiled: &Compiled, parts: &[Part]) -> Request<'a> {
    let is_sent = |part: &&Part| part.always_sent || part.size.id.kind == PartKind::Guide;
    let parts = parts.iter().filter(is_sent);
    let parts: Vec<Size> = parts.map(|part| part.size.clone()).collect();
    let prompt = compiled.prompt();
    let (tokens, chars) = match prompt.request().full().preview().render() {
        Ok(full) => (full.tokens(), full.chars()),
        Err(_) => (
            parts.iter().map(|part| part.tokens).sum(),
            parts.iter().map(|part| part.chars).sum(),
        ),
    };
    Request {
        request: "The whole prompt",
        conversation: false,
        tokens,
        chars,
        parts,
    }
}

fn checks(compiled: &Compiled) -> Vec<Request<'_>> {
    let checks = compiled.checks().iter().zip(compiled.check_requests());
    let checks = checks.map(|(check, request)| Request {
        request: &check.request,
        conversation: matches!(request, CheckRequest::Turns(_)),
        tokens: check.tokens,
        chars: check.chars,
        parts: check.parts.iter().map(Size::from).collect(),
    });
    checks.collect()
}

fn runs(compiled: &Compiled) -> Vec<Run<'_>> {
    let mut runs = Vec::<Run>::new();
    for (number, (kind, name)) in compiled.line_owners().enumerate() {
        let (owner, line) = (PartId::new(kind, name), compiled.source().line(number));
        match runs.last_mut() {
            // A blank line says nothing of the cut, so it starts no run.
            Some(run) if run.owner == owner || line.trim().is_empty() => run.lines.push(line),
            _ => runs.push(Run {
                owner,
                first_line: number + 1,
                lines: vec![line],
            }),
        }
    }
    runs
}

fn intents(compiled: &Compiled) -> Vec<Intent<'_>> {
    let mut examples = HashMap::new();
    for example in compiled.examples() {
        *examples.entry(example.intent.as_deref()).or_insert(0) += 1;
    }
    let intents = compiled.intents().map(|info| Intent {
        examples: examples.get(&Some(info.name)).copied().unwrap_or(0),
        info,
    });
    intents.collect()
}
