//! Finds Handlebars' tags.

use super::scan::{Excess, after, tag_end};
use super::tree::{CALLER, Kind, Node, Wanted};

/// The block helpers that print their body as it is. A host's own may do anything with it.
const PLAIN_HELPERS: [&str; 5] = ["if", "unless", "each", "with", "raw"];

pub(super) fn tags(text: &str) -> Result<Vec<Node>, Excess> {
    let (mut tags, mut at, mut opener) = (Vec::new(), 0, "{{");
    while let Some(start) = text[at..].find(opener).map(|found| at + found) {
        let (before, rest) = (&text[at..start], &text[start + 2..]);
        if before.ends_with('\\') && !before.ends_with("\\\\") {
            at = start + if rest.starts_with("{{") { 4 } else { 2 };
            continue;
        }
        if let Some(comment) = rest.strip_prefix('!') {
            let long = comment
                .trim_start()
                .strip_prefix("--")
                .filter(|it| it.contains("--}}"));
            at = long.map_or_else(
                || after(text, start, "}}"),
                |it| after(text, text.len() - it.len(), "--}}"),
            );
            tags.push(Node::new(Kind::Comment, start..at));
            continue;
        }
        at = tag_end(text, start + 2, "}}", true)?;
        let inner = text[start..at].trim_matches(|c: char| "{}~".contains(c) || c.is_whitespace());
        // In a raw block, only its end is a tag.
        let opens_raw = rest.starts_with("{{") && !inner.starts_with('/');
        opener = if opens_raw { "{{{{" } else { "{{" };
        let tag = if opens_raw {
            helper(Kind::Block, inner)
        } else {
            tag(inner)
        };
        tags.push(Node {
            span: start..at,
            ..tag
        });
    }
    Ok(tags)
}

fn tag(inner: &str) -> Node {
    let node = |kind| Node::new(kind, 0..0);
    let (sigil, rest) = inner.split_at_checked(1).unwrap_or_default();
    let rest = rest.trim_start();
    match (sigil, rest.split_at_checked(1).unwrap_or_default()) {
        ("#", (">", rest)) => partial(Kind::Call, rest),
        ("#", ("*", rest)) => {
            let name = rest.split(['"', '\'']).nth(1).unwrap_or_default();
            Node {
                defines: vec![(inline_name(name), Vec::new())],
                ..node(Kind::Definition)
            }
        }
        ("#", _) => helper(Kind::Block, rest),
        (">", _) => partial(Kind::Include, rest),
        ("/", _) => node(Kind::End),
        ("*", _) => node(Kind::Silent),
        ("^", _) => helper(Kind::Else, rest),
        // The engine needs no space after `else`, so only a path can start with those letters.
        _ => match inner
            .strip_prefix("else")
            .filter(|_| !first_word(inner).contains(['.', '/']))
        {
            Some(rest) => helper(Kind::Else, rest),
            None => node(Kind::Value),
        },
    }
}

fn first_word(text: &str) -> &str {
    text.trim_start()
        .split(|c: char| c.is_whitespace() || c == '(')
        .next()
        .unwrap_or_default()
}

fn helper(kind: Kind, call: &str) -> Node {
    let name = first_word(call);
    Node {
        captures: !name.is_empty() && !PLAIN_HELPERS.contains(&name),
        ..Node::new(kind, 0..0)
    }
}

pub(super) fn inline_name(partial: &str) -> String {
    format!("> {partial}")
}

fn partial(kind: Kind, call: &str) -> Node {
    let call = call.trim_start();
    let name = match call.chars().next() {
        Some('(') => "*",
        Some('\'') => &call[..after(call, 1, "'")],
        Some('[') => &call[..after(call, 1, "]")],
        _ => first_word(call),
    };
    if name == "@partial-block" {
        return Node {
            uses: vec![CALLER.to_owned()],
            ..Node::new(kind, 0..0)
        };
    }
    // A block's body stands in for a partial that is missing.
    let wanted = Wanted {
        names: vec![name.to_owned()],
        least: usize::from(kind == Kind::Include),
    };
    Node {
        uses: vec![inline_name(name)],
        wanted,
        ..Node::new(kind, 0..0)
    }
}
