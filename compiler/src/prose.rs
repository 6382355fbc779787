//! Reading the wording of a prompt, in English and Chinese: titles, identifiers and prohibitions.

use std::collections::HashSet;
use std::sync::LazyLock;

use promptfold::private::normalize;
use regex::{Match, Regex};

/// A longer line is a sentence, not a title.
pub const TITLE_CHARS: usize = 80;

/// Words that any title may have, whatever its subject.
const FILLER: &str = "a about after all also always an and any are as at be before but by can do for from \
    good has have how i if in into is it may more must my never no not of on only or our please should \
    so some that the then this to users? very we well what when will with you your \
    guide guidelines? guidance rules? instructions? tools? tooling usage use using \
    general section notes? tips? handling working work operations? operational selection available \
    best practices? specific additional other misc details? tasks? information policy policies \
    工具 选择 精细 指南 指引 规则 规范 说明 使用 调用 相关 通用 其他 其它 场景 以及 [与和及的]";

/// Wording that forbids something.
pub static PROHIBITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?-u:\b)(?:never|do not|don['’]t|(?:must|should|shall|may) not|(?:must|should)n['’]t",
        r"|(?:can ?not|can['’]t)|avoid|refrain|refuse|forbidden|prohibited",
        r"|not (?:allowed|permitted)|under no circumstances|at no (?:time|point))(?-u:\b)",
        "|禁止|严禁|嚴禁|不得|不要|不准|不许|不允许|不可以|不应|不能|切勿|请勿|绝不|决不|避免|拒绝|切忌",
    ))
});

/// Compiles a pattern that is written in this project.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("built-in patterns are valid")
}

/// Matches any of these entries in [`plain`] text: English ones as whole words, in which `_` stands
/// for a space, and Chinese ones anywhere.
fn any_of(entries: &str) -> Regex {
    let (english, chinese): (Vec<_>, Vec<_>) = entries
        .split_whitespace()
        .partition(|entry| entry.is_ascii());
    let english = english.join("|").replace('_', " ");
    let words = format!(r"(?-u:\b)(?:{english})(?-u:\b)");
    pattern(&[&[words.as_str()], chinese.as_slice()].concat().join("|"))
}

/// Normalised, with one space for each run of punctuation.
pub fn plain(text: &str) -> String {
    let normalized = normalize(text);
    let words = normalized.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The start of a text.
pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices()
        .nth(count)
        .map_or(text, |(end, _)| &text[..end])
}

/// Whether the character is of a script that has no spaces between its words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The words of a text that may name a subject.
fn subjects(text: &str) -> Vec<String> {
    static FILLER_WORDS: LazyLock<Regex> = LazyLock::new(|| any_of(FILLER));
    let text = plain(text);
    let rest = FILLER_WORDS.replace_all(&text, " ");
    let is_word = |word: &&str| word.len() > 1 && word.contains(char::is_alphabetic);
    (rest.split_whitespace().filter(is_word).map(str::to_owned)).collect()
}

pub(crate) fn terms(text: &str) -> HashSet<String> {
    subjects(text).into_iter().collect()
}

/// The words of a title that name its subject: `browser` for "Using the browser tools".
pub fn subject_words(title: &str) -> Vec<String> {
    subjects(first_chars(title, TITLE_CHARS))
}

/// Whether a line is a horizontal rule, or the underline of a heading.
pub fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    let is_all = |mark| line.chars().all(|c| c == mark);
    line.len() >= 3 && ['-', '=', '*', '_'].into_iter().any(is_all)
}

/// Each word that could be a tool's name, such as `stock_query.quote`.
pub fn identifiers(text: &str) -> impl Iterator<Item = Match<'_>> {
    static IDENTIFIER: LazyLock<Regex> =
        LazyLock::new(|| pattern("[A-Za-z0-9_]+(?:[.-][A-Za-z0-9_]+)*"));
    IDENTIFIER.find_iter(text)
}

/// Whether a name has an underscore or a capital inside it, as no word of prose has.
pub fn is_compound(name: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.trim_matches('_').contains('_') || name.as_bytes().windows(2).any(has_hump)
}

/// The last few words before a place. Bounded, so that a very long line costs no more than others.
pub fn just_before(text: &str, at: usize) -> &str {
    &text[text.floor_char_boundary(at.saturating_sub(48))..at]
}
