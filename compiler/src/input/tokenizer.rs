//! The manifest's tokenizer, and which shortcuts are known to hold for it.

use promptfold::tables::digest;
use promptfold::tokens::{CL100K_BASE, Counter, O200K_BASE, Seams, Tokenizer};

use super::files::Files;
use super::manifest::Manifest;
use crate::diagnostic::{Reporter, quoted, suggest};
use crate::file::Text;

const BUILT_IN: [&str; 2] = ["o200k_base", "cl100k_base"];

#[derive(Debug)]
pub(crate) enum Vocabulary {
    O200k,
    Cl100k,
    #[cfg(feature = "tokenizer-json")]
    Json(std::path::PathBuf, Box<promptfold::tokens::Json>),
}

#[derive(Debug)]
pub(crate) struct Choice {
    pub vocabulary: Vocabulary,
    digest: u64,
    seams: Seams,
    byte_bound: bool,
    /// The safety factor, in thousandths.
    safety: u32,
}

impl Choice {
    pub fn tokenizer(&self) -> Tokenizer<'_> {
        let counter: &dyn Counter = match &self.vocabulary {
            Vocabulary::O200k => &O200K_BASE,
            Vocabulary::Cl100k => &CL100K_BASE,
            #[cfg(feature = "tokenizer-json")]
            Vocabulary::Json(_, counter) => &**counter,
        };
        Tokenizer {
            digest: self.digest,
            seams: self.seams,
            byte_bound: self.byte_bound,
            safety: self.safety,
            counter: Some(counter),
        }
    }
}

/// After a fault this gives the default, so that the other stages can go on.
pub(super) fn choose(manifest: &Manifest, files: &mut Files, report: &mut Reporter) -> Choice {
    let factor = manifest.safety_factor.as_ref();
    if let Some(factor) = factor.filter(|factor| !(1.0..=10.0).contains(&factor.value)) {
        let fault = report.error(&factor.span, "`safety_factor` is out of range");
        fault.help("give a number from 1 to 10, such as 1.2");
    }
    let safety = (factor.map_or(1.0, |factor| factor.value) * 1000.0).round() as u32;
    let built_in = |name: &str, vocabulary| Choice {
        vocabulary,
        digest: digest(name.as_bytes()),
        seams: Seams::Words,
        byte_bound: true,
        safety,
    };
    let named = |name: &Text| match name.to_ascii_lowercase().as_str() {
        name if name == BUILT_IN[0] => None,
        name if name == BUILT_IN[1] => Some(built_in(name, Vocabulary::Cl100k)),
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
    choice.unwrap_or_else(|| built_in(BUILT_IN[0], Vocabulary::O200k))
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
        let counter = promptfold::tokens::Json::load(bytes)?;
        let (seams, byte_bound) = super::shortcuts::of(bytes);
        Ok(Choice {
            vocabulary: Vocabulary::Json(path.to_owned(), Box::new(counter)),
            digest: digest(bytes),
            seams,
            byte_bound,
            safety,
        })
    })
}
