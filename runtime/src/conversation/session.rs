//! A conversation without its types: its frozen system prompt, and its turns.

use std::borrow::Cow;

use super::late::{self, Owed};
use super::memory::Memory;
use super::seen::Mark;
use crate::assemble::Allowance;
use crate::assemble::assembly::{Assembly, Purpose};
use crate::assemble::piece::{Cause, Fate, Priority};
use crate::assemble::select::Selection;
use crate::assemble::spec::{Selector, Spec};
use crate::catalog::contents::Catalog;
use crate::catalog::id::{SlotId, UnitId};
use crate::catalog::unit::{Kind, Origin, Section};
use crate::error::Error;
use crate::item::Item;
use crate::monitor;
use crate::route::verdict::Stance;
use crate::tables::Tables;

/// A longer query is a paste, and no use as an example.
const LOGGED_QUERY_BYTES: usize = 2000;

#[derive(Clone, Debug)]
pub struct Session {
    /// What the system prompt was made from, less the items that it dropped.
    pub start: Spec<'static>,
    pub system_changed: bool,
    pub memory: Memory,
    /// The latest turn's query, for the log of misses.
    pub query: String,
}

impl Session {
    /// Freezes a system prompt.
    pub fn open(tables: &Tables, mut spec: Spec) -> Result<(Self, Assembly), Error> {
        let catalog = &tables.catalog;
        spec.check(catalog)?;
        let values = spec
            .values
            .iter()
            .map(|(id, value)| (*id, catalog.escape(value).into_owned().into()))
            .chain(catalog.escape_variable().map(|id| (id, "\\".into())));
        let mut memory = Memory {
            values: values.collect(),
            ..Memory::default()
        };
        spec.values.clone_from(&memory.values);
        for (_, item) in &mut spec.items {
            if let Cow::Owned(text) = catalog.escape(item.text()) {
                *item = Item::new(text).priority(item.priority);
            }
        }
        let mut system = Assembly::default();
        system.system(tables, &spec, Purpose::Frozen, |selection| {
            add_frozen(catalog, &spec, selection)
        })?;
        monitor::trace(tables, &system);

        let mut items = Vec::new();
        for piece in system.draft.kept() {
            let Some((id, item)) = piece.item().map(|number| &spec.items[number]) else {
                continue;
            };
            let (slot, text) = (
                &*catalog[catalog[*id].title].name,
                system.draft.text(catalog, piece),
            );
            let standing = memory.items.entry(slot.to_owned()).or_default();
            let mut entry = standing.entry(slot, text.to_owned(), item.priority);
            (entry.whole, entry.since) = (Mark::item(slot, item.text()), 1);
            (standing.is_untrusted, standing.lists) = (catalog[*id].is_untrusted, 1);
            memory.frozen.add(entry.mark, 0, 0);
            standing.latest.push(entry);
            items.push((*id, Item::new(text.to_owned()).priority(item.priority)));
        }
        memory.seen.clone_from(&memory.frozen);
        memory.in_system = system
            .units(|kind| kind.is_guide() || kind.is_module() || kind == Kind::Tool)
            .collect();
        let mut session = Self {
            start: Spec {
                with: spec.with.clone(),
                items,
                values: memory.values.clone(),
                full: spec.full,
                max_chars: spec.max_chars,
                max_tokens: spec.max_tokens,
                ..Spec::default()
            },
            system_changed: false,
            memory,
            query: String::new(),
        };
        session.set_modes(catalog, &spec);
        Ok((session, system))
    }

    /// The room for one late text. Earlier ones are not charged, so they never starve a later one.
    pub fn allowance<'a>(
        &self,
        catalog: &'a Catalog,
        system: &'a Assembly,
    ) -> impl FnOnce() -> Allowance + use<'a> {
        let whole = Allowance::new(catalog, self.start.max_chars, self.start.max_tokens);
        move || system.leaves(catalog, whole)
    }

    /// Switches the modes that a request names. A manual guide that it selects is a mode too.
    pub fn set_modes(&mut self, catalog: &Catalog, spec: &Spec) {
        let modes = &mut self.memory.modes;
        let named = match &spec.selector {
            Selector::Guides(guides) => guides.as_slice(),
            _ => &[],
        };
        for &id in named
            .iter()
            .filter(|&&id| catalog[id].kind == Kind::ManualGuide)
            .chain(&spec.with)
        {
            modes.entry(id).or_default().is_on = true;
        }
        for &id in &spec.without {
            // A history that this conversation was only synced to can have a mode that it never added.
            if modes.contains_key(&id) || catalog[id].kind == Kind::ManualGuide {
                let mode = modes.entry(id).or_default();
                if std::mem::take(&mut mode.is_on) {
                    mode.old_notices =
                        self.memory
                            .seen
                            .times(Mark::label(catalog, Section::Ended, id));
                }
                self.memory.task.remove(&id);
                self.memory.turn.remove(&id);
            }
        }
    }

    pub fn turn(
        &mut self,
        tables: &Tables,
        system: &Assembly,
        turn: &Spec,
    ) -> Result<Assembly, Error> {
        let catalog = &tables.catalog;
        turn.check(catalog)?;
        self.set_modes(catalog, turn);
        self.query.clear();
        if let Selector::Query(query) = turn.selector {
            self.query.push_str(if query.len() <= LOGGED_QUERY_BYTES {
                query
            } else {
                ""
            });
        }
        let allowance = self.allowance(catalog, system);
        let memory = &mut self.memory;
        let stance = if memory.task.is_empty() {
            Stance::Opening
        } else {
            Stance::FollowUp
        };
        let mut unanswered = memory.turn.clone();
        unanswered.retain(|&id| memory.is_offered(catalog, id));
        // The host has taken an unanswered message back, or this would not be a new turn.
        memory.withdraw(catalog);
        let select = |selection: &mut Selection| {
            selection.add_selected(&turn.selector, stance);
            unanswered
                .iter()
                .for_each(|&unit| selection.add_owed(unit, 0));
        };
        let late = late::offer(tables, memory, turn, Owed::WithTurn, select, allowance);

        let chosen = late.draft.pieces.iter().filter(|piece| {
            matches!(piece.fate, Fate::Kept | Fate::InContext)
                && matches!(piece.kind, Kind::Guide | Kind::Tool | Kind::Module)
                && (matches!(piece.cause, Cause::Class(_) | Cause::Named)
                    || unanswered.contains(&piece.place.unit))
        });
        memory.turn = chosen.map(|piece| piece.place.unit).collect();
        // "Yes, the second one" goes on with the task.
        if memory.turn.iter().all(|&id| catalog[id].kind.is_module()) {
            memory.turn.extend(&memory.task);
        }
        monitor::trace(tables, &late);
        Ok(late)
    }

    /// What would still be owed if the model had seen all that is offered.
    pub fn owed(&mut self, tables: &Tables, system: &Assembly) -> Assembly {
        let (allowance, memory) = (self.allowance(&tables.catalog, system), &mut self.memory);
        let seen = memory.seen.clone();
        memory.seen.append(&memory.offered);
        let late = late::offer(
            tables,
            memory,
            &Spec::default(),
            Owed::Everything,
            |_| (),
            allowance,
        );
        memory.seen = seen;
        late
    }
}

/// What a conversation's system prompt has beside a request's. None of it can be added later.
fn add_frozen(catalog: &Catalog, spec: &Spec, selection: &mut Selection) {
    let is_full = spec.is_full();
    let can_load = match is_full {
        true => catalog
            .guides()
            .any(|(_, guide)| guide.is_loadable() && guide.origin == Origin::Skill),
        false => !catalog[UnitId::LOAD_GUIDE].text.is_empty(),
    };
    let has_late_text = !is_full
        || can_load
        || catalog.slots.len() > SlotId::BUILT_IN
        || catalog.all().any(|(id, unit)| {
            (unit.kind == Kind::ManualGuide || unit.section == Section::IntentModules)
                && !spec.with.contains(&id)
        });
    let wanted = [
        (UnitId::INDEX, !is_full),
        (UnitId::SKILL_INDEX, can_load),
        (UnitId::LOADING, can_load),
        (UnitId::NOTICE, has_late_text),
    ];
    for (unit, _) in wanted.into_iter().filter(|unit| unit.1) {
        selection.add_plain(unit, Priority::NeverDropped, Cause::Always);
    }
    selection.leave_out_overviews();
}
