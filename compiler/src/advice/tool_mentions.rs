//! Tools that one guide tells the model to use, while only other guides list them.

use std::collections::BTreeMap;
use std::ops::Range;

use regex::Match;

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::file::Text;
use crate::ir::{Guide, Ir, ToolNames};
use crate::prose;
use crate::slice::Owner;

/// One entry of a guide's `tools`.
struct Listing<'a> {
    guide: &'a Guide,
    name: &'a Text,
    has_args: bool,
}

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let listings = ir.guides.iter().flat_map(|guide| {
        guide.tools.iter().map(move |tool| Listing {
            guide,
            name: &tool.name,
            has_args: tool.args.is_some(),
        })
    });
    let listings: Vec<Listing> = listings.collect();
    let names = ToolNames::new(listings.iter().map(|listing| listing.name.as_str()));
    for guide in ir.guides.iter().filter(|guide| !guide.is_skill()) {
        let is_at_hand =
            |it: &&Listing| ir.comes_with(Owner::Guide(guide.id), Owner::Guide(it.guide.id));
        let mut mentions = BTreeMap::<&str, (&Listing, Vec<Range<usize>>)>::new();
        for stretch in guide.body.spans() {
            let text = &guide.body.file.text()[stretch.clone()];
            for word in prose::identifiers(text) {
                let found: Vec<&Listing> = names
                    .answering(word.as_str())
                    .into_iter()
                    .map(|place| &listings[place])
                    .collect();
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
