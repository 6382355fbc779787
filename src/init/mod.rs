//! `init`: a first manifest for an existing prompt.

mod anchors;
mod draft;
mod engine;
mod labels;
mod notes;
mod offer;
mod paths;
mod placeholders;
mod prohibitions;
mod sections;
mod skills;
mod tools;
mod unsaved;
mod write;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use draft::Draft;
use promptfold_build::File;

use crate::arguments::wrong_usage;
use crate::output::{self, Out};

const EXAMPLES: &str = "\
Examples:
  promptfold init prompt.md                                 list the sections, all still in the core
  promptfold init prompt.md --guide Refunds --guide Git     make two of them guides
  promptfold init prompt.md --all -o prompts/agent.toml     make each a guide, and write the manifest
  promptfold init skills                                    make a guide of each skill in a folder";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The prompt file, or a folder of Agent Skills; it is only read
    source: PathBuf,
    /// Make a guide of the section with this title, or with "Parent > Title"
    #[arg(long, value_name = "TITLE")]
    guide: Vec<String>,
    /// Make a guide of every section, those on safety too
    #[arg(long)]
    all: bool,
    /// Write the manifest to this file, which must not exist yet [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let source = match &args.output {
        Some(manifest) => paths::source_from(manifest, &args.source)?,
        None => paths::as_text(&args.source)?.to_owned(),
    };
    let output = args.output.as_deref();
    let path = output.unwrap_or(Path::new("draft.toml"));
    let (manifest, json, notes) = if args.source.is_dir() {
        if !args.guide.is_empty() {
            return Err(wrong_usage(
                "--guide takes a section of a prompt file; in a folder, every skill is a guide",
            )
            .into());
        }
        let draft = skills::draft(&source, path)?;
        (draft.manifest, draft.json, draft.notes)
    } else {
        let unreadable = |cause| anyhow!("cannot read {}: {cause}", args.source.display());
        let file = File::read(&args.source).map_err(unreadable)?;
        let draft = Draft::new(&file, &source, path, &args.guide, args.all)?;
        (
            draft.manifest.clone(),
            notes::as_json(&draft),
            notes::about(&draft),
        )
    };
    if let Some(path) = output {
        create(path, &manifest)?;
    }
    if out.is_json {
        out.json(&json)?;
    } else if output.is_none() {
        out.document(&manifest)?;
    }
    // On a terminal, the notes should follow the draft.
    out.flush()?;
    output::note(&format!("\n{notes}\n\n{}\n", notes::next_steps(output)));
    Ok(())
}

fn create(path: &Path, text: &str) -> anyhow::Result<()> {
    let failure = || format!("cannot write {}", path.display());
    let mut file = match fs::File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!(
                "{} already exists, and init never overwrites a file",
                path.display()
            )
        }
        file => file.with_context(failure)?,
    };
    // Half a draft would block the next attempt.
    let written = file
        .write_all(text.as_bytes())
        .inspect_err(|_| _ = fs::remove_file(path));
    written.with_context(failure)
}
