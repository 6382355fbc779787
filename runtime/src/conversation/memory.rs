//! What a conversation wants the model to have, what it has offered, and what the model has seen.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::items::Items;
use super::seen::{Mark, Position, Seen};
use crate::assemble::piece::{Form, Place};
use crate::catalog::contents::Catalog;
use crate::catalog::id::{UnitId, VariableId};
use crate::catalog::unit::{Kind, Section};
use crate::text::count::seams::gap;

/// A guide or a module that `with` has added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    pub is_on: bool,
    /// The model has answered under it, and not since it was told of its end. A summary may then
    /// speak of the mode though its text is gone.
    pub is_known: bool,
    /// How many notices of an earlier end were in context when the mode was ended, or its notice last offered.
    pub old_notices: usize,
    /// The model has had it in an earlier build's words, which can no longer be looked for.
    pub is_reworded: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The variables as they are now, escaped.
    pub values: Vec<(VariableId, Cow<'static, str>)>,

    // These three stand, and so outlive compaction.
    pub modes: BTreeMap<UnitId, Mode>,
    /// By the name of their slot. A changed variable is a slot of one item.
    pub items: BTreeMap<String, Items>,
    /// The guides and the tools of the last answered turn that had any.
    pub task: BTreeSet<UnitId>,

    /// The units of the latest turn, which become the task once the model has answered it.
    pub turn: BTreeSet<UnitId>,
    /// What the host was given since the last `commit` or `sync`.
    pub offered: Seen,
    /// The offered modes, notices and items that `pruned` has found, and so has taken as seen.
    pub unanswered: BTreeSet<Mark>,

    /// The units of the system prompt.
    pub in_system: BTreeSet<UnitId>,
    /// The items of the system prompt.
    pub frozen: Seen,
    /// Those items, and the late text.
    pub seen: Seen,
    /// The tools on demand that are seen or offered, in the order in which they came.
    pub tools: Vec<UnitId>,
}

impl Memory {
    /// Where a unit stands last among these marks, in any form that gives it whole.
    pub fn position(&self, catalog: &Catalog, marks: &Seen, id: UnitId) -> Option<Position> {
        if marks.0.is_empty() {
            return None;
        }
        let listed = (catalog[id].kind == Kind::Tool)
            .then(|| marks.at(Mark::label(catalog, Section::NewTools, id)));
        marks
            .surely_at(Mark::text(catalog, &self.values, id))
            .max(listed.flatten())
    }

    /// Where a unit stands, if that is after any notice that ended it.
    fn valid_position(&self, catalog: &Catalog, id: UnitId) -> Option<Position> {
        let in_system = || self.in_system.contains(&id).then_some(0);
        let at = self.position(catalog, &self.seen, id).or_else(in_system)?;
        let can_end = catalog[id].kind != Kind::Tool;
        self.ended_at(catalog, id)
            .is_none_or(|ended| !can_end || ended < at)
            .then_some(at)
    }

    fn ended_at(&self, catalog: &Catalog, id: UnitId) -> Option<Position> {
        self.seen.at(Mark::label(catalog, Section::Ended, id))
    }

    /// How many notices of a mode's end are in context.
    fn notices(&self, catalog: &Catalog, id: UnitId) -> usize {
        self.seen.times(Mark::label(catalog, Section::Ended, id))
    }

    /// Whether the latest of the offers begins a unit (`Greater`) or ends it (`Less`).
    fn offer_on(&self, catalog: &Catalog, id: UnitId) -> Ordering {
        let ended = self.offered.at(Mark::label(catalog, Section::Ended, id));
        self.position(catalog, &self.offered, id).cmp(&ended)
    }

    /// Whether the model has seen a unit, and no notice of its end is on the way.
    pub fn has(&self, catalog: &Catalog, id: UnitId) -> bool {
        self.valid_position(catalog, id).is_some()
            && (catalog[id].kind == Kind::Tool || self.offer_on(catalog, id).is_ge())
    }

    /// Whether the model has a unit and all that it requires.
    pub fn has_whole(&self, catalog: &Catalog, id: UnitId) -> bool {
        catalog.with_required(id).all(|id| self.has(catalog, id))
    }

    pub fn is_offered(&self, catalog: &Catalog, id: UnitId) -> bool {
        self.position(catalog, &self.offered, id).is_some()
    }

    /// Whether the model has the piece at this place.
    pub fn has_piece(
        &self,
        catalog: &Catalog,
        Place {
            section,
            unit,
            form,
        }: Place,
    ) -> bool {
        match (section, form) {
            _ if catalog[unit].kind == Kind::Frame => false,
            (Section::Mentions, Form::Label) => {
                self.seen.at(Mark::label(catalog, section, unit)).is_some()
            }
            (Section::Ended, _) => false,
            _ => self.has(catalog, unit),
        }
    }

    /// The modes on which the model's latest word is not the host's, and whether each is on.
    pub fn owed_modes(&self, catalog: &Catalog) -> impl Iterator<Item = (UnitId, bool)> {
        let modes = self.modes.iter().filter(|&(&id, mode)| match mode.is_on {
            true => !self.has_whole(catalog, id),
            false => {
                self.has(catalog, id)
                    || self.offer_on(catalog, id).is_gt()
                    || ((mode.is_known || mode.is_reworded)
                        && self.notices(catalog, id) <= mode.old_notices)
            }
        });
        modes.map(|(&id, mode)| (id, mode.is_on))
    }

    /// Adds to the task at once, as the model has asked for the unit or the build has changed it.
    pub fn add_to_task(&mut self, id: UnitId) {
        self.task.insert(id);
        self.turn.insert(id);
    }

    /// Forgets what was offered, as the host has taken it back.
    pub fn withdraw(&mut self, catalog: &Catalog) {
        self.offered.0.clear();
        for (&id, mode) in self
            .modes
            .iter_mut()
            .filter(|_| !self.unanswered.is_empty())
        {
            let marks = [
                Mark::text(catalog, &self.values, id),
                Mark::label(catalog, Section::Ended, id),
            ];
            mode.is_known |= marks.iter().any(|mark| self.unanswered.contains(mark));
        }
        for mark in std::mem::take(&mut self.unanswered) {
            self.seen
                .0
                .entry(mark)
                .and_modify(|sighting| sighting.times = 0);
        }
    }

    /// Takes what was offered as seen and answered.
    pub fn commit(&mut self, catalog: &Catalog) {
        self.seen.append(&std::mem::take(&mut self.offered));
        self.task.clone_from(&self.turn);
        self.unanswered.clear();
        self.note_answer(catalog, Position::MAX);
    }

    /// Takes `found` as all the late text that there is. The model has answered it up to `answered`.
    pub fn sync(&mut self, catalog: &Catalog, found: &Seen, answered: Position) {
        self.set_seen(catalog, found, Seen::default());
        self.unanswered.clear();
        let is_answered = |id: &UnitId| {
            self.valid_position(catalog, *id)
                .is_some_and(|at| at <= answered)
        };
        if self.turn.iter().any(is_answered) {
            let staying = self
                .turn
                .iter()
                .filter(|id| is_answered(id) || self.task.contains(id));
            self.task = staying.copied().collect();
        }
        self.note_answer(catalog, answered);
    }

    /// Forgets all that is not among `found`, and takes no new guide or tool as seen.
    pub fn prune(&mut self, catalog: &Catalog, mut found: Seen) {
        // A guide that is needed again after its end is no mode, but its notice still stands.
        let was_ended = |id: &&UnitId| {
            found
                .at(Mark::label(catalog, Section::Ended, **id))
                .is_some()
        };
        let modes = self
            .modes
            .keys()
            .chain(catalog.by_name.iter().filter(was_ended))
            .flat_map(|&id| {
                [
                    Mark::text(catalog, &self.values, id),
                    Mark::label(catalog, Section::Ended, id),
                ]
            });
        // These count wherever they stand, as a copy that is forgotten could be the model's latest word.
        let ordered: BTreeSet<Mark> = modes
            .chain(self.items.values().flat_map(Items::marks))
            .collect();
        let (seen, mut offered) = (&self.seen.0, self.offered.clone());
        offered.0.retain(|mark, _| found.0.contains_key(mark));
        self.unanswered
            .extend(offered.0.keys().filter(|mark| ordered.contains(mark)));
        // Of a guide that was both seen and offered, there is no telling which copy is left.
        found.0.retain(|mark, _| {
            ordered.contains(mark) || (seen.contains_key(mark) && !offered.0.contains_key(mark))
        });
        offered
            .0
            .retain(|mark, _| !ordered.contains(mark) && !seen.contains_key(mark));
        self.set_seen(catalog, &found, offered);
    }

    pub fn set_seen(&mut self, catalog: &Catalog, late: &Seen, offered: Seen) {
        self.seen.clone_from(&self.frozen);
        self.seen.append(late);
        self.offered = offered;
        let shown = catalog
            .on_demand_tools()
            .filter(|&id| self.shows(catalog, id));
        let shown: Vec<UnitId> = shown.collect();
        self.update_tools(catalog, shown);
    }

    /// Whether a tool has come late, and is seen or offered.
    fn shows(&self, catalog: &Catalog, id: UnitId) -> bool {
        let is_late = !catalog[id].is_excluded && !self.in_system.contains(&id);
        is_late && (self.has(catalog, id) || self.is_offered(catalog, id))
    }

    /// Keeps the tools that are still shown, and appends those of `shown` that are new.
    pub fn update_tools(&mut self, catalog: &Catalog, shown: impl IntoIterator<Item = UnitId>) {
        let mut tools = std::mem::take(&mut self.tools);
        tools.retain(|&id| self.shows(catalog, id));
        tools.extend(shown);
        if tools.len() > 1 {
            let mut is_listed = vec![false; catalog.units.len()];
            tools.retain(|id| !std::mem::replace(&mut is_listed[id.index()], true));
        }
        self.tools = tools;
    }

    fn note_answer(&mut self, catalog: &Catalog, answered: Position) {
        self.task.retain(|&id| !catalog[id].kind.is_module());
        let mut modes = std::mem::take(&mut self.modes);
        for (&id, mode) in &mut modes {
            match (self.valid_position(catalog, id), self.ended_at(catalog, id)) {
                (Some(at), _) => mode.is_known |= at <= answered,
                (None, Some(ended))
                    if !mode.is_on && self.notices(catalog, id) > mode.old_notices =>
                {
                    mode.is_known &= ended > answered
                }
                _ => {}
            }
        }
        self.modes = modes;
    }

    /// The tokens of the late text that the model has seen, and of the tools that came with it.
    pub fn late_tokens(&self, catalog: &Catalog) -> usize {
        let (mut sizes, mut counted) = (Vec::new(), BTreeSet::new());
        let mut add = |mark, tokens: &dyn Fn() -> u32| match self.seen.times(mark) {
            times @ 1.. if counted.insert(mark) => {
                sizes.push(times.saturating_mul(tokens() as usize))
            }
            _ => {}
        };
        for (id, unit) in catalog.all().filter(|(_, unit)| unit.kind != Kind::Source) {
            let cost = || match unit.text.filled(&catalog.variables, &self.values) {
                Cow::Borrowed(_) => catalog.cost(&unit.text),
                Cow::Owned(text) => catalog.tokenizer.cost(&text, gap(&text)),
            };
            // The opening delimiter stands for the pair.
            let close = || {
                if id == UnitId::OPEN {
                    catalog.cost(&catalog[UnitId::CLOSE].text).alone
                } else {
                    0
                }
            };
            add(Mark::text(catalog, &self.values, id), &|| {
                cost().joined + close()
            });
            for section in [Section::Ended, Section::Mentions, Section::NewTools] {
                add(Mark::label(catalog, section, id), &|| {
                    catalog.cost(&unit.label).joined
                });
            }
        }
        let tools = self.tools.iter().filter(|&&id| self.has(catalog, id));
        sizes.extend(tools.map(|&id| catalog.cost(&catalog[id].text).alone as usize));
        sizes.extend(self.items.values().map(|items| items.tokens(&self.seen)));
        sizes.into_iter().fold(0, usize::saturating_add)
    }
}
