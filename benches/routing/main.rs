//! `cargo bench --bench routing -- CASES [--check | --fit]`
//!
//! Measures the router's accuracy, and prints it as Markdown. docs/routing.md describes `CASES`.
//! `--check` fails if a figure has fallen, and `--fit` fits the policy, and measures each corpus
//! under the fit that left it out.

mod cases;
mod fit;
mod trial;

use std::path::Path;

use anyhow::ensure;
use promptfold::private::Policy;

use cases::{Corpus, EXAMPLE_COUNTS};
use trial::{Outcome, Task, Trial};

/// The least mean recall for each of `EXAMPLE_COUNTS`, over the corpora that have summaries.
const LEAST_RECALL: [f64; 4] = [0.80, 0.85, 0.88, 0.91];
const MOST_GUIDES: f64 = 1.7;

fn main() -> anyhow::Result<()> {
    let (flags, folders): (Vec<String>, Vec<String>) =
        (std::env::args().skip(1)).partition(|arg| arg.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|it| it == flag);
    let Some(cases) = folders.first().map(Path::new) else {
        println!("routing: skipped, as no folder of cases was given");
        return Ok(());
    };
    let corpora = cases::load(cases)?;
    let policies = match has("--fit") {
        true => fit::leave_each_out(&corpora),
        false => vec![Policy::FITTED; corpora.len()],
    };
    for task in [Task::Requests, Task::Pairs, Task::Topics, Task::Dialogues] {
        print_table(&corpora, task, &policies);
    }
    println!("With 3 examples, by the `recall` setting:\n");
    for recall in [0.25, 0.5, 0.75] {
        let outcome = mean(&corpora, 3, Policy::FITTED.with_recall(recall));
        println!("- {recall}: {outcome}");
    }
    for (examples, least) in EXAMPLE_COUNTS.into_iter().zip(LEAST_RECALL) {
        let outcome = mean(&corpora, examples, Policy::FITTED);
        let has_held = outcome.recall >= least && outcome.load <= MOST_GUIDES;
        ensure!(
            has_held || !has("--check"),
            "{examples} examples give {outcome}"
        );
    }
    Ok(())
}

/// The mean for single requests, over the corpora that have summaries.
fn mean(corpora: &[Corpus], examples: usize, policy: Policy) -> Outcome {
    let described = corpora.iter().filter(|corpus| corpus.has_summaries);
    let trials = described.filter_map(|corpus| corpus.trial(Task::Requests, examples));
    Outcome::mean(trials.map(|trial| trial.run(policy)))
}

/// A row for each corpus, under its own policy.
fn print_table(corpora: &[Corpus], task: Task, policies: &[Policy]) {
    let counts = EXAMPLE_COUNTS.map(|count| count.to_string());
    println!(
        "| {task:?} | {} |\n|---|--:|--:|--:|--:|",
        counts.join(" | ")
    );
    let mut described = EXAMPLE_COUNTS.map(|_| Vec::new());
    for (corpus, &policy) in corpora.iter().zip(policies) {
        let run = |trial: &Trial| trial.run(policy);
        let outcomes = EXAMPLE_COUNTS.map(|count| corpus.trial(task, count).map(run));
        if outcomes[0].is_some() {
            let cells = outcomes.map(|it| it.map(|it| it.to_string()).unwrap_or_default());
            println!("| {} | {} |", corpus.name, cells.join(" | "));
        }
        for (column, outcome) in described.iter_mut().zip(outcomes) {
            column.extend(outcome.filter(|_| corpus.has_summaries));
        }
    }
    if !described[0].is_empty() {
        let means = described.map(|column| Outcome::mean(column).to_string());
        println!("| mean, with summaries | {} |", means.join(" | "));
    }
    println!();
}
