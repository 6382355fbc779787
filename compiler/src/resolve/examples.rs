//! Gives each labelled query its intent.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use promptfold::private::normalize;

use crate::diagnostic::{Advice, Reporter, quoted, suggest};
use crate::file::File;
use crate::input::{Input, examples};
use crate::ir::{Example, Guide, Intent};
use crate::limits;

/// Those in the manifest, then those in its files.
pub(super) fn resolve(input: &Input, labels: &Labels, report: &mut Reporter) -> Vec<Example> {
    let mut all = Vec::new();
    for (name, intent) in input.manifest.intents.iter() {
        all.extend(intent.examples.iter().map(|query| Example {
            intent: Some(name.value.clone()),
            query: query.value.clone(),
            file: input.manifest_file.clone(),
            span: query.span.clone(),
        }));
    }
    let paths = input.manifest.router.examples.0.iter();
    for file in paths.filter_map(|path| input.texts.get(&path.value)) {
        all.extend(labels.read(file, report));
    }
    report.is_within("examples", all.len(), limits::EXAMPLES);
    all
}

/// The labels that a file of examples may use: `-`, an intent, or a guide, in any case.
pub(crate) struct Labels<'a> {
    intents: &'a [Intent],
    exact: HashMap<&'a str, &'a str>,
    /// `None` where two labels differ only in case, accents or width.
    normalized: HashMap<String, Option<&'a str>>,
}

impl<'a> Labels<'a> {
    /// `others` are labels that stand for themselves, such as the names of tools.
    pub fn new(guides: &'a [Guide], intents: &'a [Intent], others: &[&'a str]) -> Self {
        // A guide stands for the intent that brings the least beside it, and names it earliest.
        let mut mappings = Vec::new();
        for intent in intents {
            let size = intent.guides.len() + intent.modules.len();
            let named = intent.guides.iter().enumerate();
            mappings.extend(named.map(|(place, id)| {
                (
                    (size, place),
                    &*guides[id.0].name.value,
                    &*intent.name.value,
                )
            }));
        }
        mappings.sort_unstable();
        let mut exact: HashMap<_, _> = others.iter().map(|&name| (name, name)).collect();
        exact.extend(mappings.iter().rev().map(|it| (it.1, it.2)));
        exact.extend(
            intents
                .iter()
                .map(|it| (it.name.as_str(), it.name.as_str())),
        );
        let mut normalized = HashMap::new();
        for (label, &intent) in &exact {
            let found = normalized.entry(normalize(label)).or_insert(Some(intent));
            *found = found.filter(|other| *other == intent);
        }
        Self {
            intents,
            exact,
            normalized,
        }
    }

    fn intent(&self, label: &str) -> Option<&'a str> {
        let any_case = || *self.normalized.get(&normalize(label))?;
        self.exact.get(label).copied().or_else(any_case)
    }

    pub fn read(&self, file: &Arc<File>, report: &mut Reporter) -> Vec<Example> {
        let is_label = |label: &str| label == "-" || self.intent(label).is_some();
        let (mut found, mut reported) = (Vec::new(), HashSet::new());
        for row in examples::read(file, &is_label, report) {
            if is_label(&row.label) {
                found.push(Example {
                    intent: self.intent(&row.label).map(str::to_owned),
                    query: row.query,
                    file: Arc::clone(file),
                    span: file.line_span(row.line),
                });
            } else if reported.insert((row.label.clone(), row.is_logged)) {
                let names = self.intents.iter().map(|intent| intent.name.as_str());
                let problem = format!(
                    "no intent is named {}, or maps to a guide of that name",
                    quoted(&row.label)
                );
                let help = (report.wants_hints() && !row.is_logged)
                    .then(|| suggest::name_help(&row.label, names));
                let entry = match row.is_logged {
                    true => report.warn(
                        Advice::UnknownLabel,
                        problem + ", so its logged queries are skipped",
                    ),
                    false => report.fault(problem),
                };
                entry.at_line(file, row.line, "").help = help;
            }
        }
        found
    }
}
