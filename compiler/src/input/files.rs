//! Reads a manifest's files, and remembers which.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptfold::private::skills::{FileTree, FoundSkill, SkillFolder};

use crate::diagnostic::{Faults, Reporter};
use crate::file::{File, Text};
use crate::limits;

/// Gives the bytes of a file, wherever they are kept.
pub type Reader<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

pub(crate) struct Files<'a> {
    read: Reader<'a>,
    /// `None` if only files can be read.
    folders: Option<&'a dyn FileTree>,
    pub manifest: Arc<File>,
    pub paths: Vec<PathBuf>,
    total_bytes: usize,
}

impl<'a> Files<'a> {
    pub fn open(
        path: &Path,
        read: Reader<'a>,
        folders: Option<&'a dyn FileTree>,
    ) -> Result<Self, Faults> {
        let bytes = read(path).map_err(|error| error.to_string());
        let manifest = bytes.and_then(|bytes| File::decode(path, &bytes));
        Ok(Self {
            read,
            folders,
            manifest: manifest.map_err(|cause| Faults::one(unreadable(path, &cause)))?,
            paths: vec![path.to_owned()],
            total_bytes: 0,
        })
    }

    /// What the manifest's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.manifest.path().parent().unwrap_or(Path::new(""))
    }

    /// The skills under a folder that the manifest names. Each that cannot be read is reported.
    pub fn skills(&mut self, name: &Text, report: &mut Reporter) -> Vec<FoundSkill> {
        let path = self.paths.push_mut(self.folder().join(&name.value));
        let Some(folders) = self.folders else {
            report.error(
                &name.span,
                unreadable(path, "`load_with` reads no folders; use `load_from`"),
            );
            return Vec::new();
        };
        let SkillFolder { skills, problems } = SkillFolder::read(folders, path);
        for problem in problems {
            report.error(&name.span, unreadable(&problem.path, &problem.message));
        }
        skills
    }

    /// Reads and decodes a file that the manifest names, or reports why it cannot.
    pub fn load<T>(
        &mut self,
        name: &Text,
        report: &mut Reporter,
        decode: impl FnOnce(&Path, &[u8]) -> Result<T, String>,
    ) -> Option<T> {
        let fail = |message| _ = report.error(&name.span, message);
        self.decode(Path::new(&name.value), decode)
            .map_err(fail)
            .ok()
    }

    fn decode<T>(
        &mut self,
        path: &Path,
        decode: impl FnOnce(&Path, &[u8]) -> Result<T, String>,
    ) -> Result<T, String> {
        let path = self.paths.push_mut(self.folder().join(path));
        let bytes = match self.total_bytes > limits::TOTAL_BYTES {
            true => Err(format!(
                "the files together are over {} MiB",
                limits::TOTAL_BYTES >> 20
            )),
            false => (self.read)(path).map_err(|error| error.to_string()),
        };
        let loaded = bytes.and_then(|bytes| decode(path, &bytes));
        loaded.map_err(|cause| unreadable(path, &cause))
    }

    /// A file that a template names. Here and below, the path is from the manifest's folder.
    pub fn included(&mut self, path: &Path) -> Result<Arc<File>, String> {
        let file = self.decode(path, File::decode)?;
        self.total_bytes += file.text().len();
        Ok(file)
    }

    /// Whether there is a file, even one that cannot be read.
    pub fn exists(&self, path: &Path) -> bool {
        let path = self.folder().join(path);
        match self.folders {
            Some(tree) => matches!(tree.list(&path, 1), Ok(None)),
            None => (self.read)(&path).is_ok(),
        }
    }

    /// The names in a folder, sorted. A host rebuilds when they change.
    pub fn list(&mut self, folder: &Path) -> Vec<String> {
        let folder = self.listable(folder);
        let Some(Ok(Some(entries))) = self
            .folders
            .map(|tree| tree.list(&folder, limits::ENTRIES + 1))
        else {
            return Vec::new();
        };
        self.paths.push(folder);
        let mut names: Vec<String> = entries
            .into_iter()
            .filter_map(|it| it.into_string().ok())
            .collect();
        names.sort_unstable();
        names
    }

    /// Makes a host rebuild when a missing file appears. Cargo would take the file itself as always
    /// changed, so this watches the nearest folder.
    pub fn watch_for(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            if !self.list(folder).is_empty() {
                return;
            }
        }
    }

    fn listable(&self, folder: &Path) -> PathBuf {
        let path: PathBuf = self.folder().join(folder).components().collect();
        if path.as_os_str().is_empty() {
            ".".into()
        } else {
            path
        }
    }

    /// Where symbolic links lead.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.folders?.real_path(&self.listable(path)).ok()
    }

    pub fn text(&mut self, name: &Text, report: &mut Reporter) -> Option<Arc<File>> {
        let file = self.load(name, report, File::decode)?;
        self.total_bytes += file.text().len();
        Some(file)
    }
}

fn unreadable(path: &Path, cause: &str) -> String {
    format!("cannot read {}: {cause}", path.display())
}
