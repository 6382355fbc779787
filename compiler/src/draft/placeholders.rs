//! Template text: placeholders to declare, and what has to be listed in `literal`.

use std::collections::HashSet;
use std::ops::Range;

use super::labels::Names;
use super::sections::Document;
use crate::prose;
use crate::resolve::variables::{overlaps, shapes, statements};

/// The most of each list that is written out.
const MOST_LISTED: usize = 200;

const PLACEHOLDER: &str = concat!(
    r"\$\{ ?(?<dollar>[\p{L}_][\w.\-]{0,60})(?::[^{}\n]{0,40})? ?\}",
    r"|\{\{ ?\.?(?<double>[\p{L}_][\w.\-]{0,60})(?: ?\|[^{}\n]{0,40})? ?\}\}",
    r"|\{(?<single>[\p{L}_]\w{0,60})\}",
);

pub(super) struct Variable {
    pub name: String,
    pub placeholder: String,
}

pub(super) struct Placeholders<'a> {
    pub variables: Vec<Variable>,
    /// Text in the shape of those variables, which would be refused once they are declared.
    pub lookalikes: Vec<&'a str>,
    pub statements: Vec<&'a str>,
}

impl<'a> Placeholders<'a> {
    pub fn new(document: &Document<'a>) -> Self {
        let (file, text) = (document.file, document.file.text());
        let pattern = prose::pattern(PLACEHOLDER);
        let (mut variables, mut names, mut declared) =
            (Vec::new(), Names::reserving(&[]), HashSet::new());
        for found in pattern.captures_iter(text) {
            let whole = found.get_match();
            // In code, single braces are mostly part of an example, such as a URL.
            let is_example =
                found.name("single").is_some() && document.outline.is_code(file, whole.start());
            let name = found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|name| prose::plain(name.as_str()));
            if let Some(name) = name.filter(|name| !name.is_empty() && !is_example)
                && variables.len() < MOST_LISTED
                && declared.insert(whole.as_str())
            {
                let (name, placeholder) = (
                    names.unique(&name.replace(' ', "_")),
                    whole.as_str().to_owned(),
                );
                variables.push(Variable { name, placeholder });
            }
        }
        let filled = pattern
            .find_iter(text)
            .filter(|found| declared.contains(found.as_str()));
        let filled: Vec<Range<usize>> = filled.map(|found| found.range()).collect();
        let shapes = shapes(declared.iter().copied());
        let lookalikes = shapes
            .iter()
            .flat_map(|shape| shape.find_iter(text))
            .map(|found| found.range());
        let mut lookalikes = distinct(text, lookalikes.filter(|span| !overlaps(&filled, span)));
        lookalikes.truncate(MOST_LISTED);
        let mut statements = distinct(text, statements(file).into_iter());
        if statements.len() > MOST_LISTED {
            // A literal excuses whatever it touches.
            statements = vec!["{%"];
        }
        Self {
            variables,
            lookalikes,
            statements,
        }
    }
}

fn distinct(text: &str, spans: impl Iterator<Item = Range<usize>>) -> Vec<&str> {
    let mut seen = HashSet::new();
    spans
        .map(|span| &text[span])
        .filter(|found| seen.insert(*found))
        .collect()
}
