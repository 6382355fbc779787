//! A guide's name, summary and keywords, from its titles.

use std::collections::HashSet;

use super::choose::Choice;
use super::sections::{Document, Section, Style};
use super::vocabulary::{self, Scope};
use crate::prose;
use crate::resolve::names::variant;

const NAME_WORDS: usize = 3;
const SUMMARY_CHARS: usize = 90;
const MOST_KEYWORDS: usize = 6;
/// A longer run of Chinese characters is a phrase that no query will repeat.
const KEYWORD_CHARACTERS: usize = 4;

/// Hands out names that differ in Rust too.
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|name| variant(name)).collect())
    }

    pub fn unique(&mut self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.0.insert(variant(&name)) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

pub(super) fn name(section: &Section) -> String {
    let mut words = prose::subject_words(section.short_title());
    words.truncate(NAME_WORDS);
    match words.is_empty() {
        true => "section".to_owned(),
        false => words.join("_"),
    }
}

/// The title, then what the section says it is for, or else the titles of its subsections.
pub(super) fn summary(document: &Document, choice: &Choice) -> String {
    let section = &document.sections[choice.section];
    let mut summary = readable(section);
    let is_inside = |child: &&Section| {
        choice
            .segments
            .iter()
            .any(|lines| lines.contains(&child.lines.start))
    };
    let children = section
        .children
        .iter()
        .map(|&child| &document.sections[child])
        .filter(is_inside);
    let details: Vec<String> = match condition(document, section) {
        Some(clause) => vec![clause.to_owned()],
        None => children
            .filter(|child| !child.is_label() && vocabulary::scope(&child.title) < Scope::Standing)
            .map(readable)
            .collect(),
    };
    let mut separator = ": ";
    for detail in details.iter().filter(|detail| !detail.is_empty()) {
        if summary.chars().count() + detail.chars().count() <= SUMMARY_CHARS
            && !summary.contains(detail)
        {
            summary.extend([std::mem::replace(&mut separator, "; "), detail]);
        }
    }
    if summary.is_empty() {
        name(section)
    } else {
        summary
    }
}

/// The clause in which a section says which requests it is for.
fn condition<'a>(document: &Document<'a>, section: &Section) -> Option<&'a str> {
    let opening = document
        .prose(section.body_start..section.lines.end)
        .next()?;
    let clause = opening.split(['.', ',', ':', '。', '，', '：']).next()?;
    let is_telling = vocabulary::is_condition(opening) && !clause.ends_with("following");
    is_telling.then(|| prose::first_chars(clause, SUMMARY_CHARS))
}

/// The subject of a title that has no known one: its words, or its phrase if it has two in a row.
fn own_words(title: &str) -> Vec<String> {
    let mut words = prose::subject_words(title);
    let is_phrase = |word: &String| {
        word.chars().filter(|&c| prose::is_unspaced(c)).count() > KEYWORD_CHARACTERS
    };
    words.retain(|word| !is_phrase(word) && vocabulary::scope(word) == Scope::Unstated);
    let phrase = words.join(" ");
    match words.len() {
        2 if prose::plain(title).contains(&phrase) => vec![phrase],
        ..=2 => words,
        // Of a longer title, no one word is the subject.
        _ => Vec::new(),
    }
}

/// A title without its ornaments. `PULL_REQUESTS` gives "Pull requests".
fn readable(section: &Section) -> String {
    let title = section
        .short_title()
        .trim_matches(|c: char| !c.is_alphanumeric() && !"+#".contains(c));
    if !matches!(section.style, Style::Tag | Style::Capitals) {
        return title.to_owned();
    }
    let words = title.replace(['_', '-'], " ").to_lowercase();
    let first = prose::first_chars(&words, 1);
    first.to_uppercase() + &words[first.len()..]
}

/// The known subjects of the title, else its own words. A keyword always selects, so they are few.
pub(super) fn keywords(document: &Document, section: &Section) -> Vec<String> {
    let mut words = vocabulary::topics(&section.title);
    if words.is_empty() {
        words = own_words(section.short_title());
    }
    words.extend(
        condition(document, section)
            .into_iter()
            .flat_map(vocabulary::topics),
    );
    let mut keywords = Vec::new();
    for word in words {
        let singular = singular(&word);
        let everyday = vocabulary::EVERYDAY_WORDS
            .iter()
            .filter(|entry| entry.0 == singular);
        for keyword in [singular, &word]
            .into_iter()
            .chain(everyday.flat_map(|entry| entry.1.iter().copied()))
        {
            if keywords.len() < MOST_KEYWORDS && keywords.iter().all(|other| other != keyword) {
                keywords.push(keyword.to_owned());
            }
        }
    }
    keywords
}

/// Keywords match whole words, and "refund" is asked for where the title says "Refunds".
fn singular(word: &str) -> &str {
    let is_irregular = [
        "ss", "us", "is", "ies", "ics", "ses", "xes", "hes", "news", "netes",
    ]
    .iter()
    .any(|end| word.ends_with(end));
    word.strip_suffix('s')
        .filter(|stem| !is_irregular && stem.len() > 2)
        .unwrap_or(word)
}
