//! From a query to scored intents: keywords, patterns and `unless`, then the learned model.

pub mod class;
mod explain;
mod lookup;
pub mod rules;
mod sorted;

pub use explain::{IntentScore, Route};
pub(crate) use lookup::argument_texts;
pub use lookup::{TOOL_BUCKETS, tool_bucket};

use crate::learned::{Context, Scratch, Stance, Verdict};
use crate::tables::Tables;
use crate::text::normalize::normalize_into;
use crate::{Error, limits};
use class::ClassId;
use rules::Matches;

/// A thread keeps no more than this of a buffer that one long query made it grow.
const KEPT_BYTES: usize = 1 << 18;

/// Routes queries, and holds the findings on the last one.
#[derive(Default)]
pub(crate) struct Router {
    folded: String,
    /// The query without the spans that one intent ignores, as typed and folded.
    hidden: String,
    masked: String,
    matches: Matches,
    has_hit: Vec<bool>,
    scratch: Scratch,
    verdicts: Vec<Verdict>,
    masked_verdicts: Vec<Verdict>,
}

impl Router {
    /// Judges every intent. `present` marks those that a conversation already has.
    pub fn route(
        &mut self,
        tables: &Tables,
        query: &str,
        stance: Stance,
        present: &[bool],
    ) -> Result<(), Error> {
        limits::check("bytes of query", query.len(), limits::QUERY_BYTES)?;
        self.release_long_buffers();
        normalize_into(query, &mut self.folded);
        tables.rules.find(query, &mut self.matches);

        self.has_hit.clear();
        self.has_hit.resize(tables.intents.len(), false);
        for &(ClassId(intent), _) in self.matches.hits() {
            self.has_hit[intent as usize] = true;
        }
        let context = Context {
            stance,
            hit: &self.has_hit,
            present,
        };
        let (model, scratch) = (&tables.model, &mut self.scratch);
        model.judge(&self.folded, &context, scratch, &mut self.verdicts);
        for ClassId(intent) in self.matches.hiding() {
            self.matches.hide(ClassId(intent), query, &mut self.hidden);
            normalize_into(&self.hidden, &mut self.masked);
            model.judge(&self.masked, &context, scratch, &mut self.masked_verdicts);
            self.verdicts[intent as usize] = self.masked_verdicts[intent as usize];
        }
        // A learned score is below 1, so any hit ranks ahead of it.
        for &(ClassId(intent), _) in self.matches.hits() {
            let verdict = &mut self.verdicts[intent as usize];
            verdict.score += 1.0;
            verdict.selected = true;
        }
        Ok(())
    }

    /// The selected intents with their scores, in no order.
    pub fn selected(&self) -> impl Iterator<Item = (u32, f32)> {
        let verdicts = (0..).zip(&self.verdicts);
        verdicts.filter_map(|(intent, verdict)| verdict.selected.then_some((intent, verdict.score)))
    }

    fn release_long_buffers(&mut self) {
        if self.folded.capacity() > KEPT_BYTES {
            *self = Self::default();
        }
    }
}
