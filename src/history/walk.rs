//! Finds the commits that changed a prompt, and measures it at each.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::git::Commit;
use crate::output;
use crate::parts::{self, PartId, Sizes};
use crate::revision::{Mark, Outcome, Tracked};

#[derive(Default, Serialize)]
pub struct History {
    /// Oldest first.
    pub commits: Vec<Point>,
    /// Whether the limit left earlier commits out.
    pub truncated: bool,
    /// Whether the oldest commit is where a shallow clone ends, so that it may not have changed the prompt.
    pub shallow: bool,
    /// Every path in the repository that one of the commits named.
    #[serde(skip)]
    pub files: BTreeSet<PathBuf>,
}

#[derive(Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub commit: Commit,
    #[serde(flatten)]
    outcome: Outcome<Sizes>,
}

impl Point {
    pub fn sizes(&self) -> Option<&Sizes> {
        match &self.outcome {
            Outcome::Ok(sizes) => Some(sizes),
            Outcome::Marked(_) => None,
        }
    }

    pub fn mark(&self) -> Option<&Mark> {
        match &self.outcome {
            Outcome::Ok(_) => None,
            Outcome::Marked(mark) => Some(mark),
        }
    }
}

impl History {
    /// Compiling a state tells which files it has. The last commit to one of them made that state,
    /// and its parent holds the state before. So files are found that only earlier manifests named.
    pub fn walk(tracked: &Tracked, limit: u32) -> anyhow::Result<Self> {
        let repository = tracked.repository();
        let progress = output::progress("compiling commits", limit as usize);
        let mut history = Self::default();
        let mut files = BTreeSet::new();
        let mut cursor = repository.resolve("HEAD")?;
        while let Some(state) = cursor {
            if history.commits.len() == limit as usize {
                history.truncated = !repository.log(&state, &files, 1)?.is_empty();
                break;
            }
            let revision = tracked.at(&state);
            // A broken manifest may not get as far as naming its files, so the later ones stand in.
            if revision.compiled.is_ok() {
                files.clear();
            }
            files.extend(revision.files);
            history.files.extend(files.iter().cloned());
            if history.commits.is_empty() && !progress.is_hidden() {
                progress.set_length(repository.log(&state, &files, limit)?.len() as u64);
            }
            let Some(commit) = repository.log(&state, &files, 1)?.pop() else {
                break;
            };
            cursor = repository.resolve(&format!("{}^", commit.id))?;
            history.shallow = cursor.is_none() && repository.has_parent(&commit.id)?;
            let outcome = match revision.compiled {
                Ok(compiled) => Outcome::Ok(Sizes::of(&compiled)),
                Err(mark) => Outcome::Marked(mark),
            };
            history.commits.push(Point { commit, outcome });
            progress.inc(1);
            progress.set_length(progress.length().unwrap_or(0).max(progress.position()));
        }
        history.commits.reverse();
        Ok(history)
    }

    /// Why the list does not go back further, if there were earlier commits.
    pub fn cut_short(&self) -> Option<&'static str> {
        let shallow = "This clone is shallow, so the oldest commit stands for all before it; `git fetch --unshallow` gets them.";
        let truncated = "There are earlier commits; raise --limit to see them.";
        (self.shallow.then_some(shallow)).or(self.truncated.then_some(truncated))
    }

    /// The commits that compile.
    pub fn sized(&self) -> Vec<(&Commit, &Sizes)> {
        let points = self.commits.iter();
        points
            .filter_map(|point| Some((&point.commit, point.sizes()?)))
            .collect()
    }

    /// The latest commit's parts, then those that are gone.
    pub fn parts(&self) -> Vec<&PartId> {
        parts::union(self.commits.iter().rev().filter_map(Point::sizes))
    }

    /// For each commit, how all parts together changed since the last one that compiled.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        let mut last = None;
        self.commits.iter().map(move |point| {
            let after = point.sizes().map(|sizes| sizes.totals.all_parts);
            let change = last
                .zip(after)
                .map(|(before, after)| parts::signed(before, after));
            last = after.or(last);
            change.unwrap_or_default()
        })
    }
}
