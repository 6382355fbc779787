//! Late text: what a conversation adds after its system prompt.

use std::collections::{BTreeMap, BTreeSet};

use super::items::Entry;
use super::memory::Memory;
use super::seen::Mark;
use crate::assemble::Allowance;
use crate::assemble::assembly::Assembly;
use crate::assemble::piece::{Cause, Fate, Form, Piece, Place, Priority};
use crate::assemble::select::Selection;
use crate::assemble::spec::Spec;
use crate::catalog::contents::Catalog;
use crate::catalog::id::{SlotId, UnitId};
use crate::catalog::unit::{Kind, Section};
use crate::item::Item;
use crate::tables::Tables;

/// How much of what is owed a late text brings.
#[derive(Clone, Copy, PartialEq)]
pub enum Owed {
    Nothing,
    /// The modes, and the rest as far as it fits after the turn's own pieces.
    WithTurn,
    Everything,
}

/// An item that a late text may bring.
struct Candidate {
    slot: String,
    entry: Entry,
    /// Its place in the slot's latest list, if it is owed. One that the turn gave stands only if it is sent.
    owed_at: Option<usize>,
    /// A trimmed copy that the model has.
    shown: Option<Entry>,
}

/// The lists that a turn gives to slots, and the items that there is need to send.
#[derive(Default)]
struct Lists {
    /// By slot, the entries that stay whatever is sent.
    staying: BTreeMap<String, Vec<Entry>>,
    candidates: Vec<Candidate>,
}

/// Assembles the pieces that `select` adds and those that are owed, and notes them as offered.
/// `turn` gives new lists of items. `allowance` is asked only if there is something to send.
pub fn offer(
    tables: &Tables,
    memory: &mut Memory,
    turn: &Spec,
    owed: Owed,
    select: impl FnOnce(&mut Selection),
    allowance: impl FnOnce() -> Allowance,
) -> Assembly {
    let (catalog, mut pieces) = (&tables.catalog, Vec::new());
    let in_context = |place| memory.has_piece(catalog, place);
    let mut selection = Selection::new(tables, &mut pieces, Some(&in_context));
    select(&mut selection);
    if owed != Owed::Nothing {
        add_owed(catalog, memory, owed, &mut selection);
    }
    for delimiter in [UnitId::OPEN, UnitId::CLOSE] {
        selection.add_plain(delimiter, Priority::NeverDropped, Cause::Always);
    }
    let lists = Lists::new(catalog, memory, turn, owed);
    let is_news = |piece: &Piece| {
        piece.is_kept() && !matches!(piece.place.section, Section::Open | Section::Close)
    };
    let allowance = match pieces.iter().any(is_news) || !lists.candidates.is_empty() {
        true => allowance(),
        false => Allowance::default(),
    };
    let items: Vec<(SlotId, Item)> = lists
        .candidates
        .iter()
        .map(|candidate| candidate.item(catalog, memory))
        .collect();
    let late = Assembly::late(catalog, pieces, &memory.values, &items, allowance);
    note_offered(catalog, memory, &late, lists);
    late
}

fn add_owed(catalog: &Catalog, memory: &Memory, owed: Owed, selection: &mut Selection) {
    let (on, off): (Vec<_>, Vec<_>) = memory.owed_modes(catalog).partition(|mode| mode.1);
    for (unit, _) in on {
        selection.add(unit, Priority::NeverDropped, Cause::Added);
    }
    let units = memory
        .task
        .iter()
        .filter(|&&id| !memory.has_whole(catalog, id));
    for (rank, &unit) in (0..).zip(units) {
        match owed {
            Owed::WithTurn => selection.add_owed(unit, rank),
            _ => selection.add(unit, Priority::NeverDropped, Cause::Owed),
        }
    }
    off.into_iter()
        .for_each(|(unit, _)| selection.add_ended(unit));
}

impl Lists {
    fn new(catalog: &Catalog, memory: &mut Memory, turn: &Spec, owed: Owed) -> Self {
        let mut lists = Self::default();
        for &slot in turn.slots.iter().collect::<BTreeSet<_>>() {
            let given = turn
                .items
                .iter()
                .filter(|item| item.0 == slot)
                .map(|item| &item.1);
            lists.add_given(catalog, memory, slot, given);
        }
        for (slot, items) in memory.items.iter().filter(|_| owed != Owed::Nothing) {
            for (place, (entry, is_current)) in items.entries(&memory.seen).enumerate() {
                if !is_current && !lists.staying.contains_key(slot) {
                    lists.candidates.push(Candidate {
                        slot: slot.clone(),
                        entry: entry.clone(),
                        owed_at: Some(place),
                        shown: None,
                    });
                }
            }
        }
        lists
    }

    /// An item is skipped only if it is the model's latest word, and the slot's latest list had it.
    fn add_given<'a>(
        &mut self,
        catalog: &Catalog,
        memory: &mut Memory,
        id: SlotId,
        given: impl Iterator<Item = &'a Item<'a>>,
    ) {
        let slot = &*catalog[catalog[id].title].name;
        let items = memory.items.entry(slot.to_owned()).or_default();
        items.is_untrusted = catalog[id].is_untrusted;
        let previous: BTreeMap<Mark, (&Entry, bool)> = items
            .entries(&memory.seen)
            .map(|entry| (entry.0.whole, entry))
            .collect();
        let (staying, mut marks) = (
            self.staying.entry(slot.to_owned()).or_default(),
            BTreeSet::new(),
        );
        for item in given.filter(|item| !item.text().is_empty()) {
            let mut entry = items.entry(
                slot,
                catalog.escape(item.text()).into_owned(),
                item.priority,
            );
            if !marks.insert(entry.mark) {
                continue;
            }
            let earlier = previous.get(&entry.mark);
            entry.since = earlier.map_or(entry.since, |earlier| earlier.0.since);
            match earlier
                .filter(|earlier| earlier.1)
                .map(|earlier| earlier.0.clone())
            {
                Some(current) if current.mark == entry.mark => staying.push(current),
                // Only state of format 1 has an item in context that was in no known list.
                None if items.lists == 0 && memory.seen.at(entry.mark).is_some() => {
                    staying.push(entry)
                }
                shown => self.candidates.push(Candidate {
                    slot: slot.to_owned(),
                    entry,
                    owed_at: None,
                    shown,
                }),
            }
        }
    }
}

impl Candidate {
    /// Items whose slot this build lacks, and changed variables, go into a built-in slot.
    fn item<'a>(&'a self, catalog: &Catalog, memory: &Memory) -> (SlotId, Item<'a>) {
        let is_untrusted = memory
            .items
            .get(&self.slot)
            .is_some_and(|items| items.is_untrusted);
        let notes = if is_untrusted {
            SlotId::UNTRUSTED_NOTES
        } else {
            SlotId::NOTES
        };
        let slot = catalog
            .named_slots()
            .find(|slot| slot.1 == self.slot)
            .map_or(notes, |slot| slot.0);
        let mut item = Item::new(&*self.entry.text).priority(self.entry.priority);
        item.shown = self.shown.as_ref().map_or(0, |shown| shown.text.len());
        (slot, item)
    }
}

fn note_offered(catalog: &Catalog, memory: &mut Memory, late: &Assembly, mut lists: Lists) {
    let position = memory.offered.last().saturating_add(1);
    let mut sent = BTreeMap::new();
    for piece in late.draft.kept() {
        let Place {
            section,
            unit,
            form,
        } = piece.place;
        let mark = match form {
            Form::Item(number) => {
                let (candidate, text) = (
                    &lists.candidates[number as usize],
                    late.draft.text(catalog, piece),
                );
                let entry = Entry {
                    text: text.to_owned(),
                    mark: Mark::item(&candidate.slot, text),
                    tokens: late.piece_tokens(catalog, piece),
                    ..candidate.entry
                };
                sent.entry(number as usize).or_insert(entry).mark
            }
            Form::Label => Mark::label(catalog, section, unit),
            _ if unit == UnitId::CLOSE => continue,
            _ => Mark::text(catalog, &memory.values, unit),
        };
        memory.offered.add(mark, position, 1);
        if section == Section::Ended {
            let notices = memory.seen.times(mark);
            memory
                .modes
                .entry(unit)
                .and_modify(|mode| mode.old_notices = notices);
        }
    }
    // A guide that is needed again is no longer a mode that was ended.
    let is_needed = |id| {
        late.draft.pieces.iter().any(|piece| {
            (piece.place.unit, piece.place.form) == (id, Form::Text)
                && matches!(piece.fate, Fate::Kept | Fate::InContext)
        })
    };
    memory
        .modes
        .retain(|&id, mode| mode.is_on || !is_needed(id));
    for (number, candidate) in lists.candidates.into_iter().enumerate() {
        let Some(entry) = sent.remove(&number).or(candidate.shown) else {
            continue;
        };
        match candidate.owed_at {
            Some(place) => memory.items.entry(candidate.slot).or_default().latest[place] = entry,
            None => lists.staying.entry(candidate.slot).or_default().push(entry),
        }
    }
    for (slot, list) in lists.staying {
        memory
            .items
            .entry(slot)
            .or_default()
            .replace(list, &memory.seen);
    }
    memory.update_tools(catalog, late.units(|kind| kind == Kind::Tool));
}
