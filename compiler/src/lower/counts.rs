//! Counts all that can be known at build time, so that a host seldom needs a tokenizer.

use std::collections::BTreeSet;

use promptfold::private::{
    Catalog, Join, Kind, Passage, Run, Seams, SlotId, Tokenizer, UnitId, opens,
};

/// Past this many joins, they are counted at run time.
const MOST_JOINS: usize = 50_000;

pub(crate) fn count(mut catalog: Catalog) -> Catalog {
    let tokenizer = catalog.tokenizer.clone();
    for unit in catalog.units.to_mut() {
        if unit
            .text
            .runs
            .iter()
            .any(|run| matches!(run, Run::Variable(_)))
        {
            let runs = unit.text.runs.iter().enumerate();
            unit.text.runs = runs
                .flat_map(|(number, run)| count_run(&tokenizer, run, number == 0))
                .collect();
        }
    }
    for unit in catalog.units.iter() {
        catalog.cost(&unit.text);
        catalog.cost(&unit.label);
    }
    let joins = edges(&catalog)
        .into_iter()
        .flatten()
        .map(|(ending, beginning)| Join {
            extra: tokenizer.count_join(&ending, &beginning),
            ending: ending.into(),
            beginning: beginning.into(),
        });
    catalog.tokenizer.joins = joins.collect();
    catalog
}

/// Splits text beside a variable at its outer safe boundaries. No value can change the tokens between them.
fn count_run(tokenizer: &Tokenizer, run: &Run, is_first: bool) -> Vec<Run> {
    let Run::Text(text, _) = run else {
        return vec![run.clone()];
    };
    let first = if is_first && opens(text) {
        Some(0)
    } else {
        tokenizer.seams.first(text)
    };
    let (first, last) = first.zip(tokenizer.seams.last(text)).unwrap_or_default();
    let safe = &text[first..last];
    let stretches = [
        (&text[..first], None),
        (safe, Some(tokenizer.count(safe))),
        (&text[last..], None),
    ];
    let stretches = stretches
        .into_iter()
        .filter(|stretch| !stretch.0.is_empty());
    stretches
        .map(|(text, tokens)| Run::Text(text.to_owned().into(), tokens))
        .collect()
}

/// Each ending with each beginning that can merge with it, sorted. `None` if they cannot be listed.
fn edges(catalog: &Catalog) -> Option<Vec<(String, String)>> {
    let seams = catalog.tokenizer.seams;
    let text = |passage: &Passage| passage.filled(&catalog.variables, &[]).into_owned();
    let first_stretch = catalog
        .all()
        .find(|(_, unit)| unit.kind == Kind::Source)
        .map(|(id, _)| id);
    let can_follow =
        |id| ![Some(UnitId::CORE), Some(UnitId::OPEN), first_stretch].contains(&Some(id));
    let followers = catalog
        .all()
        .filter(|(id, _)| can_follow(*id))
        .map(|(_, unit)| &unit.text);
    let merging = followers.filter(|passage| !passage.is_empty() && !passage.shape.opens);
    let beginnings: BTreeSet<String> = merging
        .map(|passage| Some(seams.beginning(&text(passage))?.to_owned()))
        .collect::<Option<_>>()?;
    let mut endings = BTreeSet::new();
    for unit in catalog.units.iter().filter(|_| !beginnings.is_empty()) {
        for passage in [&unit.text, &unit.label]
            .into_iter()
            .filter(|passage| !passage.is_empty())
        {
            let ending = seams.ending(&text(passage))?.to_owned();
            endings.extend((unit.kind == Kind::Source).then(|| ending.clone()));
            endings.insert(ending + passage.shape.gap());
        }
    }
    let pairs = endings.iter().flat_map(|ending| {
        beginnings
            .iter()
            .map(|beginning| (ending.clone(), beginning.clone()))
    });
    (endings.len() * beginnings.len() <= MOST_JOINS).then(|| pairs.collect())
}

/// Why a request can need a count that the build cannot know.
pub(crate) fn need_for_tokenizer(catalog: &Catalog) -> Option<&'static str> {
    if catalog.template.is_some() {
        Some("the prompt is a template")
    } else if catalog.slots.len() > SlotId::BUILT_IN {
        Some("the manifest has slots")
    } else if !catalog.variables.is_empty() {
        Some("the manifest has variables")
    } else if catalog.tokenizer.seams == Seams::Unknown {
        Some("this tokenizer's counts do not add up across parts")
    } else {
        edges(catalog)
            .is_none()
            .then_some("a part starts with `/`, which merges with the text before it")
    }
}
