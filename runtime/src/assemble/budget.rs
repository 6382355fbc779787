//! The budget: pieces go in whole, most important first, each if it fits.

use smallvec::{SmallVec, smallvec};

use super::draft::Draft;
use super::measure::{Measure, chars};
use super::piece::{Cause, Fate, Form, Limit, Piece, Place, Priority};
use super::tally::{Allowance, Tally};
use crate::catalog::contents::Catalog;
use crate::catalog::id::SlotId;
use crate::catalog::unit::{Kind, Section};
use crate::item::Item;
use crate::sort::sort_by_key;
use crate::text::count::seams::Seams;
use crate::text::trim;

/// The most skills that one result mentions.
const MENTIONS: usize = 5;

/// Decides each piece's fate. Returns whether never-dropped text alone is over the token limit.
#[inline]
pub fn apply(
    catalog: &Catalog,
    draft: &mut Draft,
    items: &[(SlotId, Item)],
    allowance: Allowance,
) -> bool {
    let is_settled = items.is_empty() && keep_all(catalog, draft, allowance);
    !is_settled && Admission::new(catalog, draft, items).run(allowance)
}

/// Whether a guide counts against `max_guides`.
#[inline]
fn takes_place(piece: &Piece) -> bool {
    piece.kind.is_guide() && matches!(piece.cause, Cause::Class(_))
}

/// The index is sent when no guide was selected, or when a guide or an overview was lost.
/// An overview that is not lost stands in for it.
#[inline]
fn wants_index(pieces: &[Piece], index: &Piece) -> bool {
    let is_lost = |piece: &Piece| {
        (piece.kind.is_guide() || piece.kind == Kind::Overview)
            && matches!(piece.fate, Fate::Dropped(_))
    };
    let has_overview = pieces
        .iter()
        .any(|piece| piece.kind == Kind::Overview && !is_lost(piece));
    index.priority == Priority::NeverDropped
        || (!has_overview && (index.cause == Cause::NoGuide || pieces.iter().any(is_lost)))
}

/// A skill that was chosen is mentioned only if it was lost.
fn wants_mention(pieces: &[Piece], mention: &Piece) -> bool {
    let is_lost = |piece: &Piece| {
        piece.kind.is_guide()
            && piece.place.unit == mention.place.unit
            && matches!(piece.fate, Fate::Dropped(_))
    };
    let mentions = pieces
        .iter()
        .filter(|piece| piece.kind == Kind::Mention && piece.is_kept());
    mentions.count() < MENTIONS && (mention.cause != Cause::Fallback || pieces.iter().any(is_lost))
}

/// The common case, in which nothing has to be weighed against anything else.
#[inline]
fn keep_all(catalog: &Catalog, draft: &mut Draft, allowance: Allowance) -> bool {
    let (mut places, mut guide_chars) = (0, 0);
    for number in 0..draft.pieces.len() {
        let piece = &draft.pieces[number];
        if piece.kind.is_guide() && piece.is_charged() {
            places += usize::from(takes_place(piece));
            guide_chars += piece.shape.chars as usize;
        } else if piece.kind == Kind::Index && !wants_index(&draft.pieces, piece) {
            draft.pieces[number].fate = Fate::Unneeded;
        } else if piece.kind == Kind::Mention {
            return false;
        }
    }
    let measure = Measure { catalog, draft };
    places <= catalog.budget.max_guides
        && allowance
            .guide_chars
            .is_none_or(|limit| guide_chars <= limit)
        && allowance
            .chars
            .is_none_or(|limit| chars(draft.charged()) <= limit)
        && allowance
            .tokens
            .is_none_or(|limit| measure.fits(draft.charged(), limit))
}

struct Admission<'a> {
    catalog: &'a Catalog,
    draft: &'a mut Draft,
    items: &'a [(SlotId, Item<'a>)],
    /// The numbers of the pieces that have a turn of their own, most important first.
    order: SmallVec<[usize; 32]>,
    /// The items that this pass has trimmed, as they were.
    untrimmed: Vec<(usize, Piece)>,
}

/// Whether the budget decides on a piece.
fn is_open(piece: &Piece) -> bool {
    piece.fate != Fate::InContext && piece.cause != Cause::Rollback
}

/// Sorts pieces by falling priority. With both in one number, a thousand sort several times as fast.
fn order_items(numbers: &mut [usize], priority: impl Fn(usize) -> i32) {
    let key = |&number: &usize| -i64::from(priority(number)) << 31 | number as i64;
    let mut keys: Vec<i64> = numbers.iter().map(key).collect();
    sort_by_key(&mut keys, |&key| key);
    for (number, key) in numbers.iter_mut().zip(keys) {
        *number = key as usize & i32::MAX as usize;
    }
}

impl<'a> Admission<'a> {
    fn new(catalog: &'a Catalog, draft: &'a mut Draft, items: &'a [(SlotId, Item)]) -> Self {
        let pieces = &draft.pieces;
        let has_turn = |&number: &usize| {
            pieces[number].priority < Priority::Carried && pieces[number].cause != Cause::Rollback
        };
        let mut order: SmallVec<[usize; 32]> = (0..pieces.len()).filter(has_turn).collect();
        // A slot's items stand together, so they can take their own order once they have the slot's.
        sort_by_key(&mut order, |&number| (pieces[number].priority, number));
        let slot = |number: usize| pieces[number].item().map(|_| pieces[number].place.unit);
        for slot in order.chunk_by_mut(|&a, &b| slot(a).is_some() && slot(a) == slot(b)) {
            if slot.len() > 1 {
                order_items(slot, |number| {
                    pieces[number]
                        .item()
                        .map_or(0, |item| items[item].1.priority)
                });
            }
        }
        Self {
            catalog,
            draft,
            items,
            order,
            untrimmed: Vec::new(),
        }
    }

    fn measure(&self) -> Measure<'_> {
        Measure {
            catalog: self.catalog,
            draft: self.draft,
        }
    }

    fn run(&mut self, allowance: Allowance) -> bool {
        let Some(limit) = allowance.tokens else {
            self.settle(allowance);
            return false;
        };
        if !self.is_counted() && self.settles_by_chars(allowance, limit) {
            return false;
        }
        // One pass is enough where counts add up. Elsewhere the sum can run under.
        let mut margin = 0;
        loop {
            let tokens = Some(limit.saturating_sub(margin));
            self.settle(Allowance {
                tokens,
                ..allowance
            });
            let excess = self
                .measure()
                .charge(self.draft.charged())
                .saturating_sub(limit);
            let can_drop = self
                .draft
                .charged()
                .any(|piece| matches!(piece.priority, Priority::At { .. }));
            if excess == 0 || !can_drop || margin / 2 > limit {
                return excess > 0;
            }
            margin = (margin * 2).max(margin + excess);
        }
    }

    /// Whether the tokens of any choice of pieces are known without the tokenizer.
    fn is_counted(&self) -> bool {
        let is_known = |piece: &Piece| piece.kind != Kind::Tool && piece.cost.get().is_some();
        self.catalog.tokenizer.seams != Seams::Unknown && self.draft.pieces.iter().all(is_known)
    }

    /// Characters cost nothing to count, and often settle the tokens too.
    fn settles_by_chars(&mut self, allowance: Allowance, tokens: usize) -> bool {
        self.settle(Allowance {
            tokens: None,
            ..allowance
        });
        // Where counts add up, a pass counts no more than a check of the whole would.
        let (measure, charged) = (self.measure(), self.draft.charged());
        match self.catalog.tokenizer.seams {
            Seams::Unknown => measure.fits(charged, tokens),
            _ => measure.surely_fits(charged, tokens),
        }
    }

    /// An overview stands in for the index, so if none fits, the index gets its own turn back.
    fn settle(&mut self, allowance: Allowance) {
        self.pass(allowance, false);
        let mut overviews = self
            .draft
            .pieces
            .iter()
            .filter(|piece| piece.kind == Kind::Overview)
            .peekable();
        if overviews.peek().is_some() && !overviews.any(Piece::is_kept) {
            self.pass(allowance, true);
        }
    }

    fn pass(&mut self, allowance: Allowance, overviews_are_lost: bool) {
        let is_lost = |piece: &Piece| overviews_are_lost && piece.kind == Kind::Overview;
        for (number, whole) in self.untrimmed.drain(..) {
            self.draft.pieces[number] = whole;
        }
        for piece in self
            .draft
            .pieces
            .iter_mut()
            .filter(|piece| is_open(piece) && !is_lost(piece))
        {
            piece.fate = Fate::Unneeded;
        }
        let mut tally = Tally::new(allowance);
        let (mut places, mut titled) = (self.catalog.budget.max_guides, None);
        for turn in 0..self.order.len() {
            let number = self.order[turn];
            let piece = &self.draft.pieces[number];
            if piece.is_kept()
                || is_lost(piece)
                || (piece.kind == Kind::Mention && !wants_mention(&self.draft.pieces, piece))
                || (piece.kind == Kind::Index && !wants_index(&self.draft.pieces, piece))
            {
                continue;
            }
            // An item carries only its title, and an earlier one may have brought that.
            let has_title = piece.item().is_some() && titled == Some(piece.place.unit);
            let bundle = if has_title {
                smallvec![number]
            } else {
                self.bundle(number)
            };
            let (priority, slot) = (piece.priority, piece.item().map(|_| piece.place.unit));
            let counts = takes_place(piece) && is_open(piece);
            let outcome = if counts && places == 0 {
                Err(Limit::MaxGuides)
            } else {
                places -= usize::from(counts);
                let whole = tally.admit(self.measure(), &bundle, priority);
                whole.or_else(|limit| {
                    self.admit_trimmed(&mut tally, &bundle, priority)
                        .ok_or(limit)
                })
            };
            titled = slot.filter(|_| outcome.is_ok()).or(titled);
            for &number in &bundle {
                self.draft.pieces[number].fate =
                    outcome.map_or_else(Fate::Dropped, |()| Fate::Kept);
            }
        }
    }

    /// A piece and what it carries, less what is already there. The piece itself comes first.
    fn bundle(&self, number: usize) -> SmallVec<[usize; 8]> {
        let pieces = &self.draft.pieces;
        let Place {
            section,
            unit,
            form,
        } = pieces[number].place;
        let title = if matches!(form, Form::Item(_)) {
            Some(unit)
        } else {
            section.title()
        };
        let title = title
            .filter(|_| is_open(&pieces[number]))
            .map(|title| (section, title));
        let is_label = matches!(section, Section::Mentions | Section::Ended);
        let required = self.catalog[unit].requires.iter().filter(|_| !is_label);
        let carried = title
            .into_iter()
            .chain(required.map(|&guide| (Section::Guides, guide)));
        let find = |(section, unit)| {
            let place = Place::new(section, unit, Form::Text);
            pieces
                .binary_search_by_key(&place, |piece| piece.place)
                .ok()
                .filter(|&found| found != number)
        };
        let all = std::iter::once(number).chain(carried.filter_map(find));
        all.filter(|&number| is_open(&pieces[number]) && !pieces[number].is_kept())
            .collect()
    }

    /// Admits the longest leading paragraphs, else sentences, of an item that may be trimmed.
    fn admit_trimmed(
        &mut self,
        tally: &mut Tally,
        bundle: &[usize],
        priority: Priority,
    ) -> Option<()> {
        let (catalog, number) = (self.catalog, *bundle.first()?);
        let (slot, item) = &self.items[self.draft.pieces[number].item()?];
        let (cuts, text) = (catalog[*slot].trim?, item.text());
        let whole = self.draft.pieces[number].clone();
        let cut_at = |draft: &mut Draft, end: usize| {
            let mut piece = whole.clone();
            draft.give_text(&mut piece, &[&text[..end], trim::MARKER]);
            draft
                .own
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|own| own.is_trimmed = true);
            draft.pieces[number] = piece;
        };
        let length = self.draft.buffer.len();
        let best = cuts(text).into_iter().find_map(|ends| {
            let fitting = ends.partition_point(|&end| {
                cut_at(self.draft, end);
                let draft = &*self.draft;
                let fits = tally.would_admit(Measure { catalog, draft }, bundle, priority);
                self.draft.buffer.truncate(length);
                fits
            });
            Some(ends[fitting.checked_sub(1)?])
        });
        if let Some(end) = best.filter(|end| end + trim::MARKER.len() > item.shown) {
            cut_at(self.draft, end);
            if tally.admit(self.measure(), bundle, priority).is_ok() {
                self.untrimmed.push((number, whole));
                return Some(());
            }
        }
        self.draft.pieces[number] = whole;
        None
    }
}
