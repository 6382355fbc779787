//! The structure of a prompt: Markdown headings, XML-style blocks, code and paragraphs.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::file::File;

/// A heading's section.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub level: usize,
    /// As written, and without inline markup. An anchor may give either.
    pub title: String,
    pub plain_title: String,
    /// With its subsections.
    pub lines: Range<usize>,
    pub parent: Option<usize>,
}

/// `<name>` or `</name>`, alone on its line.
#[derive(Clone, Debug)]
pub(crate) struct TagLine {
    pub name: String,
    pub line: usize,
    pub closes: bool,
    /// The line of the other tag of its pair.
    pub partner: Option<usize>,
}

/// Ranges are of lines, counted from 0, unless they say otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub front_matter: Range<usize>,
    pub headings: Vec<Heading>,
    pub tags: Vec<TagLine>,
    pub fences: Vec<Range<usize>>,
    /// In bytes.
    pub code_spans: Vec<Range<usize>>,
    /// For each line, the innermost list item, else the paragraph or fence, that it belongs to.
    blocks: Vec<Range<usize>>,
}

impl Outline {
    pub fn new(file: &File) -> Self {
        let mut outline = Self {
            front_matter: front_matter(file),
            blocks: (0..file.line_count()).map(|line| line..line + 1).collect(),
            ..Self::default()
        };
        outline.read_markdown(file);
        outline.read_tags(file);
        outline.close_sections(file.line_count());
        outline
    }

    /// The headings that answer to each title, as written or without its markup.
    pub fn headings_by_title(&self) -> HashMap<&str, Vec<&Heading>> {
        let mut headings = HashMap::<_, Vec<_>>::new();
        for heading in &self.headings {
            for title in BTreeSet::from([&*heading.title, &*heading.plain_title]) {
                headings.entry(title).or_default().push(heading);
            }
        }
        headings
    }

    /// Whether the heading stands under these titles, outermost first. `skips` allows others between.
    pub fn is_under(&self, heading: &Heading, parents: &[String], skips: bool) -> bool {
        let parent_of = |heading: &Heading| heading.parent.map(|id| &self.headings[id]);
        let mut ancestors = std::iter::successors(parent_of(heading), |heading| parent_of(heading));
        parents.iter().rev().all(|title| {
            let has_title = |h: &Heading| h.title == title.trim() || h.plain_title == title.trim();
            if skips {
                ancestors.any(has_title)
            } else {
                ancestors.next().is_some_and(has_title)
            }
        })
    }

    /// The paragraph, list item or code block that holds a line.
    pub fn block(&self, line: usize) -> Range<usize> {
        self.blocks.get(line).cloned().unwrap_or(line..line)
    }

    /// The code fence that holds a line.
    pub fn fence(&self, line: usize) -> Option<&Range<usize>> {
        let next = self.fences.partition_point(|fence| fence.end <= line);
        self.fences.get(next).filter(|fence| fence.contains(&line))
    }

    /// Whether a byte is in a code fence or in inline code.
    pub fn is_code(&self, file: &File, offset: usize) -> bool {
        let next = self.code_spans.partition_point(|span| span.end <= offset);
        self.code_spans
            .get(next)
            .is_some_and(|span| span.contains(&offset))
            || self.fence(file.line_of(offset)).is_some()
    }

    /// The text with the same offsets, but without what misleads CommonMark: it reads front matter
    /// as a heading, and takes all that follows a tag for HTML.
    fn markdown(&self, file: &File) -> String {
        let mut markdown = String::with_capacity(file.text().len() + 1);
        for number in 0..file.line_count() {
            let line = file.line(number);
            if self.front_matter.contains(&number) || parse_tag(line).is_some() {
                markdown.push_str(&" ".repeat(line.len()));
            } else if line.trim_start().starts_with('<') {
                markdown.push_str(&line.replacen('<', "x", 1));
            } else {
                markdown.push_str(line);
            }
            markdown.push('\n');
        }
        markdown
    }

    fn read_markdown(&mut self, file: &File) {
        let markdown = self.markdown(file);
        let (mut items, mut quotes) = (0_usize, 0_usize);
        // The bytes of the title of the heading that is being read, and its plain text.
        let mut title: Option<(Option<Range<usize>>, String)> = None;
        for (event, span) in Parser::new(&markdown).into_offset_iter() {
            let lines = || file.lines_of(span.start..markdown[..span.end].trim_end().len());
            if let Some((written, plain)) = &mut title
                && !matches!(event, Event::End(TagEnd::Heading(_)))
            {
                let start = written.as_ref().map_or(span.start, |so_far| so_far.start);
                *written = Some(start..span.end);
                if let Event::Text(text) | Event::Code(text) = &event {
                    plain.push_str(text);
                }
            }
            match event {
                Event::Start(Tag::Item) => {
                    items += 1;
                    self.set_block(lines());
                }
                Event::End(TagEnd::Item) => items -= 1,
                Event::Start(Tag::BlockQuote(_)) => quotes += 1,
                Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
                Event::Start(Tag::CodeBlock(kind)) => {
                    if matches!(kind, CodeBlockKind::Fenced(_)) {
                        self.fences.push(lines());
                    }
                    if items == 0 {
                        self.set_block(lines());
                    }
                }
                Event::Start(Tag::Paragraph) if items == 0 => self.set_block(lines()),
                Event::Code(_) => self.code_spans.push(span),
                Event::Start(Tag::Heading { .. }) if items + quotes == 0 => {
                    self.set_block(lines());
                    title = Some(Default::default());
                }
                Event::End(TagEnd::Heading(level)) => {
                    if let Some((written, plain_title)) = title.take() {
                        let written = written.and_then(|span| file.text().get(span));
                        self.headings.push(Heading {
                            level: level as usize,
                            title: written.unwrap_or_default().trim().to_owned(),
                            plain_title,
                            lines: lines(),
                            parent: None,
                        });
                    }
                }
                _ => {}
            }
        }
    }

    fn set_block(&mut self, lines: Range<usize>) {
        if let Some(blocks) = self.blocks.get_mut(lines.clone()) {
            blocks.fill(lines);
        }
    }

    fn read_tags(&mut self, file: &File) {
        let mut open: Vec<usize> = Vec::new();
        let mut open_names: HashMap<&str, usize> = HashMap::new();
        for line in self.front_matter.end..file.line_count() {
            let tag = parse_tag(file.line(line)).filter(|_| self.fence(line).is_none());
            let Some((name, closes)) = tag else { continue };
            let mut partner = None;
            if !closes {
                open.push(self.tags.len());
                *open_names.entry(name).or_default() += 1;
            } else if open_names.get(name).is_some_and(|&count| count > 0) {
                // Tags that were opened since and never closed were no blocks.
                while let Some(opening) = open.pop().map(|id| &mut self.tags[id]) {
                    if let Some(count) = open_names.get_mut(opening.name.as_str()) {
                        *count -= 1;
                    }
                    if opening.name == name {
                        (opening.partner, partner) = (Some(line), Some(opening.line));
                        break;
                    }
                }
            }
            self.tags.push(TagLine {
                name: name.to_owned(),
                line,
                closes,
                partner,
            });
        }
    }

    /// A section ends at the next heading of its level or above, and never holds half a block.
    fn close_sections(&mut self, line_count: usize) {
        let paired = self.tags.iter().filter(|tag| tag.partner.is_some());
        let mut tags = paired.peekable();
        // The first lines of the blocks that are open, and the sections that are, outermost first.
        let (mut blocks, mut sections) = (Vec::<usize>::new(), Vec::<usize>::new());
        for id in 0..=self.headings.len() {
            let next = self.headings.get(id);
            let (line, level) = next.map_or((line_count, 0), |h| (h.lines.start, h.level));
            while let Some(tag) = tags.next_if(|tag| tag.line < line) {
                if !tag.closes {
                    blocks.push(tag.line);
                } else if let Some(start) = blocks.pop() {
                    while let Some(inner) =
                        sections.pop_if(|s| self.headings[*s].lines.start > start)
                    {
                        self.headings[inner].lines.end = tag.line;
                    }
                }
            }
            while let Some(ended) = sections.pop_if(|s| self.headings[*s].level >= level) {
                let lines = &mut self.headings[ended].lines;
                let opened_since = blocks.partition_point(|&start| start < lines.start);
                lines.end = blocks.get(opened_since).copied().unwrap_or(line);
            }
            if let Some(heading) = self.headings.get_mut(id) {
                heading.parent = sections.last().copied();
                sections.push(id);
            }
        }
    }
}

/// YAML between `---` lines or TOML between `+++` lines, at the very top.
fn front_matter(file: &File) -> Range<usize> {
    let marker = file.line(0).trim_end();
    let is_end = |line: &usize| file.line(*line).trim_end() == marker;
    let Some(end) = (1..file.line_count())
        .find(is_end)
        .filter(|_| ["---", "+++"].contains(&marker))
    else {
        return 0..0;
    };
    // Between two rules of Markdown, the first line that is no heading is prose, not a key.
    let mut lines = (1..end).map(|line| file.line(line).trim());
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    let has_key = |line: &str| {
        let key = line.split_once([':', '=']).map(|pair| pair.0.trim_end());
        line.starts_with('[') || key.is_some_and(|key| !key.contains(' '))
    };
    if first.is_none_or(has_key) {
        0..end + 1
    } else {
        0..0
    }
}

/// The name of the tag that is alone on this line, and whether it closes.
pub(crate) fn parse_tag(line: &str) -> Option<(&str, bool)> {
    let inner = line.trim().strip_prefix('<')?.strip_suffix('>')?;
    let (inner, closes) = inner
        .strip_prefix('/')
        .map_or((inner, false), |rest| (rest, true));
    let name = inner.split_whitespace().next()?;
    let starts_as_name = inner.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_tag = starts_as_name && !inner.contains(['<', '>']) && !inner.ends_with('/');
    is_tag.then_some((name, closes))
}
