//! The stages from selected pieces to text, and what they leave.

use super::budget;
use super::draft::Draft;
use super::measure::{Measure, chars};
use super::piece::{Fate, Piece};
use super::select::Selection;
use super::spec::Spec;
use super::tally::Allowance;
use crate::catalog::contents::Catalog;
use crate::catalog::id::{SlotId, UnitId};
use crate::catalog::unit::{Kind, Section};
use crate::catalog::variable::Values;
use crate::error::Error;
use crate::item::Item;
use crate::tables::Tables;
use crate::text::count::seams::Seams;
use crate::text::count::tokenizer::{Cost, LazyCost};

/// What a text is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// The system prompt of one request.
    #[default]
    Request,
    /// A conversation's system prompt.
    Frozen,
    /// What a conversation adds later.
    Late,
}

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub draft: Draft,
    pub text: String,
    pub purpose: Purpose,
    pub is_over_budget: bool,
    /// Used only where counts do not add up, so that the whole text is counted once.
    whole_cost: LazyCost,
}

impl Assembly {
    /// Replaces the contents with a system prompt, to which `select` adds its own pieces.
    /// After an error they are empty.
    #[inline]
    pub fn system<T>(
        &mut self,
        tables: &Tables,
        spec: &Spec,
        purpose: Purpose,
        select: impl FnOnce(&mut Selection) -> T,
    ) -> Result<T, Error> {
        let catalog = &tables.catalog;
        self.clear(purpose);
        spec.check(catalog)?;
        spec.check_values(catalog)?;
        let selected =
            Selection::new(tables, &mut self.draft.pieces, None).add_system(spec, select);
        let allowance = Allowance::new(catalog, spec.max_chars, spec.max_tokens);
        self.decide(catalog, &spec.values, &spec.items, allowance);
        let chars = chars(self.draft.charged());
        if let Some(max_chars) = allowance.chars.filter(|&limit| chars > limit) {
            self.clear(purpose);
            return Err(Error::OverMaxChars { chars, max_chars });
        }
        self.write(catalog);
        Ok(selected)
    }

    /// Late text from these pieces, which include the delimiter, and these items.
    pub fn late(
        catalog: &Catalog,
        pieces: Vec<Piece>,
        values: &Values,
        items: &[(SlotId, Item)],
        allowance: Allowance,
    ) -> Self {
        let mut late = Self {
            purpose: Purpose::Late,
            ..Self::default()
        };
        late.draft.pieces = pieces;
        late.decide(catalog, values, items, allowance);
        late.drop_empty_frame();
        late.write(catalog);
        late
    }

    #[inline]
    fn clear(&mut self, purpose: Purpose) {
        self.draft.clear();
        self.text.clear();
        (self.purpose, self.is_over_budget, self.whole_cost) =
            (purpose, false, LazyCost::default());
    }

    #[inline]
    fn decide(
        &mut self,
        catalog: &Catalog,
        values: &Values,
        items: &[(SlotId, Item)],
        allowance: Allowance,
    ) {
        if !items.is_empty() {
            self.draft
                .add_items(catalog, items, self.purpose == Purpose::Late);
        }
        self.draft.arrange(catalog, values);
        self.is_over_budget = budget::apply(catalog, &mut self.draft, items, allowance);
    }

    fn drop_empty_frame(&mut self) {
        let is_delimiter =
            |piece: &Piece| matches!(piece.place.section, Section::Open | Section::Close);
        if self
            .draft
            .kept()
            .all(|piece| is_delimiter(piece) || piece.place.section == Section::Untrusted)
        {
            self.draft.pieces.retain(|piece| !is_delimiter(piece));
            self.is_over_budget = false;
        }
    }

    #[inline]
    fn write(&mut self, catalog: &Catalog) {
        let draft = &self.draft;
        if self.text.capacity() == 0 {
            self.text.reserve(
                draft
                    .written()
                    .map(|piece| draft.text(catalog, piece).len() + 2)
                    .sum(),
            );
        }
        draft.write(catalog, draft.written(), &mut self.text);
    }

    #[inline]
    pub(super) fn measure<'a>(&'a self, catalog: &'a Catalog) -> Measure<'a> {
        let draft = &self.draft;
        Measure { catalog, draft }
    }

    pub fn chars(&self) -> usize {
        chars(self.draft.kept())
    }

    #[inline]
    pub fn tokens(&self, catalog: &Catalog) -> usize {
        if catalog.tokenizer.seams == Seams::Unknown {
            let count = || Cost {
                alone: catalog.tokenizer.count(&self.text),
                joined: 0,
            };
            return self.whole_cost.get_or_count(count).alone as usize;
        }
        self.measure(catalog).tokens(self.draft.kept())
    }

    /// The tokens of the text and of the tools on demand.
    pub fn charge(&self, catalog: &Catalog) -> usize {
        let schemas = self
            .draft
            .kept()
            .map(|piece| self.measure(catalog).schema_tokens(piece));
        self.tokens(catalog) + schemas.sum::<usize>()
    }

    /// The tokens of one piece, with the gap after it.
    pub fn piece_tokens(&self, catalog: &Catalog, piece: &Piece) -> u32 {
        self.measure(catalog).cost(piece).joined
    }

    /// Whether the text and the tools on demand are within `tokens`, before the safety factor.
    pub fn fits(&self, catalog: &Catalog, tokens: usize) -> bool {
        self.measure(catalog)
            .fits(self.draft.kept(), catalog.tokenizer.allowance(tokens))
    }

    /// What is left of `whole` beside this text.
    pub fn leaves(&self, catalog: &Catalog, whole: Allowance) -> Allowance {
        let (measure, charged) = (self.measure(catalog), self.draft.charged());
        let tokens = || match self.draft.kept().all(Piece::is_charged) {
            true => self.tokens(catalog),
            false => measure.charge(charged.clone()),
        };
        let guides = charged.clone().filter(|piece| piece.kind.is_guide());
        let guide_chars: usize = guides.map(|piece| piece.shape.chars as usize).sum();
        Allowance {
            tokens: whole.tokens.map(|limit| limit.saturating_sub(tokens())),
            chars: whole
                .chars
                .map(|limit| limit.saturating_sub(chars(charged.clone()))),
            guide_chars: whole
                .guide_chars
                .map(|limit| limit.saturating_sub(guide_chars)),
        }
    }

    /// The units of these kinds that the result gives the model, in the order of the text.
    pub fn units(
        &self,
        is_wanted: impl Fn(Kind) -> bool + Clone,
    ) -> impl Iterator<Item = UnitId> + Clone {
        let given = self
            .draft
            .pieces
            .iter()
            .filter(|piece| matches!(piece.fate, Fate::Kept | Fate::InSource));
        given
            .filter(move |piece| is_wanted(piece.kind))
            .map(|piece| piece.place.unit)
    }

    /// The tools to send with this text.
    pub fn tools(&self, catalog: &Catalog) -> Vec<UnitId> {
        let guides: Vec<UnitId> = self.units(Kind::is_guide).collect();
        let is_offered = |&id: &UnitId| {
            let claims = catalog[id]
                .schema
                .as_ref()
                .map_or(&[][..], |schema| &schema.guides);
            !catalog[id].is_excluded
                && match self.purpose {
                    Purpose::Frozen => !catalog[id].text.is_empty(),
                    _ => {
                        // A tool whose guides are all absent is no guide's.
                        let is_absent = |&guide: &UnitId| catalog[guide].is_absent;
                        claims.is_empty()
                            || (claims.iter().all(is_absent) && !catalog[id].text.is_empty())
                            || claims
                                .iter()
                                .any(|guide| guides.binary_search(guide).is_ok())
                    }
                }
        };
        let load_guide = (self.purpose == Purpose::Frozen).then_some(UnitId::LOAD_GUIDE);
        let fixed = catalog
            .fixed_tools
            .iter()
            .copied()
            .chain(load_guide)
            .filter(is_offered);
        fixed.chain(self.units(|kind| kind == Kind::Tool)).collect()
    }
}
