//! Keywords that select more guides than a request may have.

use std::collections::{BTreeMap, BTreeSet};

use promptfold::private::Words;
use promptfold::private::stem;

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::{Intent, Ir};

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    // By the stems of its words: the keyword as it was first written, and the intents that have it.
    let mut users = BTreeMap::<Vec<u64>, (&str, Vec<&Intent>)>::new();
    for intent in &ir.intents {
        for keyword in &intent.keywords {
            let stems = Words::new(keyword)
                .iter()
                .map(|word| stem(word.text).0.key())
                .collect();
            let (_, intents) = users.entry(stems).or_insert((keyword, Vec::new()));
            if intents
                .last()
                .is_none_or(|last| last.name.value != intent.name.value)
            {
                intents.push(intent);
            }
        }
    }
    let cap = ir.budget.max_guides;
    for (keyword, intents) in users.values().filter(|(_, intents)| intents.len() > 1) {
        let guides: BTreeSet<_> = intents.iter().flat_map(|intent| &intent.guides).collect();
        if guides.len() > cap {
            let (keyword, count) = (quoted(keyword), guides.len());
            let message = format!(
                "the keyword {keyword} selects {count} guides, but `max_guides` is {cap}, so a query that has it loses some"
            );
            let warning = report.warn(Advice::SharedKeyword, message);
            for intent in intents {
                warning.at(&ir.manifest, intent.name.span.clone(), "this intent has it");
            }
            warning
                .help("give each intent words that tell it from the others, or raise `max_guides`");
        }
    }
}
