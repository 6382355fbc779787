//! Examples that give one query different labels.

use std::collections::BTreeMap;

use promptfold::private::normalize;

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::{Example, Ir};

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let mut by_query = BTreeMap::<String, Vec<&Example>>::new();
    for example in &ir.examples {
        let normalized = normalize(&example.query);
        let query = normalized.trim_end_matches([' ', '.', '!', '?', '。']);
        let same = by_query.entry(query.to_owned()).or_default();
        if same.iter().all(|other| other.intent != example.intent) {
            same.push(example);
        }
    }
    for same in by_query.values().filter(|same| same.len() > 1) {
        let label = |example: &&Example| quoted(example.intent.as_deref().unwrap_or("-"));
        let labels: Vec<String> = same.iter().map(label).collect();
        let (query, all) = (quoted(&same[0].query), labels.join(" and "));
        let message = format!("examples contradict each other: {query} is labelled {all}");
        let warning = report.warn(Advice::ContradictingExamples, message);
        for (it, label) in same.iter().zip(labels) {
            warning.at(&it.file, it.span.clone(), format!("labelled {label}"));
        }
        warning.help(
            "keep one label; if the query needs both guides, give it an intent that maps to both",
        );
    }
}
