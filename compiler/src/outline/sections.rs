//! Where each title's section ends.

use std::ops::Range;

use crate::limits;

/// Ranks are spaced out, so that titles without a level fit between those of headings.
pub(super) const RANKS_PER_LEVEL: usize = 3;

/// How a title is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// A Markdown heading.
    Heading,
    /// What a reader takes for a heading and Markdown does not, such as `##Title`.
    Damaged,
    /// `<name>` to `</name>`.
    Tag,
    /// A tag that shows text, such as `<example>`. No title in it ends a section outside it.
    Sample,
    /// `【Title】` or `[Title]`.
    Brackets,
    /// `TITLE`.
    Capitals,
    /// `**Title**`.
    Bold,
}

/// A title and what stands under it.
#[derive(Clone, Debug)]
pub struct Section {
    /// Without its markup.
    pub title: String,
    /// With its inline markup.
    pub written: String,
    /// How the title is marked.
    pub style: Style,
    /// With its subsections.
    pub lines: Range<usize>,
    /// The first line after its title.
    pub body_start: usize,
    /// The place of the section that holds it, in the same list.
    pub parent: Option<usize>,
    /// A section ends at the next title of its rank or a lower one. A tag ends where it closes.
    pub(super) rank: usize,
}

impl Section {
    pub(super) fn at_level(title: &str, style: Style, lines: Range<usize>, level: usize) -> Self {
        Self {
            title: title.trim().to_owned(),
            written: title.trim().to_owned(),
            style,
            body_start: lines.end,
            lines,
            parent: None,
            rank: level * RANKS_PER_LEVEL,
        }
    }

    pub(super) fn level(&self) -> usize {
        self.rank / RANKS_PER_LEVEL
    }

    /// Whether it runs from an opening tag to a closing one.
    pub fn is_tag(&self) -> bool {
        matches!(self.style, Style::Tag | Style::Sample)
    }
}

/// Gives each title its end. A section never holds half of a tag's block.
/// Fails with a line that is nested too deeply.
pub(super) fn nest(mut all: Vec<Section>, line_count: usize) -> Result<Vec<Section>, usize> {
    // The open sections, outermost first, each with the line where the tag around it closes.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for id in 0..all.len() {
        let (start, rank) = (all[id].lines.start, all[id].rank);
        while open.pop_if(|(_, limit)| *limit <= start).is_some() {}
        let mut limit = open.last().map_or(line_count, |(_, limit)| *limit);
        if open.len() == limits::NESTING {
            return Err(start);
        } else if all[id].is_tag() {
            limit = all[id].lines.end - 1;
        } else {
            all[id].lines.end = limit;
            let mut end = start;
            for place in (0..open.len()).rev() {
                let outer = &mut all[open[place].0];
                match outer.style {
                    Style::Tag => end = outer.lines.start,
                    style if style == Style::Sample || outer.rank < rank => break,
                    _ => {
                        outer.lines.end = end.max(outer.body_start);
                        open.remove(place);
                    }
                }
            }
        }
        open.push((id, limit));
    }
    Ok(all)
}

pub(super) fn link_parents(all: &mut [Section]) {
    let mut open: Vec<usize> = Vec::new();
    for id in 0..all.len() {
        while (open.pop_if(|outer| all[*outer].lines.end <= all[id].lines.start)).is_some() {}
        all[id].parent = open.last().copied();
        open.push(id);
    }
}
