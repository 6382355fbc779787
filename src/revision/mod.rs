//! A prompt as it was at a commit.

mod files;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use promptfold_build::{Compiled, printable};
use serde::Serialize;

use crate::git::Repository;
use crate::subject::{Subject, Version};
use files::{AtCommit, Commits, Found};

/// Why a revision has no sizes.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", content = "faults", rename_all = "snake_case")]
pub enum Mark {
    NoManifest,
    /// With a line for each fault.
    DoesNotCompile(Vec<String>),
    /// Git could not give one of its files, and this line says why.
    Unreadable([String; 1]),
}

impl Mark {
    /// Reads on from a revision's name.
    pub fn predicate(&self) -> &'static str {
        match self {
            Self::NoManifest => "has no manifest",
            Self::DoesNotCompile(_) => "does not compile",
            Self::Unreadable(_) => "cannot be read",
        }
    }

    pub fn faults(&self) -> &[String] {
        match self {
            Self::NoManifest => &[],
            Self::DoesNotCompile(faults) => faults,
            Self::Unreadable(cause) => cause,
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
    pub files: BTreeSet<PathBuf>,
}

/// A manifest in a repository.
pub struct Tracked<'a> {
    subject: &'a Subject<'a>,
    commits: Commits,
    manifest: PathBuf,
    head: Option<String>,
}

impl<'a> Tracked<'a> {
    pub fn find(manifest: &Path, subject: &'a Subject) -> anyhow::Result<Self> {
        let (repository, manifest) = Repository::holding(manifest)?;
        Ok(Self {
            subject,
            head: repository.resolve("HEAD")?,
            commits: Commits::new(repository),
            manifest,
        })
    }

    pub fn repository(&self) -> &Repository {
        &self.commits.repository
    }

    pub fn at(&self, commit: &str) -> Revision {
        let tree = self.commits.at(commit);
        let compiled = self.compile(&tree);
        let failure = tree.failure.into_inner();
        Revision {
            compiled: failure.map_or(compiled, |cause| Err(Mark::Unreadable([cause]))),
            files: tree.asked.into_inner(),
        }
    }

    fn compile(&self, tree: &AtCommit) -> Result<Compiled, Mark> {
        if let Ok(Found::Missing | Found::Untracked(_)) = tree.find(&self.manifest) {
            return Err(Mark::NoManifest);
        }
        let compiled = Compiled::load_from(&self.manifest, tree).map_err(|faults| {
            let lines = faults
                .iter()
                .flat_map(|fault| fault.lines().into_iter().take(1));
            Mark::DoesNotCompile(lines.collect())
        })?;
        self.subject
            .extend_revision(compiled, &|path| self.version(tree, path))
            .map_err(|error| Mark::DoesNotCompile(vec![printable(&error.to_string())]))
    }

    /// Which version of a path that an option names belongs to a commit.
    fn version<'t>(&self, tree: &'t AtCommit, path: &Path) -> Version<'t> {
        let path = std::path::absolute(path).unwrap_or(path.to_owned());
        let holds = |tree: &AtCommit| {
            matches!(tree.find(&path), Ok(Found::File { .. } | Found::Folder(..)))
        };
        if holds(tree) {
            Version::In(tree, path)
        } else if self.head.iter().any(|head| holds(&self.commits.at(head))) {
            Version::Absent
        } else {
            self.commits.tell_untracked(&path);
            Version::Today
        }
    }
}
