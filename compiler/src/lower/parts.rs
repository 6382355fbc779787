//! Lays out every static part in the order of rendering.

use std::ops::Range;

use promptfold::tables::{Kind, Layout, Slot, Span, Variable};
use promptfold::tokens::Tokenizer;

use super::counting::Counting;
use super::{Storage, append};
use crate::input::Origin;
use crate::ir::{Guide, Ir};
use crate::slice::Excerpt;

/// A part before it is counted.
struct Draft<'a> {
    name: &'a str,
    kind: Kind,
    text: &'a str,
    drop: Option<u32>,
    slice: Option<&'a Excerpt>,
}

#[derive(Default)]
struct Drafts<'a>(Vec<Draft<'a>>);

impl<'a> Drafts<'a> {
    fn next_id(&self) -> u32 {
        self.0.len() as u32
    }

    fn add(&mut self, name: &'a str, kind: Kind, text: &'a str) -> u32 {
        self.0.push(Draft {
            name,
            kind,
            text,
            drop: None,
            slice: None,
        });
        self.next_id() - 1
    }

    fn add_slice(&mut self, name: &'a str, kind: Kind, slice: &'a Excerpt) -> u32 {
        let id = self.add(name, kind, &slice.text);
        self.0[id as usize].slice = Some(slice);
        id
    }

    /// Adds the modules that go with every request, or the others, and notes their ids.
    fn add_modules(&mut self, ir: &'a Ir, always: bool, ids: &mut [u32]) -> Span {
        let first = self.next_id();
        for module in ir.modules.iter().filter(|it| it.is_always == always) {
            let kind = match module.is_overview {
                true => Kind::Overview,
                false => Kind::Module,
            };
            ids[module.id.0] = self.add(&module.name, kind, &module.body.text);
            self.0[ids[module.id.0] as usize].drop = module.drop;
        }
        Span(first, self.next_id())
    }

    fn add_guides(&mut self, ir: &'a Ir, ids: &mut Vec<u32>) -> Span {
        let first = self.next_id();
        for guide in &ir.guides {
            let kind = match guide.is_manual {
                true => Kind::ManualGuide,
                false => Kind::Guide,
            };
            ids.push(match guide.origin {
                Origin::Source => self.add_slice(&guide.name, kind, &guide.body),
                _ => self.add(&guide.name, kind, &guide.body.text),
            });
        }
        Span(first, self.next_id())
    }
}

/// A line for each guide that a request can select, or nothing if there is none.
fn index_text(ir: &Ir) -> String {
    let line = |guide: &Guide| match (guide.name.as_str(), &guide.summary) {
        (name, summary) if summary.is_empty() || summary == name => format!("\n- {name}"),
        (name, summary) => format!("\n- {name}: {summary}"),
    };
    let lines: String = ir.listed_guides().map(line).collect();
    match lines.is_empty() {
        true => lines,
        false => (ir.settings.index_title.clone() + &lines).trim().to_owned(),
    }
}

impl Storage {
    pub(super) fn add_parts(&mut self, ir: &Ir, tokenizer: &Tokenizer) {
        let (source, chat, index) = (&ir.source, &ir.settings, index_text(ir));
        let loading = if index.is_empty() { "" } else { &chat.loading };

        self.module_parts = vec![0; ir.modules.len()];
        let mut drafts = Drafts::default();
        // Fields are evaluated in the order written, which is the order of rendering.
        self.layout = Layout {
            open: drafts.add("open", Kind::Frame, &chat.open),
            source: drafts.add("source", Kind::Source, source.file.text()),
            core: drafts.add_slice("core", Kind::Core, &source.core),
            always: drafts.add_modules(ir, true, &mut self.module_parts),
            index: drafts.add("index", Kind::Index, &index),
            loading: drafts.add("loading", Kind::Frame, loading),
            notice: drafts.add("notice", Kind::Frame, &chat.notice),
            guides: drafts.add_guides(ir, &mut self.guide_parts),
            ..Layout::default()
        };
        drafts.add_modules(ir, false, &mut self.module_parts);
        self.layout.tail = drafts.add_slice("tail", Kind::Tail, &source.tail);
        let titles: Vec<u32> = (ir.slots.iter())
            .map(|slot| drafts.add(&slot.name, Kind::Slot, &slot.title))
            .collect();
        self.layout.close = drafts.add("close", Kind::Frame, &chat.close);

        self.add_drafts(ir, tokenizer, &drafts.0);
        for (slot, title) in ir.slots.iter().zip(titles) {
            self.slots.push(Slot {
                name: self.parts[title as usize].name,
                title,
                drop: slot.drop,
                max_chars: slot.max_chars,
                trim: slot.trim,
            });
        }
        for (guide, &part) in ir.guides.iter().zip(&self.guide_parts) {
            let required = guide.requires.iter().map(|it| self.guide_parts[it.0]);
            self.parts[part as usize].requires = append(&mut self.ids, required);
        }
    }

    fn add_drafts(&mut self, ir: &Ir, tokenizer: &Tokenizer, drafts: &[Draft]) {
        // The source is not stored: it is put together from the slices that hold its lines.
        let stored = |draft: &Draft| {
            if draft.kind == Kind::Source {
                0
            } else {
                draft.text.len()
            }
        };
        let texts: Vec<Span> = drafts
            .iter()
            .map(|draft| self.add_text(&draft.text[..stored(draft)]))
            .collect();
        let source_copies = self.add_source_gaps(ir.source.file.text(), drafts, &texts);
        for variable in &ir.variables.list {
            let row = Variable {
                name: self.add_text(&variable.name),
                placeholder: self.add_text(&variable.placeholder),
                default: variable.default.as_ref().map(|text| self.add_text(text)),
                uses: 0,
            };
            self.variables.push(row);
        }
        let mut counting = Counting::new(&ir.variables, tokenizer);
        for (draft, text) in drafts.iter().zip(texts) {
            let own_copy = [(0..draft.text.len(), text.0 as usize)];
            let copies = if draft.kind == Kind::Source {
                &source_copies[..]
            } else {
                &own_copy
            };
            let mut part = counting.part(self, draft.kind, draft.text, copies);
            (part.name, part.text, part.drop) = (self.add_text(draft.name), text, draft.drop);
            self.parts.push(part);
        }
    }

    /// Where in the pool each stretch of the source is, once the blank lines between them are added.
    fn add_source_gaps(
        &mut self,
        source: &str,
        drafts: &[Draft],
        texts: &[Span],
    ) -> Vec<(Range<usize>, usize)> {
        let mut sliced = Vec::new();
        for (draft, text) in drafts.iter().zip(texts) {
            let copies = draft.slice.iter().flat_map(|slice| &slice.copies);
            sliced.extend(copies.map(|(span, at)| (span.clone(), text.0 as usize + at)));
        }
        sliced.retain(|copy| !copy.0.is_empty());
        sliced.sort_by_key(|copy| copy.0.start);
        let mut gaps = std::collections::HashMap::new();
        let mut copies: Vec<(Range<usize>, usize)> = Vec::new();
        for copy in sliced.into_iter().chain([(source.len()..source.len(), 0)]) {
            let gap = copies.last().map_or(0, |last| last.0.end)..copy.0.start;
            let text = &source[gap.clone()];
            let at = *gaps
                .entry(text)
                .or_insert_with(|| self.add_text(text).0 as usize);
            copies.extend([(gap, at), copy]);
        }
        copies
    }
}
