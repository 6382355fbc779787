//! `history`: each part's size over the git log.

mod chart;
mod page;
mod series;
mod walk;

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use promptfold_build::{Compiled, read_bounded};

use crate::html;
use crate::output::{self, Out, Table};
use crate::revision::Tracked;
use crate::subject::Subject;
use crate::words::{cell, shortlist};
use series::Series;
use walk::History;

const EXAMPLES: &str = "\
Examples:
  promptfold history -m prompts/assistant.toml
  promptfold history -m prompts/assistant.toml --limit 100 -o history.html

It lists the commits that changed the manifest or a file that it named at the time, oldest first.
A merge counts as one commit. One that does not compile, or has no manifest, is marked.";
/// So that a table fits a terminal.
const COMMITS_ACROSS: usize = 8;
/// Past this, a table has only the parts that changed most.
const MOST_PARTS: usize = 40;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many of the latest commits to compile
    #[arg(short = 'n', long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    limit: u32,
    /// Also write a page with a stacked area chart to this file
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
}

pub fn run(subject: &Subject, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let manifest = subject.manifest_for("history")?;
    let tracked = Tracked::find(manifest, subject)?;
    subject.check_exclusions()?;
    let history = History::walk(&tracked, args.limit)?;
    ensure!(
        !history.commits.is_empty(),
        "no commit has {}; check the path, or commit it first",
        manifest.display()
    );
    let series = Series::all(&history);
    if let Some(path) = &args.output {
        let mut inputs = todays_inputs(manifest);
        inputs.extend(
            history
                .files
                .iter()
                .map(|name| tracked.repository().root.join(name)),
        );
        inputs.extend(subject.inputs());
        let name = manifest.file_name().unwrap_or_default().to_string_lossy();
        html::save(&page::page(&name, &history, &series), path, &inputs)?;
    }
    match out.is_json {
        true => out.json(&history)?,
        false => write_commits(&history, out).and_then(|()| write_parts(&history, &series, out))?,
    }
    if let Some(remark) = history.cut_short() {
        out.flush()?;
        output::note(&format!("{remark}\n"));
    }
    Ok(())
}

/// The files that the working tree's manifest names, whether or not it compiles.
fn todays_inputs(manifest: &Path) -> Vec<PathBuf> {
    let inputs = RefCell::new(Vec::new());
    let _ = Compiled::load_with(manifest, &|path| {
        inputs.borrow_mut().push(path.to_owned());
        read_bounded(std::fs::File::open(path)?)
    });
    inputs.into_inner()
}

fn write_commits(history: &History, out: &mut Out) -> io::Result<()> {
    let columns = history.columns();
    let totals = columns.iter().map(|(heading, _)| *heading);
    let headings = ["commit", "date"].into_iter().chain(totals);
    let headings = headings.chain([">change", "grew most", "subject"]);
    let mut table = Table::new(headings.map(str::to_lowercase));
    for point in &history.commits {
        let (commit, step) = (&point.commit, point.step.as_ref());
        let totals = columns
            .iter()
            .map(|(_, total)| cell(point.sizes().map(|it| total(&it.totals))));
        let change = step
            .filter(|it| it.change != 0)
            .map(|it| format!("{:+}", it.change));
        let most = step.and_then(|step| step.grew_most.as_ref());
        let most = most.map(|most| format!("{} +{}", most.id, most.tokens));
        let growth = Vec::from_iter(most.into_iter().chain(step.and_then(|it| it.since())));
        let subject = match point.mark() {
            Some(mark) => format!("[{}] {}", mark.predicate(), commit.subject),
            None => commit.subject.clone(),
        };
        let cells = [commit.short_id.clone(), commit.date.clone()]
            .into_iter()
            .chain(totals);
        table.row(cells.chain([change.unwrap_or_default(), growth.join(" "), subject]));
    }
    write!(out, "{table}")?;
    for point in &history.commits {
        if let Some(fault) = point.mark().and_then(|mark| mark.faults().first()) {
            writeln!(out, "\nAt {}: {fault}", point.commit.short_id)?;
        }
    }
    Ok(())
}

fn write_parts(history: &History, series: &[Series], out: &mut Out) -> io::Result<()> {
    let (sized, are_many) = (history.sized(), series.len() > MOST_PARTS);
    for (first, block) in (0..)
        .step_by(COMMITS_ACROSS)
        .zip(sized.chunks(COMMITS_ACROSS))
    {
        let columns = first..first + block.len();
        let worthy = series
            .iter()
            .filter(|part| !are_many || part.changes_in(columns.clone()));
        let (shown, others) = shortlist(worthy.collect(), MOST_PARTS, |part| part.movement());
        if shown.is_empty() {
            continue;
        }
        let commits = block.iter().map(|(it, _)| format!(">{}", it.short_id));
        let mut table = Table::new(["tokens".to_owned()].into_iter().chain(commits));
        for part in shown {
            let cells = part.tokens[columns.clone()]
                .iter()
                .map(|&tokens| cell(tokens));
            table.row([part.id.to_string()].into_iter().chain(cells));
        }
        if !others.is_empty() {
            table.row([format!("and {} more", others.len())]);
        }
        write!(out, "\n{table}")?;
    }
    match are_many {
        true => writeln!(
            out,
            "\nOf {} parts, a table has those that changed in it. --json and the page have all.",
            series.len()
        ),
        false => Ok(()),
    }
}
