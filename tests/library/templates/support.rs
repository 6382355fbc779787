//! Compiles templates that are held in memory, and renders them.

use promptfold::OwnedPrompt;
use promptfold_build::Compiled;
use serde_json::Value;

use crate::support::compile;

pub const JINJA: &str = "template = 'jinja'\n";
pub const HANDLEBARS: &str = "template = 'handlebars'\n";
pub const GIT: &str = "[guides.git]\nheading = 'Git'\n";

pub fn jinja(source: &str, manifest: &str, others: &[(&str, &str)]) -> Compiled {
    compile(source, &format!("{JINJA}{manifest}"), others)
}

pub fn handlebars(source: &str, manifest: &str, others: &[(&str, &str)]) -> Compiled {
    compile(source, &format!("{HANDLEBARS}{manifest}"), others)
}

#[track_caller]
pub fn with(compiled: &Compiled, values: Value) -> OwnedPrompt {
    compiled.prompt().extend().context(values).build().unwrap()
}

#[track_caller]
pub fn error(compiled: &Compiled, values: Value) -> String {
    compiled
        .prompt()
        .extend()
        .context(values)
        .build()
        .unwrap_err()
        .to_string()
}

/// The core, then each guide that exists.
#[track_caller]
pub fn parts(compiled: &Compiled, values: Value) -> Vec<String> {
    let rendered = compiled.extended(|it| it.context(values)).unwrap();
    let prompt = rendered.prompt();
    let texts = prompt.guides().map(|guide| guide.text);
    std::iter::once(rendered.core())
        .chain(texts)
        .map(str::to_owned)
        .collect()
}
