//! Finds the commits that changed a prompt, and measures it at each.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::git::Commit;
use crate::output;
use crate::parts::{PartId, Sizes, Totals};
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
    #[serde(flatten)]
    pub step: Option<Step>,
}

/// What changed since the last commit that has sizes.
#[derive(Serialize)]
pub struct Step {
    /// That commit's id.
    since: String,
    /// Its short id, if commits without sizes lie between, as any of them may have made the change.
    #[serde(skip)]
    across_gap: Option<String>,
    /// Of all parts together, in tokens.
    pub change: i64,
    pub grew_most: Option<Growth>,
}

#[derive(Serialize)]
pub struct Growth {
    #[serde(flatten)]
    pub id: PartId,
    pub tokens: usize,
}

impl Step {
    /// From the latest of the earlier commits that has sizes.
    fn to(after: &Sizes, earlier: &[Point]) -> Option<Self> {
        let (gap, point, before) = (earlier.iter().rev().enumerate())
            .find_map(|(gap, point)| Some((gap, point, point.sizes()?)))?;
        let growths = after.ids().filter_map(|id| {
            let tokens = after
                .tokens(id)?
                .checked_sub(before.tokens(id).unwrap_or(0));
            Some((tokens.filter(|&tokens| tokens > 0)?, id))
        });
        Some(Self {
            since: point.commit.id.clone(),
            across_gap: (gap > 0).then(|| point.commit.short_id.clone()),
            change: after.totals.all_parts as i64 - before.totals.all_parts as i64,
            grew_most: growths.max().map(|(tokens, id)| Growth {
                id: id.clone(),
                tokens,
            }),
        })
    }

    pub fn since(&self) -> Option<String> {
        self.across_gap.as_ref().map(|id| format!("since {id}"))
    }
}

/// A heading, and its total.
type Column = (&'static str, fn(&Totals) -> usize);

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
            history.commits.push(Point {
                commit,
                outcome,
                step: None,
            });
            progress.inc(1);
            progress.set_length(progress.length().unwrap_or(0).max(progress.position()));
        }
        history.commits.reverse();
        for place in 0..history.commits.len() {
            let (earlier, rest) = history.commits.split_at_mut(place);
            rest[0].step = rest[0].sizes().and_then(|sizes| Step::to(sizes, earlier));
        }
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

    /// The totals that the list of commits shows.
    pub fn columns(&self) -> Vec<Column> {
        let always_paid: Column = match self.sized().iter().any(|(_, sizes)| sizes.has_tools()) {
            true => (">+ index, tools", |totals| totals.with_tools),
            false => (">+ index", |totals| totals.with_index),
        };
        vec![
            (">Always sent", |totals| totals.always_sent),
            always_paid,
            (">All parts", |totals| totals.all_parts),
        ]
    }
}
