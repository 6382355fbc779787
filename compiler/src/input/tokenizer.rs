//! The manifest's tokenizer, and which shortcuts are known to hold for it.

use std::path::PathBuf;

use promptfold::private::{Seams, Tokenizer, Vocabulary};

use super::files::Files;
use super::manifest::Manifest;
use crate::diagnostic::{Reporter, quoted, suggest};
use crate::file::Text;

const BUILT_IN: [&str; 2] = ["o200k_base", "cl100k_base"];

#[derive(Debug)]
pub(crate) struct Choice {
    pub tokenizer: Tokenizer,
    /// Of a `tokenizer.json`.
    pub path: Option<PathBuf>,
}

/// After a fault this gives the default, so that the other stages can go on.
pub(super) fn choose(manifest: &Manifest, files: &mut Files, report: &mut Reporter) -> Choice {
    let factor = manifest.safety_factor.as_ref();
    if let Some(factor) = factor.filter(|factor| !(1.0..=10.0).contains(&factor.value)) {
        let fault = report.error(&factor.span, "`safety_factor` is out of range");
        fault.help("give a number from 1 to 10, such as 1.2");
    }
    let safety = (factor.map_or(1.0, |factor| factor.value) * 1000.0).round() as u32;
    let built_in = |vocabulary: Vocabulary| Choice {
        tokenizer: Tokenizer {
            vocabulary,
            seams: Seams::Words,
            byte_bound: true,
            safety,
            joins: Default::default(),
            counting: vocabulary.counter(),
        },
        path: None,
    };
    let named = |name: &Text| match name.to_ascii_lowercase().as_str() {
        name if name == BUILT_IN[0] => None,
        name if name == BUILT_IN[1] => Some(built_in(Vocabulary::Cl100k)),
        path if path.ends_with(".json") => from_json(name, safety, files, report),
        _ => {
            let help = suggest::name_help(name, BUILT_IN.into_iter());
            (report.error(
                &name.span,
                format!("no tokenizer is named {}", quoted(name)),
            ))
            .help(format!("{help} (or give the path of a tokenizer.json)"));
            None
        }
    };
    let choice = manifest.tokenizer.as_ref().and_then(named);
    choice.unwrap_or_else(|| built_in(Vocabulary::O200k))
}

#[cfg(not(feature = "tokenizer-json"))]
fn from_json(name: &Text, _: u32, _: &mut Files, report: &mut Reporter) -> Option<Choice> {
    let fault = report.error(&name.span, "this build cannot read a tokenizer.json");
    fault.help("enable the `tokenizer-json` feature of promptfold-build or promptfold-macros, and of promptfold");
    None
}

#[cfg(feature = "tokenizer-json")]
fn from_json(name: &Text, safety: u32, files: &mut Files, report: &mut Reporter) -> Option<Choice> {
    files.load(name, report, |path, bytes| {
        crate::file::check_size(bytes, crate::limits::TOKENIZER_BYTES)?;
        let counter = promptfold::private::Json::load(bytes)?;
        let (seams, byte_bound) = super::shortcuts::of(bytes);
        Ok(Choice {
            tokenizer: Tokenizer {
                vocabulary: Vocabulary::Json(promptfold::private::digest(bytes)),
                seams,
                byte_bound,
                safety,
                joins: Default::default(),
                counting: promptfold::private::Counting::Shared(std::sync::Arc::new(counter)),
            },
            path: Some(path.to_owned()),
        })
    })
}
