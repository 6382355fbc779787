//! Parses the manifest, and reports every wrong key where serde alone would stop at the first.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue, Deserializer};

use super::keys::Manifest;
use crate::diagnostic::{Reporter, quoted, suggest};
use crate::file::File;
use crate::limits::{ENTRIES, EXAMPLES};

/// Each wrong key costs one more pass over the manifest.
const MOST_PASSES: usize = 30;

/// `None` if the manifest is too broken to go on with. Misspelt keys are reported and corrected.
pub(crate) fn parse(file: &File, report: &mut Reporter) -> Option<Manifest> {
    let mut root = match DeTable::parse(file.text()) {
        Ok(root) => root,
        Err(error) => {
            let message = format!("the manifest is not valid TOML: {}", error.message());
            report.error(&error.span().unwrap_or_default(), message);
            return None;
        }
    };
    if let Some(engine) = root
        .get_mut()
        .get_mut("template")
        .filter(|it| it.get_ref().is_str())
    {
        let table = [(Spanned::new(engine.span(), "engine".into()), engine.clone())];
        *engine.get_mut() = DeValue::Table(table.into_iter().collect());
    }
    wrap_single(root.get_mut(), "tail");
    wrap_single(root.get_mut(), "skills");
    if let Some(DeValue::Table(router)) = root.get_mut().get_mut("router").map(Spanned::get_mut) {
        wrap_single(router, "examples");
    }
    let mut is_whole = true;
    for _ in 0..MOST_PASSES {
        let error = match Manifest::deserialize(Deserializer::from(root.clone())) {
            Ok(manifest) => {
                return (is_whole && is_within_limits(&manifest, report)).then_some(manifest);
            }
            Err(error) => error,
        };
        let span = error.span().unwrap_or_default();
        let mut correction = None;
        if let Some((key, known)) = unknown_key(error.message()) {
            correction = suggest::nearest_name(key, known.clone());
            let help = suggest::name_help(key, known);
            (report.error(&span, format!("unknown key {}", quoted(key)))).help(help);
        } else if let Some(key) = error.message().strip_prefix("missing field ") {
            if is_whole {
                let message = format!("the key {key} is missing");
                report.error(&span, message).help("add it to this table");
            }
            return None;
        } else {
            report.error(&span, error.message());
            is_whole = false;
        }
        if !replace_entry(root.get_mut(), &span, correction) {
            break;
        }
    }
    None
}

fn is_within_limits(manifest: &Manifest, report: &mut Reporter) -> bool {
    let (guides, intents) = (|| manifest.guides.values(), || manifest.intents.values());
    let texts = manifest.keep.len() + manifest.literal.len();
    let keywords = intents().map(|it| it.keywords.len() + it.unless.len());
    let counts = [
        ("guides", manifest.guides.len()),
        ("intents", manifest.intents.len()),
        ("modules", manifest.modules.len()),
        ("slots", manifest.slots.len()),
        ("variables", manifest.variables.len()),
        ("checks", manifest.checks.len()),
        ("`keep` and `literal` texts", texts),
        ("segments", guides().map(|it| it.segments.len()).sum()),
        ("tools", guides().map(|it| it.tools.len()).sum()),
        ("patterns", intents().map(|it| it.patterns.len()).sum()),
    ];
    (counts.into_iter()).all(|(what, count)| report.is_within(what, count, ENTRIES))
        && report.is_within("keywords", keywords.sum(), EXAMPLES)
}

/// Makes a list of a value that stands for a list of one.
fn wrap_single(table: &mut DeTable, key: &str) {
    if let Some(value) = table.get_mut(key).filter(|it| !it.get_ref().is_array()) {
        let list: DeArray = [value.clone()].into_iter().collect();
        *value.get_mut() = DeValue::Array(list);
    }
}

/// Takes apart serde's "unknown field `a`, expected one of `b`, `c`".
fn unknown_key(message: &str) -> Option<(&str, impl Iterator<Item = &str> + Clone)> {
    let rest = message.strip_prefix("unknown field `")?;
    let (key, known) = rest.rsplit_once("`, expected ")?;
    Some((key, known.split('`').skip(1).step_by(2)))
}

/// Renames or removes the innermost entry whose key or value holds `span`.
fn replace_entry(table: &mut DeTable, span: &Range<usize>, name: Option<&str>) -> bool {
    fn descend(value: &mut DeValue, span: &Range<usize>, name: Option<&str>) -> bool {
        match value {
            DeValue::Table(table) => replace_entry(table, span, name),
            DeValue::Array(list) => list.iter_mut().any(|v| descend(v.get_mut(), span, name)),
            _ => false,
        }
    }
    if table
        .iter_mut()
        .any(|(_, value)| descend(value.get_mut(), span, name))
    {
        return true;
    }
    let holds = |outer: Range<usize>| outer.start <= span.start && span.end <= outer.end;
    let is_place = |key: &Spanned<_>, value: &Spanned<DeValue>| {
        holds(key.span()) || (name.is_none() && holds(value.span()))
    };
    let found = table.iter().find(|(key, value)| is_place(key, value));
    let Some(key) = found.map(|entry| entry.0.clone()) else {
        return false;
    };
    let value = table.remove(&key);
    if let Some((name, value)) = name.filter(|name| !table.contains_key(*name)).zip(value) {
        table.insert(Spanned::new(key.span(), name.to_owned().into()), value);
    }
    true
}
