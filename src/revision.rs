//! A prompt as it was at a commit.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use promptfold::private::skills::{Disk, FileTree};
use promptfold_build::{Compiled, printable, read_bounded};
use serde::Serialize;

use crate::git::{Entry, Repository};
use crate::output;
use crate::subject::Subject;

/// Why a revision has no sizes.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", content = "faults", rename_all = "snake_case")]
pub enum Mark {
    NoManifest,
    /// With a line for each fault.
    DoesNotCompile(Vec<String>),
}

impl Mark {
    /// Reads on from a revision's name.
    pub fn predicate(&self) -> &'static str {
        match self {
            Self::NoManifest => "has no manifest",
            Self::DoesNotCompile(_) => "does not compile",
        }
    }

    pub fn faults(&self) -> &[String] {
        match self {
            Self::NoManifest => &[],
            Self::DoesNotCompile(faults) => faults,
        }
    }
}

/// How JSON tells what came of a revision.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Outcome<T> {
    Ok(T),
    #[serde(untagged)]
    Marked(Mark),
}

pub struct Revision {
    pub compiled: Result<Compiled, Mark>,
    /// The paths in the repository that compiling asked for.
    pub files: BTreeSet<String>,
}

/// A manifest in a repository.
pub struct Tracked<'a> {
    subject: &'a Subject<'a>,
    pub repository: Repository,
    manifest: PathBuf,
    told_of: RefCell<BTreeSet<PathBuf>>,
}

impl<'a> Tracked<'a> {
    pub fn find(manifest: &Path, subject: &'a Subject) -> anyhow::Result<Self> {
        let (repository, manifest) = Repository::holding(manifest)?;
        Ok(Self {
            subject,
            repository,
            manifest,
            told_of: RefCell::default(),
        })
    }

    /// Fails only if git does: that must not pass for a fault of the revision.
    pub fn at(&self, commit: &str) -> anyhow::Result<Revision> {
        let tree = AtCommit {
            tracked: self,
            commit,
            files: RefCell::default(),
            git_failure: RefCell::default(),
            has_manifest: Cell::new(true),
        };
        let compiled = Compiled::load_from(&self.manifest, &tree).map_err(|faults| {
            let lines = faults
                .iter()
                .flat_map(|fault| fault.lines().into_iter().take(1));
            match tree.has_manifest.get() {
                true => Mark::DoesNotCompile(lines.collect()),
                false => Mark::NoManifest,
            }
        });
        let extend = |compiled| {
            self.subject
                .extend(compiled)
                .map_err(|error| Mark::DoesNotCompile(vec![error.to_string()]))
        };
        let (compiled, files) = (compiled.and_then(extend), tree.files.into_inner());
        (tree.git_failure.into_inner()).map_or(Ok(Revision { compiled, files }), Err)
    }

    /// For a file that git never holds, such as a downloaded tokenizer.
    fn read_todays(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = read_bounded(std::fs::File::open(self.repository.root.join(path))?)?;
        if self.told_of.borrow_mut().insert(path.to_owned()) {
            let path = printable(&path.to_string_lossy());
            output::note(&format!(
                "warning: git does not track {path}, so today's copy stands in for it\n"
            ));
        }
        Ok(bytes)
    }

    /// Where the path leads today: a commit to a link's target does not touch the link.
    fn link_target(&self, path: &Path) -> Option<String> {
        let root = self.repository.root.canonicalize().ok()?;
        name_under(&root, &path.canonicalize().ok()?)
    }
}

/// The files of one commit, and what came of asking for them.
struct AtCommit<'a> {
    tracked: &'a Tracked<'a>,
    commit: &'a str,
    files: RefCell<BTreeSet<String>>,
    git_failure: RefCell<Option<anyhow::Error>>,
    has_manifest: Cell<bool>,
}

impl AtCommit<'_> {
    /// `None` if git never holds the path.
    fn entry(&self, path: &Path) -> io::Result<Option<Entry>> {
        let (tracked, repository) = (self.tracked, &self.tracked.repository);
        let on_disk = repository.root.join(path);
        let Some(name) = name_under(&repository.root, &on_disk) else {
            return Ok(None);
        };
        let names = [name.clone()]
            .into_iter()
            .chain(tracked.link_target(&on_disk));
        self.files.borrow_mut().extend(names);
        let is_manifest = path == tracked.manifest;
        match self.ask(repository.entry(self.commit, &name))? {
            Entry::LinkOutOfRepository => Ok(None),
            Entry::Missing if !is_manifest && self.ask(repository.ignores(&name))? => Ok(None),
            Entry::Missing => {
                self.has_manifest.update(|has| has && !is_manifest);
                Err(io::Error::other("it is not in this commit"))
            }
            entry => Ok(Some(entry)),
        }
    }

    fn ask<T>(&self, answer: anyhow::Result<T>) -> io::Result<T> {
        answer.map_err(|failure| {
            self.git_failure.replace(Some(failure));
            io::ErrorKind::Other.into()
        })
    }
}

impl FileTree for AtCommit<'_> {
    fn list(&self, path: &Path, most: usize) -> io::Result<Option<Vec<OsString>>> {
        let repository = &self.tracked.repository;
        let names = match self.entry(path)? {
            None => return Disk.list(&repository.root.join(path), most),
            Some(Entry::Folder(tree)) => self.ask(repository.names(&tree))?,
            Some(_) => return Ok(None),
        };
        Ok(Some(names.into_iter().map(OsString::from).collect()))
    }

    fn read(&self, file: &Path, _: usize) -> io::Result<Vec<u8>> {
        match self.entry(file)? {
            None => self.tracked.read_todays(file),
            Some(Entry::File(bytes)) => Ok(bytes),
            Some(_) => Err(io::ErrorKind::IsADirectory.into()),
        }
    }
}

/// The path as git spells it, if it is below `root`. Its folders need not exist any more.
fn name_under(root: &Path, path: &Path) -> Option<String> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            component => plain.push(component),
        }
    }
    let names = plain.strip_prefix(root).ok()?.iter();
    let names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
    Some(names.join("/")).filter(|name| !name.is_empty() && !name.contains('\0'))
}
