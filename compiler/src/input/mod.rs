//! Reads the manifest and every file that it names.

pub(crate) mod examples;
mod files;
mod guide_files;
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
pub(crate) use guide_files::{GuideFile, Origin};

use crate::diagnostic::Reporter;
use crate::file::{At, File};
use crate::limits;

/// What the author wrote. A file that could not be read was reported, and is absent.
pub(crate) struct Input {
    pub manifest_file: Arc<File>,
    pub manifest: manifest::Manifest,
    /// Empty if the manifest has none.
    pub source: Arc<File>,
    pub guide_files: Vec<GuideFile>,
    /// Modules, examples and contexts, by the path that the manifest gives.
    pub texts: HashMap<String, Arc<File>>,
    pub tools: Option<tool_list::ToolList>,
    /// In the order of the manifest's.
    pub toolsets: Vec<Option<tool_list::ToolList>>,
    pub tokenizer: tokenizer::Choice,
    /// Every path that was read, the manifest first.
    pub paths: Vec<PathBuf>,
}

/// `None` if the manifest, the source or a guide's file is too broken to go on with.
pub(crate) fn read(files: &mut Files, report: &mut Reporter) -> Option<Input> {
    let manifest = manifest::parse(&files.manifest, report)?;
    let source = source(&manifest, files, report);
    let guide_files = guide_files::read(&manifest, files, report);
    // A guide that is missing would make a fault of each mention of it.
    let is_whole = guide_files.len() >= manifest.guides.values().flat_map(|it| &it.file).count();
    let is_usable =
        report.is_within("guide files and skills", guide_files.len(), limits::ENTRIES) && is_whole;
    let modules = manifest.modules.values().map(|module| &module.file);
    let contexts = manifest
        .checks
        .iter()
        .filter_map(|check| match check.context.as_ref()? {
            at @ At {
                value: manifest::TextOr::Text(path),
                ..
            } => Some(at.with(path.clone())),
            _ => None,
        });
    let texts = (modules
        .chain(&manifest.router.examples.0)
        .cloned()
        .chain(contexts))
    .filter_map(|name| Some((name.value.clone(), files.text(&name, report)?)))
    .collect();
    let tools = (manifest.tool_schemas.as_ref())
        .and_then(|name| tool_list::read(files.text(name, report)?, false, report));
    let toolsets = (manifest.toolsets.values())
        .map(|toolset| tool_list::read(files.text(&toolset.file, report)?, true, report))
        .collect();
    Some(Input {
        tokenizer: tokenizer::choose(&manifest, files, report),
        source: source.filter(|_| is_usable)?,
        guide_files,
        manifest_file: Arc::clone(&files.manifest),
        paths: files.paths.clone(),
        manifest,
        texts,
        tools,
        toolsets,
    })
}

/// A manifest whose guides are all files needs no source, and then has an empty core.
fn source(
    manifest: &manifest::Manifest,
    files: &mut Files,
    report: &mut Reporter,
) -> Option<Arc<File>> {
    if let Some(name) = &manifest.source {
        return files.text(name, report);
    }
    let has_guides = !manifest.skills.0.is_empty()
        || !manifest.guides.is_empty()
        || !manifest.toolsets.is_empty();
    if !has_guides || manifest.anchors().next().is_some() || !manifest.keep.is_empty() {
        (report.error(&(0..0), "the key `source` is missing"))
            .help("name the prompt file, as in `source = \"prompt.md\"`");
        return None;
    }
    Some(File::empty(files.manifest.path()))
}
