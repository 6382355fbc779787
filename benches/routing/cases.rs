//! Makes trials of the corpora in a folder of cases.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use promptfold::private::Tables;
use promptfold_build::Compiled;
use serde::Deserialize;
use serde_json::json;

use crate::trial::{Task, Trial, Turn};

/// Only the last has examples that need no guide.
pub const EXAMPLE_COUNTS: [usize; 4] = [0, 3, 10, 30];
/// How people join two requests, down to not marking the join at all.
const SPACED_JOINS: [&str; 6] = [" and ", ", and also ", ", then ", ". ", ". Also, ", " "];
const CHINESE_JOINS: [&str; 6] = ["，", "，然后", "，另外", "。", "还有", " "];
const PAIRS: usize = 600;
const TOPIC_CHATS: usize = 300;

pub struct Corpus {
    pub name: String,
    pub has_summaries: bool,
    pub trials: Vec<Trial>,
}

impl Corpus {
    pub fn trial(&self, task: Task, examples: usize) -> Option<&Trial> {
        (self.trials.iter()).find(|it| (it.task, it.examples) == (task, examples))
    }
}

pub fn load(cases: &Path) -> anyhow::Result<Vec<Corpus>> {
    let folders = entries(&cases.join("routing"))?
        .into_iter()
        .filter(|it| it.is_dir());
    let corpora = folders.map(|folder| queries(&folder));
    let chats = [
        guide_chats(&cases.join("conversations")),
        tool_chats(&cases.join("tools/bfcl_chats")),
    ];
    corpora.chain(chats).collect()
}

/// Labelled queries. Each label is a guide, with its summary, or else its name, as its text.
fn queries(folder: &Path) -> anyhow::Result<Corpus> {
    let dev = labelled(&folder.join("dev.tsv"))?;
    let has_summaries = folder.join("summaries.tsv").exists();
    let labels = dev.iter().filter(|row| row.0 != "-");
    let summaries: BTreeMap<String, String> = match has_summaries {
        true => labelled(&folder.join("summaries.tsv"))?
            .into_iter()
            .collect(),
        false => labels
            .map(|row| (row.0.clone(), row.0.replace('_', " ")))
            .collect(),
    };
    let mut manifest = "source = 'prompt.md'\nrouter.examples = 'examples.tsv'\n".to_owned();
    let mut source = "You are a helpful assistant.\n".to_owned();
    for (label, summary) in summaries {
        source += &format!("\n## {label}\n\n{summary}\n");
        let (label, summary) = (json!(label), json!(summary));
        manifest += &format!("guides.{label} = {{ heading = {label}, summary = {summary} }}\n");
    }

    let turns: Vec<Turn> = (dev.into_iter())
        .map(|(label, query)| Turn {
            query,
            guide: (label != "-").then_some(label),
            ..Turn::default()
        })
        .collect();
    let tasks = [
        (
            Task::Requests,
            turns.iter().map(|turn| vec![turn.clone()]).collect(),
        ),
        (Task::Pairs, pairs(&turns)),
        (Task::Topics, topics(&turns)),
    ];
    corpus(folder, has_summaries, &manifest, &source, &tasks)
}

/// Dialogues with a manifest of their own.
fn guide_chats(folder: &Path) -> anyhow::Result<Corpus> {
    let read = |name| fs::read_to_string(folder.join(name));
    let tasks = [(Task::Dialogues, dialogues(folder)?)];
    corpus(
        folder,
        false,
        &read("prompt.toml")?,
        &read("prompt.md")?,
        &tasks,
    )
}

/// Dialogues beside a JSON file for each toolset.
fn tool_chats(folder: &Path) -> anyhow::Result<Corpus> {
    let empty = compile("source = 'prompt.md'", "You are a helpful assistant.", "")?;
    let mut extension = empty.prompt().extend();
    for path in entries(folder)? {
        if let Some(toolset) = name(&path).strip_suffix(".json") {
            extension = extension.tools(toolset, fs::read_to_string(&path)?);
        }
    }
    let trial = Trial {
        task: Task::Dialogues,
        examples: 0,
        tables: extension.build()?.tables().clone(),
        chats: dialogues(folder)?,
    };
    Ok(Corpus {
        name: name(folder),
        has_summaries: false,
        trials: vec![trial],
    })
}

/// A trial for each task and each count of examples, which are the first in their file.
fn corpus(
    folder: &Path,
    has_summaries: bool,
    manifest: &str,
    source: &str,
    tasks: &[(Task, Vec<Vec<Turn>>)],
) -> anyhow::Result<Corpus> {
    let (all, mut trials) = (labelled(&folder.join("examples.tsv"))?, Vec::new());
    for examples in EXAMPLE_COUNTS {
        let (mut counts, mut kept) = (HashMap::new(), String::new());
        for (label, query) in &all {
            let count = counts.entry(label).and_modify(|it| *it += 1).or_insert(1);
            if *count <= examples && (label != "-" || examples == EXAMPLE_COUNTS[3]) {
                kept += &format!("{label}\t{query}\n");
            }
        }
        let tables: Tables = compile(manifest, source, &kept)?.prompt().tables().clone();
        trials.extend(tasks.iter().map(|(task, chats)| Trial {
            task: *task,
            examples,
            tables: tables.clone(),
            chats: chats.clone(),
        }));
    }
    Ok(Corpus {
        name: name(folder),
        has_summaries,
        trials,
    })
}

fn compile(manifest: &str, source: &str, examples: &str) -> anyhow::Result<Compiled> {
    let read = |path: &Path| match &*name(path) {
        "prompt.toml" => Ok(manifest.into()),
        "prompt.md" => Ok(source.into()),
        _ => Ok(examples.into()),
    };
    Ok(Compiled::load_with("prompt.toml", &read)?)
}

fn pairs(turns: &[Turn]) -> Vec<Vec<Turn>> {
    let mut draw = Draw::new(turns);
    let pair = |number: usize| {
        let first = draw.next(|it| it.guide.is_some());
        let second = draw.next(|it| it.guide.is_some() && it.guide != first.guide);
        let is_chinese = first.query.contains(|it| ('一'..='龥').contains(&it));
        let joins = if is_chinese {
            CHINESE_JOINS
        } else {
            SPACED_JOINS
        };
        vec![Turn {
            query: [&*first.query, &second.query].join(joins[number % joins.len()]),
            second_guide: second.guide,
            ..first
        }]
    };
    (0..PAIRS).map(pair).collect()
}

/// Two queries on one subject, one out of scope if there are any, and two on another.
fn topics(turns: &[Turn]) -> Vec<Vec<Turn>> {
    let (mut draw, has_asides) = (Draw::new(turns), turns.iter().any(|it| it.guide.is_none()));
    let chat = |_| {
        let first = draw.next(|it| it.guide.is_some());
        let second = draw.next(|it| it.guide.is_some() && it.guide != first.guide);
        let [more, last] = [&first, &second].map(|turn| draw.next(|it| it.guide == turn.guide));
        let aside = has_asides.then(|| draw.next(|it| it.guide.is_none()));
        [first, more]
            .into_iter()
            .chain(aside)
            .chain([second, last])
            .collect()
    };
    (0..TOPIC_CHATS).map(chat).collect()
}

/// Draws queries in a fixed order that looks random.
struct Draw<'a> {
    turns: &'a [Turn],
    state: u64,
}

impl<'a> Draw<'a> {
    fn new(turns: &'a [Turn]) -> Self {
        Self { turns, state: 1 }
    }

    fn next(&mut self, is_wanted: impl Fn(&Turn) -> bool) -> Turn {
        let turns = std::iter::repeat_with(|| {
            self.state = self.state * 48_271 % 0x7FFF_FFFF;
            &self.turns[self.state as usize % self.turns.len()]
        });
        let mut turns = turns.take(1000 * self.turns.len());
        turns
            .find(|it| is_wanted(it))
            .expect("a corpus has two labels")
            .clone()
    }
}

fn dialogues(folder: &Path) -> anyhow::Result<Vec<Vec<Turn>>> {
    #[derive(Deserialize)]
    struct Dialogue {
        turns: Vec<Turn>,
    }
    let text = fs::read_to_string(folder.join("dev.jsonl"))?;
    let dialogues = text.lines().map(serde_json::from_str::<Dialogue>);
    dialogues.map(|dialogue| Ok(dialogue?.turns)).collect()
}

fn labelled(path: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let text = fs::read_to_string(path)?;
    let rows = text
        .lines()
        .filter(|it| !it.starts_with('#'))
        .filter_map(|it| it.split_once('\t'));
    Ok(rows
        .map(|(label, text)| (label.into(), text.into()))
        .collect())
}

fn entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<anyhow::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
