//! The pieces of one result in the order of the text, with the text that only this result has.

use std::ops::Range;

use super::piece::{Cause, Form, Piece, Place, Priority};
use crate::catalog::contents::Catalog;
use crate::catalog::id::SlotId;
use crate::catalog::passage::{Passage, Run, Shape};
use crate::catalog::unit::{Kind, Section};
use crate::catalog::variable::{Values, value};
use crate::item::Item;
use crate::sort::sort_by_key;
use crate::text::count::tokenizer::LazyCost;

/// An item, or a passage that was put together.
#[derive(Clone, Debug, Default)]
pub struct OwnText {
    /// In the draft's buffer.
    pub text: Range<usize>,
    /// It has none of the host's text, so its passage's count holds.
    pub is_static: bool,
    pub is_trimmed: bool,
    /// The tokens of the stretches that the build has counted.
    pub counted: u32,
    /// The other stretches, as rows of the draft's `uncounted`. The last one ends the text.
    pub uncounted: Range<usize>,
}

/// With its own copy of items and values, a result borrows nothing from its request.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub pieces: Vec<Piece>,
    pub own: Vec<OwnText>,
    pub buffer: String,
    pub uncounted: Vec<Range<usize>>,
}

impl Draft {
    #[inline]
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.own.clear();
        self.buffer.clear();
        self.uncounted.clear();
    }

    #[inline]
    pub fn own(&self, piece: &Piece) -> Option<&OwnText> {
        piece.own.map(|row| &self.own[row as usize])
    }

    pub fn kept(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.pieces.iter().filter(|piece| piece.is_kept())
    }

    pub fn written(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.pieces.iter().filter(|piece| piece.is_written())
    }

    pub fn charged(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.pieces.iter().filter(|piece| piece.is_charged())
    }

    #[inline(always)]
    pub fn text<'a>(&'a self, catalog: &'a Catalog, piece: &Piece) -> &'a str {
        match self.own(piece) {
            Some(own) => &self.buffer[own.text.clone()],
            None => &passage(catalog, piece).text,
        }
    }

    /// Appends the pieces to `out`, a blank line between each two.
    #[inline]
    pub fn write<'a>(
        &self,
        catalog: &Catalog,
        pieces: impl Iterator<Item = &'a Piece>,
        out: &mut String,
    ) {
        let mut gap = 0;
        for piece in pieces {
            match gap {
                0 => {}
                1 => out.push('\n'),
                _ => out.push_str("\n\n"),
            }
            out.push_str(self.text(catalog, piece));
            gap = piece.shape.gap;
        }
    }

    /// Adds each slot's title and items. In late text, untrusted items go behind the delimiter.
    pub fn add_items(&mut self, catalog: &Catalog, items: &[(SlotId, Item)], is_late: bool) {
        let mut last_slot = None;
        for (number, (id, item)) in (0..)
            .zip(items)
            .filter(|(_, (_, item))| !item.text().is_empty())
        {
            let slot = &catalog[*id];
            let section = if is_late && slot.is_untrusted {
                Section::Untrusted
            } else {
                Section::Slots
            };
            let title = &catalog[slot.title].text;
            let piece = |form, priority| {
                let place = Place::new(section, slot.title, form);
                Piece::new(place, Kind::Slot, title, priority, Cause::Host)
            };
            if last_slot.replace(id) != Some(id) && !title.is_empty() {
                self.pieces.push(piece(Form::Text, Priority::Carried));
            }
            // At the same level, rules outlast the host's text.
            let mut piece = piece(Form::Item(number), Priority::new(slot.drop, u32::MAX));
            self.give_text(&mut piece, &[item.text()]);
            if let Some((_, cost)) = item
                .cost
                .filter(|cost| cost.0 == catalog.tokenizer.vocabulary)
            {
                piece.cost = cost.into();
            }
            self.pieces.push(piece);
        }
    }

    /// Gives a piece the host's text, which is `parts` put together.
    pub fn give_text(&mut self, piece: &mut Piece, parts: &[&str]) {
        let start = self.buffer.len();
        self.buffer.extend(parts.iter().copied());
        let own = OwnText {
            uncounted: self.uncounted.len()..0,
            ..OwnText::default()
        };
        self.add_own(piece, own, start, start);
    }

    /// Gives a piece the buffer from `start` on, of which the build has counted nothing from `rest` on.
    fn add_own(&mut self, piece: &mut Piece, mut own: OwnText, start: usize, rest: usize) {
        self.uncounted.push(rest..self.buffer.len());
        (own.text, own.uncounted.end) = (start..self.buffer.len(), self.uncounted.len());
        if !own.is_static {
            (piece.shape, piece.cost) = (Shape::of(&self.buffer[start..]), LazyCost::default());
        }
        piece.own = Some(self.own.len() as u32);
        self.own.push(own);
    }

    /// Sorts the pieces, keeps the best priority of one that is wanted twice, and fills in the variables.
    #[inline]
    pub fn arrange(&mut self, catalog: &Catalog, values: &Values) {
        let mut pieces = std::mem::take(&mut self.pieces);
        sort_by_key(&mut pieces, |piece| (piece.place, piece.priority));
        pieces.dedup_by_key(|piece| piece.place);
        if !catalog.variables.is_empty()
            || pieces
                .first()
                .is_some_and(|piece| piece.kind == Kind::Source)
        {
            pieces.retain_mut(|piece| self.fill(catalog, piece, values));
        }
        // The source has its own blank lines.
        let source = pieces
            .iter_mut()
            .take_while(|piece| piece.kind == Kind::Source);
        source.reduce(|before, next| {
            before.shape.gap = 0;
            next
        });
        self.pieces = pieces;
    }

    /// Puts a passage together from its runs, and says whether the piece is to stay.
    #[inline]
    fn fill(&mut self, catalog: &Catalog, piece: &mut Piece, values: &Values) -> bool {
        if piece.own.is_some() || !piece.is_written() || passage(catalog, piece).runs.is_empty() {
            return true;
        }
        let (start, mut rest) = (self.buffer.len(), self.buffer.len());
        let mut own = OwnText {
            is_static: true,
            uncounted: self.uncounted.len()..0,
            ..OwnText::default()
        };
        for run in passage(catalog, piece).runs.iter() {
            match run {
                Run::Text(text, None) => self.buffer.push_str(text),
                Run::Text(text, Some(tokens)) => {
                    self.uncounted.push(rest..self.buffer.len());
                    self.buffer.push_str(text);
                    (rest, own.counted) = (self.buffer.len(), own.counted + tokens);
                }
                Run::Variable(id) => {
                    let value = value(values, *id);
                    self.buffer
                        .push_str(value.unwrap_or(catalog[*id].fallback()));
                    own.is_static &= value.is_none();
                }
            }
        }
        self.add_own(piece, own, start, rest);
        // A passage that is only a blank value would leave a gap of its own.
        piece.kind == Kind::Source || !self.buffer[start..].trim_start().is_empty()
    }
}

/// The passage that a piece writes, or for a tool beside the text, its definition.
#[inline(always)]
pub fn passage<'a>(catalog: &'a Catalog, piece: &Piece) -> &'a Passage {
    let unit = &catalog[piece.place.unit];
    match piece.place.form {
        Form::Label => &unit.label,
        _ => &unit.text,
    }
}
