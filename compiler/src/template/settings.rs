//! The engine that the manifest's `template` asks for.

use promptfold::private::{Engine, has_engine};

use super::parse::engine_name;
use crate::diagnostic::Reporter;
use crate::file::At;
use crate::input::manifest;

/// `None` if this build lacks it, which is reported.
pub(super) fn engine(keys: &At<manifest::Template>, report: &mut Reporter) -> Option<Engine> {
    let manifest::Template {
        trim_blocks,
        lstrip_blocks,
        keep_trailing_newline,
        ..
    } = keys.value;
    let engine = match keys.engine {
        manifest::Engine::Jinja => Engine::Jinja {
            trim_blocks,
            lstrip_blocks,
            keep_trailing_newline,
        },
        manifest::Engine::Handlebars => Engine::Handlebars,
    };
    if engine == Engine::Handlebars && (trim_blocks || lstrip_blocks || keep_trailing_newline) {
        report
            .error(&keys.span, "Handlebars has no options for white space")
            .help("remove them, as they are Jinja's");
    }
    if !has_engine(engine) {
        let name = engine_name(engine);
        (report.error(&keys.span, format!("this template needs the feature `{name}`")))
            .help("enable it on promptfold-build, or on promptfold-macros if you use the macro, and also on promptfold");
        return None;
    }
    Some(engine)
}
