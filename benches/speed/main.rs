//! `cargo bench --bench speed -- [--json] [SUBJECT]...`
//!
//! A subject is a manifest, an MCP tool list in a `.json` file, or one of `sample`, `tiny`, `large`,
//! `many`, `templates` and `tools`.

mod entries;
mod history;
mod patterns;
mod requests;
mod synthetic;
mod templates;
mod timing;
mod tools;

use std::hint::black_box;

use promptfold::Prompt;
use promptfold_build::Compiled;
use requests::Row;

mod sample {
    promptfold::include_prompt!("assistant");
}

/// What to ask of a prompt, taken from its own manifest.
struct Inputs<'a> {
    prompt: &'a Prompt<'a>,
    /// Those with the largest and the median guide.
    intents: [&'a str; 2],
    tool: Option<&'a str>,
    slot: Option<&'a str>,
    variable: Option<&'a str>,
    keyword_query: Option<String>,
    learned_query: Option<String>,
}

impl<'a> Inputs<'a> {
    fn new(compiled: &'a Compiled, prompt: &'a Prompt<'a>) -> anyhow::Result<Self> {
        let guide = |name: &str| prompt.guides().find(|guide| guide.name == name);
        let mut intents: Vec<_> = compiled
            .intents()
            .filter(|intent| !intent.guides.is_empty())
            .collect();
        anyhow::ensure!(!intents.is_empty(), "no intent maps to a guide");
        intents.sort_by_cached_key(|intent| guide(intent.guides[0]).map(|guide| guide.text.len()));
        let (largest, median) = (
            &intents[intents.len() - 1],
            &intents[(intents.len() - 1) / 2],
        );
        let is_learned = |query: &&String| {
            prompt
                .route(query)
                .is_ok_and(|route| !route.guides.is_empty() && route.intents[0].score < 1.0)
        };
        let catalog = &prompt.tables().catalog;
        Ok(Self {
            prompt,
            intents: [median.name, largest.name],
            tool: guide(median.guides[0]).and_then(|guide| guide.tools.first().copied()),
            slot: catalog.named_slots().next().map(|slot| slot.1),
            variable: catalog.named_variables().next().map(|variable| variable.1),
            keyword_query: median
                .keywords
                .last()
                .map(|keyword| match keyword.is_ascii() {
                    true => format!("Could you help me with the {keyword} today?"),
                    false => format!("请帮我处理一下这个{keyword}，谢谢"),
                }),
            learned_query: compiled
                .examples()
                .iter()
                .map(|example| &example.query)
                .find(is_learned)
                .cloned(),
        })
    }
}

fn main() -> anyhow::Result<()> {
    let (flags, mut subjects): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|arg| arg.starts_with("--"));
    if subjects.is_empty() {
        subjects = ["sample", "tiny", "large", "many", "templates", "tools"]
            .map(String::from)
            .into();
    }
    for subject in subjects {
        let is_tool_list = subject.ends_with(".json");
        if is_tool_list || subject == "tools" || subject == "templates" {
            match &*subject {
                _ if flags.iter().any(|flag| flag == "--json") => {}
                "templates" => templates::print()?,
                _ => tools::print(is_tool_list.then_some(&subject))?,
            }
            continue;
        }
        let compile = || match subject.as_str() {
            "sample" => Compiled::load("prompts/assistant.toml"),
            "tiny" => synthetic::Files::new(2, 100).compile(),
            "large" => synthetic::Files::new(200, 5000).compile(),
            "many" => synthetic::Files::new(2000, 500).compile(),
            path => Compiled::load(path),
        };
        let compiled = compile()?;
        let prompt = if subject == "sample" {
            sample::PROMPT.by_name()
        } else {
            compiled.prompt()
        };
        let inputs = Inputs::new(&compiled, &prompt)?;
        let mut rows = requests::measure(&inputs)?;
        if subject == "sample" {
            let by_enum = || {
                sample::PROMPT
                    .request()
                    .intents([(black_box(sample::Intent::Markets), 0.9)])
            };
            rows.insert(0, Row::counted("one intent, by its enum", by_enum)?);
        }
        if flags.iter().any(|flag| flag == "--json") {
            println!("{}", serde_json::to_string(&rows)?);
            continue;
        }
        println!("\n## {subject}\n\n{}", Row::HEADER);
        rows.iter().for_each(|row| println!("{row}"));
        entries::print(&inputs)?;
        history::print(&prompt)?;
        if subject == "sample" {
            patterns::print(&prompt)?;
        }
        let times = timing::medians([
            &mut || drop(compile()),
            &mut || drop(compiled.rust()),
            &mut || drop(compiled.advice()),
        ]);
        let [compiling, emitting, advising] = times.map(timing::duration);
        let model = &prompt.tables().router;
        let router = (model.scorer.postings.entries.len() + model.scorer.directions.len()) / 1000;
        println!(
            "\nCompiling takes {compiling}, emitting {emitting} and advice {advising}. The router's tables are {router} KB."
        );
    }
    Ok(())
}
