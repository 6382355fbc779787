//! Counts all that can be known of a part at build time.

use std::collections::HashMap;
use std::ops::Range;

use promptfold::tables::{Kind, Part, Run, Span, UNSETTLED};
use promptfold::tokens::{Seams, Tokenizer, gap, opens};

use super::{Storage, append};
use crate::ir::Variables;

/// Past this many entries in `joins`, the rest are counted at run time.
const MOST_JOINS: usize = 50_000;

/// Stretches of a part's text, each with its start in the pool.
type Copies<'a> = &'a [(Range<usize>, usize)];

pub(super) struct Counting<'a> {
    variables: &'a Variables,
    tokenizer: &'a Tokenizer<'a>,
    /// A part of each ending so far, and each ending's number.
    endings: Vec<String>,
    numbers: HashMap<(Option<String>, &'static str), u32>,
}

impl<'a> Counting<'a> {
    pub fn new(variables: &'a Variables, tokenizer: &'a Tokenizer<'a>) -> Self {
        Self {
            variables,
            tokenizer,
            endings: Vec::new(),
            numbers: HashMap::new(),
        }
    }

    /// A part with its sizes, runs and joins. Parts must come in the order of rendering.
    pub fn part(&mut self, storage: &mut Storage, kind: Kind, text: &str, copies: Copies) -> Part {
        let found = self.variables.find(text);
        let (mut filled, mut runs, mut counted) = (String::new(), Vec::new(), 0);
        let mut start = 0;
        for (span, variable) in found
            .iter()
            .map(|(span, id)| (span.clone(), Some(*id)))
            .chain([(text.len()..text.len(), None)])
        {
            let stretch = start..span.start;
            // Without variables the whole part is counted anyway.
            let safe = if found.is_empty() {
                start..start
            } else {
                self.safe_within(text, stretch.clone())
            };
            counted += self.tokenizer.count(&text[safe.clone()]);
            runs.extend(in_pool(copies, stretch.start..safe.start).map(Run::Open));
            runs.extend(in_pool(copies, safe.clone()).map(Run::Counted));
            runs.extend(in_pool(copies, safe.end..stretch.end).map(Run::Open));
            filled.push_str(&text[stretch]);
            if let Some(id) = variable {
                let variable = &self.variables[id];
                filled.push_str(variable.default.as_ref().unwrap_or(&variable.placeholder));
                runs.push(Run::Variable(id.0 as u32));
                storage.variables[id.0].uses += 1;
            }
            start = span.end;
        }
        if found.is_empty() && kind != Kind::Source {
            runs.clear();
        }
        // Nothing ever stands before the first three parts.
        let is_first = storage.parts.len() <= storage.layout.core as usize;
        let can_merge = !is_first && !filled.is_empty() && !opens(&filled);
        Part {
            name: Span::default(),
            kind,
            text: Span::default(),
            runs: append(&mut storage.runs, runs),
            chars: filled.chars().count() as u32,
            cost: self.tokenizer.cost(&filled, gap(&filled)),
            counted,
            drop: None,
            requires: Span::default(),
            tool_keys: Span::default(),
            joins: if can_merge {
                self.joins(storage, &filled)
            } else {
                Span::default()
            },
            ending: self.ending(filled),
        }
    }

    /// The part of a stretch between variables whose tokens no value can change.
    fn safe_within(&self, text: &str, stretch: Range<usize>) -> Range<usize> {
        let (seams, text, offset) = (self.tokenizer.seams, &text[stretch.clone()], stretch.start);
        let first = if offset == 0 && opens(text) {
            Some(0)
        } else {
            seams.first(text)
        };
        match first.zip(seams.last(text)) {
            Some((first, last)) => offset + first..offset + last,
            None => offset..offset,
        }
    }

    /// What this text adds or saves after each ending that can stand before it.
    fn joins(&self, storage: &mut Storage, text: &str) -> Span {
        if storage.joins.len() > MOST_JOINS || self.tokenizer.seams == Seams::Unknown {
            return append(&mut storage.joins, [UNSETTLED]);
        }
        let extras = self
            .endings
            .iter()
            .map(|before| self.tokenizer.join(before, text));
        append(
            &mut storage.joins,
            extras.map(|extra| extra.unwrap_or(UNSETTLED)),
        )
    }

    fn ending(&mut self, text: String) -> u32 {
        if text.is_empty() {
            return 0;
        }
        let ending = self.tokenizer.seams.ending(&text).map(str::to_owned);
        *self.numbers.entry((ending, gap(&text))).or_insert_with(|| {
            self.endings.push(text);
            self.endings.len() as u32 - 1
        })
    }
}

/// The spans of the pool that spell this range of a part's text.
fn in_pool(copies: Copies, range: Range<usize>) -> impl Iterator<Item = Span> {
    let first = copies.partition_point(|copy| copy.0.end <= range.start);
    let touched = copies[first..]
        .iter()
        .take_while(move |copy| copy.0.start < range.end);
    let spans = touched.map(move |(span, at)| {
        let (start, end) = (range.start.max(span.start), range.end.min(span.end));
        Span::new(at + start - span.start, at + end - span.start)
    });
    spans.filter(|span| !span.is_empty())
}
