//! A first manifest for a prompt. Only the author knows which rules most requests can do without,
//! so a section is a guide only if the author chose it.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use promptfold::private::{Counter, O200K_BASE};
use promptfold_build::drafting::Outline;
use promptfold_build::{Compiled, Diagnostic, Faults, File};

use super::labels::{self, Names};
use super::offer::{Offer, Subsection};
use super::placeholders::Placeholders;
use super::sections::Tree;
use super::tools::Tools;
use super::{anchors, engine, prohibitions, unsaved, write};

/// More than anyone would review, and well within the limits of a manifest.
const MOST_OFFERS: usize = 500;
const LISTED_SUBSECTIONS: usize = 40;

/// A manifest that is known to compile.
pub struct Draft {
    pub manifest: String,
    pub compiled: Compiled,
    /// In source order.
    pub offers: Vec<Offer>,
    pub placeholders: Placeholders,
    /// The engine of a template, or why a file that looks like one cannot be taken so.
    pub template: Option<Result<&'static str, String>>,
}

impl Draft {
    /// The manifest at `path` calls the file `source`. The sections with these titles, or `all`, are guides.
    pub fn new(
        file: &Arc<File>,
        source: &str,
        path: &Path,
        titles: &[String],
        all: bool,
    ) -> anyhow::Result<Self> {
        ensure!(
            !file.text().trim().is_empty(),
            "{} is empty",
            file.path().display()
        );
        // A draft that compiles the source alone has its includes, and so the whole outline.
        let uncut = |name| unsaved::compile(path, &write::top(source, Some(name)));
        let engine = engine::recognise(file).map(|name| Ok((name, uncut(name)?)));
        let (template, expanded) = match engine {
            Some(Ok((name, expanded))) => (Some(Ok(name)), Some(expanded)),
            Some(Err(faults)) => (Some(Err(first_line(&faults))), None),
            None => (None, None),
        };
        let own = Outline::of(file)?;
        let outline = expanded.as_ref().map_or(&own, Compiled::outline);
        let tree = Tree::new(outline);
        let chosen = titles.iter().map(|title| tree.find(title));
        let chosen = chosen.collect::<anyhow::Result<Vec<_>>>()?;
        let offers = offers(&tree, expanded.as_ref(), &chosen, all)?;
        let engine = template.clone().and_then(Result::ok);
        let placeholders = if engine.is_some() {
            Placeholders::default()
        } else {
            Placeholders::new(outline)
        };
        let manifest = write::manifest(source, engine, &offers, &placeholders);

        // The manifest is read first, and without includes it names one file, which may be a pipe.
        let unread = Cell::new(Some(manifest.as_str()));
        let read = |_: &Path| Ok(unread.take().unwrap_or(file.text()).into());
        let compiled = match engine {
            Some(_) => unsaved::compile(path, &manifest)?,
            None => Compiled::load_with("draft.toml", &read)?,
        };
        Ok(Self {
            manifest,
            compiled,
            offers,
            placeholders,
            template,
        })
    }
}

fn first_line(faults: &Faults) -> String {
    faults
        .iter()
        .flat_map(Diagnostic::lines)
        .next()
        .unwrap_or_default()
}

fn offers(
    tree: &Tree,
    template: Option<&Compiled>,
    chosen: &[usize],
    all: bool,
) -> anyhow::Result<Vec<Offer>> {
    let (outline, file) = (tree.outline, tree.outline.file());
    let mut ids = tree.offers(chosen)?;
    let limit = format!("--all takes at most {MOST_OFFERS} sections; choose some with --guide");
    ensure!(!all || ids.len() <= MOST_OFFERS, limit);
    ids.sort_by_key(|id| !chosen.contains(id));
    ids.truncate(MOST_OFFERS);
    ids.sort_unstable();

    let lines: Vec<_> = ids.iter().map(|&id| tree.lines(id)).collect();
    let titles: Vec<_> = ids
        .iter()
        .map(|&id| labels::short_title(tree.section(id)))
        .collect();
    let details = labels::keywords(&titles)
        .into_iter()
        .zip(prohibitions::find(outline, &lines));
    let (mut names, tools) = (
        Names::reserving(&["core", "index", "tail", "source"]),
        Tools::new(outline),
    );
    let tokens = |id| O200K_BASE.count(file.text()[file.span_of(tree.lines(id))].trim());
    let subsection = |id: usize| Subsection {
        title: tree.section(id).title.clone(),
        tokens: tokens(id),
    };
    let mut offers = Vec::new();
    for ((id, lines), (keywords, prohibitions)) in ids.into_iter().zip(lines).zip(details) {
        let (section, is_live) = (tree.section(id), all || chosen.contains(&id));
        let anchor = anchors::find(outline, template, lines.clone());
        // In a template, `--all` passes over a section that ends inside a block.
        if anchor.is_none() && (!is_live || template.is_some() && !chosen.contains(&id)) {
            continue;
        }
        let too_alike = || match template {
            Some(_) => format!(
                "no anchor can take `{}` alone, and whole blocks only",
                section.title
            ),
            None => format!(
                "no anchor can tell the section on line {} from its twins",
                lines.start + 1
            ),
        };
        offers.push(Offer {
            anchor: anchor.with_context(too_alike)?,
            name: names.unique(&labels::name(section)),
            title: section.title.clone(),
            summary: labels::summary(tree, id),
            tokens: tokens(id),
            subsections: tree
                .descendants(id)
                .take(LISTED_SUBSECTIONS)
                .map(subsection)
                .collect(),
            tools: tools.of(lines),
            is_live,
            keywords,
            prohibitions,
        });
    }
    Ok(offers)
}
