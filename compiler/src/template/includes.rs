//! Finds the file that an include names, in the folders that the manifest allows.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::input::Files;
use crate::limits;

/// A partial's name may leave out one of these, or the source's own. A name that only the context
/// knows can mean only such a file.
const EXTENSIONS: [&str; 7] = ["hbs", "handlebars", "j2", "jinja", "jinja2", "md", "txt"];

/// Every path is from the manifest's folder.
pub(super) struct Folders {
    pub source: PathBuf,
    /// The source's folder, then those of the manifest.
    pub all: Vec<PathBuf>,
    pub has_partials: bool,
}

/// Without `.`, and without a `..` that follows a name.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match (part, tidy.components().next_back()) {
            (Component::ParentDir, Some(Component::Normal(_))) => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

impl Folders {
    fn extensions(&self) -> impl Iterator<Item = &str> + Clone {
        self.source
            .extension()
            .and_then(OsStr::to_str)
            .into_iter()
            .chain(EXTENSIONS)
    }

    fn allows(&self, path: &Path) -> bool {
        let is_within = |rest: &Path| {
            rest.components()
                .all(|it| matches!(it, Component::Normal(_)))
        };
        self.all
            .iter()
            .any(|folder| path.strip_prefix(folder).is_ok_and(is_within))
    }

    /// The paths that a name can mean, best first. There are none if it leaves the folders.
    pub fn paths(&self, name: &str) -> Vec<PathBuf> {
        let mut names = vec![name.to_owned()];
        if self.has_partials {
            let bare = name.trim_matches(['\'', '[', ']']);
            names = vec![bare.to_owned()];
            names.extend(
                self.extensions()
                    .map(|extension| format!("{bare}.{extension}")),
            );
        }
        let paths = self
            .all
            .iter()
            .flat_map(|folder| names.iter().map(move |name| tidy(&folder.join(name))));
        paths.filter(|path| self.allows(path)).collect()
    }

    /// Whether a symbolic link takes a path out of the folders.
    pub fn is_linked_out(&self, path: &Path, files: &Files) -> bool {
        let Some(target) = files.real_path(path) else {
            return false;
        };
        // Some build systems link every file, and the source with them.
        let beside_source = files
            .real_path(&self.source)
            .and_then(|it| Some(it.parent()?.to_owned()));
        let mut folders = self
            .all
            .iter()
            .filter_map(|it| files.real_path(it))
            .chain(beside_source);
        !folders.any(|folder| target.starts_with(folder))
    }

    /// The names of the files that fit a name with a `*`, which stands for any text but a `/`.
    pub fn matching(&self, pattern: &str, files: &mut Files) -> Vec<String> {
        let mut names = Vec::new();
        for folder in &self.all {
            let mut found = vec![String::new()];
            for part in pattern.split('/') {
                let entries = |above: &String| {
                    let (path, mut entries) = (tidy(&folder.join(above)), vec![part.to_owned()]);
                    if part.contains('*') {
                        entries = if self.allows(&path) {
                            files.list(&path)
                        } else {
                            Vec::new()
                        };
                        entries.retain(|entry| fits(part, entry));
                    }
                    Vec::from_iter(entries.iter().map(|entry| format!("{above}{entry}/")))
                };
                found = found
                    .iter()
                    .flat_map(entries)
                    .take(limits::ENTRIES + 1)
                    .collect();
            }
            names.extend(
                found
                    .iter()
                    .map(|name| name.trim_end_matches('/').to_owned()),
            );
        }
        names.retain(|name| !pattern.ends_with('*') || self.is_template(name));
        names
    }

    /// Each name by which a template could mean a file that stands in one of the manifest's folders.
    pub fn listed(&self, files: &mut Files) -> Vec<String> {
        let mut names = Vec::new();
        for folder in &self.all[1..] {
            let below = folder
                .strip_prefix(&self.all[0])
                .ok()
                .and_then(Path::to_str);
            for entry in files
                .list(folder)
                .into_iter()
                .filter(|it| self.is_template(it))
            {
                let below = below.filter(|it| !it.is_empty());
                names.extend(below.map(|folder| format!("{}/{entry}", folder.replace('\\', "/"))));
                names.push(entry);
            }
        }
        let stems = names
            .iter()
            .filter_map(|name| Some(name.rsplit_once('.')?.0.to_owned()));
        let stems: Vec<String> = stems.filter(|_| self.has_partials).collect();
        [names, stems].concat()
    }

    pub fn is_template(&self, name: &str) -> bool {
        (name.rsplit_once('.'))
            .is_some_and(|(_, end)| self.extensions().any(|it| it.eq_ignore_ascii_case(end)))
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut texts = pattern.split('*');
    let (first, last) = (
        texts.next().unwrap_or_default(),
        texts.next_back().unwrap_or_default(),
    );
    let middle = name
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    let fits = |middle| texts.try_fold(middle, |rest: &str, text| Some(rest.split_once(text)?.1));
    !name.starts_with('.') && middle.and_then(fits).is_some()
}
