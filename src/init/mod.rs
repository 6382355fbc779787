//! `init`: a first manifest for an existing prompt.

mod anchors;
mod draft;
mod labels;
mod notes;
mod offer;
mod paths;
mod placeholders;
mod prohibitions;
mod sections;
mod tools;
mod write;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use draft::Draft;
use promptfold_build::File;

use crate::output::{self, Out};

const EXAMPLES: &str = "\
Examples:
  promptfold init prompt.md                                 list the sections, all still in the core
  promptfold init prompt.md --guide Refunds --guide Git     make two of them guides
  promptfold init prompt.md --all -o prompts/agent.toml     make each a guide, and write the manifest";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The prompt file, which is only read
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
    let unreadable = |cause| anyhow!("cannot read {}: {cause}", args.source.display());
    let file = File::read(&args.source).map_err(unreadable)?;
    let draft = Draft::new(&file, &source, &args.guide, args.all)?;
    if let Some(path) = &args.output {
        create(path, &draft.manifest)?;
    }
    if out.is_json {
        out.json(&notes::as_json(&draft))?;
    } else if args.output.is_none() {
        out.document(&draft.manifest)?;
    }
    // On a terminal, the notes should follow the draft.
    out.flush()?;
    output::note(&notes::all(&draft, args.output.as_deref()));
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
