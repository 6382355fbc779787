//! From a query to scored intents: keywords, patterns and `unless`, then the learned model.

mod automaton;
mod explain;
mod keywords;
mod lookup;
mod sorted;

use std::ops::Range;

pub use automaton::byte_bit;
pub use explain::{IntentScore, Route};
pub use keywords::lead;
pub(crate) use lookup::argument_texts;
pub use lookup::{TOOL_BUCKETS, tool_bucket};

use crate::learned::{Context, Scratch, Stance, Verdict};
use crate::tables::Tables;
use crate::text::normalize::normalize_into;
use crate::{Error, limits};

/// A thread keeps no more than this of a buffer that one long query made it grow.
const KEPT_BYTES: usize = 1 << 18;

/// A keyword or pattern that matched, by its row.
#[derive(Clone, Copy)]
enum Hit {
    Keyword(usize),
    Pattern(usize),
}

/// Routes queries, and holds the findings on the last one.
#[derive(Default)]
pub(crate) struct Router {
    folded: String,
    /// The folded query without the spans that one intent ignores.
    masked: String,
    ignored: Vec<(u32, Range<usize>)>,
    /// The intents that have a span in `ignored`.
    masking: Vec<u32>,
    hits: Vec<(u32, Hit)>,
    /// By row of the keywords. All false between queries.
    is_listed: Vec<bool>,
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
        self.find_hits(tables);

        self.has_hit.clear();
        self.has_hit.resize(tables.intents.len(), false);
        for &(intent, _) in &self.hits {
            self.has_hit[intent as usize] = true;
        }
        let context = Context {
            stance,
            hit: &self.has_hit,
            present,
        };
        let (model, scratch) = (&tables.model, &mut self.scratch);
        model.judge(&self.folded, &context, scratch, &mut self.verdicts);
        for &intent in &self.masking {
            mask(&self.folded, &self.ignored, intent, &mut self.masked);
            model.judge(&self.masked, &context, scratch, &mut self.masked_verdicts);
            self.verdicts[intent as usize] = self.masked_verdicts[intent as usize];
        }
        // A learned score is below 1, so any hit ranks ahead of it.
        for &(intent, _) in &self.hits {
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

    fn find_hits(&mut self, tables: &Tables) {
        let (hits, ignored, masking) = (&mut self.hits, &mut self.ignored, &mut self.masking);
        hits.clear();
        ignored.clear();
        masking.clear();
        let is_listed = &mut self.is_listed;
        is_listed.resize(tables.keywords.len(), false);
        keywords::scan(tables, &self.folded, |row, place| {
            let keyword = &tables.keywords[row];
            if keyword.ignores {
                ignored.push((keyword.intent, place));
                if !masking.contains(&keyword.intent) {
                    masking.push(keyword.intent);
                }
            } else if !std::mem::replace(&mut is_listed[row], true) {
                hits.push((keyword.intent, Hit::Keyword(row)));
            }
        });
        unlist(is_listed, hits);
        hits.retain(|(intent, _)| !masking.contains(intent));
        find_patterns(tables, &self.folded, |id| !masking.contains(&id), hits);

        for &intent in masking.iter() {
            mask(&self.folded, ignored, intent, &mut self.masked);
            keywords::scan(tables, &self.masked, |row, _| {
                let keyword = &tables.keywords[row];
                let is_own = keyword.intent == intent && !keyword.ignores;
                if is_own && !std::mem::replace(&mut is_listed[row], true) {
                    hits.push((intent, Hit::Keyword(row)));
                }
            });
            find_patterns(tables, &self.masked, |id| id == intent, hits);
        }
        unlist(is_listed, hits);
    }
}

fn find_patterns(
    tables: &Tables,
    text: &str,
    is_wanted: impl Fn(u32) -> bool,
    hits: &mut Vec<(u32, Hit)>,
) {
    if tables.patterns.is_empty() {
        return;
    }
    let patterns = tables.patterns.iter().enumerate();
    let wanted = patterns.filter_map(|(row, p)| is_wanted(p.intent).then_some((row, p.automaton)));
    automaton::for_each_match(tables, wanted, text, |row| {
        hits.push((tables.patterns[row].intent, Hit::Pattern(row)));
    });
}

fn unlist(is_listed: &mut [bool], hits: &[(u32, Hit)]) {
    for (_, hit) in hits {
        if let Hit::Keyword(row) = *hit {
            is_listed[row] = false;
        }
    }
}

/// Copies `folded` with a NUL, which no word spans, for each span that `intent` ignores.
fn mask(folded: &str, ignored: &[(u32, Range<usize>)], intent: u32, out: &mut String) {
    out.clear();
    let mut copied = 0;
    for (_, place) in ignored.iter().filter(|span| span.0 == intent) {
        out.push_str(&folded[copied..place.start.max(copied)]);
        out.push('\0');
        copied = place.end.max(copied);
    }
    out.push_str(&folded[copied..]);
}
