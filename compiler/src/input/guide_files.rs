//! Guides that are whole files: those that the manifest names, and its Agent Skills.

use std::path::Path;
use std::sync::Arc;

use promptfold::private::skills::{Document, FoundSkill};

use super::files::Files;
use super::manifest::{Guide, Manifest};
use crate::diagnostic::Reporter;
use crate::file::{File, Text};

/// Where a guide's text comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Source,
    File,
    /// With its folder, from the manifest's and with `/` between names, if that holds other files.
    Skill {
        folder: Option<String>,
    },
}

pub(crate) struct GuideFile {
    /// A skill's name is at its folder's entry in `skills`.
    pub name: Text,
    /// With what the front matter says, where the manifest is silent.
    pub keys: Guide,
    pub origin: Origin,
    pub file: Arc<File>,
    /// The first line after the front matter.
    pub body_line: usize,
}

/// The named files in the manifest's order, then the skills.
pub(super) fn read(
    manifest: &Manifest,
    files: &mut Files,
    report: &mut Reporter,
) -> Vec<GuideFile> {
    let mut guides = Vec::new();
    for (name, keys) in manifest.guides.iter() {
        let Some(path) = &keys.file else { continue };
        let Some(file) = files.text(path, report) else {
            continue;
        };
        match Document::parse(file.text().as_bytes()) {
            Err(cause) => {
                _ = report.error(
                    &path.span,
                    format!("cannot read {}: {cause}", file.path().display()),
                )
            }
            Ok(document) => guides.push(GuideFile {
                name: name.clone(),
                keys: Guide {
                    summary: keys
                        .summary
                        .clone()
                        .or(document.description.map(|it| path.with(it))),
                    manual: keys.manual || !document.is_invocable,
                    ..keys.clone()
                },
                origin: Origin::File,
                file,
                body_line: document.body_line,
            }),
        }
    }
    for folder in &manifest.skills.0 {
        for found in files.skills(folder, report) {
            guides.extend(skill(folder, found, files, report));
        }
    }
    guides
}

fn skill(
    entry: &Text,
    found: FoundSkill,
    files: &mut Files,
    report: &mut Reporter,
) -> Option<GuideFile> {
    let path = found
        .file
        .strip_prefix(files.folder())
        .unwrap_or(&found.file);
    let written = |path: &Path| {
        path.to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    };
    let folder = path.parent().filter(|_| found.has_other_files).map(written);
    Some(GuideFile {
        name: entry.with(found.skill.name),
        keys: Guide {
            summary: Some(entry.with(found.skill.description)),
            manual: !found.skill.is_invocable,
            ..Guide::default()
        },
        origin: Origin::Skill { folder },
        file: files.text(&entry.with(written(path)), report)?,
        body_line: found.skill.body_line,
    })
}
