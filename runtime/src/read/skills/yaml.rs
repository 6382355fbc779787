//! The top-level strings of front matter, which is often not quite YAML.

use std::collections::HashMap;
use std::rc::Rc;

use granit_parser::{Event, Parser};

pub(super) struct Fields<'a> {
    yaml: &'a str,
    /// Nothing if it is not valid.
    parsed: Option<Strings>,
}

/// Keys with their values. An alias shares its anchor's text, so it cannot multiply it.
type Strings = Vec<(Rc<str>, Rc<str>)>;

impl<'a> Fields<'a> {
    pub fn new(yaml: &'a str) -> Self {
        let parsed = parse(yaml);
        Self { yaml, parsed }
    }

    /// Whether it has a paragraph of prose, as it does when a rule in the body was taken for its end.
    pub fn has_prose(&self) -> bool {
        let mut paragraphs = self
            .yaml
            .split("\n\n")
            .skip(1)
            .map(|it| it.trim_start_matches('\n'));
        let is_prose = |text: &str| {
            let mut lines = text.lines().filter(|line| !line.starts_with('#'));
            lines
                .next()
                .is_some_and(|line| !line.starts_with([' ', '\t']) && split_key(line).is_none())
        };
        self.parsed.is_none() && paragraphs.any(is_prose)
    }

    /// The value of a key on one line, unless it is absent or blank.
    ///
    /// Where YAML fails, the key's own lines are tried alone, and then taken as they stand. So a
    /// colon or a quote needs no escape, and a fault under another key does no harm.
    pub fn get(&self, key: &str) -> Option<String> {
        let find =
            |strings: &Strings| Some(one_line(&strings.iter().find(|it| is_key(&it.0, key))?.1));
        let written = self.written(key);
        let value = match &written {
            Some(written) if has_number_sign(written) => None,
            _ => self.parsed.as_ref().and_then(find),
        };
        let value = value.or_else(|| {
            let written = written?;
            let alone = parse(&format!("{key}: {written}")).filter(|_| !has_number_sign(&written));
            Some(
                alone
                    .as_ref()
                    .and_then(find)
                    .unwrap_or_else(|| unquoted(&one_line(&written)).to_owned()),
            )
        });
        value.filter(|value| !["", "~", "null"].contains(&value.as_str()))
    }

    /// What follows a key, up to the next one.
    fn written(&self, key: &str) -> Option<String> {
        let mut lines = self.yaml.lines().filter(|line| !line.starts_with('#'));
        let (_, first) = lines.find_map(|line| split_key(line).filter(|it| is_key(it.0, key)))?;
        let rest = lines.take_while(|line| split_key(line).is_none());
        Some(rest.fold(first.trim_start().to_owned(), |text, line| {
            text + "\n" + line
        }))
    }
}

/// The strings at the top level, if the text is valid YAML.
fn parse(yaml: &str) -> Option<Strings> {
    let (mut anchors, mut depth) = (HashMap::new(), 0);
    // Keys and values in turn. One that is a list or a map is `None`.
    let mut items: Vec<Option<Rc<str>>> = Vec::new();
    for event in Parser::new_from_str(yaml) {
        let is_top = depth == 1;
        let item = match event.ok()?.0 {
            Event::Scalar {
                value, anchor_id, ..
            } => {
                let value = Rc::<str>::from(value);
                anchors.insert(anchor_id, Rc::clone(&value));
                Some(value)
            }
            Event::Alias { anchor_id, .. } => anchors.get(&anchor_id).cloned(),
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                depth += 1;
                None
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        items.extend(is_top.then_some(item));
    }
    let pairs = items.as_chunks().0.iter();
    Some(
        pairs
            .filter_map(|[key, value]| key.clone().zip(value.clone()))
            .collect(),
    )
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim_end();
    let is_word = !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_word.then_some((key, value))
}

fn is_key(written: &str, key: &str) -> bool {
    written.len() == key.len() && written.replace('_', "-").eq_ignore_ascii_case(key)
}

/// Whether unquoted text has something like "issue #12", of which YAML would drop all from the `#` on.
fn has_number_sign(value: &str) -> bool {
    let is_glued = |rest: &str| rest.starts_with(char::is_alphanumeric);
    !value.trim_start().starts_with(['"', '\'', '|', '>'])
        && value.split(" #").skip(1).any(is_glued)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Without the quotes around it, or the sign that starts a block.
fn unquoted(text: &str) -> &str {
    let quoted = ['"', '\'']
        .into_iter()
        .find_map(|it| text.strip_prefix(it)?.strip_suffix(it));
    let block = ["| ", "|- ", "> ", ">- "]
        .into_iter()
        .find_map(|it| text.strip_prefix(it));
    quoted.or(block).unwrap_or(text)
}
