//! Keywords that select more guides than a request may have.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::{Intent, Ir};

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let mut users = BTreeMap::<&str, Vec<&Intent>>::new();
    for intent in &ir.intents {
        for keyword in &intent.keywords {
            users.entry(keyword).or_default().push(intent);
        }
    }
    let cap = ir.budget.max_guides;
    for (keyword, intents) in users.iter().filter(|(_, intents)| intents.len() > 1) {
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
