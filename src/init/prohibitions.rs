//! The bans that would leave the core with a guide, as texts for `keep`.

use std::collections::HashSet;
use std::ops::Range;

use promptfold_build::drafting::{Outline, PROHIBITION, first_chars, kept_lines};
use promptfold_build::limits;

/// Enough to judge the rule by. `keep` takes the whole paragraph or list item anyway.
const EXCERPT_CHARS: usize = 110;
/// How far back the start of the ban's sentence is looked for.
const LEAD_BYTES: usize = 90;
/// A guide with more bans than this is made of them.
const MOST_BANS: usize = 40;

pub struct Prohibition {
    pub text: String,
    /// False if, with the others, it would leave some section nothing.
    pub can_be_kept: bool,
}

/// The prohibitions of each of these sections.
pub fn find(outline: &Outline, sections: &[Range<usize>]) -> Vec<Vec<Prohibition>> {
    // Half of the limit on `keep` and `literal` is left to the other.
    let most = MOST_BANS.min(limits::ENTRIES / 2 / sections.len().max(1));
    let found: Vec<Vec<&str>> = sections
        .iter()
        .map(|lines| excerpts(outline, lines.clone(), most))
        .collect();
    let withdrawn = emptying(outline, sections, &found.concat());
    let judge = |text: &&str| Prohibition {
        text: (*text).to_owned(),
        can_be_kept: !withdrawn.contains(text),
    };
    found
        .iter()
        .map(|texts| texts.iter().map(judge).collect())
        .collect()
}

/// One excerpt for each paragraph or list item that forbids something.
fn excerpts(outline: &Outline, lines: Range<usize>, most: usize) -> Vec<&str> {
    let (mut listed_to, mut seen) = (0, HashSet::new());
    let ban = |line: usize| {
        let text = outline.file().line(line);
        let found = PROHIBITION
            .find(text)
            .filter(|_| line >= listed_to && !outline.is_verbatim(line))?;
        listed_to = outline.block(line).end;
        Some(excerpt(text, found.start()))
    };
    lines
        .filter_map(ban)
        .filter(|text| seen.insert(*text))
        .take(most)
        .collect()
}

/// The texts that take the first line of a section which all of them together would leave empty.
/// `keep` matches anywhere, so a text of one section can also take lines of another.
fn emptying<'a>(
    outline: &Outline,
    sections: &[Range<usize>],
    texts: &[&'a str],
) -> HashSet<&'a str> {
    let (file, kept) = (outline.file(), kept_lines(outline, sections, texts));
    let mut is_left: Vec<bool> = (0..file.line_count())
        .map(|line| !file.is_blank(line))
        .collect();
    for lines in kept.iter().flatten() {
        is_left[lines.clone()].fill(false);
    }
    let emptied = sections
        .iter()
        .filter(|&lines| !is_left[lines.clone()].contains(&true));
    let starts: HashSet<usize> = emptied.map(|lines| lines.start).collect();
    let takes_start =
        |kept: &[Range<usize>]| kept.iter().any(|lines| starts.contains(&lines.start));
    (texts.iter().zip(&kept))
        .filter(|it| takes_start(it.1))
        .map(|it| *it.0)
        .collect()
}

/// The sentence around a ban, shortened at a word's end.
fn excerpt(line: &str, ban: usize) -> &str {
    let earliest = line.floor_char_boundary(ban.saturating_sub(LEAD_BYTES));
    let ends = [". ", "! ", "; ", "**: ", "。", "！", "；"].into_iter();
    let starts =
        ends.filter_map(|end| Some(earliest + line[earliest..ban].rfind(end)? + end.len()));
    let start = starts.max().unwrap_or(if earliest == 0 { 0 } else { ban });
    let rest = line[start..].trim_start_matches(|c: char| c.is_whitespace() || "-*+>#".contains(c));
    let mut excerpt = first_chars(rest, EXCERPT_CHARS);
    if let Some(end) = [". ", "。"]
        .iter()
        .filter_map(|end| excerpt.find(end))
        .min()
    {
        excerpt = Some(&excerpt[..end])
            .filter(|sentence| PROHIBITION.is_match(sentence))
            .unwrap_or(excerpt);
    } else if excerpt.len() < rest.len() && excerpt.is_ascii() {
        excerpt = excerpt.rsplit_once(' ').map_or(excerpt, |(words, _)| words);
    }
    excerpt.trim_end()
}
