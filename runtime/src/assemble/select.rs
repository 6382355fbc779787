//! Selection: from a query, intents, a tool or names to the pieces that a result wants.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::piece::{Cause, Fate, Form, Piece, Place, Priority};
use super::spec::{Selector, Spec};
use crate::catalog::contents::Catalog;
use crate::catalog::id::UnitId;
use crate::catalog::unit::{Kind, Origin, Section};
use crate::route::class::ClassId;
use crate::route::routing::Routing;
use crate::route::verdict::{Answer, Context, Stance};
use crate::sort::sort_by_key;
use crate::tables::Tables;

/// The drop levels of the first, the second and every later guide.
const GUIDE_LEVELS: [u32; 3] = [60, 65, 70];
const TOOL_LEVEL: u32 = 72;
/// What a conversation still owes comes after what its new turn asks for.
const OWED_LEVEL: u32 = 73;
const MENTION_LEVEL: u32 = 74;
const INDEX_LEVEL: u32 = 75;

/// Says whether a conversation has the piece at this place already.
pub type InContext<'a> = &'a dyn Fn(Place) -> bool;

pub struct Selection<'a> {
    tables: &'a Tables,
    pieces: &'a mut Vec<Piece>,
    /// `None` for a system prompt.
    in_context: Option<InContext<'a>>,
    /// How many guides the selector has named.
    guides: u32,
    /// The title that was added last. Each entry of a long list would add it again.
    title: Option<(UnitId, Priority)>,
}

/// A whole number that ranks as the score does. NaN is last, and -0.0 ties with 0.0.
#[inline]
fn in_order(score: f32) -> i32 {
    let size = score.max(f32::MIN).abs().to_bits() as i32;
    if score >= 0.0 { size } else { -size }
}

impl<'a> Selection<'a> {
    #[inline]
    pub fn new(
        tables: &'a Tables,
        pieces: &'a mut Vec<Piece>,
        in_context: Option<InContext<'a>>,
    ) -> Self {
        Self {
            tables,
            pieces,
            in_context,
            guides: 0,
            title: None,
        }
    }

    #[inline]
    fn catalog(&self) -> &'a Catalog {
        &self.tables.catalog
    }

    /// Where a unit stands when it is sent. Late text names a tool, and a system prompt is silent on it.
    #[inline]
    fn place(&self, unit: UnitId) -> Place {
        let (section, form) = match self.catalog()[unit].kind {
            Kind::Tool if self.in_context.is_some() => (Section::NewTools, Form::Label),
            Kind::Tool => (Section::NewTools, Form::Beside),
            _ => (self.catalog()[unit].section, Form::Text),
        };
        Place::new(section, unit, form)
    }

    #[inline]
    fn has(&self, place: Place) -> bool {
        self.in_context.is_some_and(|has| has(place))
    }

    /// Adds a piece, unless it has no text. The draft merges pieces that are added twice.
    #[inline(always)]
    fn push(&mut self, place: Place, priority: Priority, cause: Cause) {
        let unit = &self.catalog()[place.unit];
        let (passage, kind) = match (place.form, place.section) {
            (Form::Label, Section::Mentions) => (&unit.label, Kind::Mention),
            (Form::Label, Section::Ended) => (&unit.label, Kind::Frame),
            (Form::Label, _) => (&unit.label, unit.kind),
            _ => (&unit.text, unit.kind),
        };
        if !passage.is_empty() {
            let mut piece = Piece::new(place, kind, passage, priority, cause);
            if self.has(place) {
                piece.fate = Fate::InContext;
            }
            self.pieces.push(piece);
        }
    }

    /// Adds a unit that requires nothing.
    #[inline(always)]
    pub fn add_plain(&mut self, unit: UnitId, priority: Priority, cause: Cause) {
        let place = Place::new(self.catalog()[unit].section, unit, Form::Text);
        self.push(place, priority, cause);
    }

    /// Adds a unit with the guides that it requires.
    #[inline(always)]
    pub fn add(&mut self, unit: UnitId, priority: Priority, cause: Cause) {
        self.add_at(self.place(unit), priority, cause);
    }

    /// Adds a piece with what it carries: the title of its list, and the guides that its unit requires.
    #[inline(always)]
    pub fn add_at(&mut self, place: Place, priority: Priority, cause: Cause) {
        self.push(place, priority, cause);
        let carried = match priority {
            Priority::At { .. } => Priority::Carried,
            priority => priority,
        };
        if let Some(title) = place.section.title()
            && self.title != Some((title, carried))
            && place.form != Form::Beside
            && !self.has(place)
        {
            self.title = Some((title, carried));
            self.add_plain(title, carried, Cause::Always);
        }
        if !matches!(place.section, Section::Mentions | Section::Ended) {
            for &required in self.catalog()[place.unit].requires.iter() {
                self.add_plain(required, carried, Cause::RequiredBy(place.unit));
            }
        }
    }

    /// Adds what a conversation still owes, as far as it fits beside a turn's own pieces.
    pub fn add_owed(&mut self, unit: UnitId, rank: u32) {
        self.add(unit, Priority::new(Some(OWED_LEVEL), rank), Cause::Owed);
    }

    /// Adds the notice that a mode has ended, unless its rules are wanted for another reason.
    pub fn add_ended(&mut self, unit: UnitId) {
        if self
            .pieces
            .iter()
            .all(|piece| piece.place != self.place(unit))
        {
            let notice = Place::new(Section::Ended, unit, Form::Label);
            self.add_at(notice, Priority::NeverDropped, Cause::Owed);
        }
    }

    /// Adds a unit that the selector has chosen, after those that it chose before.
    #[inline(always)]
    fn add_chosen(&mut self, id: UnitId, rank: u32, cause: Cause) {
        let unit = &self.catalog()[id];
        let priority = match unit.kind {
            _ if unit.is_excluded => return,
            Kind::Tool => Priority::new(Some(TOOL_LEVEL), rank),
            Kind::Overview if self.in_context.is_some() => return,
            Kind::Module | Kind::Overview => Priority::new(unit.drop, rank),
            _ => {
                let rank = self.guides;
                self.guides += u32::from(!self.has(self.place(id)));
                Priority::new(
                    GUIDE_LEVELS
                        .get(rank as usize)
                        .or(GUIDE_LEVELS.last())
                        .copied(),
                    rank,
                )
            }
        };
        self.add(id, priority, cause);
    }

    /// Adds the units of scored classes, best first.
    #[inline]
    fn add_classes(&mut self, scored: impl Iterator<Item = (ClassId, f32)>, answer: Answer) {
        // Collecting would move the whole buffer, which shows in the benchmark.
        let mut ranked = SmallVec::<[(Reverse<i32>, ClassId); 32]>::new();
        scored.for_each(|(class, score)| ranked.push((Reverse(in_order(score)), class)));
        self.add_ranked(&mut ranked, answer);
    }

    fn add_ranked(&mut self, ranked: &mut [(Reverse<i32>, ClassId)], answer: Answer) {
        sort_by_key(ranked, |&entry| entry);
        for (rank, &(_, class)) in (0..).zip(&*ranked) {
            for &unit in self.tables.class(class).units.iter() {
                let is_chosen = |piece: &Piece| {
                    piece.place.unit == unit && matches!(piece.cause, Cause::Class(_))
                };
                if answer == Answer::Mention {
                    self.mention(unit, self.guides + rank, Cause::Class(class));
                } else if self.catalog()[unit].kind == Kind::Tool
                    || !self.pieces.iter().any(is_chosen)
                {
                    self.add_chosen(unit, rank, Cause::Class(class));
                    // A skill that does not fit is mentioned in its place.
                    if !self.catalog()[unit].origin.is_authors() {
                        self.mention(unit, rank, Cause::Fallback);
                    }
                }
            }
        }
    }

    /// One copy of `add_chosen` serves the rarer selections, which keeps a host small.
    #[inline(never)]
    fn add_each(&mut self, units: &mut dyn Iterator<Item = UnitId>, cause: Cause) {
        (0..)
            .zip(units)
            .for_each(|(rank, unit)| self.add_chosen(unit, rank, cause));
    }

    /// A toolset that the host names comes whole.
    fn add_toolset(&mut self, class: ClassId) {
        let toolset = self
            .tables
            .class(class)
            .toolset
            .map(|id| &self.catalog()[id]);
        if let Some(toolset) = toolset {
            self.add_each(&mut toolset.tools.iter().copied(), Cause::Class(class));
        }
    }

    fn mention(&mut self, unit: UnitId, rank: u32, cause: Cause) {
        let row = &self.catalog()[unit];
        if !row.is_excluded && !row.kind.is_module() && !self.has(self.place(unit)) {
            self.add_at(
                Place::new(Section::Mentions, unit, Form::Label),
                Priority::new(Some(MENTION_LEVEL), rank),
                cause,
            );
        }
    }

    /// Routes a query, adds what the router answers, and lets `read` see its reasons.
    #[inline]
    pub fn add_query<T>(
        &mut self,
        query: &str,
        stance: Stance,
        read: impl FnOnce(&mut Routing) -> T,
    ) -> T {
        let (tables, catalog) = (self.tables, self.catalog());
        let (in_context, mut none) = (self.in_context, Vec::new());
        let context = Selection::new(tables, &mut none, in_context);
        let is_present = |class| {
            let units = tables
                .class(class)
                .units
                .iter()
                .filter(|&&id| !catalog[id].kind.is_module());
            let mut units = units.flat_map(|&id| catalog.with_required(id)).peekable();
            in_context.is_some()
                && units.peek().is_some()
                && units.all(|id| context.has(context.place(id)))
        };
        let context = Context {
            stance,
            is_present: &is_present,
            is_excluded: &|class| tables.is_excluded(class),
        };
        tables.router.route(query, &context, |routing| {
            for answer in [Answer::Send, Answer::Mention] {
                self.add_classes(routing.answered(answer), answer);
            }
            // A request on its own has no `load_guide` to fall back on.
            if routing.is_unreadable() {
                let guides = catalog
                    .guides()
                    .filter(|(_, guide)| guide.is_loadable() && guide.origin.is_authors());
                self.add_each(&mut guides.map(|guide| guide.0), Cause::Unreadable);
            }
            read(routing)
        })
    }

    /// Takes out the overviews that were not asked for, as the index is there anyway.
    pub fn leave_out_overviews(&mut self) {
        self.pieces
            .retain(|piece| piece.kind != Kind::Overview || piece.cause == Cause::Added);
    }

    /// Adds what a selector chooses.
    #[inline]
    pub fn add_selected(&mut self, selector: &Selector, stance: Stance) {
        let (units, cause) = match selector {
            Selector::Index => return,
            Selector::Query(query) => return self.add_query(query, stance, |_| ()),
            Selector::Intents(scored) => {
                self.add_classes(scored.iter().copied(), Answer::Send);
                return scored.iter().for_each(|scored| self.add_toolset(scored.0));
            }
            Selector::Guides(guides) => (guides, Cause::Named),
            Selector::Tool(needs) => (needs, Cause::Tool),
        };
        for &unit in units {
            self.add_chosen(unit, 0, cause);
        }
    }

    /// Adds what every system prompt has. `select` adds what this one chooses.
    #[inline]
    pub fn add_system<T>(&mut self, spec: &Spec, select: impl FnOnce(&mut Self) -> T) -> T {
        let catalog = self.catalog();
        if !spec.is_full() {
            self.add_plain(UnitId::CORE, Priority::NeverDropped, Cause::Always);
        }
        for &module in catalog
            .always
            .iter()
            .filter(|&&id| !catalog[id].is_excluded)
        {
            self.add_plain(
                module,
                Priority::new(catalog[module].drop, 0),
                Cause::Always,
            );
        }
        // In the order of the text, so that the pieces seldom need sorting.
        let indexes = [(0, UnitId::INDEX), (1, UnitId::SKILL_INDEX)];
        for (rank, index) in indexes.into_iter().filter(|_| !spec.is_full()) {
            self.add_plain(
                index,
                Priority::new(Some(INDEX_LEVEL), rank),
                Cause::Fallback,
            );
        }
        for &unit in &spec.with {
            self.add(unit, Priority::NeverDropped, Cause::Added);
        }
        let selected = select(self);
        if spec.is_full() {
            self.roll_back();
            return selected;
        }
        if self.guides == 0 {
            let is_fallback =
                |piece: &&mut Piece| (piece.kind, piece.cause) == (Kind::Index, Cause::Fallback);
            self.pieces
                .iter_mut()
                .filter(is_fallback)
                .for_each(|index| index.cause = Cause::NoGuide);
        }
        self.add_plain(UnitId::TAIL, Priority::NeverDropped, Cause::Always);
        selected
    }

    /// Adds the source, the other guides and every tool. Skills were never in a whole prompt, so they
    /// are still routed, and a manual guide is there only if something has asked for it.
    fn roll_back(&mut self) {
        let catalog = self.catalog();
        let guides = catalog
            .guides()
            .filter(|(_, guide)| guide.kind == Kind::Guide && guide.origin != Origin::Skill);
        for id in guides.map(|guide| guide.0).chain(catalog.on_demand_tools()) {
            self.add(id, Priority::NeverDropped, Cause::Rollback);
        }
        for piece in self.pieces.iter_mut() {
            let unit = &catalog[piece.place.unit];
            if piece.kind == Kind::Tool || (piece.kind.is_guide() && unit.origin != Origin::Skill) {
                (piece.priority, piece.cause) = (Priority::NeverDropped, Cause::Rollback);
            }
            if piece.kind.is_guide() && unit.origin == Origin::Source {
                piece.fate = Fate::InSource;
            }
        }
        for (id, unit) in catalog.all() {
            let is_wanted = |owner: UnitId| match catalog[owner].kind {
                Kind::ManualGuide => self.pieces.iter().any(|piece| piece.place.unit == owner),
                _ => !catalog[owner].is_excluded,
            };
            if unit.owner.is_some_and(is_wanted) {
                self.add_plain(id, Priority::NeverDropped, Cause::Rollback);
            }
        }
    }
}
