//! XML-style tags at the edges of lines, in pairs.

use std::collections::HashMap;

use super::markdown::{Markdown, parse_tag};
use crate::file::File;

/// `<name>` or `</name>`.
#[derive(Clone, Debug)]
pub(crate) struct TagLine {
    pub name: String,
    pub line: usize,
    pub closes: bool,
    /// Only such a tag can be an anchor.
    pub is_alone: bool,
    /// The line of the other tag of its pair.
    pub partner: Option<usize>,
}

impl TagLine {
    /// Whether its block shows text, so that a heading in it is no heading of the prompt.
    pub(super) fn is_sample(&self) -> bool {
        let name = self.name.to_lowercase();
        let mut words = name
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty());
        let (first, last) = (words.next().unwrap_or_default(), words.next_back());
        let ends = [
            "example", "examples", "sample", "samples", "示例", "样例", "例子",
        ];
        ["pre", "code", "codeblock", "code_block", "code-block"].contains(&&*name)
            || ["example", "sample"].contains(&first)
            || ends.iter().any(|end| last.unwrap_or(first).ends_with(end))
    }
}

pub(super) fn find(file: &File, markdown: &Markdown) -> Vec<TagLine> {
    let mut tags = Vec::<TagLine>::new();
    // The tags that are open, and how many of them have each name.
    let (mut open, mut counts) = (Vec::<usize>::new(), HashMap::<&str, usize>::new());
    for line in (0..file.line_count()).filter(|&line| !markdown.is_verbatim(line)) {
        let is_alone = parse_tag(file.line(line)).is_some();
        for (name, closes) in at_edges(file.line(line).trim()).into_iter().flatten() {
            let mut tag = TagLine {
                name: name.to_owned(),
                line,
                closes,
                is_alone,
                partner: None,
            };
            let count = counts.entry(name).or_default();
            // Prose often names the block that it stands in.
            if !closes && (is_alone || *count == 0 || tag.is_sample()) {
                open.push(tags.len());
                *count += 1;
            } else if closes && *count > 0 {
                // Tags that were opened since and never closed were no blocks.
                while let Some(opening) = open.pop().map(|id| &mut tags[id]) {
                    counts
                        .get_mut(&*opening.name)
                        .into_iter()
                        .for_each(|count| *count -= 1);
                    if opening.name == name {
                        (opening.partner, tag.partner) = (Some(line), Some(opening.line));
                        break;
                    }
                }
            }
            tags.push(tag);
        }
    }
    tags
}

/// The tags that start and end a line, unless their partners stand in the middle of it.
fn at_edges(line: &str) -> [Option<(&str, bool)>; 2] {
    let first = line
        .find('>')
        .and_then(|end| Some((end + 1, parse_tag(&line[..=end])?)));
    let rest = &line[first.map_or(0, |found| found.0)..];
    let last = rest
        .rfind('<')
        .and_then(|start| Some((start, parse_tag(&rest[start..])?)));
    let middle = rest[..last.map_or(rest.len(), |found| found.0)].trim_end();
    let starts = |&(name, closes): &(&str, bool)| closes || !middle.contains(&format!("</{name}>"));
    let ends = |&(name, closes): &(&str, bool)| match closes {
        true => !middle.contains(&format!("<{name}")),
        false => middle.is_empty() || middle.ends_with([':', '：', '>']),
    };
    [
        first.map(|found| found.1).filter(starts),
        last.map(|found| found.1).filter(ends),
    ]
}
