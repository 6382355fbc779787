//! What the engines themselves make of a template, whose source is `p.md`.

use promptfold::handlebars::{self, Handlebars};
use promptfold::minijinja::syntax::SyntaxConfig;
use promptfold::minijinja::value::Serde;
use promptfold::minijinja::{AutoEscape, Environment};
use serde_json::Value;

/// The options are `trim_blocks`, `lstrip_blocks` and `keep_trailing_newline`.
pub fn by_jinja(files: &[(String, String)], options: [bool; 3], values: &Value) -> Option<String> {
    let mut engine = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax
        .trim_blocks(options[0])
        .lstrip_blocks(options[1])
        .keep_trailing_newline(options[2]);
    engine.set_syntax(syntax.build().unwrap());
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    files
        .iter()
        .for_each(|(name, text)| engine.add_template(name, text).unwrap());
    engine
        .get_template("p.md")
        .unwrap()
        .render(Serde(values))
        .ok()
}

pub fn by_handlebars(files: &[(String, String)], values: &Value) -> Option<String> {
    let mut engine = Handlebars::new();
    engine.register_escape_fn(handlebars::no_escape);
    files
        .iter()
        .for_each(|(name, text)| engine.register_template_string(name, text).unwrap());
    engine.render("p.md", values).ok()
}

/// The lines that are not blank, sorted.
pub fn lines<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let lines = texts.into_iter().flat_map(|text| text.split('\n'));
    let mut lines: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).collect();
    lines.sort_unstable();
    lines
}
