//! The files of one commit, found as a checkout would find them: through links and submodules.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use promptfold::private::skills::{Disk, FileTree};
use promptfold_build::printable;

use crate::git::{Mode, Repository, Store, Tree};
use crate::output;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What all commits share. Paths are relative to the repository's root.
pub struct Commits {
    pub repository: Repository,
    /// The repository's own under the empty path, and each submodule's.
    stores: RefCell<HashMap<PathBuf, Store>>,
    ignored: OnceCell<BTreeSet<PathBuf>>,
    told_of: RefCell<BTreeSet<PathBuf>>,
}

impl Commits {
    pub fn new(repository: Repository) -> Self {
        Self {
            repository,
            stores: RefCell::default(),
            ignored: OnceCell::new(),
            told_of: RefCell::default(),
        }
    }

    pub fn at<'a>(&'a self, commit: &'a str) -> AtCommit<'a> {
        AtCommit {
            commits: self,
            commit,
            asked: RefCell::default(),
            failure: OnceCell::new(),
        }
    }

    fn with_store<T>(
        &self,
        folder: &Path,
        ask: impl FnOnce(&mut Store) -> io::Result<T>,
    ) -> io::Result<T> {
        let root = self.repository.root.join(folder);
        match self.stores.borrow_mut().entry(folder.to_owned()) {
            Entry::Occupied(store) => ask(store.into_mut()),
            Entry::Vacant(place) => ask(place.insert(Store::open(Repository { root })?)),
        }
    }

    /// Whether something is at this path today, which git ignores.
    fn ignores(&self, path: &Path) -> bool {
        let ignored = || self.ignored.get_or_init(|| self.repository.ignored());
        self.repository.root.join(path).exists()
            && path.ancestors().any(|path| ignored().contains(path))
    }

    /// Says once that a file, or a folder with all that is in it, is read as it is today.
    pub fn tell_untracked(&self, path: &Path) {
        let mut told_of = self.told_of.borrow_mut();
        if !path.ancestors().any(|path| told_of.contains(path)) {
            told_of.insert(path.to_owned());
            let path = path.strip_prefix(&self.repository.root).unwrap_or(path);
            let path = printable(&path.to_string_lossy());
            output::note(&format!(
                "warning: git does not track {path}, so today's copy stands in for it\n"
            ));
        }
    }
}

/// What a path leads to.
pub enum Found {
    Folder(PathBuf, Rc<Tree>),
    File {
        /// The submodule that has it, or the empty path.
        repository: PathBuf,
        commit: String,
        /// In that repository.
        path: String,
        id: String,
    },
    /// What git never holds, such as a downloaded tokenizer, with its absolute path.
    Untracked(PathBuf),
    Missing,
}

pub struct AtCommit<'a> {
    commits: &'a Commits,
    commit: &'a str,
    /// The paths that were looked for, with the links and submodules on the way.
    pub asked: RefCell<BTreeSet<PathBuf>>,
    /// Git's first failure, which must not pass for a fault of the prompt.
    pub failure: OnceCell<String>,
}

impl AtCommit<'_> {
    /// The path is absolute, or relative to the repository's root.
    pub fn find(&self, path: &Path) -> io::Result<Found> {
        self.follow(path, MOST_LINKS)
    }

    fn follow(&self, path: &Path, links_left: usize) -> io::Result<Found> {
        let root = &self.commits.repository.root;
        let absolute = without_dots(&root.join(path));
        let Ok(path) = absolute.strip_prefix(root) else {
            return Ok(Found::Untracked(absolute));
        };
        let (mut repository, mut commit) = (PathBuf::new(), self.commit.to_owned());
        let mut tree = self.ask(&repository, path, |store| store.tree(&commit))?;
        let (mut here, mut names) = (PathBuf::new(), path.iter());
        while let Some(name) = names.next() {
            here.push(name);
            let Some((mode, id)) = tree.get(&*name.to_string_lossy()).cloned() else {
                // Earlier commits may have had a link or a submodule on the way.
                self.asked.borrow_mut().insert(here);
                return Ok(match self.commits.ignores(path) {
                    true => Found::Untracked(absolute),
                    false => Found::Missing,
                });
            };
            let rest = names.as_path();
            if mode != Mode::Folder {
                self.asked.borrow_mut().insert(here.clone());
            }
            match mode {
                Mode::Folder => {}
                Mode::Submodule => (repository, commit) = (here.clone(), id.clone()),
                Mode::Link if links_left == 0 => return Err(io::Error::other("its links loop")),
                Mode::Link => {
                    let target = self.ask(&repository, path, |store| store.object(&id))?;
                    here.pop();
                    let target = here.join(&*String::from_utf8_lossy(&target));
                    return self.follow(&target.join(rest), links_left - 1);
                }
                Mode::File if !rest.as_os_str().is_empty() => return Ok(Found::Missing),
                Mode::File => {
                    let names = here.iter().skip(repository.iter().count());
                    let path = Vec::from_iter(names.map(|name| name.to_string_lossy())).join("/");
                    return Ok(Found::File {
                        repository,
                        commit,
                        path,
                        id,
                    });
                }
            }
            tree = self.ask(&repository, path, |store| store.tree(&id))?;
        }
        self.asked.borrow_mut().insert(here.clone());
        Ok(Found::Folder(here, tree))
    }

    fn ask<T>(
        &self,
        repository: &Path,
        path: &Path,
        ask: impl FnOnce(&mut Store) -> io::Result<T>,
    ) -> io::Result<T> {
        let answer = self.commits.with_store(repository, ask);
        answer.inspect_err(|cause| {
            // The next commit gets new processes, in case one has stopped.
            self.commits.stores.borrow_mut().remove(repository);
            let hint = match repository.as_os_str().is_empty() {
                true => "a checkout filter may have failed".to_owned(),
                false => format!(
                    "the submodule {} may need `git submodule update --init`, or a `git fetch`",
                    repository.display()
                ),
            };
            let failure = format!("cannot read {}: {cause}; {hint}", path.display());
            self.failure.get_or_init(|| printable(&failure));
        })
    }
}

impl FileTree for AtCommit<'_> {
    fn list(&self, path: &Path, most: usize) -> io::Result<Option<Vec<OsString>>> {
        let commits = self.commits;
        match self.find(path)? {
            Found::Folder(folder, tree) => {
                let today = Disk.list(&commits.repository.root.join(&folder), most);
                let ignored = today.ok().flatten().into_iter().flatten().filter(|name| {
                    !tree.contains_key(&*name.to_string_lossy())
                        && commits.ignores(&folder.join(name))
                });
                let names = tree.keys().map(OsString::from).chain(ignored);
                Ok(Some(names.collect()))
            }
            Found::File { .. } => Ok(None),
            Found::Untracked(path) => {
                let names = Disk.list(&path, most)?;
                Ok(names.inspect(|_| commits.tell_untracked(&path)))
            }
            Found::Missing => Err(missing()),
        }
    }

    fn read(&self, file: &Path, most: usize) -> io::Result<Vec<u8>> {
        match self.find(file)? {
            Found::File {
                repository,
                commit,
                path,
                id,
            } => self.ask(&repository, file, |store| store.file(&commit, &path, &id)),
            Found::Folder(..) => Err(io::ErrorKind::IsADirectory.into()),
            Found::Untracked(path) => Disk
                .read(&path, most)
                .inspect(|_| self.commits.tell_untracked(&path)),
            Found::Missing => Err(missing()),
        }
    }

    fn real_path(&self, folder: &Path) -> io::Result<PathBuf> {
        match self.find(folder)? {
            Found::Folder(path, _) => Ok(self.commits.repository.root.join(path)),
            Found::Untracked(path) => Disk.real_path(&path),
            _ => Err(missing()),
        }
    }
}

fn missing() -> io::Error {
    io::Error::other("it is not in this commit")
}

/// Works on the names alone, since the folders need not exist any more.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            component => plain.push(component),
        }
    }
    plain
}
