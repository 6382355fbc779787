//! The lines that a reader takes for titles, however they are marked.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::markdown::{BlockKind, Markdown};
use super::sections::{RANKS_PER_LEVEL, Section, Style};
use super::tags::TagLine;
use crate::file::File;
use crate::prose::{TITLE_CHARS, is_rule, pattern};

/// Below every heading and every other title.
const LABEL_RANK: usize = 7 * RANKS_PER_LEVEL;

static HTML_HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*<[hH]([1-6])(?:\s[^>]*)?>([^<]*)"));
/// After spaces, invisible characters or `**`, as many hashes as a heading can have.
static HASHES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[\s\p{Cf}]*(?:\*\*)?([#＃]{1,6})([^#＃].*)"));
/// A heading whose line break was lost.
static JOINED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:[^\s\d][.!?。！？] *|[^\s>]> *|\w)(#{2,6}) +(\S.*)"));
/// After one `#` without a space, what is no hashtag, colour, number or sentence.
static TITLE_LIKE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\d+[.、)]|[\p{L}\p{So}])[^#<]*[^#<.。\d]$"));

/// Headings and pairs of tags, in source order.
pub(super) fn marked(markdown: &Markdown, tags: &[TagLine]) -> Vec<Section> {
    let pairs = tags.iter().filter(|tag| !tag.closes).filter_map(|tag| {
        let style = if tag.is_sample() {
            Style::Sample
        } else {
            Style::Tag
        };
        Some(Section {
            lines: tag.line..tag.partner? + 1,
            ..Section::at_level(&tag.name, style, tag.line..tag.line + 1, 0)
        })
    });
    let mut found: Vec<Section> = markdown.headings.iter().cloned().chain(pairs).collect();
    found.sort_by_key(|section| section.lines.start);
    found
}

/// The lines that can hold a title which is not marked as one.
fn prose_lines(
    file: &File,
    markdown: &Markdown,
    marked: &[Section],
) -> impl Iterator<Item = usize> {
    let mut is_taken = vec![false; file.line_count()];
    for section in marked {
        let lines = match section.style {
            Style::Sample => section.lines.clone(),
            Style::Heading => section.lines.start..section.body_start,
            _ => continue,
        };
        if !is_taken[lines.start] {
            is_taken[lines].fill(true);
        }
    }
    (0..file.line_count())
        .filter(move |&line| !is_taken[line] && !file.is_blank(line) && !markdown.is_verbatim(line))
}

/// What a reader takes for a heading and Markdown does not.
pub(super) fn damaged(file: &File, markdown: &Markdown, marked: &[Section]) -> Vec<Section> {
    // Where the text that a colon introduces starts. If it is indented, it is a sample.
    let (mut found, mut introduced) = (Vec::new(), None);
    for line in prose_lines(file, markdown, marked) {
        let text = file.line(line).trim_end();
        let is_sample = text.starts_with([' ', '\t']) && introduced == Some(line);
        let heading = html_heading(text)
            .or_else(|| hashes(file, markdown, line).filter(|_| !is_sample))
            .or_else(|| joined(file, markdown, line))
            .or_else(|| underlined(file, markdown, line));
        found.extend(heading.map(|(level, title)| {
            let title = title.trim_matches(|c: char| c.is_whitespace() || "#*\u{200b}".contains(c));
            Section::at_level(title, Style::Damaged, line..line + 1, level)
        }));
        let is_code = markdown
            .block(line)
            .is_some_and(|it| it.kind == BlockKind::Aside);
        let leads_on = text.ends_with([':', '：']) || (is_sample && is_code);
        introduced = leads_on.then(|| next_text(file, line)).flatten();
    }
    found
}

fn next_text(file: &File, line: usize) -> Option<usize> {
    (line + 1..file.line_count()).find(|&next| !file.is_blank(next))
}

fn html_heading(text: &str) -> Option<(usize, &str)> {
    let (_, [level, title]) = HTML_HEADING.captures(text)?.extract();
    Some((level.parse().ok()?, title))
}

/// Hashes that lack their space, follow an invisible character, or are indented.
fn hashes<'a>(file: &'a File, markdown: &Markdown, line: usize) -> Option<(usize, &'a str)> {
    let text = file.line(line).trim_end();
    let (_, [hashes, title]) = HASHES.captures(text)?.extract();
    let level = hashes.chars().count();
    let indent =
        |line| file.line(line).len() - file.line(line).trim_start_matches([' ', '\t']).len();
    let is_heading = if indent(line) > 0 {
        // A comment in indented code, or a heading within a list item, lines up with what follows.
        let next = next_text(file, line);
        let stands_out = next.is_some_and(|next| indent(next) == 0);
        let is_in_item = markdown
            .block(line)
            .is_some_and(|it| it.kind == BlockKind::Item);
        match level {
            1 => stands_out && !title.trim_start().starts_with(char::is_lowercase),
            _ => stands_out || !is_in_item,
        }
    } else {
        let is_spaced = title.starts_with(|c: char| c.is_whitespace() || c == '\u{200b}');
        level > 1 || is_spaced || (TITLE_LIKE.is_match(title) && is_cased_as_title(markdown, title))
    };
    is_heading.then_some((level, title))
}

/// `#general` is a channel, unless this author's headings are in lower case too.
fn is_cased_as_title(markdown: &Markdown, title: &str) -> bool {
    let is_lower = |title: &str| title.starts_with(char::is_lowercase);
    let is_colour = title.len() == 6 && title.chars().all(|c| c.is_ascii_hexdigit());
    let mut first_headings = markdown.headings.iter().take(3);
    !is_colour && (!is_lower(title) || first_headings.any(|it| is_lower(&it.title)))
}

fn joined<'a>(file: &'a File, markdown: &Markdown, line: usize) -> Option<(usize, &'a str)> {
    let found = JOINED.captures(file.line(line))?;
    let (hashes, title) = (found.get(1)?, found.get(2)?);
    let is_code = markdown.is_code(file, file.line_span(line).start + hashes.start());
    (!is_code).then_some((hashes.len(), title.as_str()))
}

/// An underlined title right after a list, which Markdown adds to the last item.
fn underlined<'a>(file: &'a File, markdown: &Markdown, line: usize) -> Option<(usize, &'a str)> {
    let (text, below) = (file.line(line).trim_end(), file.line(line + 1));
    let item = markdown
        .block(line)
        .filter(|it| it.kind == BlockKind::Item)?;
    let is_title = text.starts_with(char::is_alphabetic)
        && text.ends_with(char::is_alphanumeric)
        && !text.starts_with(char::is_lowercase);
    let level = 1 + "=-".find(below.chars().next()?)?;
    (item.lines.start < line && is_title && is_rule(below)).then_some((level, text))
}

/// Every title, in source order.
pub(super) fn all(
    file: &File,
    markdown: &Markdown,
    marked: &[Section],
    damaged: &[Section],
) -> Vec<Section> {
    let plain = prose_lines(file, markdown, marked).filter_map(|line| {
        let (title, style) = plain_title(file, line)?;
        Some(Section::at_level(title, style, line..line + 1, 0))
    });
    let mut found: Vec<Section> = damaged.iter().chain(marked).cloned().chain(plain).collect();
    found.sort_by_key(|section| section.lines.start);
    found.dedup_by_key(|section| section.lines.start);
    rank_plain_titles(file, &mut found);
    found
}

fn plain_title(file: &File, line: usize) -> Option<(&str, Style)> {
    static BRACKETS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*\**(?:【([^】]+)】|\[(\p{L}[^\]]+)\])[ *:：]*(?:[ （]\(?[^()]*[)）])?$")
    });
    static BOLD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\*\*([^*]+?)[:：]?\*\*|__([^_]+?)[:：]?__)[:：]?$"));
    static CAPITALS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:=+ *)?([A-Z][A-Z &/_']+[A-Z](?: ?\(.*\))?)[ =]*[:：]?$"));
    let text = file.line(line).trim_end();
    text.chars().nth(TITLE_CHARS).is_none().then_some(())?;
    let is_set_off = line == 0 || file.is_blank(line - 1) || is_rule(file.line(line - 1));
    let styles = [
        (&BRACKETS, Style::Brackets),
        (&BOLD, Style::Bold),
        (&CAPITALS, Style::Capitals),
    ];
    let mut styles = styles
        .into_iter()
        .filter(|it| it.1 != Style::Capitals || is_set_off);
    styles.find_map(|(shape, style)| Some((shape.captures(text)?.extract::<1>().1[0], style)))
}

/// A title without a level ranks just under the heading that the first of its style follows.
/// One that repeats is a label within sections, such as 【Example】, and one under a
/// horizontal rule starts afresh. A bold line ends nothing but other bold sections.
fn rank_plain_titles(file: &File, sections: &mut [Section]) {
    let short = |it: &Section| it.title.split(['(', '（']).next().map(str::to_owned);
    let mut uses = HashMap::<_, usize>::new();
    for section in &*sections {
        *uses.entry(short(section)).or_default() += 1;
    }
    let (mut ranks, mut heading_rank) = (HashMap::new(), 0);
    for section in sections {
        match section.style {
            Style::Heading | Style::Damaged => heading_rank = section.rank,
            Style::Tag | Style::Sample => {}
            _ if uses[&short(section)] > 1 => section.rank = LABEL_RANK,
            Style::Bold => section.rank = LABEL_RANK - 1,
            _ if follows_rule(file, section.lines.start) => section.rank = 1,
            style => section.rank = *ranks.entry(style).or_insert(heading_rank + 1),
        }
    }
}

fn follows_rule(file: &File, line: usize) -> bool {
    let above = (0..line).rev().find(|&above| !file.is_blank(above));
    // A rule right under text underlines a heading.
    above.is_some_and(|rule| is_rule(file.line(rule)) && rule > 0 && file.is_blank(rule - 1))
}
