//! Paths as a manifest writes them.

use std::path::{Component, Path};

use anyhow::Context;

/// The way from the manifest's folder to the source, with forward slashes.
pub fn source_from(manifest: &Path, source: &Path) -> anyhow::Result<String> {
    let folder_of = |path: &Path| {
        Path::new(".")
            .join(path.parent().unwrap_or(path))
            .canonicalize()
    };
    let from =
        folder_of(manifest).with_context(|| format!("cannot write {}", manifest.display()))?;
    // A folder may be given as `.` or `..`, which have no name.
    let to = match source.file_name() {
        Some(name) => folder_of(source).map(|folder| folder.join(name)),
        None => source.canonicalize(),
    };
    let to = to.with_context(|| format!("cannot read {}", source.display()))?;
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    if shared == 0 {
        // No relative path leads to another drive.
        return Ok(as_text(&std::path::absolute(source)?)?.replace('\\', "/"));
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let steps = up
        .chain(to.components().skip(shared))
        .map(|step| as_text(Path::new(step.as_os_str())));
    let way = steps.collect::<anyhow::Result<Vec<_>>>()?.join("/");
    Ok(if way.is_empty() { ".".to_owned() } else { way })
}

pub fn as_text(path: &Path) -> anyhow::Result<&str> {
    path.to_str().with_context(|| {
        format!(
            "a manifest cannot name {}: it is not Unicode",
            path.display()
        )
    })
}
