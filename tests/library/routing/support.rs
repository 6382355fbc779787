//! Prompts that have only descriptions to route by.

use promptfold_build::Compiled;

use crate::support::compile;

pub const GUIDES: [(&str, &str); 5] = [
    ("billing", "Invoices, refunds and payment methods"),
    ("cooking", "Recipes, ingredients and kitchen technique"),
    ("fitness", "Exercise plans, running and strength training"),
    ("travel", "Flights, hotels and visas"),
    ("weather", "Forecasts and storm warnings"),
];

/// A guide for each name, whose text is its summary.
pub fn described(guides: &[(&str, &str)], more: &str) -> Compiled {
    let (mut source, mut manifest) = ("Top.\n".to_owned(), String::new());
    for (name, summary) in guides {
        source += &format!("# {name}\n{summary}\n");
        manifest += &format!("[guides.{name}]\nheading = '{name}'\nsummary = '{summary}'\n");
    }
    compile(&source, &(manifest + more), &[])
}

/// The guides that a query gets, sorted.
pub fn routed(compiled: &Compiled, query: &str) -> String {
    let mut guides = compiled.prompt().route(query).unwrap().guides;
    guides.sort_unstable();
    guides.join(" ")
}
