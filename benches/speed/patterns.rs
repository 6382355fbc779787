//! A query of 100 KB against 200 patterns of several kinds, each beside the same query on the sample.

use std::collections::HashMap;
use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;

use promptfold::Prompt;
use promptfold_build::Compiled;

use crate::timing::{duration, medians};

const PATTERNS: usize = 200;
/// `A` and `B` stand for two of the query's most frequent words, and `N` for the pattern's number.
const KINDS: [&str; 7] = [
    r"\bidN-\d+",
    r"\bA\s+B\b",
    r"\b(ask|tell) the user (to|for|about) AN\b",
    r"\bA\b.*\bB\b",
    r"\bA\b.*\bB\b.*N$",
    r"A.{0,40}(B|N)\d",
    r"[\w.]+(A|B)\d{3,}",
];

fn frequent_words(text: &str) -> Vec<&str> {
    let mut counts = HashMap::<&str, usize>::new();
    for word in text
        .split(|c: char| !c.is_ascii_lowercase())
        .filter(|word| word.len() > 1)
    {
        *counts.entry(word).or_default() += 1;
    }
    let mut words: Vec<&str> = counts.keys().copied().collect();
    words.sort_by_key(|word| (std::cmp::Reverse(counts[word]), *word));
    words
}

fn compile(kind: &str, words: &[&str]) -> anyhow::Result<Compiled> {
    let mut manifest = "source = 'p.md'\n[guides.z]\nheading = 'Z'\n".to_owned();
    for n in 0..PATTERNS {
        let pattern = kind
            .replace('A', words[n])
            .replace('B', words[PATTERNS - 1 - n]);
        let pattern = pattern.replace('N', &n.to_string());
        writeln!(
            manifest,
            "[intents.i{n}]\nguides = ['z']\npatterns = ['{pattern}']"
        )?;
    }
    let read = |path: &Path| Ok(if path == "p.md" { "# Z\nz" } else { &manifest }.into());
    Ok(Compiled::load_with("p.toml", &read)?)
}

pub fn print(sample: &Prompt) -> anyhow::Result<()> {
    let text = include_str!("../../prompts/assistant.md").repeat(2);
    let query = &text[..text.floor_char_boundary(100_000)];
    let words = frequent_words(query);
    println!(
        "\n| {PATTERNS} patterns like | A query of 100 KB | Against the sample |\n|---|--:|--:|"
    );
    for kind in KINDS {
        let compiled = compile(kind, &words)?;
        let prompt = compiled.prompt();
        let [own, usual] = medians([
            &mut || drop(black_box(prompt.request().preview().query(query).render())),
            &mut || drop(black_box(sample.request().preview().query(query).render())),
        ]);
        let kind = kind.replace('|', "\\|");
        println!("| `{kind}` | {} | {:.1}x |", duration(own), own / usual);
    }
    Ok(())
}
