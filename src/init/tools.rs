//! The tools that a section names.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use promptfold_build::drafting::{
    Outline, TITLE_CHARS, identifiers, is_compound, just_before, pattern,
};
use regex::{Match, Regex};

const MOST_TOOLS: usize = 10;

static CALL_VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:(?-u:\b)(?:use|call|invoke|using|with|via)(?: the)? |(?:使用|调用|工具：) ?)`?$",
    )
});

pub struct Tools<'a> {
    outline: &'a Outline,
    /// Names that follow a dot somewhere, and so are a tool's actions.
    actions: HashSet<&'a str>,
}

impl<'a> Tools<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let words = identifiers(outline.file().text());
        let actions = words
            .flat_map(|word| word.as_str().split('.').skip(1))
            .collect();
        Self { outline, actions }
    }

    /// The tools that these lines name outside code fences.
    pub fn of(&self, lines: Range<usize>) -> Vec<String> {
        let mut seen = HashSet::new();
        (lines.filter(|&line| !self.outline.is_verbatim(line)))
            .map(|line| self.outline.file().line(line))
            .flat_map(|line| identifiers(line).filter_map(move |word| tool_name(line, word)))
            .filter(|name| !self.actions.contains(name) && seen.insert(*name))
            .take(MOST_TOOLS)
            .map(str::to_owned)
            .collect()
    }
}

/// The tool that a word names, if it is written as one: `pdf` for `pdf.merge_files`.
fn tool_name<'t>(line: &'t str, word: Match<'t>) -> Option<&'t str> {
    let (before, after) = (just_before(line, word.start()), &line[word.end()..]);
    let name = word.as_str();
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || name.len() > TITLE_CHARS
        || after.starts_with('=')
        || before.ends_with(['/', '.', '$', '{'])
    {
        return None;
    }
    if let Some((tool, action)) = name.split_once('.') {
        return is_compound(action).then_some(tool);
    }
    let is_code = before.ends_with('`') && after.starts_with(['`', '(']);
    let is_bold = before.ends_with("**");
    let is_snake_case = name.contains('_') && !name.contains(|c: char| c.is_ascii_uppercase());
    let is_set_off = is_code || is_bold || after.starts_with('(');
    let is_tool = match is_snake_case {
        true => is_set_off || CALL_VERB.is_match(before),
        false => {
            is_code
                && (is_compound(name) && CALL_VERB.is_match(before) || after.starts_with("` tool"))
        }
    };
    is_tool.then_some(name)
}
