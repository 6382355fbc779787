//! `diff`: the working tree against a git revision.

mod comparison;
mod growth;
mod markdown;
mod moves;
mod routing;
mod sizes;
mod text;
mod titles;

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};

use crate::arguments::wrong_usage;
use crate::output::{self, Out};
use crate::revision::{Mark, Outcome, Tracked};
use crate::subject::Subject;
use comparison::{Base, Diff};
use growth::Limit;

const EXAMPLES: &str = "\
Examples:
  promptfold diff HEAD -m prompts/assistant.toml
  promptfold diff origin/main -m prompts/assistant.toml --markdown > comment.md
  promptfold diff origin/main -m prompts/assistant.toml --max-growth 5%

A revision that does not compile, or has no manifest, is marked, and passes --max-growth.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The commit, branch or tag to compare with
    #[arg(value_name = "REV")]
    revision: String,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Fail if a total grew by more than N tokens, or N percent. Each is judged on its own: the text that is
    /// always sent (core, tail, always-on modules), that with the index, that with the fixed tools too, and all parts
    #[arg(long, value_name = "N|N%")]
    max_growth: Option<Limit>,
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
