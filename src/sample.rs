//! The embedded sample, which a command works on without `-m`.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use include_dir::{Dir, include_dir};
use promptfold::private::skills::FileTree;

pub use generated::PROMPT;

mod generated {
    promptfold::include_prompt!("assistant");
}

/// Its files, for the commands that compile it.
pub struct Files;

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");

impl FileTree for Files {
    fn list(&self, path: &Path, _: usize) -> io::Result<Option<Vec<OsString>>> {
        let folder = SAMPLE
            .get_entry(path)
            .ok_or(io::ErrorKind::NotFound)?
            .as_dir();
        let names = |folder: &Dir| {
            folder
                .entries()
                .iter()
                .filter_map(|entry| Some(entry.path().file_name()?.into()))
                .collect()
        };
        Ok(folder.map(names))
    }

    fn read(&self, file: &Path, _: usize) -> io::Result<Vec<u8>> {
        Ok(SAMPLE
            .get_file(file)
            .ok_or(io::ErrorKind::NotFound)?
            .contents()
            .into())
    }
}
