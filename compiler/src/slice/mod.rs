//! From the source and its anchors to the core, the guides and the tail.

mod anchors;
mod excerpt;
mod keep;
mod lead_ins;
mod misses;
mod owner;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use anchors::Anchors;
pub(crate) use excerpt::Excerpt;
pub use keep::kept_lines;
pub(crate) use owner::Owner;

use crate::diagnostic::{Reporter, quoted};
use crate::file::{At, File, Text};
use crate::ids::GuideId;
use crate::input::manifest::{self, Anchor};
use crate::input::{GuideFile, Input, Origin};
use crate::outline::Outline;
use crate::template::Expansion;

/// The prompt file, and what is left of it without the guides.
#[derive(Debug)]
pub(crate) struct Source {
    /// For a template, its expanded text.
    pub file: Arc<File>,
    pub outline: Outline,
    /// By line.
    pub owners: Vec<Owner>,
    pub core: Excerpt,
    pub tail: Excerpt,
}

pub(crate) struct CutGuide {
    pub name: Text,
    pub keys: manifest::Guide,
    pub origin: Origin,
    /// Empty if its anchor is at fault.
    pub body: Excerpt,
}

pub(crate) struct Slices {
    pub source: Source,
    /// In source order, then those that are files.
    pub guides: Vec<CutGuide>,
}

struct Segment {
    owner: Owner,
    /// The owner, as a message names it.
    label: String,
    lines: At<Range<usize>>,
}

/// `None` if the source has no outline.
pub(crate) fn cut(
    input: &Input,
    template: Option<&Expansion>,
    report: &mut Reporter,
) -> Option<Slices> {
    let (file, scopes) = (
        template.map_or(&input.source, |it| &it.file),
        template.map(|it| &it.scopes),
    );
    let mut outline = Outline::new(scopes.map_or(file, |it| &it.view), report)?;
    if let Some(scopes) = scopes {
        outline.end_sections(|lines| scopes.section_end(lines));
    }
    let anchors = Anchors::new(file, &outline, scopes, input.manifest.anchors());
    let (mut guides, mut segments) = find_segments(input, &anchors, report);
    check_edges(&anchors, &segments, report);
    drop_overlaps(file, &mut segments, report);

    let mut owners = vec![Owner::Core; file.line_count()];
    for segment in &segments {
        owners[segment.lines.value.clone()].fill(segment.owner);
    }
    let core = keep::apply(&input.manifest.keep, &anchors, &mut owners, report);
    let mut tail = Excerpt::new(file, 0..0);
    for Segment { owner, lines, .. } in &segments {
        let excerpt = match owner {
            Owner::Guide(id) => &mut guides[id.0].body,
            _ => &mut tail,
        };
        excerpt.push(lines.value.clone().filter(|&line| owners[line] == *owner));
    }
    for segment in &segments {
        if matches!(segment.owner, Owner::Guide(id) if guides[id.0].body.text.is_empty()) {
            (report.error(&segment.lines.span, format!("{} is empty", segment.label)))
                .at_line(file, segment.lines.start, "it starts here")
                .help("its lines are all blank, or kept in the core by `keep`, which takes a lead-in or a title together with all that is under it");
        }
    }
    let bodies = guides.iter().map(|guide| &guide.body);
    check_lossless(file, bodies.chain([&core, &tail]), report);
    let source = Source {
        file: Arc::clone(file),
        outline,
        owners,
        core,
        tail,
    };
    guides.extend(
        input
            .guide_files
            .iter()
            .map(|guide| whole_file(guide, report)),
    );
    Some(Slices { source, guides })
}

fn whole_file(guide: &GuideFile, report: &mut Reporter) -> CutGuide {
    let GuideFile {
        name, keys, file, ..
    } = guide;
    let body = Excerpt::new(file, guide.body_line..file.line_count());
    if keys.own_anchor(name).is_some() || !keys.segments.is_empty() {
        (report.error(
            &name.span,
            format!("guide {} has both `file` and an anchor", quoted(name)),
        ))
        .help("a file is sent whole; anchors cut the source");
    } else if body.text.is_empty() {
        (report.error(&name.span, format!("guide {} is empty", quoted(name)))).at_line(
            file,
            0,
            "this file has no text to send",
        );
    }
    CutGuide {
        name: name.clone(),
        keys: keys.clone(),
        origin: guide.origin.clone(),
        body,
    }
}

/// The guides, still without their text, and all segments. Both are in source order.
fn find_segments(
    input: &Input,
    anchors: &Anchors,
    report: &mut Reporter,
) -> (Vec<CutGuide>, Vec<Segment>) {
    let mut found = Vec::new();
    for (name, keys) in input
        .manifest
        .guides
        .iter()
        .filter(|it| it.1.file.is_none())
    {
        let label = format!("guide {}", quoted(name));
        let lines: Vec<_> = (guide_anchors(name, keys, report).iter())
            .flat_map(|anchor| anchors.resolve(&label, anchor, report))
            .collect();
        let (name, keys, body) = (name.clone(), keys.clone(), Excerpt::new(anchors.file, 0..0));
        found.push((
            CutGuide {
                name,
                keys,
                origin: Origin::Source,
                body,
            },
            label,
            lines,
        ));
    }
    found.sort_by_cached_key(|(.., lines)| lines.iter().map(|lines| lines.start).min());

    let (mut guides, mut segments) = (Vec::new(), Vec::new());
    let mut add = |owner, label: &str, lines| {
        let label = label.to_owned();
        segments.push(Segment {
            owner,
            label,
            lines,
        });
    };
    for (guide, label, lines) in found {
        let owner = Owner::Guide(GuideId(guides.len()));
        lines.into_iter().for_each(|it| add(owner, &label, it));
        guides.push(guide);
    }
    let tails = input.manifest.tail.0.iter();
    let tails = tails.flat_map(|anchor| anchors.resolve("the tail", anchor, report));
    tails.for_each(|lines| add(Owner::Tail, "the tail", lines));
    segments.sort_by_key(|segment| (segment.lines.start, segment.lines.end));
    (guides, segments)
}

fn guide_anchors(name: &Text, keys: &manifest::Guide, report: &mut Reporter) -> Vec<At<Anchor>> {
    let problem = match (keys.own_anchor(name), keys.segments.as_slice()) {
        (Some(own), []) => return vec![own],
        (Some(_), _) => "both an anchor and `segments`",
        (None, []) => "no anchor",
        (None, segments) => return segments.to_vec(),
    };
    let fault = report.error(&name.span, format!("guide {} has {problem}", quoted(name)));
    fault.help("give it one of `heading`, `tag`, `from` with `to`, `segments`, or `file`");
    Vec::new()
}

/// Half of a fence or a comment would hide whatever is sent after it.
fn check_edges(anchors: &Anchors, segments: &[Segment], report: &mut Reporter) {
    let markdown = &anchors.outline.markdown;
    for Segment { label, lines, .. } in segments {
        for cut in [lines.start, lines.end] {
            let halved = [
                ("code fence", markdown.fence(cut)),
                ("comment", markdown.comment(cut)),
            ];
            for (what, inside) in halved {
                if let Some(inside) = inside.filter(|inside| inside.start < cut) {
                    (report.error(&lines.span, format!("{label} cuts inside a {what}")))
                        .at_line(anchors.file, cut, "the cut is before this line")
                        .at_line(anchors.file, inside.start, format!("the {what} opens here"))
                        .help(format!("move the anchor out of the {what}, or close it"));
                }
            }
        }
    }
}

/// Reports and removes each segment that starts inside an earlier one.
fn drop_overlaps(file: &Arc<File>, segments: &mut Vec<Segment>, report: &mut Reporter) {
    segments.dedup_by(|later, earlier| {
        let overlaps = later.lines.start < earlier.lines.end;
        if overlaps {
            let (this, other) = (&later.label, &earlier.label);
            (report.error(&later.lines.span, format!("{this} overlaps {other}")))
                .also(&earlier.lines.span, "the other anchor")
                .at_line(file, earlier.lines.start, format!("{other} starts here"))
                .at_line(file, later.lines.start, format!("{this} starts inside it"))
                .help("a line has one owner: end the first segment earlier, and use `requires` to share rules");
        }
        overlaps
    });
}

/// The proof that nothing was lost: the parts and the source have the same non-blank lines,
/// equally often. It reads only their final text, so it does not rest on the cutting above.
fn check_lossless<'a>(
    file: &'a File,
    parts: impl Iterator<Item = &'a Excerpt>,
    report: &mut Reporter,
) {
    let texts = parts.map(|part| (part.text.as_str(), -1));
    let mut balance: HashMap<&str, i64> = HashMap::new();
    for (text, sign) in texts.chain([(file.text(), 1)]) {
        for line in text.split('\n').filter(|line| !line.trim().is_empty()) {
            *balance.entry(line).or_default() += sign;
        }
    }
    if let Some((line, _)) = balance.into_iter().filter(|entry| entry.1 != 0).min() {
        let message = format!("the line {} was lost or repeated in slicing", quoted(line));
        (report.fault(message)).help("this is a bug in promptfold; please report it");
    }
}
