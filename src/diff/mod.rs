//! `diff`: the working tree against a git revision.

mod growth;
mod markdown;
mod moves;
mod routing;
mod text;
mod titles;

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};
use promptfold_build::Compiled;
use serde::Serialize;

use crate::arguments::wrong_usage;
use crate::git::Commit;
use crate::output::{self, Out};
use crate::parts::{self, PartId, Sizes};
use crate::revision::{Mark, Outcome, Tracked};
use crate::subject::Subject;
use growth::{Limit, Total};
use moves::Move;
use routing::Routing;
use titles::NewTitle;

const EXAMPLES: &str = "\
Examples:
  promptfold diff HEAD -m prompts/assistant.toml
  promptfold diff origin/main -m prompts/assistant.toml --markdown > comment.md
  promptfold diff origin/main -m prompts/assistant.toml --max-growth 5%

A revision that does not compile, or has no manifest, is marked, and passes --max-growth.";
const TOKENIZER_CHANGED: &str = "The tokenizer changed, so the same text may count differently.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The commit, branch or tag to compare with
    #[arg(value_name = "REV")]
    revision: String,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Fail if a total grew by more than N tokens, or N percent. Three are judged, each on its own:
    /// the text that is always sent (core, tail, always-on modules), that with the index, and all parts
    #[arg(long, value_name = "N|N%")]
    max_growth: Option<Limit>,
}

#[derive(Serialize)]
struct Diff<'a> {
    base: Base<'a>,
    tokenizer_changed: bool,
    parts: Vec<PartChange>,
    totals: Vec<Total>,
    max_growth: Option<Limit>,
    moved: Vec<Move<'a>>,
    new_titles: Vec<NewTitle<'a>>,
    routing: Routing,
}

#[derive(Serialize)]
struct Base<'a> {
    revision: &'a str,
    #[serde(flatten)]
    commit: Commit,
    #[serde(flatten)]
    outcome: Outcome<()>,
}

/// In tokens. A side without the part has `None`.
#[derive(Serialize)]
struct PartChange {
    #[serde(flatten)]
    id: PartId,
    before: Option<usize>,
    after: Option<usize>,
}

pub fn run(subject: &Subject, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let manifest = subject.manifest_for("diff")?;
    if args.markdown && out.is_json {
        return Err(wrong_usage("--markdown and --json do not go together").into());
    }
    let tracked = Tracked::find(manifest, subject)?;
    let unknown = || {
        format!(
            "git knows no commit `{}`; a shallow clone may need a `git fetch`",
            args.revision
        )
    };
    let id = tracked
        .repository()
        .resolve(&args.revision)?
        .with_context(unknown)?;
    let commit = tracked
        .repository()
        .log(&id, &BTreeSet::new(), 1)?
        .pop()
        .with_context(unknown)?;
    let new = subject.compile()?;
    let old = tracked.at(&id).compiled;
    // Unlike a fault of that revision, this must not let growth pass.
    if let Err(Mark::Unreadable([cause])) = &old {
        bail!("at {}: {cause}", args.revision);
    }
    let base = Base {
        revision: &args.revision,
        commit,
        outcome: old
            .as_ref()
            .map_or_else(|mark| Outcome::Marked(mark.clone()), |_| Outcome::Ok(())),
    };
    let diff = Diff::new(base, old.as_ref().ok(), &new, args.max_growth);
    match (out.is_json, args.markdown) {
        (true, _) => out.json(&diff),
        (_, true) => markdown::write(&diff, out),
        _ => text::write(&diff, out),
    }?;
    if old.is_err() && args.max_growth.is_some() {
        output::note("warning: --max-growth was not applied: there is nothing to compare with\n");
    }
    let excesses = diff.excesses();
    ensure!(
        excesses.is_empty(),
        "growth past --max-growth: {}",
        excesses.join("; ")
    );
    Ok(())
}

impl<'a> Diff<'a> {
    fn new(
        base: Base<'a>,
        old: Option<&Compiled>,
        new: &'a Compiled,
        limit: Option<Limit>,
    ) -> Self {
        let (before, after) = (old.map(Sizes::of), Sizes::of(new));
        let ids = parts::union([&after].into_iter().chain(&before));
        let parts = ids.into_iter().map(|id| PartChange {
            id: id.clone(),
            before: before.as_ref().and_then(|sizes| sizes.tokens(id)),
            after: after.tokens(id),
        });
        let tokenizer =
            |compiled: &Compiled| compiled.prompt().tables().catalog.tokenizer.vocabulary;
        Self {
            base,
            tokenizer_changed: old.is_some_and(|old| tokenizer(old) != tokenizer(new)),
            parts: parts.collect(),
            totals: growth::totals(
                before.as_ref().map(|sizes| sizes.totals),
                after.totals,
                limit,
            ),
            max_growth: limit,
            moved: old.map(|old| moves::between(old, new)).unwrap_or_default(),
            new_titles: old.map(|old| titles::between(old, new)).unwrap_or_default(),
            routing: old
                .map(|old| Routing::between(old, new))
                .unwrap_or_default(),
        }
    }

    fn excesses(&self) -> Vec<String> {
        let Some(limit) = self.max_growth else {
            return Vec::new();
        };
        let over = self.totals.iter().filter(|total| total.over_limit);
        over.map(|total| total.excess(limit)).collect()
    }

    /// The parts worth a row, and a remark on the others.
    fn changed_parts(&self) -> (Vec<&PartChange>, Option<String>) {
        let changed = self.parts.iter().filter(|part| part.before != part.after);
        let changed: Vec<_> = changed.collect();
        let same = self.parts.len() - changed.len();
        (
            changed,
            (same > 0).then(|| format!("Parts that kept their size: {same}.")),
        )
    }

    /// Before, after, and the change in tokens and in percent.
    fn cells(&self, before: Option<usize>, after: Option<usize>) -> [String; 4] {
        let (from, to) = (before.unwrap_or(0), after.unwrap_or(0));
        let (change, relative) = match (&self.base.outcome, before, after) {
            (Outcome::Marked(_), ..) => Default::default(),
            (_, None, _) => (parts::signed(from, to), "new".to_owned()),
            (.., None) => (parts::signed(from, to), "removed".to_owned()),
            _ => (parts::signed(from, to), growth::relative(from, to)),
        };
        [parts::cell(before), parts::cell(after), change, relative]
    }
}
