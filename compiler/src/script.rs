//! The front end for build scripts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::compiled::Compiled;
use crate::diagnostic::{Diagnostic, Faults, printable};

/// The manifest behind each name that this build script has used.
static NAMES: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());

/// Compiles a manifest from `build.rs`, for `promptfold::include_prompt!` to take by its file stem.
///
/// The path is relative to the package. Faults fail the build, each with its file, line and column,
/// and Cargo runs the script again whenever an input file changes.
///
/// ```no_run
/// promptfold_build::compile("prompts/assistant.toml");
/// ```
pub fn compile(manifest: impl AsRef<Path>) {
    let manifest = manifest.as_ref();
    compile_as(
        manifest,
        &manifest.file_stem().unwrap_or_default().to_string_lossy(),
    );
}

/// Like [`compile`], under another name than the file stem, for manifests that share one.
pub fn compile_as(manifest: impl AsRef<Path>, name: &str) {
    // Cargo fails the build on these lines, and runs a failed script again without being told to.
    if let Err(faults) = generate(manifest.as_ref(), name) {
        for line in faults.iter().flat_map(Diagnostic::lines) {
            println!("cargo::error={line}");
        }
    }
}

fn generate(manifest: &Path, name: &str) -> Result<(), Faults> {
    let out_dir = std::env::var_os("OUT_DIR").ok_or_else(|| {
        Faults::one("OUT_DIR is not set: call `promptfold_build::compile` from build.rs")
    })?;
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(other) = names
        .insert(name.to_owned(), manifest.to_owned())
        .filter(|other| other != manifest)
    {
        let (other, manifest) = (other.display(), manifest.display());
        return Err(Faults::one(format!(
            "{other} and {manifest} are both named `{name}`: give one of them another name with `compile_as`"
        )));
    }
    let compiled = Compiled::load(manifest)?;
    for input in compiled.inputs() {
        println!(
            "cargo::rerun-if-changed={}",
            printable(&input.to_string_lossy())
        );
    }
    for line in compiled.warnings().iter().flat_map(Diagnostic::lines) {
        println!("cargo::warning={line}");
    }
    let folder = Path::new(&out_dir).join("promptfold");
    let path = folder.join(format!("{name}.rs"));
    let written =
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, compiled.rust()));
    written.map_err(|error| Faults::one(format!("cannot write {}: {error}", path.display())))
}
