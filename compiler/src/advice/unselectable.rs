//! Guides that no query and no tool call can bring.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ids::GuideId;
use crate::ir::{Guide, Intent, Ir};
use crate::prose;

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let cap = ir.budget.max_guides;
    let by_host = (ir.guides.iter()).filter(|guide| guide.is_manual || !guide.tools.is_empty());
    let mut selectable: HashSet<GuideId> = by_host.map(|guide| guide.id).collect();
    let (has_evidence, mut causes) = (evidence(ir), HashMap::new());
    for intent in &ir.intents {
        let (has_evidence, mut taken) = (has_evidence(intent), HashSet::new());
        for &guide in &intent.guides {
            taken.insert(guide);
            let cause = if !has_evidence {
                "has no keyword, pattern or example, and no word of its own".to_owned()
            } else if taken.len() > cap {
                format!("names it after the {cap} that `max_guides` allows")
            } else {
                selectable.insert(guide);
                continue;
            };
            causes.insert(guide, format!("intent {} {cause}", quoted(&intent.name)));
        }
    }
    let required: Vec<_> = selectable.iter().flat_map(|&it| &ir[it].requires).collect();
    selectable.extend(required);
    for Guide { id, name, body, .. } in ir.guides.iter().filter(|it| !selectable.contains(&it.id)) {
        let cause = causes.get(id).map_or("no intent maps to it", |it| it);
        let message = format!("nothing can select guide {}: {cause}", quoted(name));
        (report.warn(Advice::UnselectableGuide, message))
            .at(&ir.manifest, name.span.clone(), "")
            .at_line(&body.file, body.first_line(), "these rules are left out")
            .help("give it an intent with `keywords` or `examples`, list its `tools`, or set `manual = true` if the host adds it");
    }
}

/// Tells whether the router has anything to select an intent by.
fn evidence(ir: &Ir) -> impl Fn(&Intent) -> bool {
    let terms_of = |guide: &Guide| prose::terms(&format!("{} {}", guide.summary, guide.body.text));
    let terms: Vec<HashSet<String>> = ir.guides.iter().map(terms_of).collect();
    let is_telling = |term| terms.len() == 1 || terms.iter().any(|other| !other.contains(term));
    let has_own_term: Vec<bool> = terms.iter().map(|it| it.iter().any(is_telling)).collect();
    let taught: HashSet<&String> = ir.examples.iter().flat_map(|it| &it.intent).collect();
    move |intent| {
        !prose::terms(&intent.name).is_empty()
            || !intent.keywords.is_empty()
            || !intent.patterns.is_empty()
            || taught.contains(&intent.name.value)
            || intent.guides.iter().any(|guide| has_own_term[guide.0])
    }
}
