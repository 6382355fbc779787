//! `report`: one page that shows the cut, and what each request costs.

mod catalog;
mod data;
mod requests;
mod source;
mod tables;

use std::path::PathBuf;

use crate::html::{self, Palette};
use crate::output::Out;
use crate::subject::Subject;
use data::Report;

const EXAMPLES: &str = "\
Examples:
  promptfold report -o sample.html
  promptfold report -m prompts/assistant.toml -o report.html
  promptfold report -m prompts/assistant.toml --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write the page to this file, with or without --json [default: stdout]
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
}

pub fn run(subject: &Subject, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let compiled = subject.compile()?;
    let report = Report::new(&compiled);
    let inputs = Vec::from_iter(compiled.inputs().iter().cloned().chain(subject.inputs()));
    match &args.output {
        Some(path) => html::save(&page(&report), path, &inputs)?,
        None if !out.is_json => out.document(&page(&report))?,
        None => {}
    }
    if out.is_json {
        out.json(&report)?;
    }
    Ok(())
}

fn page(report: &Report) -> String {
    let palette = Palette::new(report.sizes.ids());
    let summary = html::figures(&[
        (report.whole.total(), "tokens in the whole prompt"),
        (report.totals.always_sent, "tokens always sent"),
        (
            report.totals.with_tools,
            "with the index and the fixed tools",
        ),
    ]);
    let sections = [
        ("Costs", Some(tables::costs(report))),
        ("Requests", Some(requests::section(report, &palette))),
        ("Parts", Some(tables::parts(report, &palette))),
        ("Skills", catalog::skills(report)),
        ("Tools", catalog::tools(report, &palette)),
        ("Intents", tables::intents(report, &palette)),
        ("Prompt", source::section(report, &palette)),
    ];
    let title = format!("Prompt report: {}", report.source);
    html::page(&title, summary, &sections)
}
