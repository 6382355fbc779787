//! `history`: each part's size over the git log.

mod chart;
mod page;
mod walk;

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use promptfold_build::{Compiled, read_bounded};

use crate::output::{self, Out, Table};
use crate::revision::Tracked;
use crate::subject::Subject;
use crate::{html, parts};
use walk::History;

const EXAMPLES: &str = "\
Examples:
  promptfold history -m prompts/assistant.toml
  promptfold history -m prompts/assistant.toml --limit 100 -o history.html

It lists the commits that changed the manifest or a file that it named at the time, oldest first.
A merge counts as one commit. One that does not compile, or has no manifest, is marked.";
/// So that a table fits a terminal.
const COMMITS_ACROSS: usize = 8;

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
        html::save(&page::page(&name, &history), path, &inputs)?;
    }
    match out.is_json {
        true => out.json(&history)?,
        false => write_tables(&history, out)?,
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

fn write_tables(history: &History, out: &mut Out) -> io::Result<()> {
    let mut table = Table::new([
        "commit",
        "date",
        ">always sent",
        ">all parts",
        ">change",
        "subject",
    ]);
    for (point, change) in history.commits.iter().zip(history.changes()) {
        let (commit, totals) = (&point.commit, point.sizes().map(|sizes| sizes.totals));
        let subject = match point.mark() {
            Some(mark) => format!("[{}] {}", mark.predicate(), commit.subject),
            None => commit.subject.clone(),
        };
        table.row([
            &commit.short_id,
            &commit.date,
            &parts::cell(totals.map(|totals| totals.always_sent)),
            &parts::cell(totals.map(|totals| totals.all_parts)),
            &change,
            &subject,
        ]);
    }
    write!(out, "{table}")?;
    for point in &history.commits {
        if let Some(fault) = point.mark().and_then(|mark| mark.faults().first()) {
            writeln!(out, "\nAt {}: {fault}", point.commit.short_id)?;
        }
    }

    let (ids, sized) = (history.parts(), history.sized());
    for block in sized.chunks(COMMITS_ACROSS) {
        let commits = block
            .iter()
            .map(|(commit, _)| format!(">{}", commit.short_id));
        let mut table = Table::new(["tokens".to_owned()].into_iter().chain(commits));
        for id in &ids {
            let cells = block.iter().map(|(_, sizes)| parts::cell(sizes.tokens(id)));
            table.row([id.name.clone()].into_iter().chain(cells));
        }
        write!(out, "\n{table}")?;
    }
    Ok(())
}
