//! Drafts a manifest for an existing prompt: sections -> choices -> anchors and hints -> TOML.

mod anchors;
mod choose;
mod fallback;
mod labels;
mod placeholders;
mod prohibitions;
mod sections;
mod tools;
mod vocabulary;
mod write;

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;

use self::anchors::{Anchor, Anchors};
use self::choose::{Choice, Standing};
use self::labels::Names;
use self::placeholders::Placeholders;
use self::sections::Document;
use self::tools::Tools;
use crate::file::read_disk;
use crate::{Compiled, Faults, File};

/// More than anyone would review, and well within the limits of a manifest.
const MOST_GUIDES: usize = 500;

/// A first manifest for a prompt, which is known to compile.
#[derive(Debug)]
#[non_exhaustive]
pub struct Draft {
    /// The manifest, with its comments.
    pub manifest: String,
    /// What it compiles to.
    pub compiled: Compiled,
    /// Its guides, and those that it offers as comments, in source order.
    pub guides: Vec<DraftGuide>,
    /// Whether no section was surely a guide, so that the safest was taken.
    pub is_fallback: bool,
    /// The placeholders that reach the model until their variables are uncommented.
    pub placeholders: Vec<String>,
    /// How many template statements reach the model as text.
    pub statements: usize,
}

/// A guide of a [`Draft`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DraftGuide {
    /// Its name in the manifest.
    pub name: String,
    /// Whether it is cut out. Otherwise it is a comment, and its text stays in the core.
    pub is_live: bool,
    /// The size of its text.
    pub tokens: usize,
    /// How many of its prohibitions are listed as candidates for `keep`.
    pub prohibitions: usize,
}

/// All that is written about one guide.
struct Proposal {
    name: String,
    choice: Choice,
    anchors: Vec<Anchor>,
    summary: String,
    keywords: Vec<String>,
    tools: Vec<String>,
    prohibitions: Vec<String>,
}

impl Draft {
    /// Drafts a manifest for the prompt at `path`, which the manifest will call `source`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read as text, or has no sections.
    pub fn new(path: &Path, source: &str) -> Result<Self, Faults> {
        let unreadable = |cause| Faults::one(format!("cannot read {}: {cause}", path.display()));
        let bytes = read_disk(path).map_err(|error| unreadable(error.to_string()))?;
        let file = File::decode(path, &bytes).map_err(unreadable)?;
        let document = Document::new(&file);
        let proposals = propose(&document).ok_or_else(|| nothing_to_cut(&document))?;
        let placeholders = Placeholders::new(&document);
        let manifest = write::manifest(source, &proposals, &placeholders);

        // The manifest is read first, and names one file.
        let unread = Cell::new(Some(manifest.as_bytes()));
        let read = |_: &Path| Ok(unread.take().unwrap_or(&bytes).to_vec());
        let compiled = Compiled::load_with("draft.toml", &read)?;

        let tokenizer = compiled.ir.tokenizer.tokenizer();
        let count = |lines: &Range<usize>| {
            tokenizer.count(document.text(file.trimmed(lines.clone()))) as usize
        };
        let guides = proposals.iter().map(|proposal| DraftGuide {
            name: proposal.name.clone(),
            is_live: proposal.choice.is_live(),
            tokens: proposal.choice.segments.iter().map(count).sum(),
            prohibitions: proposal.prohibitions.len(),
        });
        Ok(Self {
            guides: guides.collect(),
            is_fallback: proposals
                .iter()
                .any(|proposal| proposal.choice.standing == Standing::Safest),
            placeholders: placeholders
                .variables
                .into_iter()
                .map(|variable| variable.placeholder)
                .collect(),
            statements: placeholders.statements.len(),
            manifest,
            compiled,
        })
    }
}

/// The guides in source order, of which one at least is live.
fn propose(document: &Document) -> Option<Vec<Proposal>> {
    let anchors = Anchors::new(document);
    let anchored = |choice: Choice| {
        let found = choice
            .segments
            .iter()
            .map(|lines| anchors.find(lines.clone()));
        found
            .collect::<Option<Vec<_>>>()
            .map(|found| (choice, found))
    };
    let mut choices = choose::guides(document);
    choices.sort_by_key(|choice| !choice.is_live());
    let mut chosen: Vec<_> = choices
        .into_iter()
        .take(MOST_GUIDES)
        .filter_map(anchored)
        .collect();
    if !chosen.iter().any(|(choice, _)| choice.is_live()) {
        let offers: Vec<&Choice> = chosen.iter().map(|(choice, _)| choice).collect();
        let candidates = fallback::candidates(document, &offers).into_iter();
        let safest = candidates.take(MOST_GUIDES).find_map(anchored)?;
        chosen.retain(|(choice, _)| choice.section != safest.0.section);
        chosen.push(safest);
    }
    chosen.sort_by_key(|(choice, _)| choice.section);

    let (mut names, tools) = (
        Names::reserving(&["core", "index", "tail", "source"]),
        Tools::new(document),
    );
    let proposals = chosen.into_iter().map(|(choice, anchors)| {
        let section = &document.sections[choice.section];
        Proposal {
            name: names.unique(&labels::name(section)),
            summary: labels::summary(document, &choice),
            keywords: labels::keywords(document, section),
            tools: tools.of(&choice.segments),
            prohibitions: prohibitions::find(document, &choice.segments),
            anchors,
            choice,
        }
    });
    let mut proposals: Vec<Proposal> = proposals.collect();
    prohibitions::spare_guides(document, &mut proposals);
    Some(proposals)
}

fn nothing_to_cut(document: &Document) -> Faults {
    let file = document.file;
    let path = file.path().display();
    if file.text().trim().is_empty() {
        return Faults::one(format!("{path} is empty"));
    }
    let message = match document.sections.is_empty() {
        true => format!(
            "{path} has no Markdown heading, XML-style section or 【】 title line to cut at"
        ),
        false => format!("the sections of {path} are too much alike for an anchor to name one"),
    };
    Faults::one(
        message
            + ": add headings, or write the manifest by hand: after `source = \"FILE\"`, give each `[guides.NAME]` \
         `from = \"text of its first line\"` and `to = \"text of the line after it\"` (or `to_end = true`); \
         each text must occur once",
    )
}
