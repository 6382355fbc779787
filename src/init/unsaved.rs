//! Compiles a draft among the files that it names.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use promptfold::private::skills::{Disk, FileTree};
use promptfold_build::{Compiled, Faults};

pub fn compile(path: &Path, text: &str) -> Result<Compiled, Faults> {
    Compiled::load_from(path, &Unsaved { path, text })
}

/// The disk, with a manifest that is not written yet.
struct Unsaved<'a> {
    path: &'a Path,
    text: &'a str,
}

impl FileTree for Unsaved<'_> {
    fn list(&self, path: &Path, most: usize) -> io::Result<Option<Vec<OsString>>> {
        Disk.list(path, most)
    }

    fn read(&self, file: &Path, most: usize) -> io::Result<Vec<u8>> {
        match file == self.path {
            true => Ok(self.text.into()),
            false => Disk.read(file, most),
        }
    }

    fn real_path(&self, folder: &Path) -> io::Result<PathBuf> {
        Disk.real_path(folder)
    }
}
