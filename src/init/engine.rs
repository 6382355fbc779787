//! Which engine a prompt is written for, if any.

use promptfold_build::File;
use promptfold_build::drafting::{pattern, statements};

/// By the file's extension, else by its statements. Values alone do not tell, as `[variables]` fills those too.
pub fn recognise(file: &File) -> Option<&'static str> {
    let name = file.path().file_name()?.to_string_lossy().to_lowercase();
    let by_extension = name
        .split('.')
        .skip(1)
        .find_map(|extension| match extension {
            "j2" | "jinja" | "jinja2" => Some("jinja"),
            "hbs" | "handlebars" | "mustache" => Some("handlebars"),
            _ => None,
        });
    let (jinja, handlebars) = (pattern(r"^\{[%#][^a-z]|^\{%"), pattern(r"^\{\{~? *[#>!]"));
    let engine = |statement| match &file.text()[statement] {
        text if jinja.is_match(text) => Some("jinja"),
        text => handlebars.is_match(text).then_some("handlebars"),
    };
    by_extension.or_else(|| statements(file).into_iter().find_map(engine))
}
