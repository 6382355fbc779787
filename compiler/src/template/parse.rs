//! From one file of a template to its tree.

use std::sync::Arc;

use promptfold::private::{Engine, syntax_error};

use super::tree::{self, Branch};
use super::{handlebars, jinja};
use crate::diagnostic::Reporter;
use crate::file::File;

/// Its name in the manifest, and that of its feature.
pub(crate) fn engine_name(engine: Engine) -> &'static str {
    match engine {
        Engine::Jinja { .. } => "jinja",
        Engine::Handlebars => "handlebars",
    }
}

/// `None` if the file is at fault, which is reported.
pub(super) fn parse(engine: Engine, file: &Arc<File>, report: &mut Reporter) -> Option<Branch> {
    let text = file.text();
    let tags = match engine {
        Engine::Jinja { .. } => jinja::tags(text),
        Engine::Handlebars => handlebars::tags(text),
    };
    // The limits come first, as past them an engine's parser runs out of stack.
    let nested = tags.and_then(|tags| tree::nest(text, tags, engine == Engine::Handlebars));
    let (body, unclosed) = nested
        .map_err(|excess| _ = report.fault(excess.message).at(file, excess.span, ""))
        .ok()?;
    let Some((line, cause)) = syntax_error(engine, text) else {
        return Some(body);
    };
    let line = line.unwrap_or(1).clamp(1, file.line_count().max(1)) - 1;
    let name = engine_name(engine);
    let fault = report.fault(format!("this is not a valid {name} template: {cause}"));
    fault.at_line(file, line, "");
    if let Some(tag) = unclosed.filter(|tag| file.line_of(tag.start) != line) {
        fault.at(file, tag, "this block is never closed");
    }
    None
}
