//! Which guides and modules each intent brings, and the words that select it.

use std::collections::HashSet;

use promptfold::private::normalize;

use super::names::{Lookup, variant};
use super::pattern;
use crate::diagnostic::{Reporter, quoted, suggest};
use crate::file::Text;
use crate::ids::{GuideId, ModuleId};
use crate::input::manifest::{self, Manifest};
use crate::ir::{Guide, Intent};

/// The declared intents, and one for each guide that none maps to, sorted by name.
pub(super) fn resolve(manifest: &Manifest, guides: &[Guide], report: &mut Reporter) -> Vec<Intent> {
    let known = Lookup::new("guide", guides.iter().map(|guide| &guide.name));
    let mut intents = Vec::new();
    for (name, keys) in manifest.intents.iter() {
        let mapped = guide_names(manifest, &known, name, keys, report).iter();
        let mapped = mapped.filter_map(|written| {
            let guide = &guides[known.find(written, report)?];
            if guide.is_manual {
                let (intent, guide) = (quoted(name), quoted(written));
                let message = format!("intent {intent} maps to the manual guide {guide}");
                let help = "only the host adds a manual guide: remove `manual`, or this mapping";
                report.error(&written.span, message).help(help);
            }
            Some(guide.id)
        });
        let patterns = keys.patterns.iter();
        intents.push(Intent {
            name: name.clone(),
            guides: mapped.collect(),
            modules: Vec::new(),
            keywords: phrases("keyword", &keys.keywords, report),
            unless: phrases("`unless` phrase", &keys.unless, report),
            patterns: patterns
                .filter_map(|it| pattern::compile(it, report))
                .collect(),
        });
    }
    let mapped: HashSet<GuideId> = intents.iter().flat_map(|it| it.guides.clone()).collect();
    let mut taken: HashSet<String> = intents.iter().map(|it| variant(&it.name)).collect();
    for guide in guides.iter().filter(|guide| !guide.is_manual) {
        if !mapped.contains(&guide.id) && taken.insert(variant(&guide.name)) {
            intents.push(Intent {
                name: guide.name.clone(),
                guides: vec![guide.id],
                ..Intent::default()
            });
        }
    }
    intents.sort_by(|a, b| a.name.value.cmp(&b.name.value));

    let names: Vec<Text> = intents.iter().map(|intent| intent.name.clone()).collect();
    let known = Lookup::new("intent", names.iter());
    for (id, module) in manifest.modules.values().enumerate() {
        for intent in module
            .intents
            .iter()
            .filter_map(|it| known.find(it, report))
        {
            intents[intent].modules.push(ModuleId(id));
        }
    }
    intents
}

/// The guides that an intent names, else the one of its own name.
fn guide_names<'a>(
    manifest: &Manifest,
    known: &Lookup,
    name: &'a Text,
    keys: &'a manifest::Intent,
    report: &mut Reporter,
) -> &'a [Text] {
    let mut with_modules = manifest.modules.values().flat_map(|module| &module.intents);
    if let Some(names) = &keys.guides {
        return names;
    } else if known.contains(name) {
        return std::slice::from_ref(name);
    } else if !with_modules.any(|other| other.value == name.value) {
        let near = suggest::nearest_name(name, known.names());
        let near = near.map_or(String::new(), |near| format!("did you mean `{near}`? "));
        let problem = "maps to nothing: no guide has its name";
        let help = "`guides = [...]` names its guides; `guides = []` says that it needs none";
        let fault = report.error(&name.span, format!("intent {} {problem}", quoted(name)));
        fault.help(near + help);
    }
    &[]
}

/// Once each. A phrase of invisible characters counts as blank.
pub(super) fn phrases(what: &str, written: &[Text], report: &mut Reporter) -> Vec<String> {
    let usable = written.iter().filter(|text| {
        let visible = if normalize(text).is_empty() {
            ""
        } else {
            text.as_str()
        };
        report.is_phrase(what, visible, &text.span)
    });
    let mut phrases: Vec<String> = usable.map(|text| text.value.clone()).collect();
    phrases.sort();
    phrases.dedup();
    phrases
}
