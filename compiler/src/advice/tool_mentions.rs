//! Tools that one guide tells the model to use, while only other guides list them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use regex::Match;

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::file::Text;
use crate::ir::{Guide, Ir};
use crate::prose;
use crate::slice::Owner;

/// One entry of a guide's `tools`.
struct Listing<'a> {
    guide: &'a Guide,
    name: &'a Text,
    has_args: bool,
}

struct Listings<'a> {
    by_stem: HashMap<&'a str, Vec<Listing<'a>>>,
    stem_lengths: BTreeSet<usize>,
}

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let listings = Listings::new(ir);
    for guide in ir.guides.iter().filter(|guide| !guide.is_skill()) {
        let is_at_hand =
            |it: &&Listing| ir.comes_with(Owner::Guide(guide.id), Owner::Guide(it.guide.id));
        let mut mentions = BTreeMap::<&str, (&Listing, Vec<Range<usize>>)>::new();
        for stretch in guide.body.spans() {
            let text = &guide.body.file.text()[stretch.clone()];
            for word in prose::identifiers(text) {
                let found = listings.answering(word.as_str());
                // An entry with `args` claims some calls of a tool, not the tool.
                if let Some(&listing) = found.iter().find(|listing| !listing.has_args)
                    && !found.iter().any(is_at_hand)
                    && is_tool_mention(text, word, listing)
                {
                    let (_, spans) = mentions
                        .entry(listing.name)
                        .or_insert((listing, Vec::new()));
                    spans.push(stretch.start + word.start()..stretch.start + word.end());
                }
            }
        }
        for (listing, spans) in mentions.into_values() {
            warn(ir, guide, listing, &spans, report);
        }
    }
}

/// Whether the word is meant as a tool to call: neither prose, nor a tool that is ruled out here.
fn is_tool_mention(text: &str, word: Match, listing: &Listing) -> bool {
    let (name, after) = (word.as_str(), &text[word.end()..]);
    let before = prose::just_before(text, word.start());
    let is_code = prose::is_compound(name)
        || name.contains('.')
        || (name.contains('-') && name == listing.name.value)
        || (before.ends_with('`') && after.starts_with('`'))
        || ["(", " tool ", " tool.", " tool,", " 工具", "工具"]
            .iter()
            .any(|sign| after.starts_with(sign));
    let mut clauses = before.rsplit(['\n', '.', ',', ';', ':', '。', '，', '；', '！', '（']);
    is_code
        && !clauses
            .next()
            .is_some_and(|clause| prose::PROHIBITION.is_match(clause))
}

fn warn(ir: &Ir, guide: &Guide, listing: &Listing, spans: &[Range<usize>], report: &mut Reporter) {
    let (source, part, other) = (
        &guide.body.file,
        quoted(&guide.name),
        quoted(&listing.guide.name),
    );
    let tool = quoted(&source.text()[spans[0].clone()]);
    let message =
        format!("guide {part} names the tool {tool}, which is listed only in guide {other}");
    let help = format!(
        "a call of it does not bring these rules: add {} to this guide's `tools`, or {other} to its `requires`",
        quoted(listing.name),
    );
    let note = match spans.len() {
        1 => String::new(),
        count => format!("the first of {count} mentions"),
    };
    (report.warn(Advice::UnlistedTool, message))
        .at(source, spans[0].clone(), note)
        .at(&ir.manifest, listing.name.span.clone(), "it is listed here")
        .help(help);
}

impl<'a> Listings<'a> {
    fn new(ir: &'a Ir) -> Self {
        let mut by_stem = HashMap::<_, Vec<_>>::new();
        for guide in &ir.guides {
            for tool in &guide.tools {
                let (name, has_args) = (&tool.name, tool.args.is_some());
                by_stem.entry(tool.stem()).or_default().push(Listing {
                    guide,
                    name,
                    has_args,
                });
            }
        }
        let stem_lengths = by_stem.keys().map(|stem| stem.len()).collect();
        Self {
            by_stem,
            stem_lengths,
        }
    }

    /// The entries that answer for an ASCII name, longest first.
    fn answering(&self, name: &str) -> Vec<&Listing<'a>> {
        let mut found = Vec::new();
        for &length in self.stem_lengths.range(1..=name.len()).rev() {
            let (stem, rest) = name.split_at(length);
            let answers = |listing: &&Listing| {
                rest.is_empty() || rest.starts_with('.') || listing.name.ends_with('*')
            };
            found.extend(self.by_stem.get(stem).into_iter().flatten().filter(answers));
        }
        found
    }
}
