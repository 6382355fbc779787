//! `eval`: how well the router does on labelled queries.

mod score;

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use promptfold_build::{Compiled, Example, File};
use score::{Report, Scores};

use crate::output::{Out, Table, progress};
use crate::subject::Subject;
use crate::words::{percent, shortened};

const EXAMPLES: &str = "\
Examples:
  promptfold eval -m prompts/assistant.toml queries.tsv --min-recall 0.9
  promptfold eval -m prompts/assistant.toml";
const FOLDS: usize = 5;
const SHOWN_CONFUSIONS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Labels and queries as TSV, CSV or JSON Lines. A label is an intent, a skill, a toolset, a tool, or `-` for no guide [default: cross-validate the examples]
    file: Option<PathBuf>,
    /// Fail if recall is below this, given as 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_recall: Option<f64>,
    /// How many misses to print; --json gives all
    #[arg(long, value_name = "N", default_value_t = 20)]
    misses: usize,
}

fn share(text: &str) -> Result<f64, String> {
    let number = crate::arguments::amount(text.trim_end_matches('%'))?;
    let share = if number > 1.0 || text.ends_with('%') {
        number / 100.0
    } else {
        number
    };
    if share <= 1.0 {
        Ok(share)
    } else {
        Err("expected a share, such as 0.9 or 90%".to_owned())
    }
}

pub fn run(subject: &Subject, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let compiled = &subject.compile()?;
    let mut scores = Scores::new(compiled)?;
    match &args.file {
        Some(path) => {
            let file = File::read(path)
                .map_err(|cause| anyhow!("cannot read {}: {cause}", path.display()))?;
            let (examples, skipped) = compiled.parse_examples(&file)?;
            crate::output::diagnostics(&skipped);
            ensure!(
                !examples.is_empty(),
                "{} has no labelled queries",
                path.display()
            );
            let bar = progress("routing", examples.len());
            scores.add(compiled, bar.wrap_iter(examples.iter()))?;
        }
        None => cross_validate(subject, compiled, &mut scores)?,
    }
    let report = scores.report();
    match out.is_json {
        true => out.json(&report)?,
        false => write_report(&report, args, out)?,
    }
    if let Some(least) = args.min_recall {
        let recall = report
            .recall
            .ok_or_else(|| anyhow!("no query has an intent, so there is no recall to test"))?;
        ensure!(
            recall >= least,
            "recall is {}, below {}",
            percent(Some(recall)),
            percent(Some(least))
        );
    }
    Ok(())
}

/// Deals each label's examples out in turn, so that every fold trains on most of every label.
fn cross_validate(
    subject: &Subject,
    compiled: &Compiled,
    scores: &mut Scores,
) -> anyhow::Result<()> {
    ensure!(
        !compiled.examples().is_empty(),
        "the manifest has no examples to cross-validate; give a FILE"
    );
    let mut dealt = HashMap::new();
    let mut deal = |example: &Example| {
        let first = dealt.len();
        *dealt
            .entry(example.intent.clone())
            .and_modify(|next| *next += 1)
            .or_insert(first)
            % FOLDS
    };
    let examples: Vec<(usize, &Example)> = compiled
        .examples()
        .iter()
        .map(|example| (deal(example), example))
        .collect();
    for fold in progress("cross-validating", FOLDS).wrap_iter(0..FOLDS) {
        let of_fold = |is_held_out| {
            examples
                .iter()
                .filter(move |e| (e.0 == fold) == is_held_out)
                .map(|e| e.1)
        };
        scores.add(
            &subject.extend(compiled.retrained(of_fold(false)))?,
            of_fold(true),
        )?;
    }
    Ok(())
}

fn write_report(report: &Report, args: &Args, out: &mut Out) -> std::io::Result<()> {
    let method = if args.file.is_some() {
        String::new()
    } else {
        format!("{FOLDS}-fold cross-validation; ")
    };
    let mut table = Table::new([
        "queries".to_owned(),
        format!(">{}", report.queries),
        format!("{method}{} with an intent", report.in_scope),
    ]);
    let guides = report
        .guides_per_query
        .map_or("-".to_owned(), |mean| format!("{mean:.2}"));
    table.row([
        "recall",
        &percent(report.recall),
        "of those got every guide that their intent needs",
    ]);
    if report.recall_with_mentions != report.recall {
        table.row([
            "with mentions",
            &percent(report.recall_with_mentions),
            "got those, or a mention of their skill",
        ]);
    }
    table.row([
        "top-1",
        &percent(report.top1),
        "had their intent ranked first",
    ]);
    table.row(["guides a query", &guides, ""]);
    table.row(["no guide for `-`", &percent(report.no_guide_rate), ""]);
    table.row([
        "tokens a query",
        &format!("{:.0}", report.tokens_per_query),
        "",
    ]);
    let whole = format!(
        "against the whole prompt's {} tokens, before caching",
        report.whole_tokens
    );
    table.row(["saving", &percent(report.saving), &whole]);
    write!(out, "{table}")?;
    if report.misses.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["most confused", "with", ">times"]);
    for pair in report.confusions.iter().take(SHOWN_CONFUSIONS) {
        table.row([&pair.expected, &pair.got, &pair.times.to_string()]);
    }
    write!(out, "\n{table}")?;
    let mut table = Table::new([&format!("{} misses", report.misses.len()), "got", "query"]);
    for miss in report.misses.iter().take(args.misses) {
        let query = shortened(&miss.query, 100);
        table.row([&miss.expected, &miss.guides.join(", "), &query]);
    }
    write!(out, "\n{table}")
}
