//! Placeholders: finding the declared ones, and refusing template text that is not declared.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, MatchKind};
use promptfold::private::Engine;
use regex::Regex;

use super::templates::statements;
use crate::diagnostic::{Reporter, quoted, suggest};
use crate::file::{File, Text, holding};
use crate::input::Origin;
use crate::input::manifest::{self, Manifest, TextOr};
use crate::ir::{Ir, Variable, Variables};
use crate::template::{Kind, Parsed};

pub(super) fn resolve(manifest: &Manifest, report: &mut Reporter) -> Variables {
    let (mut list, mut seen) = (Vec::new(), HashSet::new());
    for (name, entry) in manifest.variables.iter() {
        let (text, default) = match &entry.value {
            TextOr::Text(text) => (text, None),
            TextOr::Other(manifest::Variable {
                placeholder,
                default,
            }) => (placeholder, default.clone()),
        };
        if text.contains('\n') || !seen.insert(text) {
            let (text, name) = (quoted(text), quoted(name));
            (report.error(
                &entry.span,
                format!("{text} cannot be the placeholder of {name}"),
            ))
            .help("a placeholder stands on one line, and belongs to one variable");
        } else if report.is_phrase("placeholder", text, &entry.span) {
            let (name, placeholder) = (name.clone(), entry.with(text.clone()));
            list.push(Variable {
                name,
                placeholder,
                default,
            });
        }
    }
    Variables::new(list)
}

/// Reports placeholders that occur nowhere, and template text that nothing will fill.
pub(super) fn check_texts(ir: &Ir, literals: &[Text], report: &mut Reporter) {
    let (source, variables) = (&ir.source.file, &ir.variables.list);
    let literals = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(
            literals
                .iter()
                .map(|it| &it.value)
                .filter(|it| !it.is_empty()),
        );
    let shapes = shapes(variables.iter().map(|it| it.placeholder.as_str()));
    let mut is_used = vec![false; variables.len()];
    let guides = ir
        .guides
        .iter()
        .filter(|it| it.origin == Origin::File)
        .map(|it| &it.body);
    let others = ir.modules.iter().map(|it| &it.body).chain(guides);
    let others = others.map(|body| (&body.file, body.spans().next().unwrap_or_default().start));
    // Of a template, only the literal text counts.
    let sources: Vec<_> = match &ir.template {
        Some(template) => template
            .files
            .iter()
            .map(|it| (&it.file, 0, Some(literal_text(it))))
            .collect(),
        None => vec![(source, 0, None)],
    };
    let is_jinja = (ir.template.as_ref()).is_some_and(|it| it.engine != Engine::Handlebars);
    let help = match ir.template {
        Some(_) => {
            "only the source and its includes are rendered, by the engine that `template` names"
        }
        None => {
            "set `template = \"jinja\"` or `\"handlebars\"` to have it rendered, or make each branch a guide with `manual = true`"
        }
    };
    for (file, start, text) in sources
        .into_iter()
        .chain(others.map(|(file, start)| (file, start, None)))
    {
        let is_text = |span: &Range<usize>| {
            let holds = |text: &Vec<_>| {
                holding(text, span.start, |it| it).is_some_and(|it| span.end <= it.end)
            };
            text.as_ref().is_none_or(holds)
        };
        // The engine's own syntax is in its text only where the author has escaped it.
        let is_escaped = |span: &Range<usize>| {
            let found = &file.text()[span.clone()];
            text.is_some()
                && (found.starts_with("{{")
                    || (is_jinja && (found.starts_with("{%") || found.starts_with("{#"))))
        };
        let found = ir.variables.find(file.text()).into_iter();
        let (declared, ids): (Vec<_>, Vec<_>) = found.filter(|it| is_text(&it.0)).unzip();
        ids.iter().for_each(|id| is_used[id.index()] = true);
        let literals = literals.iter().flat_map(|it| it.find_iter(file.text()));
        let literals: Vec<_> = literals.map(|found| found.range()).collect();
        let is_meant = |span: &Range<usize>| {
            span.start < start
                || !is_text(span)
                || is_escaped(span)
                || overlaps(&literals, span)
                || overlaps(&declared, span)
        };
        check_file(file, &shapes, is_meant, help, report);
    }
    for (variable, _) in variables.iter().zip(is_used).filter(|entry| !entry.1) {
        let (text, wants_hints) = (&variable.placeholder, report.wants_hints());
        let problem = "is not in the prompt or a module";
        let fault = report.error(
            &text.span,
            format!("the placeholder {} {problem}", quoted(text)),
        );
        fault.help("write it exactly as it stands there, or remove the variable");
        if wants_hints && let Some(&line) = suggest::nearest_lines(source, text, |_| false).first()
        {
            fault.at_line(source, line, "the nearest text");
        }
    }
}

fn literal_text(file: &Parsed) -> Vec<Range<usize>> {
    let text = file.body.all().filter(|node| node.kind == Kind::Text);
    text.map(|node| node.span.clone()).collect()
}

fn check_file(
    file: &Arc<File>,
    shapes: &[Regex],
    is_meant: impl Fn(&Range<usize>) -> bool,
    statement_help: &str,
    report: &mut Reporter,
) {
    let mut reported = HashSet::new();
    let mut refuse = |span: Range<usize>, what: &str, help: &str| {
        let found = &file.text()[span.clone()];
        if !is_meant(&span) && reported.insert(found) {
            let help = format!("{help}; if the model is meant to read it, list it in `literal`");
            let message = format!("the {what} {} would reach the model", quoted(found));
            report.fault(message).at(file, span, "").help(help);
        }
    };
    for found in shapes.iter().flat_map(|shape| shape.find_iter(file.text())) {
        let help = "declare it under `[variables]`";
        refuse(found.range(), "undeclared placeholder", help);
    }
    for span in statements(file) {
        refuse(span, "template statement", statement_help);
    }
}

/// Whether `span` touches one of `sorted`, which do not touch each other.
pub fn overlaps(sorted: &[Range<usize>], span: &Range<usize>) -> bool {
    let next = sorted.partition_point(|other| other.end <= span.start);
    sorted.get(next).is_some_and(|other| other.start < span.end)
}

/// A pattern for each shape among these placeholders.
pub fn shapes<'a>(placeholders: impl Iterator<Item = &'a str>) -> Vec<Regex> {
    let shapes: BTreeSet<String> = placeholders.filter_map(shape).collect();
    shapes
        .iter()
        .filter_map(|shape| Regex::new(shape).ok())
        .collect()
}

/// A pattern for any name between this placeholder's delimiters, if it has delimiters.
fn shape(placeholder: &str) -> Option<String> {
    let start = placeholder.find(char::is_alphanumeric)?;
    let end = placeholder
        .trim_end_matches(|c: char| !c.is_alphanumeric())
        .len();
    let (open, name, close) = (
        placeholder[..start].trim(),
        &placeholder[start..end],
        placeholder[end..].trim(),
    );
    if open.is_empty() {
        return None;
    }
    let (is_double, has_brace) = (open.len() > 1, open.contains('{'));
    let inner = if has_brace && is_double {
        // With spaces, a filter or a default, as in `{{ name | upper }}` and `${NAME:-x}`.
        r" *[\p{L}_][\w.\-]*(?: *[|:(\[][^{}\n]*)? *"
    } else if !has_brace && name == name.to_uppercase() {
        // Tags, links and prices have these delimiters too, but seldom capitals.
        "[A-Z][A-Z0-9_]*"
    } else {
        r"[\p{L}_][\w.\-]*"
    };
    let close = if close.is_empty() {
        r"(?-u:\b)".to_owned()
    } else {
        regex::escape(close)
    };
    Some(format!("{}{inner}{close}", regex::escape(open)))
}
