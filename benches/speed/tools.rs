//! Tools on demand, beside the `bm25` crate's index of their names and descriptions.

use std::hint::black_box;
use std::path::Path;

use bm25::{Language, SearchEngine, SearchEngineBuilder};
use promptfold_build::Compiled;
use serde_json::{Value, json};

use crate::timing::{duration, medians};

const TOOLS: usize = 450;

/// A tool list whose words are drawn from the sample, with the sizes that real ones have.
fn generate(count: usize) -> String {
    let sample = include_str!("../../prompts/assistant.md").split([' ', '\n']);
    let words: Vec<_> = sample
        .filter(|it| it.len() > 1 && it.bytes().all(|b| b.is_ascii_lowercase()))
        .collect();
    let mut place = 0;
    let mut run = |length: usize, gap: &str| {
        place = (place + 7919) % (words.len() - length);
        words[place..place + length].join(gap)
    };
    let tool = |number| {
        let argument = |_| {
            (
                run(2, "_"),
                json!({ "type": "string", "description": run(12, " ") }),
            )
        };
        let properties: serde_json::Map<_, _> = (0..4).map(argument).collect();
        json!({
            "name": format!("{}_{number}", run(2, "_")),
            "description": run(22, " "),
            "inputSchema": { "type": "object", "properties": properties },
        })
    };
    json!({ "tools": (0..count).map(tool).collect::<Value>() }).to_string()
}

fn index(list: &str) -> anyhow::Result<SearchEngine<u32>> {
    let list: Value = serde_json::from_str(list)?;
    let tools = list["tools"].as_array().into_iter().flatten();
    let texts =
        tools.map(|tool| format!("{} {}", tool["name"], tool["description"]).replace('_', " "));
    Ok(SearchEngineBuilder::<u32>::with_corpus(Language::English, texts).build())
}

/// Measures on an MCP tool list, or else on a generated one. The queries are the lines of a `.txt`
/// file of the same name, or else the sample's examples.
pub fn print(file: Option<&str>) -> anyhow::Result<()> {
    let list = file.map_or_else(|| Ok(generate(TOOLS)), std::fs::read_to_string)?;
    let read = |path: &Path| {
        Ok(if path == "p.md" {
            "Be brief."
        } else {
            "source = 'p.md'"
        }
        .into())
    };
    let compiled = Compiled::load_with("p.toml", &read)?;
    let build = |list: &str| compiled.prompt().extend().tools("all", list).build();
    let (prompt, engine) = (build(&list)?, index(&list)?);
    let chat = prompt.conversation().start()?;
    let own = file.and_then(|it| std::fs::read_to_string(Path::new(it).with_extension("txt")).ok());
    let queries = own
        .as_ref()
        .map_or_else(sample_queries, |it| it.lines().collect());
    let [mut ours, mut theirs] = [(); 2].map(|()| queries.iter().cycle().copied());

    println!(
        "\n## {} tools\n\n| | Time | `bm25` | Ratio |\n|---|--:|--:|--:|",
        prompt.tools().count()
    );
    let row = |name, [ours, theirs]: [f64; 2]| {
        println!(
            "| {name} | {} | {} | {:.2} |",
            duration(ours),
            duration(theirs),
            ours / theirs
        );
    };
    row(
        "A conversation's first turn; a search",
        medians([
            &mut || {
                drop(black_box(
                    chat.clone().turn(ours.next().unwrap_or_default()),
                ))
            },
            &mut || {
                drop(black_box(
                    engine.search(theirs.next().unwrap_or_default(), 5),
                ))
            },
        ]),
    );
    row(
        "`build()` from JSON; parsing and indexing",
        medians([&mut || drop(black_box(build(&list))), &mut || {
            drop(black_box(index(&list)))
        }]),
    );

    let lists = [TOOLS, 10 * TOOLS].map(generate);
    let [small, large] = medians([&mut || drop(build(&lists[0])), &mut || {
        drop(build(&lists[1]))
    }]);
    let bytes =
        lists.map(|list| allocation_counter::measure(|| drop(build(&list))).bytes_max as f64);
    let (time, memory) = (large / small, bytes[1] / bytes[0]);
    println!(
        "\nTen times the generated tools take {time:.1}x the time to build, and {memory:.1}x the memory."
    );
    Ok(())
}

/// The sample's English examples. They are short, and share few words with the tools, which suits `bm25`.
fn sample_queries<'a>() -> Vec<&'a str> {
    let lines = include_str!("../../prompts/examples.tsv").lines();
    let queries = lines.filter_map(|line| Some(line.split_once('\t')?.1));
    queries.filter(|query| query.is_ascii()).collect()
}
