//! The plainest anchor that names exactly some lines.

use std::ops::Range;

use promptfold_build::drafting::{Outline, first_chars};
use promptfold_build::{Compiled, File, limits};

/// The length of a text anchor, unless it must be longer to occur once.
const SHORT_CHARS: usize = 60;
/// A regex that counts more lines than this would grow too large.
const MOST_COUNTED_LINES: usize = 500;

pub enum Anchor {
    /// The title, after those of its parents.
    Heading(Vec<String>),
    Tag(String),
    /// `from`, and `to` unless it runs to the end.
    Between(Line, Option<Line>),
}

pub enum Line {
    Text(String),
    Regex(String),
}

pub fn find(outline: &Outline, template: Option<&Compiled>, lines: Range<usize>) -> Option<Anchor> {
    let can_cut = |lines| template.is_none_or(|it| it.can_cut(&lines));
    if let Some(path) = outline.heading_path(&lines) {
        return Some(Anchor::Heading(path));
    } else if let Some(name) = outline.tag_name(&lines).filter(|_| can_cut(lines.clone())) {
        return Some(Anchor::Tag(name));
    }
    // A template's anchors are looked for in the text that has its statements.
    let file = template.map_or(outline.file(), Compiled::source);
    if template.is_some_and(|it| it.ends_branch(&lines)) {
        return Some(Anchor::Between(unique(file, lines.start)?, None));
    }
    let end = next_text(file, lines.end).unwrap_or(lines.end);
    can_cut(lines.start..end).then(|| between(file, lines))?
}

fn next_text(file: &File, from: usize) -> Option<usize> {
    (from..file.line_count()).find(|&line| !file.is_blank(line))
}

fn between(file: &File, lines: Range<usize>) -> Option<Anchor> {
    let to = match next_text(file, lines.end) {
        Some(line) => Some(unique(file, line)?),
        None => None,
    };
    Some(Anchor::Between(
        unique(file, next_text(file, lines.start)?)?,
        to,
    ))
}

/// Text that starts on this line and occurs once: the line, else with the lines after it.
fn unique(file: &File, line: usize) -> Option<Line> {
    let (text, own) = (file.text(), file.line(line).trim());
    let start = file.span_of(line..line + 1).start;
    let longest = &text[start..text.floor_char_boundary(start + limits::PHRASE_BYTES - 1)];
    let longer = [2, 3, 4, 8, 32].map(|count| {
        let length = file.span_of(line..line + count).len();
        longest.get(..length).unwrap_or(longest)
    });
    let is_unique =
        |anchor: &&str| !anchor.trim().is_empty() && text.find(anchor) == text.rfind(anchor);
    let mut candidates = std::iter::once(first_chars(own, SHORT_CHARS))
        .chain(longer)
        .chain([longest]);
    if let Some(anchor) = candidates.find(is_unique) {
        return Some(Line::Text(anchor.to_owned()));
    }
    // All that follows is repeated too, so only the place can tell this line from its twins.
    if start == 0 {
        return Some(Line::Regex(r"\A.".to_owned()));
    }
    let breaks = text[start..].matches('\n').take(MOST_COUNTED_LINES).count();
    (breaks < MOST_COUNTED_LINES).then(|| Line::Regex(format!(r"^(?:.*\n){{{breaks}}}.*\z")))
}
