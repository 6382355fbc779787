//! Prompts of any size, from the sample's own lines.

use std::fmt::Write;
use std::path::Path;

use promptfold_build::{Compiled, Faults};

/// The text of each file.
pub struct Files {
    source: String,
    manifest: String,
}

impl Files {
    pub fn new(guides: usize, guide_bytes: usize) -> Self {
        let sample = include_str!("../../prompts/assistant.md").lines();
        let mut lines = sample
            .filter(|line| line.starts_with("- ") && !line.contains('$'))
            .cycle();
        let mut rules = |source: &mut String| {
            let end = source.len() + guide_bytes;
            while source.len() < end {
                let _ = writeln!(source, "{}", lines.next().unwrap_or_default());
            }
        };
        let mut source = String::new();
        // A conversation always has the index, which has a line for each guide.
        let chars = 26_000.max(guides * 40);
        let mut manifest = format!(
            "source = 'p.md'\n[budget]\nmax_chars = {chars}\nmax_tokens = {}\n[slots.skills]\n",
            chars * 15 / 26
        );
        rules(&mut source);
        for n in 0..guides {
            let _ = writeln!(source, "\n## Topic {n}\n");
            rules(&mut source);
            let _ = writeln!(
                manifest,
                "[guides.g{n}]\nheading = 'Topic {n}'\ntools = ['tool_{n}']"
            );
            let _ = writeln!(
                manifest,
                "[intents.g{n}]\nkeywords = ['key{n}', '词{n}号']\npatterns = ['\\bid{n}-\\d+']"
            );
            let _ = writeln!(
                manifest,
                "examples = ['please handle thing{n} for me', 'what about thing{n} today']"
            );
        }
        Self { source, manifest }
    }

    pub fn compile(&self) -> Result<Compiled, Faults> {
        let read = |path: &Path| {
            Ok(if path == "p.md" {
                &self.source
            } else {
                &self.manifest
            }
            .clone()
            .into())
        };
        Compiled::load_with("p.toml", &read)
    }
}
