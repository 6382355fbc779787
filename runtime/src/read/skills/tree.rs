//! Where skills are kept. [`Disk`] is the runtime's only I/O.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Files and folders, on disk or elsewhere, such as in a Git commit.
pub trait FileTree {
    /// The names in a folder, in any order, or `None` if the path is a file. It may stop after `most`.
    fn list(&self, path: &Path, most: usize) -> io::Result<Option<Vec<OsString>>>;

    /// The bytes of a file. It may stop after `most`.
    fn read(&self, file: &Path, most: usize) -> io::Result<Vec<u8>>;

    /// The path with its symbolic links resolved, in a tree that follows them.
    fn real_path(&self, folder: &Path) -> io::Result<PathBuf> {
        Ok(folder.to_owned())
    }
}

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl FileTree for Disk {
    fn list(&self, path: &Path, most: usize) -> io::Result<Option<Vec<OsString>>> {
        if !fs::metadata(path)?.is_dir() {
            return Ok(None);
        }
        let names = fs::read_dir(path)?
            .take(most)
            .map(|entry| Ok(entry?.file_name()));
        names.collect::<io::Result<_>>().map(Some)
    }

    fn read(&self, file: &Path, most: usize) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for ever.
        if !fs::metadata(file)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(file)?
            .take(most as u64)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn real_path(&self, folder: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(folder)
    }
}
