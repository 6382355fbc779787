//! Fits the policy's parameters by coordinate ascent, on all corpora and with each left out.

use std::collections::HashMap;

use promptfold::private::Policy;

use crate::cases::Corpus;
use crate::trial::{Outcome, Task, mean};

// What things are worth, where a query that has what it needs is worth 1.
const GUIDE_PRICE: f64 = 0.055;
/// In a conversation, `load_guide` and the gate make up for a miss, so a guess must pay better.
const TURN_GUIDE_PRICE: f64 = 0.07;
/// That of all of a prompt's schemas.
const SCHEMAS_PRICE: f64 = 0.4;
/// What it is worth that no request out of scope gets a guide.
const QUIET_WORTH: f64 = 0.17;
/// A parameter moves by these many tenths, each until no move gains.
const STEPS: [i32; 3] = [8, 3, 1];

/// The parameters, in tenths of a logit.
type Point = [i32; 7];
/// The same for all, so that a fit knows nothing of the corpus that it leaves out.
const START: Point = [30, 10, 30, 10, 50, 50, 30];

fn policy(point: Point) -> Policy {
    let [threshold, floor, reach, turn_reach, second, sure, lead] =
        point.map(|it| it as f32 / 10.0);
    Policy {
        threshold,
        floor,
        reach,
        turn_reach,
        second,
        sure,
        lead,
    }
}

fn worth(task: Task, outcome: Outcome) -> f64 {
    let price = if task.is_single() {
        GUIDE_PRICE
    } else {
        TURN_GUIDE_PRICE
    };
    outcome.recall - price * outcome.load - SCHEMAS_PRICE * outcome.schemas
        + QUIET_WORTH * outcome.quiet.unwrap_or(0.0)
}

/// How much a task counts. Most requests ask for one thing, and most turns keep their subject.
fn weight(task: Task) -> f64 {
    match task {
        Task::Requests | Task::Dialogues => 1.0,
        Task::Pairs | Task::Topics => 0.1,
    }
}

/// Each corpus's worth at each point that has been tried.
type Tried = HashMap<(usize, Point), f64>;

fn fit(corpora: &[Corpus], left_out: Option<usize>, tried: &mut Tried) -> Policy {
    let mut total = |point: Point| {
        let places = (0..corpora.len()).filter(|&place| Some(place) != left_out);
        let worth_of = |place: usize| {
            let trials = corpora[place].trials.iter();
            let worths = trials.map(|it| weight(it.task) * worth(it.task, it.run(policy(point))));
            let weights = corpora[place].trials.iter().map(|it| weight(it.task));
            let compute = || worths.sum::<f64>() / weights.sum::<f64>();
            *tried.entry((place, point)).or_insert_with(compute)
        };
        mean(places.map(worth_of)).unwrap_or(0.0)
    };
    let mut best = START;
    for step in STEPS {
        loop {
            let before = best;
            for (parameter, change) in (0..best.len()).flat_map(|it| [(it, step), (it, -step)]) {
                let mut point = best;
                point[parameter] = (point[parameter] + change).max(0);
                if total(point) > total(best) + 1e-5 {
                    best = point;
                }
            }
            if best == before {
                break;
            }
        }
    }
    policy(best)
}

/// Prints each fit, and returns those that left out a corpus, in the order of the corpora.
pub fn leave_each_out(corpora: &[Corpus]) -> Vec<Policy> {
    let mut tried = Tried::new();
    println!("All corpora: {:?}\n", fit(corpora, None, &mut tried));
    let without = |(place, corpus): (usize, &Corpus)| {
        let policy = fit(corpora, Some(place), &mut tried);
        println!("Without {}: {policy:?}\n", corpus.name);
        policy
    };
    corpora.iter().enumerate().map(without).collect()
}
