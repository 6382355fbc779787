//! Holds rules in the core, with all that they need to mean what they meant.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::anchors::Anchors;
use super::excerpt::Excerpt;
use super::lead_ins::{LeadIns, is_item, is_lead_in, is_negative};
use super::owner::Owner;
use crate::diagnostic::{Reporter, quoted};
use crate::file::{File, Text, holding};
use crate::ids::GuideId;
use crate::outline::{Outline, Section, Style};
use crate::prose::PROHIBITION;

/// Gives the core the lines that `keep` names, and returns the core.
pub(super) fn apply(
    texts: &[Text],
    anchors: &Anchors,
    owners: &mut [Owner],
    report: &mut Reporter,
) -> Excerpt {
    let file = anchors.file;
    if texts.is_empty() {
        return Excerpt::new(
            file,
            (0..owners.len()).filter(|&it| owners[it] == Owner::Core),
        );
    }
    let keeper = Keeper::new(anchors.outline, owners);
    let mut kept = Vec::new();
    for text in texts {
        let lines = lines_with(anchors, text, report).into_iter();
        let lines = lines.filter(|&line| owners[line] != Owner::Core);
        kept.extend(lines.map(|line| keeper.needed_by(line)));
    }
    kept.sort_by_key(|lines| (lines.start, Reverse(lines.end)));
    kept.dedup_by(|inner, outer| inner.end <= outer.end);
    for lines in &kept {
        owners[lines.clone()].fill(Owner::Core);
    }
    let core = keeper.core(file, owners, &kept);
    // A template's lines stay in the order in which they are printed.
    let moved = core
        .copies
        .windows(2)
        .find(|pair| pair[0].0.start > pair[1].0.start);
    if let Some([item, lead_in]) = moved.filter(|_| anchors.scopes.is_some()) {
        (report.fault("this kept item would join the list of another lead-in"))
            .at(file, item.0.clone(), "")
            .at(file, lead_in.0.clone(), "the lead-in")
            .help("also keep a paragraph that stands before it in its guide, or move it in the template");
    }
    core
}

/// For each text, what `keep` would take out of guides with these lines.
pub fn kept_lines(
    outline: &Outline,
    guides: &[Range<usize>],
    texts: &[&str],
) -> Vec<Vec<Range<usize>>> {
    let mut owners = vec![Owner::Core; outline.file.line_count()];
    for (id, lines) in guides.iter().enumerate() {
        owners[lines.clone()].fill(Owner::Guide(GuideId(id)));
    }
    let keeper = Keeper::new(outline, &owners);
    let of_text = |text: &&str| {
        let lines = find(&outline.file, text).into_iter();
        let lines = lines.filter(|&line| owners[line] != Owner::Core);
        let mut kept: Vec<_> = lines.map(|line| keeper.needed_by(line)).collect();
        kept.dedup();
        kept
    };
    texts.iter().map(of_text).collect()
}

/// The lines that have this text, however it is wrapped.
fn find(file: &File, text: &str) -> Vec<usize> {
    let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
    let pattern = regex::Regex::new(&words.join(r"\s+")).ok();
    let places = pattern.iter().flat_map(|it| it.find_iter(file.text()));
    let mut lines: Vec<usize> = places.flat_map(|it| file.lines_of(it.range())).collect();
    lines.retain(|&line| !file.is_blank(line));
    lines.dedup();
    lines
}

fn lines_with(anchors: &Anchors, text: &Text, report: &mut Reporter) -> Vec<usize> {
    if !report.is_phrase("`keep` text", text, &text.span) {
        return Vec::new();
    }
    let mut lines = find(anchors.file, text);
    if lines.is_empty() {
        // A template's statement may stand in the middle of it.
        lines = find(&anchors.outline.file, text);
    }
    if lines.is_empty() {
        let what = format!("the `keep` text {}", quoted(text));
        let fault = anchors.misses.missing_text(&text.span, &what, text, report);
        fault.help("if the rule was reworded, copy the new text into `keep`");
    }
    lines
}

struct Keeper<'a> {
    outline: &'a Outline,
    lead_ins: LeadIns,
    /// The runs of lines that had one owner before anything was kept.
    runs: Vec<Range<usize>>,
    /// The first lines of the sections whose titles forbid what stands under them.
    negative: HashSet<usize>,
}

impl<'a> Keeper<'a> {
    fn new(outline: &'a Outline, owners: &[Owner]) -> Self {
        let mut end = 0;
        let runs = owners.chunk_by(|a, b| a == b).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        let negative = outline
            .sections
            .iter()
            .filter(|section| is_negative(section));
        Self {
            outline,
            lead_ins: LeadIns::new(outline),
            runs: runs.collect(),
            negative: negative.map(|section| section.lines.start).collect(),
        }
    }

    /// The lines that go to the core with this one. They never reach past its segment.
    fn needed_by(&self, line: usize) -> Range<usize> {
        let (file, markdown) = (&self.outline.file, &self.outline.markdown);
        let segment = holding(&self.runs, line, |run| run)
            .cloned()
            .unwrap_or_default();
        let mut lines = markdown
            .comment(line)
            .cloned()
            .unwrap_or_else(|| self.outline.block(line));
        let is_own_ban = PROHIBITION.is_match(file.line(line));
        let brings = |section: &&Section| {
            let Range { start, end } = section.lines;
            let is_title = line < section.body_start || (section.is_tag() && line + 1 == end);
            // The guide's own title gives its topic, which `keep` says that the rule is not bound to.
            let introduces = start > segment.start && is_lead_in(section);
            let forbids = self.negative.contains(&start) && !is_own_ban;
            let is_shown = section.style == Style::Sample;
            start >= segment.start && (is_title || introduces || forbids || is_shown)
        };
        let mut widen =
            |other: &Range<usize>| lines = lines.start.min(other.start)..lines.end.max(other.end);
        self.lead_ins.group(line).into_iter().for_each(&mut widen);
        for section in self.outline.sections_around(line).filter(brings) {
            widen(&section.lines);
            self.lead_ins
                .group(section.lines.start)
                .into_iter()
                .for_each(&mut widen);
        }
        // Its blank line goes with it, so that it stays a paragraph of its own.
        let is_set_off = |line| line < file.line_count() && file.is_blank(line);
        lines.end += usize::from(is_set_off(lines.end) && is_set_off(lines.start.wrapping_sub(1)));
        lines.start.max(segment.start)..lines.end.min(segment.end)
    }

    /// The core's lines in source order, except that a kept list item which would join the list
    /// of a foreign lead-in stands before that lead-in.
    fn core(&self, written: &Arc<File>, owners: &[Owner], kept: &[Range<usize>]) -> Excerpt {
        let (outline, file) = (self.outline, &self.outline.file);
        let is_item_at = |line| {
            outline
                .markdown
                .block(line)
                .is_some_and(|it| is_item(outline, it))
        };
        let is_bare_item = |lines: &&Range<usize>| {
            is_item_at(lines.start)
                && self
                    .lead_ins
                    .group(lines.start)
                    .is_none_or(|it| it.start == lines.start)
        };
        // Each line with the one that it stands before, if it has moved.
        let mut lines: Vec<(Option<usize>, usize)> = Vec::new();
        // Where an item would have to go after the lines so far, and at each earlier line.
        let (mut landing, mut landings) = (None, HashMap::new());
        for line in (0..owners.len()).filter(|&line| owners[line] == Owner::Core) {
            if holding(kept, line, |lines| lines)
                .filter(is_bare_item)
                .is_some()
            {
                let is_own = |start: &usize| {
                    outline
                        .sections_around(line)
                        .any(|it| it.lines.start == *start)
                };
                lines.push((landing.filter(|start| !is_own(start)), line));
                continue;
            }
            lines.push((None, line));
            if !file.is_blank(line) {
                landings.extend(landing.map(|landing| (line, landing)));
                let is_open = is_item_at(line)
                    || file
                        .line(line)
                        .trim_end_matches([' ', '*'])
                        .ends_with([':', '：']);
                let lead_in = self
                    .lead_ins
                    .group(line)
                    .filter(|_| is_open)
                    .map(|it| it.start);
                let starts = outline.sections_around(line).map(|it| it.lines.start);
                let start = starts
                    .filter(|start| self.negative.contains(start))
                    .last()
                    .or(lead_in);
                landing = start.map(|start| landings.get(&start).copied().unwrap_or(start));
            }
        }
        lines.sort_by_key(|&(before, line)| (before.unwrap_or(line), before.is_none()));
        let mut core = Excerpt::new(written, 0..0);
        for run in lines.chunk_by(|a, b| a.0 == b.0) {
            core.push(run.iter().map(|entry| entry.1));
        }
        core
    }
}
