//! All that the page shows, which is also its JSON.

use std::collections::HashMap;

use promptfold::Kind;
use promptfold_build::{Compiled, IntentInfo, ToolInfo};
use serde::Serialize;

use crate::parts::{self, Costs, Ids, PartId, PartKind, Request, Schema, Size, Sizes, Totals};

#[derive(Serialize)]
pub struct Report<'a> {
    /// The prompt file's name. Its folder would tell a reader about the author's machine.
    pub source: String,
    pub budget: Budget,
    pub totals: Totals,
    pub parts: Vec<Part<'a>>,
    pub schemas: Vec<Tool<'a>>,
    pub whole: Request<'a>,
    pub checks: Vec<Request<'a>>,
    pub runs: Vec<Run<'a>>,
    pub intents: Vec<Intent<'a>>,
    pub tools: Vec<ToolInfo<'a>>,
    #[serde(skip)]
    pub sizes: Sizes,
    #[serde(skip)]
    pub costs: Costs,
    #[serde(skip)]
    pub ids: Ids<'a>,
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
    pub summary: &'a str,
    /// For a skill, whether it fits the index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<bool>,
    /// It is the instructions of a toolset's server.
    #[serde(skip)]
    pub is_instructions: bool,
}

#[derive(Serialize)]
pub struct Tool<'a> {
    #[serde(flatten)]
    pub schema: Schema,
    pub description: &'a str,
}

/// Consecutive lines of the prompt file with one owner.
#[derive(Serialize)]
pub struct Run<'a> {
    pub owner: PartId,
    /// From 1.
    pub first_line: usize,
    /// For a template, the included file that the lines are in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<&'a str>,
    /// Its first line's place among those of all runs, from 1.
    #[serde(skip)]
    pub id: usize,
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
        let (sizes, ids, prompt) = (Sizes::of(compiled), Ids::of(compiled), compiled.prompt());
        let source = compiled.source().path().file_name().unwrap_or_default();
        let schemas = sizes.schemas.iter().map(|schema| Tool {
            description: prompt.tool(&schema.name).map_or("", |it| it.description),
            schema: schema.clone(),
        });
        Self {
            source: source.to_string_lossy().into_owned(),
            budget: budget(compiled),
            totals: sizes.totals,
            parts: parts(compiled, &sizes, &ids),
            schemas: schemas.collect(),
            whole: Request::whole(compiled, &sizes),
            checks: Request::checks(compiled),
            runs: runs(compiled, &ids),
            intents: intents(compiled),
            tools: compiled.tools().collect(),
            costs: Costs::of(&prompt, &sizes),
            sizes,
            ids,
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

fn parts<'a>(compiled: &'a Compiled, sizes: &Sizes, ids: &Ids) -> Vec<Part<'a>> {
    let prompt = compiled.prompt();
    let guides = prompt
        .guides()
        .map(|it| (ids.get(Kind::Guide, it.name), it));
    let mut guides: HashMap<_, _> = guides.collect();
    let listed = parts::listed_skills(&prompt);
    let part = |size: &Size| {
        let guide = guides.remove(&size.id);
        Part {
            is_instructions: size.id.kind == PartKind::Guide && guide.is_none(),
            always_sent: sizes.is_always_sent(&size.id),
            manual: guide.as_ref().is_some_and(|guide| guide.manual),
            summary: guide.as_ref().map_or("", |guide| guide.summary),
            requires: guide.map(|guide| guide.requires).unwrap_or_default(),
            listed: (size.id.kind == PartKind::Skill).then(|| listed.contains(&*size.id.name)),
            size: size.clone(),
        }
    };
    sizes.parts.iter().map(part).collect()
}

fn runs<'a>(compiled: &'a Compiled, ids: &Ids) -> Vec<Run<'a>> {
    let mut runs = Vec::<Run>::new();
    for (number, owner) in ids.line_owners(compiled).into_iter().enumerate() {
        let line = compiled.source().line(number);
        let (file, first_line) = compiled.place(number);
        let continues =
            |run: &&mut Run| run.file == file && run.first_line + run.lines.len() == first_line;
        match runs.last_mut().filter(continues) {
            // A blank line says nothing of the cut, so it starts no run.
            Some(run) if run.owner == owner || line.trim().is_empty() => run.lines.push(line),
            _ => runs.push(Run {
                owner,
                first_line,
                file,
                id: number + 1,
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
