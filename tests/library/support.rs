//! Compiles prompts that are held in memory.

use std::io;
use std::path::Path;

use promptfold::{Reason, Rendered};
use promptfold_build::{Compiled, Diagnostic, Faults};

pub const SOURCE: &str = "\
You are a helper.

## Weather
Give the temperature in Celsius.

## Finance
Quote the closing price.

## Data
Keep the original file.

## Music
Play from the local library.

## Plan
Change nothing yet.

## Manners
Be brief.
";

pub const MANIFEST: &str = r#"
[guides.weather]
heading = "Weather"
summary = "Forecasts"
tools = ["forecast"]
[guides.finance]
heading = "Finance"
requires = ["data"]
tools = ["stock_query", "mcp_broker_*"]
[guides.data]
heading = "Data"
tools = ["table", "stock_query.export", { name = "terminal", args = '\bcsvkit\b' }]
[guides.music]
heading = "Music"
tools = ["table"]
[guides.plan]
heading = "Plan"
manual = true

[intents.weather]
keywords = ["rain", "天气"]
[intents.markets]
guides = ["finance"]
keywords = ["stock"]
unless = ["chicken stock"]
[intents.data]
patterns = ['\.xlsx?\b']
[intents.music]
keywords = ["song"]
"#;

pub fn load_files(files: &[(&str, &[u8])]) -> Result<Compiled, Faults> {
    let read = |path: &Path| {
        let found = files.iter().find(|file| Path::new(file.0) == path);
        found
            .map(|file| file.1.to_vec())
            .ok_or(io::ErrorKind::NotFound.into())
    };
    Compiled::load_with("p.toml", &read)
}

/// The manifest gets `source = "p.md"` as its first line.
pub fn load(source: &str, manifest: &str, others: &[(&str, &str)]) -> Result<Compiled, Faults> {
    let manifest = format!("source = \"p.md\"\n{manifest}");
    let all = [("p.toml", manifest.as_str()), ("p.md", source)]
        .into_iter()
        .chain(others.iter().copied());
    load_files(
        &all.map(|(name, text)| (name, text.as_bytes()))
            .collect::<Vec<_>>(),
    )
}

#[track_caller]
pub fn compile(source: &str, manifest: &str, others: &[(&str, &str)]) -> Compiled {
    match load(source, manifest, others) {
        Ok(compiled) => compiled,
        Err(faults) => panic!("{faults}"),
    }
}

/// The standard prompt, with more manifest before its tables.
#[track_caller]
pub fn standard(before: &str, others: &[(&str, &str)]) -> Compiled {
    compile(SOURCE, &format!("{before}\n{MANIFEST}"), others)
}

/// The faults as a build script prints them.
#[track_caller]
pub fn lines_of(result: Result<Compiled, Faults>) -> String {
    let Err(faults) = result else {
        panic!("it compiled")
    };
    faults
        .iter()
        .flat_map(Diagnostic::lines)
        .collect::<Vec<_>>()
        .join("\n")
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    for phrase in wanted {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

pub fn guides<'t>(rendered: &Rendered<'t>) -> Vec<&'t str> {
    rendered.guides().collect()
}

pub fn kept<'a>(rendered: &'a Rendered) -> Vec<&'a str> {
    rendered
        .parts()
        .filter(|part| part.kept())
        .map(|part| part.name())
        .collect()
}

pub fn reason<'a>(rendered: &'a Rendered, name: &str) -> Option<Reason<'a>> {
    rendered
        .parts()
        .find(|part| part.name() == name)
        .map(|part| part.reason())
}

pub fn o200k(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len()
}

/// `UPDATE_GOLDEN=1 cargo test` rewrites the files.
#[track_caller]
pub fn assert_golden(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/golden")
        .join(name);
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    assert_eq!(actual, std::fs::read_to_string(path).unwrap());
}
