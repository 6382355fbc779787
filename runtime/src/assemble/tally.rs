//! The running size of the admitted pieces, which a new piece updates from its neighbours alone.

use smallvec::SmallVec;

use super::measure::Measure;
use super::piece::{Form, Limit, Piece, Priority};
use crate::catalog::contents::Catalog;
use crate::catalog::id::UnitId;
use crate::catalog::unit::Kind;

/// How often one pass counts the whole text where counts do not add up. After that it goes by the
/// sum, so that many items take linear time, and the result is verified.
const WHOLE_COUNTS: u32 = 48;

/// The room that one result has. `None` is unlimited.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    pub chars: Option<usize>,
    /// After the safety factor.
    pub tokens: Option<usize>,
    pub guide_chars: Option<usize>,
}

impl Allowance {
    /// The manifest's limits, unless a request replaces them.
    #[inline]
    pub fn new(catalog: &Catalog, max_chars: Option<usize>, max_tokens: Option<usize>) -> Self {
        // A template as written has every branch, so no request would have its size.
        if catalog.needs_context() {
            return Self::default();
        }
        let budget = &catalog.budget;
        Self {
            chars: max_chars.or(budget.max_chars),
            tokens: max_tokens
                .or(budget.max_tokens)
                .map(|limit| catalog.tokenizer.allowance(limit)),
            guide_chars: budget.guide_chars,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    /// With the gap after every piece, as is `slot_chars`.
    chars: usize,
    /// The number and the gap of the last piece.
    last: Option<(usize, usize)>,
    guide_chars: usize,
    /// The title of the slot that is being filled. Slots are filled one after the other.
    slot: Option<UnitId>,
    slot_chars: usize,
    tokens: i64,
    schema_tokens: usize,
    is_estimate: bool,
}

pub struct Tally {
    /// Without `tokens`, the tokenizer is left out of it.
    allowance: Allowance,
    sums: Sums,
    /// The numbers of the written pieces, sorted. A piece's tokens depend on its neighbours.
    written: SmallVec<[u32; 32]>,
    whole_counts: u32,
}

impl Tally {
    pub fn new(allowance: Allowance) -> Self {
        Self {
            allowance,
            sums: Sums::default(),
            written: SmallVec::new(),
            whole_counts: 0,
        }
    }

    /// Admits all of the pieces with these numbers, or none. `priority` is that of the bundle.
    pub fn admit(
        &mut self,
        measure: Measure,
        bundle: &[usize],
        priority: Priority,
    ) -> Result<(), Limit> {
        let pieces = &measure.draft.pieces;
        let mut sums = self.sums;
        bundle
            .iter()
            .for_each(|&number| sums.add_chars(number, &pieces[number]));
        let is_over = |size: usize, limit: Option<usize>| limit.is_some_and(|limit| size > limit);
        let item = bundle
            .iter()
            .map(|&number| &pieces[number])
            .find(|piece| piece.item().is_some());
        if let Some(item) = item {
            let slot = measure
                .catalog
                .slots
                .iter()
                .find(|slot| slot.title == item.place.unit);
            if is_over(
                sums.slot_chars - usize::from(item.shape.gap),
                slot.and_then(|slot| slot.max_chars),
            ) {
                return Err(Limit::SlotChars);
            }
        }
        let is_droppable = priority != Priority::NeverDropped;
        if is_droppable
            && sums.guide_chars > self.sums.guide_chars
            && is_over(sums.guide_chars, self.allowance.guide_chars)
        {
            return Err(Limit::GuideChars);
        }
        if is_droppable
            && is_over(
                sums.chars - sums.last.map_or(0, |last| last.1),
                self.allowance.chars,
            )
        {
            return Err(Limit::MaxChars);
        }
        if let Some(limit) = self.allowance.tokens {
            if is_droppable
                && matches!(bundle, &[number] if self.is_surely_over(measure, number, limit))
            {
                return Err(Limit::MaxTokens);
            }
            bundle
                .iter()
                .for_each(|&number| self.add_tokens(measure, number, &mut sums));
            if is_droppable && self.tokens(measure, &sums) > limit {
                self.withdraw(bundle);
                return Err(Limit::MaxTokens);
            }
        }
        self.sums = sums;
        Ok(())
    }

    /// Whether [`admit`](Self::admit) would succeed. Nothing is admitted.
    pub fn would_admit(&mut self, measure: Measure, bundle: &[usize], priority: Priority) -> bool {
        let sums = self.sums;
        let fits = self.admit(measure, bundle, priority).is_ok();
        self.sums = sums;
        self.withdraw(bundle);
        fits
    }

    fn withdraw(&mut self, bundle: &[usize]) {
        for &number in bundle {
            if let Ok(at) = self.written.binary_search(&(number as u32)) {
                self.written.remove(at);
            }
        }
    }

    fn tokens(&mut self, measure: Measure, sums: &Sums) -> usize {
        if sums.is_estimate && self.whole_counts < WHOLE_COUNTS {
            self.whole_counts += 1;
            let mut pieces = self
                .written
                .iter()
                .map(|&number| &measure.draft.pieces[number as usize]);
            return measure.count_whole(&mut pieces) + sums.schema_tokens;
        }
        sums.tokens.max(0) as usize + sums.schema_tokens
    }

    /// Where a piece would stand among the written ones, and its neighbours there.
    fn neighbours<'a>(
        &self,
        measure: Measure<'a>,
        number: usize,
    ) -> (usize, [Option<&'a Piece>; 2]) {
        let at = self
            .written
            .partition_point(|&other| (other as usize) < number);
        let numbers = [self.written[..at].last(), self.written.get(at)];
        (
            at,
            numbers.map(|number| Some(&measure.draft.pieces[*number? as usize])),
        )
    }

    /// Spares the tokenizer the items that come after the budget is used up.
    fn is_surely_over(&self, measure: Measure, number: usize, limit: usize) -> bool {
        let piece = &measure.draft.pieces[number];
        let (_, [before, after]) = self.neighbours(measure, number);
        let is_plain = piece.shape.opens
            && after.is_none_or(|after| after.shape.opens)
            && !self.sums.is_estimate;
        if piece.item().is_none() || piece.cost.get().is_some() || !is_plain {
            return false;
        }
        // The piece that was last would gain its gap.
        let last = before
            .filter(|_| after.is_none())
            .map(|before| measure.cost(before));
        let gap = last.map_or(0, |cost| i64::from(cost.joined) - i64::from(cost.alone));
        let room = limit
            .saturating_sub((self.sums.tokens + gap).max(0) as usize + self.sums.schema_tokens);
        measure
            .catalog
            .tokenizer
            .seams
            .least_tokens(measure.text(piece), room)
            > room
    }

    fn add_tokens(&mut self, measure: Measure, number: usize, sums: &mut Sums) {
        let piece = &measure.draft.pieces[number];
        sums.schema_tokens += measure.schema_tokens(piece);
        if piece.place.form == Form::Beside {
            return;
        }
        let (at, [before, after]) = self.neighbours(measure, number);
        // What a piece costs, given the one after it.
        let mut cost = |piece: Option<&Piece>, next: Option<&Piece>| match (piece, next) {
            (None, _) => 0,
            (Some(piece), None) => i64::from(measure.cost(piece).alone),
            (Some(piece), Some(next)) => {
                let extra = measure.join(piece, next);
                sums.is_estimate |= extra.is_none();
                i64::from(measure.cost(piece).joined) + i64::from(extra.unwrap_or(0))
            }
        };
        let change = cost(before, Some(piece)) + cost(Some(piece), after) - cost(before, after);
        sums.tokens += change;
        self.written.insert(at, number as u32);
    }
}

impl Sums {
    fn add_chars(&mut self, number: usize, piece: &Piece) {
        if piece.place.form == Form::Beside {
            return;
        }
        let (chars, gap) = (piece.shape.chars as usize, usize::from(piece.shape.gap));
        self.chars += chars + gap;
        self.last = self.last.max(Some((number, gap)));
        if piece.kind.is_guide() {
            self.guide_chars += chars;
        } else if piece.kind == Kind::Slot {
            if self.slot.replace(piece.place.unit) != Some(piece.place.unit) {
                self.slot_chars = 0;
            }
            self.slot_chars += chars + gap;
        }
    }
}
