//! The structure of one file, as its reader sees it: sections, code, comments and paragraphs.
//!
//! CommonMark decides what it can. Where a reader may see an end that it does not, there is a
//! [`Doubt`]. Ranges are of lines, counted from 0, unless they say otherwise.

mod comments;
mod doubts;
mod fences;
mod markdown;
mod sections;
mod tags;
mod titles;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use doubts::{Cause, Doubt};
pub(crate) use markdown::{Block, BlockKind, Markdown, front_matter, parse_tag};
pub use sections::{Section, Style};
pub(crate) use tags::TagLine;

use crate::diagnostic::{Faults, Reporter};
use crate::file::File;
use crate::limits;

/// The structure of a file.
#[derive(Debug)]
pub struct Outline {
    pub(crate) file: Arc<File>,
    pub(crate) markdown: Markdown,
    pub(crate) tags: Vec<TagLine>,
    /// What a `heading` anchor takes. Only headings and tags end these sections.
    pub(crate) headings: Vec<Section>,
    /// The section of every title, however it is marked, in source order.
    pub sections: Vec<Section>,
    /// By the line where a section may end.
    doubts: Vec<Doubt>,
}

impl Outline {
    /// `None` if the file is nested too deeply, which is reported.
    pub(crate) fn new(file: &Arc<File>, report: &mut Reporter) -> Option<Self> {
        let too_deep = |line| {
            let limit = limits::NESTING;
            let message = format!("lists, quotes or tags are nested past the limit of {limit}");
            report.fault(message).at_line(file, line, "");
        };
        Self::read(file).map_err(too_deep).ok()
    }

    /// The outline of a file that no manifest names yet.
    ///
    /// # Errors
    ///
    /// If the file is nested too deeply.
    pub fn of(file: &Arc<File>) -> Result<Self, Faults> {
        let mut report = Reporter::new(file);
        Self::new(file, &mut report).ok_or_else(|| report.take_faults())
    }

    fn read(file: &Arc<File>) -> Result<Self, usize> {
        let markdown = Markdown::new(file)?;
        let tags = tags::find(file, &markdown);
        let marked = titles::marked(&markdown, &tags);
        let damaged = titles::damaged(file, &markdown, &marked);
        let all = titles::all(file, &markdown, &marked, &damaged);

        let mut headings = sections::nest(marked, file.line_count())?;
        headings.retain(|section| section.style == Style::Heading);
        sections::link_parents(&mut headings);
        let mut sections = sections::nest(all, file.line_count())?;
        sections::link_parents(&mut sections);
        for section in headings.iter_mut().chain(&mut sections) {
            doubts::trim_end(section, file, &markdown, &tags);
        }
        Ok(Self {
            file: Arc::clone(file),
            doubts: doubts::find(file, &markdown, &tags, &damaged),
            markdown,
            tags,
            headings,
            sections,
        })
    }

    /// Ends the section of each title where `end` says, given its lines.
    pub(crate) fn end_sections(&mut self, end: impl Fn(&Range<usize>) -> usize) {
        for list in [&mut self.headings, &mut self.sections] {
            for section in list.iter_mut().filter(|section| !section.is_tag()) {
                section.lines.end = end(&section.lines);
            }
            sections::link_parents(list);
        }
    }

    /// The first reason to think that a reader would end this heading's section earlier.
    pub(crate) fn doubt(&self, heading: &Section) -> Option<&Doubt> {
        let first = (self.doubts).partition_point(|doubt| doubt.line < heading.body_start);
        (self.doubts[first..].iter())
            .take_while(|doubt| doubt.line < heading.lines.end)
            .find(|doubt| doubt.ends(heading))
    }

    /// The sections that hold a line, innermost first.
    pub(crate) fn sections_around(&self, line: usize) -> impl Iterator<Item = &Section> {
        let started = self.sections.partition_point(|it| it.lines.start <= line);
        let parent = |section: &&Section| section.parent.map(|id| &self.sections[id]);
        std::iter::successors(self.sections[..started].last(), parent)
            .filter(move |section| section.lines.contains(&line))
    }

    /// The headings that answer to each title, as written or without its markup.
    pub(crate) fn headings_by_title(&self) -> HashMap<&str, Vec<&Section>> {
        let mut headings = HashMap::<_, Vec<_>>::new();
        for heading in &self.headings {
            for title in BTreeSet::from([&*heading.written, &*heading.title]) {
                headings.entry(title).or_default().push(heading);
            }
        }
        headings
    }

    /// Whether the heading stands under these titles, outermost first. `skips` allows others between.
    pub(crate) fn is_under(&self, heading: &Section, parents: &[String], skips: bool) -> bool {
        let parent = |heading: &&Section| heading.parent.map(|id| &self.headings[id]);
        let mut ancestors = std::iter::successors(parent(&heading), parent);
        parents.iter().rev().all(|title| {
            let has_title = |it: &Section| it.written == title.trim() || it.title == title.trim();
            match skips {
                true => ancestors.any(has_title),
                false => ancestors.next().is_some_and(has_title),
            }
        })
    }

    /// The shortest `heading` anchor that takes exactly these lines.
    pub fn heading_path(&self, lines: &Range<usize>) -> Option<Vec<String>> {
        let heading = self.headings.iter().find(|it| it.lines == *lines)?;
        let title =
            Some(&heading.written).filter(|it| (1..=limits::PHRASE_BYTES).contains(&it.len()))?;
        let rivals = (self.headings.iter()).filter(|it| it.written == *title || it.title == *title);
        let (mut path, mut parent) = (Vec::new(), heading.parent);
        while rivals
            .clone()
            .filter(|it| self.is_under(it, &path, false))
            .nth(1)
            .is_some()
        {
            let above = &self.headings[parent?];
            path.insert(0, above.written.clone());
            parent = above.parent;
        }
        path.push(title.clone());
        Some(path)
    }

    /// The `tag` anchor that takes exactly these lines.
    pub fn tag_name(&self, lines: &Range<usize>) -> Option<String> {
        let alone = self.tags.iter().filter(|tag| tag.is_alone);
        let name = &alone.clone().find(|tag| tag.line == lines.start)?.name;
        let places = alone
            .filter(|tag| tag.name == *name)
            .map(|tag| (tag.line, tag.closes));
        (places.eq([(lines.start, false), (lines.end - 1, true)])).then(|| name.clone())
    }

    /// The file that it is of.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Whether a byte is in a code fence or in inline code.
    pub fn is_code(&self, offset: usize) -> bool {
        self.markdown.is_code(&self.file, offset)
    }

    /// Whether a line is in a code fence, a comment or the front matter.
    pub fn is_verbatim(&self, line: usize) -> bool {
        self.markdown.is_verbatim(line)
    }

    /// The paragraph, outermost list item or code block that holds a line.
    pub fn block(&self, line: usize) -> Range<usize> {
        (self.markdown.block(line)).map_or(line..line + 1, |block| block.lines.clone())
    }
}
