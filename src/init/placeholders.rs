//! Template text: placeholders to declare, and what has to be listed in `literal`.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use promptfold_build::drafting::{Outline, overlaps, pattern, plain, shapes, statements};

use super::labels::Names;

/// The most of each list that is written out.
const MOST_LISTED: usize = 200;

const PLACEHOLDER: &str = concat!(
    r"\$\{ ?(?<dollar>[\p{L}_][\w.\-]{0,60})(?::[^{}\n]{0,40})? ?\}",
    r"|\{\{ ?\.?(?<double>[\p{L}_][\w.\-]{0,60})(?: ?\|[^{}\n]{0,40})? ?\}\}",
    r"|\{(?<single>[\p{L}_]\w{0,60})\}",
);

pub struct Variable {
    pub name: String,
    pub placeholder: String,
}

#[derive(Default)]
pub struct Placeholders {
    pub variables: Vec<Variable>,
    /// Text in the shape of those variables, which would be refused once they are declared.
    pub lookalikes: Vec<String>,
    pub statements: Vec<String>,
}

impl Placeholders {
    pub fn new(outline: &Outline) -> Self {
        let (file, text) = (outline.file(), outline.file().text());
        let pattern = pattern(PLACEHOLDER);
        let (mut variables, mut names, mut declared) =
            (Vec::new(), Names::reserving(&[]), HashSet::new());
        for found in pattern.captures_iter(text) {
            let whole = found.get_match();
            // In code, single braces are mostly part of an example, such as a URL.
            let is_example = found.name("single").is_some() && outline.is_code(whole.start());
            let name = found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|name| plain(name.as_str()));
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
            let starts = statements.iter().map(|it| it.chars().take(2).collect());
            statements = starts.collect::<BTreeSet<String>>().into_iter().collect();
        }
        Self {
            variables,
            lookalikes,
            statements,
        }
    }
}

fn distinct(text: &str, spans: impl Iterator<Item = Range<usize>>) -> Vec<String> {
    let mut seen = HashSet::new();
    spans
        .map(|span| &text[span])
        .filter(|found| seen.insert(*found))
        .map(str::to_owned)
        .collect()
}
