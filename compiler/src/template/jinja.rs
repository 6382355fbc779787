//! Finds Jinja's tags.

use std::sync::LazyLock;

use regex::Regex;

use super::scan::{Excess, after, tag_end};
use super::tree::{Kind, Node, Wanted};
use crate::limits::TEMPLATE_CHAIN;
use crate::prose::pattern;

static OPENER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{[{%#]"));
static END_RAW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{%[-+]?[ \t\n\r\f]*endraw[ \t\n\r\f]*[-+]?%\}"));

pub(super) fn tags(text: &str) -> Result<Vec<Node>, Excess> {
    let (mut tags, mut at) = (Vec::new(), 0);
    // The names of the open blocks, for `super()`.
    let mut blocks = Vec::<String>::new();
    while let Some(opener) = OPENER.find_at(text, at) {
        at = match opener.as_str() {
            "{#" => after(text, opener.end(), "#}"),
            "{{" => tag_end(text, opener.end(), "}}", false)?,
            _ => tag_end(text, opener.end(), "%}", false)?,
        };
        let span = opener.start()..at;
        let inner = text.get(opener.end()..at - 2).unwrap_or_default();
        let words = words(inner.trim_matches(['-', '+']));
        let operators = words.iter().filter(|word| is_operator(word));
        if opener.as_str() != "{#" && operators.count() > TEMPLATE_CHAIN {
            return Err(Excess::new(span, "this tag has operators", TEMPLATE_CHAIN));
        }
        match (opener.as_str(), words.as_slice()) {
            ("{#", _) => tags.push(Node::new(Kind::Comment, span)),
            ("{{", _) => tags.push(Node {
                uses: uses(&words, blocks.last()),
                ..Node::new(Kind::Value, span)
            }),
            (_, ["raw"]) => {
                let end = END_RAW
                    .find_at(text, at)
                    .map_or(text.len()..text.len(), |it| it.range());
                at = end.end;
                tags.extend([span, end].map(|span| Node::new(Kind::Comment, span)));
            }
            _ => tags.push(Node {
                span,
                ..statement(&words, &mut blocks)
            }),
        }
    }
    Ok(tags)
}

/// Strings with their quotes, names, and each other character that is not blank.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let mut is_escaped = false;
        let length = match first {
            '"' | '\'' => {
                let closes = |c| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && c == '\\';
                    !was_escaped && c == first
                };
                text[1..].find(closes).map(|at| at + 2)
            }
            _ if is_name(text) => text.find(|c: char| !c.is_alphanumeric() && c != '_'),
            _ => Some(first.len_utf8()),
        };
        let (word, rest) = text.split_at(length.unwrap_or(text.len()));
        words.extend((!first.is_whitespace()).then_some(word));
        text = rest;
    }
    words
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphanumeric() || c == '_')
}

/// Whether a word can make an expression one level deeper.
fn is_operator(word: &str) -> bool {
    word.starts_with(|c| "+-*/%~|.=<>([".contains(c))
        || ["and", "or", "not", "if", "in", "is"].contains(&word)
}

fn string(word: &str) -> Option<&str> {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote))
}

/// Each string in a tag.
pub(super) fn strings(tag: &str) -> impl Iterator<Item = &str> {
    words(tag).into_iter().filter_map(string)
}

fn statement(words: &[&str], blocks: &mut Vec<String>) -> Node {
    let node = |kind| Node::new(kind, 0..0);
    let defining = |kind, name: String| Node {
        defines: vec![(name, Vec::new())],
        ..node(kind)
    };
    let before = |ends: &[&str]| {
        words[1..]
            .split(|word| ends.contains(word))
            .next()
            .unwrap_or_default()
    };
    match words {
        ["if" | "with" | "autoescape", ..] => node(Kind::Block),
        ["for", .., "recursive"] | ["filter", ..] => Node {
            captures: true,
            ..node(Kind::Block)
        },
        ["for", ..] => node(Kind::Block),
        ["elif" | "else", ..] => node(Kind::Else),
        ["break" | "continue"] => node(Kind::Jump),
        ["macro", name, ..] => defining(Kind::Definition, format!("{name}()")),
        ["call", ..] => Node {
            uses: uses(&words[1..], blocks.last()),
            ..node(Kind::Call)
        },
        ["block", name, ..] => {
            let name = blocks.push_mut(format!("block {name}"));
            Node {
                uses: vec![name.clone()],
                ..defining(Kind::Overridable, name.clone())
            }
        }
        ["set", ..] => {
            let (targets, rest) = words[1..].split_at(before(&["=", "|"]).len());
            let (kind, names) = match rest {
                ["=", value @ ..] => (Kind::Silent, uses(value, blocks.last())),
                _ => (Kind::Definition, Vec::new()),
            };
            let defines = uses(targets, None)
                .into_iter()
                .map(|name| (name, names.clone()));
            Node {
                defines: defines.collect(),
                ..node(kind)
            }
        }
        ["include", ..] => {
            let mut wanted = wanted(before(&["ignore", "with", "without"]));
            wanted.least *= usize::from(!words.windows(2).any(|it| it == ["ignore", "missing"]));
            Node {
                wanted,
                ..node(Kind::Include)
            }
        }
        ["extends", name @ ..] => Node {
            wanted: wanted(name),
            ..node(Kind::Extends)
        },
        ["import" | "from", ..] => {
            let renamed = words.windows(3).filter(|it| it[1] == "as");
            let forms = |it: &[&str]| {
                ["", "()"].map(|end| (format!("{}{end}", it[2]), vec![format!("{}{end}", it[0])]))
            };
            let (wanted, defines) = (
                wanted(before(&["as", "import"])),
                renamed.flat_map(forms).collect(),
            );
            Node {
                wanted,
                defines,
                ..node(Kind::Silent)
            }
        }
        [end, ..] if end.starts_with("end") => {
            blocks.pop_if(|_| *end == "endblock");
            node(Kind::End)
        }
        _ => node(Kind::Silent),
    }
}

fn uses(words: &[&str], block: Option<&String>) -> Vec<String> {
    let names = (0..words.len()).filter(|&at| is_name(words[at]));
    let form = |at: usize| match (&words[..at], words[at], words.get(at + 1)) {
        (_, "super", Some(&"(")) => block.cloned(),
        ([.., "self", "."], name, _) => Some(format!("block {name}")),
        (_, name, Some(&"(")) => Some(format!("{name}()")),
        (_, name, _) => Some(name.to_owned()),
    };
    names.filter_map(form).collect()
}

/// The names that an expression can give: a string, a list, a choice by `if`, or any of these joined to values.
fn wanted(expression: &[&str]) -> Wanted {
    let (mut names, mut is_list) = (vec![String::new()], false);
    // The depth in a call's arguments or a subscript, and whether this is a condition.
    let (mut skipped, mut is_condition, mut previous) = (0_usize, false, "");
    for &word in expression {
        let follows_value = matches!(previous, ")" | "]")
            || (is_name(previous) && !matches!(previous, "else" | "or"));
        previous = word;
        let last = names.len() - 1;
        match word {
            "(" | "[" if skipped > 0 || follows_value => skipped += 1,
            ")" | "]" if skipped > 0 => skipped -= 1,
            _ if skipped > 0 => {}
            "if" => is_condition = true,
            "or" if is_condition => {}
            "," | "else" | "or" => {
                (is_list, is_condition) = (is_list || word == ",", false);
                names.push(String::new());
            }
            _ if is_condition => {}
            "~" | "+" | "(" | ")" | "[" | "]" => {}
            _ if names[last].ends_with('*') && string(word).is_none() => {}
            _ => names[last] += string(word).unwrap_or("*"),
        }
    }
    names.retain(|name| !name.is_empty());
    // As in `"modes/%s.md" | format(mode)`.
    if expression.contains(&"format") {
        for name in names.iter_mut().filter(|name| name.contains(['%', '{'])) {
            *name = name
                .trim_end_matches('*')
                .replace("%s", "*")
                .replace("{}", "*");
        }
    }
    // With a choice in parentheses, as in `"a/" ~ ("b" if x else "c") ~ ".md"`, the parts are no names.
    if names.len() > 1
        && !is_list
        && expression.contains(&"(")
        && expression.iter().any(|it| ["~", "+"].contains(it))
    {
        let [first, last] = [expression.first(), expression.last()]
            .map(|it| it.and_then(|it| string(it)).unwrap_or_default());
        names = vec![format!("{first}*{last}")];
    }
    let least = if is_list { 1 } else { names.len() };
    Wanted { names, least }
}
