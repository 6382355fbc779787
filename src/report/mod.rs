//! `report`: one page that shows the cut, and what each request costs.

mod data;
mod requests;
mod source;
mod tables;

use std::path::PathBuf;

use crate::html::{self, Palette};
use crate::output::Out;
use crate::parts::PartKind;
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
    let ids = || report.parts.iter().map(|part| &part.size.id);
    let palette = Palette::new(ids());
    let guides = ids().filter(|id| id.kind == PartKind::Guide).count();
    let summary = html::figures(&[
        (report.whole.tokens, "tokens in the whole prompt"),
        (report.totals.always_sent, "tokens always sent"),
        (report.totals.with_index, "always sent + index"),
        (guides, if guides == 1 { "guide" } else { "guides" }),
    ]);
    let sections = [
        ("Requests", requests::section(report, &palette)),
        ("Parts", tables::parts(report, &palette)),
        ("Prompt", source::section(report, &palette)),
        ("Intents", tables::intents(report, &palette)),
        ("Tools", tables::tools(report, &palette)),
    ];
    html::page(
        &format!("Prompt report: {}", report.source),
        summary,
        &sections,
    )
}
