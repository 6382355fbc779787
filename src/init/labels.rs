//! A guide's name, summary and keywords, from its titles.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use promptfold::private::stem;
use promptfold_build::drafting::{
    Section, Style, TITLE_CHARS, first_chars, is_unspaced, pattern, plain, subject_words, variant,
};
use regex::Regex;

use super::sections::Tree;

const NAME_WORDS: usize = 3;
const SUMMARY_CHARS: usize = 90;
/// A longer run of Chinese characters is a phrase that no query will repeat.
const KEYWORD_CHARACTERS: usize = 4;

/// Hands out names that differ in Rust too.
pub struct Names(HashSet<String>);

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

/// The title without a remark in parentheses. Each `{{ value }}` is `…`, as no engine renders the index.
pub fn short_title(section: &Section) -> String {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{.*?(?:\}\}+|$)"));
    let title = VALUE.replace_all(first_chars(&section.title, TITLE_CHARS), "…");
    let start = title.split(['(', '（']).next().filter(|it| !it.is_empty());
    start.unwrap_or(&title).to_owned()
}

pub fn name(section: &Section) -> String {
    let mut words = subject_words(&short_title(section));
    if words.is_empty() {
        let title = plain(&short_title(section));
        words = title.split_whitespace().map(str::to_owned).collect();
    }
    words.truncate(NAME_WORDS);
    match words.is_empty() {
        true => "section".to_owned(),
        false => words.join("_"),
    }
}

/// The title, then as many titles of its subsections as fit.
pub fn summary(tree: &Tree, id: usize) -> String {
    let mut summary = readable(tree.section(id));
    let children = tree.children(id).iter().map(|&child| tree.section(child));
    let mut separator = ": ";
    for detail in children
        .filter(|it| it.style == Style::Heading)
        .map(readable)
    {
        let fits = summary.chars().count() + detail.chars().count() <= SUMMARY_CHARS;
        if fits && !summary.contains(&detail) {
            summary.extend([std::mem::replace(&mut separator, "; "), &detail]);
        }
    }
    Some(summary)
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| name(tree.section(id)))
}

/// A title without its ornaments. `PULL_REQUESTS` gives "Pull requests".
fn readable(section: &Section) -> String {
    let title = short_title(section);
    let title = title.trim_matches(|c: char| !c.is_alphanumeric() && !"+#".contains(c));
    if !section.is_tag() && section.style != Style::Capitals {
        return title.to_owned();
    }
    let words = title.replace(['_', '-'], " ").to_lowercase();
    let first = first_chars(&words, 1);
    first.to_uppercase() + &words[first.len()..]
}

/// For each title, the words that it alone has. A keyword always selects, so only a title of one
/// or two words gives any, and two in a row count as one phrase.
pub fn keywords(titles: &[String]) -> Vec<Vec<String>> {
    let words: Vec<Vec<String>> = titles.iter().map(|title| subject_words(title)).collect();
    let mut users = HashMap::<_, HashSet<usize>>::new();
    for (place, word) in
        (words.iter().enumerate()).flat_map(|(place, all)| all.iter().map(move |it| (place, it)))
    {
        users.entry(stem(word).0).or_default().insert(place);
    }
    let plain_titles: Vec<String> = titles.iter().map(|title| plain(title)).collect();
    let is_own = |word: &&String| match word.chars().filter(|&c| is_unspaced(c)).count() {
        0 => users[&stem(word).0].len() == 1,
        1..=KEYWORD_CHARACTERS => plain_titles.iter().filter(|it| it.contains(*word)).count() == 1,
        _ => false,
    };
    let of_title = |(words, title): (&Vec<String>, &String)| {
        let mut own: Vec<String> = words.iter().filter(is_own).cloned().collect();
        own.dedup();
        match own.len() {
            _ if words.len() > 2 => Vec::new(),
            2 if title.contains(&own.join(" ")) => vec![own.join(" ")],
            _ => own,
        }
    };
    words.iter().zip(&plain_titles).map(of_title).collect()
}
