//! Watching prompts in production: `tracing` events, and an optional history with totals.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use tracing::Level;

use crate::assemble::account::Part;
use crate::assemble::assembly::Assembly;
use crate::assemble::rendered::Rendered;
use crate::catalog::unit::Kind;
use crate::tables::{Handle, Tables};

/// A warning gives the places of this many dropped items.
const LISTED_ITEMS: usize = 20;

/// Warns of a result that is past `warn_tokens` or has lost a part. Without a subscriber that
/// listens, nothing is counted.
#[inline]
pub(crate) fn trace(tables: &Tables, result: &Assembly) {
    if tracing::enabled!(target: "promptfold", Level::WARN) {
        warn_if_needed(tables, result);
    }
}

fn warn_if_needed(tables: &Tables, result: &Assembly) {
    let (catalog, parts) = (&tables.catalog, || Part::all(tables, result));
    let warn_tokens = catalog.budget.warn_tokens;
    let is_large = !result.fits(catalog, warn_tokens);
    let dropped: Vec<String> = parts().filter_map(|part| loss(&part)).collect();
    let has_loss = !dropped.is_empty();
    if !is_large && !has_loss && !result.is_over_budget {
        return;
    }
    let tokens = result.charge(catalog);
    let share = |part: Part| {
        let size = part.tokens();
        format!("{} {size} ({}%)", part.name(), size * 100 / tokens.max(1))
    };
    let shares: Vec<String> = parts().filter(Part::kept).map(share).collect();
    let message = match (is_large, has_loss) {
        (true, _) => "the prompt is past warn_tokens",
        (_, true) => "the prompt lost a part to its budget",
        _ => "the text that is never dropped is over max_tokens",
    };
    tracing::warn!(
        target: "promptfold",
        tokens,
        warn_tokens,
        shares = shares.join(", "),
        dropped = dropped.join(", "),
        "{message}"
    );
}

/// What a part lost, in words that hold none of the host's text.
fn loss(part: &Part) -> Option<String> {
    if !part.kept() {
        let (name, chars, reason) = (part.name(), part.chars(), part.reason());
        return Some(format!("{name} ({chars} chars, {reason})"));
    }
    let (dropped, trimmed) = (part.dropped_items().count(), part.trimmed());
    let places = part
        .dropped_items()
        .take(LISTED_ITEMS)
        .map(|place| format!(" #{place}"));
    let (name, places) = (part.name(), places.collect::<String>());
    (dropped + trimmed > 0)
        .then(|| format!("{name} ({dropped} items dropped{places}, {trimmed} trimmed)"))
}

/// Keeps totals and the latest results. Threads can share one, also as a `static`.
///
/// ```
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let prompt = compiled.prompt();
/// static MONITOR: promptfold::Monitor = promptfold::Monitor::new(1000);
///
/// MONITOR.record(&prompt.request().query("hello").render()?);
/// assert_eq!(MONITOR.totals().index_fallbacks, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Monitor {
    capacity: usize,
    books: Mutex<(Totals, VecDeque<Record>)>,
}

/// One result, without its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The tokens of its text and of its tools on demand.
    pub tokens: usize,
    /// Its characters.
    pub chars: usize,
    /// The guides in it.
    pub guides: Vec<String>,
    /// The parts that were dropped, and the slots that lost text.
    pub dropped: Vec<String>,
    /// Whether it has the index.
    pub index: bool,
}

/// Sums over every recorded result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// How many were recorded.
    pub results: u64,
    /// Their tokens.
    pub tokens: u64,
    /// The tokens of the largest.
    pub largest: usize,
    /// How many were past `warn_tokens`.
    pub past_warning: u64,
    /// How many fell back to the index.
    pub index_fallbacks: u64,
    /// How often each guide was sent.
    pub guides: BTreeMap<String, u64>,
    /// How often each part was dropped or lost text.
    pub drops: BTreeMap<String, u64>,
}

impl Monitor {
    /// A monitor whose history holds the latest `capacity` results.
    pub const fn new(capacity: usize) -> Self {
        let totals = Totals {
            results: 0,
            tokens: 0,
            largest: 0,
            past_warning: 0,
            index_fallbacks: 0,
            guides: BTreeMap::new(),
            drops: BTreeMap::new(),
        };
        Self {
            capacity,
            books: Mutex::new((totals, VecDeque::new())),
        }
    }

    /// Records a result, which counts its tokens.
    pub fn record(&self, result: &Rendered<'_, impl Handle>) {
        let catalog = &result.tables.catalog;
        let guides = result.assembly.units(Kind::is_guide);
        let lossy = result.parts().filter(|part| loss(part).is_some());
        let record = Record {
            tokens: result.assembly.charge(catalog),
            chars: result.chars(),
            guides: guides.map(|id| catalog[id].name.to_string()).collect(),
            dropped: lossy.map(|part| part.name().to_owned()).collect(),
            index: result
                .parts()
                .any(|part| part.kind() == Kind::Index && part.kept()),
        };
        let is_large = result.estimated_tokens() > catalog.budget.warn_tokens;

        let (totals, history) = &mut *self.books();
        totals.results += 1;
        totals.tokens += record.tokens as u64;
        totals.largest = totals.largest.max(record.tokens);
        totals.past_warning += u64::from(is_large);
        totals.index_fallbacks += u64::from(record.index);
        for (names, counts) in [
            (&record.guides, &mut totals.guides),
            (&record.dropped, &mut totals.drops),
        ] {
            for name in names {
                *counts.entry(name.clone()).or_default() += 1;
            }
        }
        history.push_back(record);
        if history.len() > self.capacity {
            history.pop_front();
        }
    }

    /// The totals so far.
    pub fn totals(&self) -> Totals {
        self.books().0.clone()
    }

    /// The latest results, oldest first.
    pub fn history(&self) -> Vec<Record> {
        self.books().1.iter().cloned().collect()
    }

    fn books(&self) -> MutexGuard<'_, (Totals, VecDeque<Record>)> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
