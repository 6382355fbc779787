//! Reads the manifest and every file that it names.

pub(crate) mod examples;
mod files;
pub(crate) mod manifest;
#[cfg(feature = "tokenizer-json")]
mod shortcuts;
pub(crate) mod tokenizer;
pub(crate) mod tool_list;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use files::Files;
pub use files::Reader;

use crate::diagnostic::Reporter;
use crate::file::File;

/// What the author wrote. A file that could not be read was reported, and is absent.
pub(crate) struct Input {
    pub manifest_file: Arc<File>,
    pub manifest: manifest::Manifest,
    pub source: Arc<File>,
    /// Modules and examples, by the path that the manifest gives.
    pub texts: HashMap<String, Arc<File>>,
    pub tools: Option<tool_list::ToolList>,
    pub tokenizer: tokenizer::Choice,
    /// Every path that was read, the manifest first.
    pub paths: Vec<PathBuf>,
}

/// `None` if the manifest or the source is too broken to go on with.
pub(crate) fn read(mut files: Files, report: &mut Reporter) -> Option<Input> {
    let manifest = manifest::parse(&files.manifest, report)?;
    let source = files.text(&manifest.source, report);
    let modules = manifest.modules.values().map(|module| &module.file);
    let texts = (modules.chain(&manifest.router.examples.0))
        .filter_map(|name| Some((name.value.clone(), files.text(name, report)?)))
        .collect();
    let tools = (manifest.tool_schemas.as_ref())
        .and_then(|name| tool_list::read(files.text(name, report)?, report));
    Some(Input {
        tokenizer: tokenizer::choose(&manifest, &mut files, report),
        source: source?,
        manifest_file: files.manifest,
        paths: files.paths,
        manifest,
        texts,
        tools,
    })
}
