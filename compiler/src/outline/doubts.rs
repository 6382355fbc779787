//! Places where a reader may see a section end, while the parser goes on.

use std::collections::HashSet;
use std::ops::Range;

use super::fences;
use super::markdown::{Markdown, parse_tag};
use super::sections::Section;
use super::tags::TagLine;
use crate::file::File;
use crate::prose::{is_rule, pattern};

#[derive(Debug)]
pub(crate) struct Doubt {
    /// Where a reader would end the section.
    pub line: usize,
    /// Sections of this level and deeper end there.
    level: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    /// The line reads as a heading, but is none.
    Heading,
    /// The line is inside a fence that may lack its end, as the line `flaw` shows.
    Fence { start: usize, flaw: usize },
    /// The line closes a tag that is never opened.
    Unopened,
    /// The line opens a block, and the block that starts at `start` is never closed.
    Unclosed { start: usize },
}

impl Doubt {
    pub(super) fn ends(&self, heading: &Section) -> bool {
        match self.cause {
            Cause::Unclosed { start } => start < heading.lines.start,
            _ => self.level <= heading.level(),
        }
    }
}

/// Sorted by line.
pub(super) fn find(
    file: &File,
    markdown: &Markdown,
    tags: &[TagLine],
    damaged: &[Section],
) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut add = |line, level, cause| doubts.push(Doubt { line, level, cause });
    for heading in damaged {
        add(heading.lines.start, heading.level(), Cause::Heading);
    }
    for (fence, flaw) in fences::suspects(&markdown.fences) {
        let start = fence.lines.start;
        for line in fence.lines.clone() {
            if let Some(level) = ending_level(file, line) {
                add(line, level, Cause::Fence { start, flaw });
            }
        }
    }
    let is_stray = |tag: &&TagLine| tag.is_alone && tag.closes && tag.partner.is_none();
    if tags.iter().any(|tag| is_stray(&tag)) {
        let opening = pattern(r"<[^\s</>]+");
        let opened: HashSet<&str> = opening
            .find_iter(file.text())
            .map(|it| &it.as_str()[1..])
            .collect();
        for tag in tags
            .iter()
            .filter(is_stray)
            .filter(|tag| !opened.contains(&*tag.name))
        {
            add(tag.line, 0, Cause::Unopened);
        }
    }
    let mut unclosed = None;
    for tag in tags.iter().filter(|tag| tag.is_alone && !tag.is_sample()) {
        if tag.partner.is_none() && !tag.closes {
            unclosed = Some(tag.line);
        } else if let Some(start) = unclosed.take().filter(|_| !tag.closes) {
            add(tag.line, 0, Cause::Unclosed { start });
        }
    }
    doubts.sort_by_key(|doubt| doubt.line);
    doubts
}

/// The level of the sections that a line could end, if it stood outside code and comments.
fn ending_level(file: &File, line: usize) -> Option<usize> {
    let (text, below) = (file.line(line).trim(), file.line(line + 1));
    if parse_tag(text).is_some_and(|(_, closes)| closes) || text.starts_with("<h") {
        Some(0)
    } else if is_rule(below) && !text.is_empty() {
        Some(if below.starts_with('=') { 1 } else { 2 })
    } else {
        Some(hashes(text)).filter(|&level| level > 0)
    }
}

/// Leaves out what stands at a section's end but belongs to the next: its opening tag, or a
/// whole section that is commented out.
pub(super) fn trim_end(section: &mut Section, file: &File, markdown: &Markdown, tags: &[TagLine]) {
    let (level, is_followed) = (section.level(), section.lines.end < file.line_count());
    let is_section = |comment: &&Range<usize>| {
        let text = file.text()[file.span_of((*comment).clone())].trim();
        let inside = text
            .strip_prefix("<!--")
            .and_then(|rest| rest.strip_suffix("-->"));
        inside.is_some_and(|text| (1..=level).contains(&hashes(text.trim_start())))
    };
    let is_unclosed = |line| {
        let tag = tags.get(tags.partition_point(|tag| tag.line < line));
        tag.is_some_and(|tag| {
            tag.line == line && tag.is_alone && !tag.closes && tag.partner.is_none()
        })
    };
    while !section.is_tag()
        && let Some(last) = (section.body_start..section.lines.end).rfind(|&it| !file.is_blank(it))
    {
        section.lines.end = match markdown.comment(last).filter(is_section) {
            Some(comment) => comment.start,
            None if is_followed && is_unclosed(last) => last,
            None => return,
        };
    }
}

fn hashes(text: &str) -> usize {
    text.len() - text.trim_start_matches('#').len()
}
