//! What CommonMark finds in a file: headings, blocks and code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::comments;
use super::fences::{self, Fence};
use super::sections::{Section, Style};
use crate::file::{File, holding};
use crate::limits;

/// A paragraph, a list item with all that is nested in it, or the like.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub kind: BlockKind,
    pub lines: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Paragraph,
    Item,
    /// Code, a quote or a comment.
    Aside,
    /// A heading or a horizontal rule.
    Divider,
}

/// Each list is in source order.
#[derive(Debug, Default)]
pub(crate) struct Markdown {
    pub front_matter: Range<usize>,
    pub blocks: Vec<Block>,
    pub fences: Vec<Fence>,
    /// Those of several lines.
    pub comments: Vec<Range<usize>>,
    /// Only their titles' lines, as they are not nested yet.
    pub(super) headings: Vec<Section>,
    /// In bytes.
    code_spans: Vec<Range<usize>>,
}

impl Markdown {
    /// Fails with a line that is nested too deeply.
    pub fn new(file: &File) -> Result<Self, usize> {
        let text = masked(file)?;
        let is_flawed = |markdown: &Self| markdown.fences.iter().any(Fence::is_flawed);
        let mut markdown = Self::parse(file, &text)?;
        if is_flawed(&markdown) {
            let unnested = Self::parse(file, &fences::without_nested(&text))?;
            markdown = if is_flawed(&unnested) {
                markdown
            } else {
                unnested
            };
        }
        markdown.front_matter = front_matter(file);
        let comments = comments::find(file.text(), |at| !markdown.is_code(file, at));
        let comments = comments.into_iter().map(|span| file.lines_of(span));
        markdown.comments = comments.filter(|lines| lines.len() > 1).collect();
        let mut headings = std::mem::take(&mut markdown.headings);
        headings.retain(|it| {
            markdown
                .comment(it.lines.start)
                .is_none_or(|lines| lines.start == it.lines.start)
        });
        Ok(Self {
            headings,
            ..markdown
        })
    }

    pub fn block(&self, line: usize) -> Option<&Block> {
        holding(&self.blocks, line, |block| &block.lines)
    }

    pub fn fence(&self, line: usize) -> Option<&Range<usize>> {
        holding(&self.fences, line, |fence| &fence.lines).map(|fence| &fence.lines)
    }

    pub fn comment(&self, line: usize) -> Option<&Range<usize>> {
        holding(&self.comments, line, |lines| lines)
    }

    pub fn is_verbatim(&self, line: usize) -> bool {
        line < self.front_matter.end || self.fence(line).or(self.comment(line)).is_some()
    }

    pub fn is_code(&self, file: &File, offset: usize) -> bool {
        holding(&self.code_spans, offset, |span| span).is_some()
            || self.fence(file.line_of(offset)).is_some()
    }

    fn parse(file: &File, text: &str) -> Result<Self, usize> {
        let mut found = Self::default();
        // How many list items and quotes are open.
        let mut depth = 0_usize;
        // The bytes of the title of the heading that is being read, and its plain text.
        let mut title: Option<(Option<Range<usize>>, String)> = None;
        for (event, span) in Parser::new(text).into_offset_iter() {
            let trimmed = || span.start..text[..span.end].trim_end().len().max(span.start);
            let lines = || file.lines_of(trimmed());
            if let Some((written, plain)) = &mut title
                && !matches!(event, Event::End(TagEnd::Heading(_)))
            {
                *written =
                    Some(written.as_ref().map_or(span.start, |so_far| so_far.start)..span.end);
                if let Event::Text(text) | Event::Code(text) = &event {
                    plain.push_str(text);
                }
            }
            if let Some(kind) = block_kind(&event).filter(|_| depth == 0) {
                found.blocks.push(Block {
                    kind,
                    lines: lines(),
                });
            }
            match event {
                Event::Start(Tag::Item | Tag::BlockQuote(_)) if depth == limits::NESTING => {
                    return Err(file.line_of(span.start));
                }
                Event::Start(Tag::Item | Tag::BlockQuote(_)) => depth += 1,
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    found.fences.push(Fence::new(&text[trimmed()], lines()));
                }
                Event::Code(_) => found.code_spans.push(span),
                Event::Start(Tag::Heading { .. }) if depth == 0 => title = Some(Default::default()),
                Event::End(TagEnd::Heading(level)) => {
                    if let Some((written, plain)) = title.take() {
                        let written = written.and_then(|span| file.text().get(span));
                        found.headings.push(Section {
                            written: written.unwrap_or_default().trim().to_owned(),
                            ..Section::at_level(&plain, Style::Heading, lines(), level as usize)
                        });
                    }
                }
                _ => {}
            }
        }
        Ok(found)
    }
}

fn block_kind(event: &Event) -> Option<BlockKind> {
    Some(match event {
        Event::Start(Tag::Paragraph) => BlockKind::Paragraph,
        Event::Start(Tag::Item) => BlockKind::Item,
        Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::HtmlBlock) => BlockKind::Aside,
        Event::Start(Tag::Heading { .. }) | Event::Rule => BlockKind::Divider,
        _ => return None,
    })
}

/// The text with the same offsets, but without what misleads CommonMark: it reads front matter
/// as a heading, and takes all that follows a tag or an unclosed comment for HTML.
fn masked(file: &File) -> Result<String, usize> {
    let (front_matter, comments) = (front_matter(file), comments::find(file.text(), |_| true));
    let mut text = String::with_capacity(file.text().len() + 1);
    for number in 0..file.line_count() {
        let (line, end) = (file.line(number), file.line_span(number).end);
        // The parser's time grows with the square of the markers on one line.
        let prefix = line
            .split(|c: char| !" \t>-+*.)0123456789".contains(c))
            .next();
        let markers = prefix.unwrap_or_default().split_whitespace().count();
        if markers > limits::NESTING {
            return Err(number);
        }
        let start = end - line.trim_start().len();
        let opens_comment = comments.binary_search_by_key(&start, |it| it.start).is_ok();
        if front_matter.contains(&number) || parse_tag(line).is_some() {
            text.push_str(&" ".repeat(line.len()));
        } else if line.trim_start().starts_with('<') && !opens_comment {
            text.push_str(&line.replacen('<', "x", 1));
        } else {
            text.push_str(line);
        }
        text.push('\n');
    }
    Ok(text)
}

/// The lines of the front matter.
pub(crate) fn front_matter(file: &File) -> Range<usize> {
    0..promptfold::private::skills::front_matter_lines(file.text())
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
