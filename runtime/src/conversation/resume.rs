//! Saving a conversation, and opening it again on this build or a later one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::items::{Former, Items};
use super::memory::Mode;
use super::seen::Mark;
use super::session::Session;
use super::state::{First, Format, FrozenItem, SavedMemory, Second, State, System, Units, VERSION};
use crate::assemble::assembly::Assembly;
use crate::assemble::spec::Spec;
use crate::catalog::contents::Catalog;
use crate::catalog::id::{UnitId, VariableId};
use crate::catalog::unit::Kind;
use crate::catalog::variable::{Values, value};
use crate::error::Error;
use crate::item::Item;
use crate::names::{self, KeyRef};
use crate::tables::Tables;

/// A notice quotes a variable's first value if that is no longer than this.
const QUOTED_BYTES: usize = 200;

pub fn save(catalog: &Catalog, system: &Assembly, session: &Session) -> State {
    let (start, memory) = (&session.start, &session.memory);
    let name = |id: UnitId| catalog[id].name.to_string();
    let values = |values: &Values| {
        values
            .iter()
            .filter(|value| Some(value.0) != catalog.escape_variable())
            .map(|(id, value)| (catalog[*id].name.to_string(), value.to_string()))
            .collect()
    };
    let units = |ids: &BTreeSet<UnitId>| {
        let names = |is_tool| {
            ids.iter()
                .filter(|&&id| (catalog[id].kind == Kind::Tool) == is_tool)
                .map(|&id| name(id))
                .collect()
        };
        Units {
            guides: names(false),
            tools: names(true),
        }
    };
    let frozen = start.items.iter().map(|(slot, item)| FrozenItem {
        slot: name(catalog[*slot].title),
        text: item.text().to_owned(),
        priority: item.priority,
    });
    let late = catalog
        .by_name
        .iter()
        .copied()
        .filter(|id| !memory.in_system.contains(id));
    let is_authors = |&id: &UnitId| catalog[id].kind.is_guide() && catalog[id].origin.is_authors();
    let mut seen = memory.seen.clone();
    seen.0.retain(|_, sighting| sighting.at > 0);
    State(Format::Second(Second {
        version: VERSION,
        system: System {
            digest: Mark::of(&system.text),
            full: start.is_full(),
            with: start.with.iter().map(|&id| name(id)).collect(),
            variables: values(&start.values),
            items: frozen.collect(),
            max_chars: start.max_chars,
            max_tokens: start.max_tokens,
        },
        memory: Box::new(SavedMemory {
            variables: values(&memory.values),
            modes: memory
                .modes
                .iter()
                .map(|(&id, &mode)| (name(id), mode))
                .collect(),
            wordings: memory
                .modes
                .keys()
                .map(|&id| (name(id), Mark::text(catalog, &memory.values, id)))
                .collect(),
            slots: memory.items.clone(),
            task: units(&memory.task),
            turn: units(&memory.turn),
            offered: memory.offered.clone(),
            unanswered: memory.unanswered.clone(),
            seen,
            seen_guides: late
                .clone()
                .filter(|&id| memory.has(catalog, id) && !memory.modes.contains_key(&id))
                .map(name)
                .collect(),
            authors_guides: late
                .filter(is_authors)
                .filter(|&id| memory.has(catalog, id) || memory.is_offered(catalog, id))
                .map(name)
                .collect(),
            tools: memory.tools.iter().map(|&id| name(id)).collect(),
            tools_digest: Some(tools_digest(catalog, system, session)),
        }),
    }))
}

fn tools_digest(catalog: &Catalog, system: &Assembly, session: &Session) -> Mark {
    let tools = system
        .tools(catalog)
        .into_iter()
        .chain(session.memory.tools.iter().copied());
    Mark(tools.fold(0, |digest, id| digest.rotate_left(7) ^ catalog[id].digest))
}

pub fn open(tables: &Tables, state: &State, request: &Spec) -> Result<(Session, Assembly), Error> {
    let catalog = &tables.catalog;
    let (frozen, saved) = match &state.0 {
        Format::First(first) => (&first.system, Cow::Owned(migrate(catalog, first))),
        Format::Second(second) => (&second.system, Cow::Borrowed(&*second.memory)),
        &Format::Unknown { version: found } => {
            return Err(Error::StateVersion {
                found,
                supported: VERSION,
            });
        }
    };
    request.check(catalog)?;
    let modes = modes(tables, &saved)?;
    if !saved.authors_guides.is_empty()
        && saved
            .authors_guides
            .iter()
            .all(|name| catalog.named(name).is_none())
    {
        return Err(Error::OtherPrompt);
    }

    let (mut session, system) = Session::open(tables, frozen_spec(catalog, frozen, request))?;
    let guide = |name: &String| catalog.named(name).filter(|&id| !catalog[id].is_excluded);
    let tool = |name: &String| {
        catalog
            .tool_named(name)
            .filter(|&id| catalog[id].is_on_demand() && !catalog[id].is_excluded)
    };
    let units = |units: &Units| {
        let guides = units
            .guides
            .iter()
            .filter_map(guide)
            .filter(|&id| catalog[id].kind != Kind::ManualGuide);
        guides.chain(units.tools.iter().filter_map(tool)).collect()
    };
    let memory = &mut session.memory;
    (memory.modes, memory.items) = (modes, saved.slots.clone());
    (memory.task, memory.turn) = (units(&saved.task), units(&saved.turn));
    memory.values.extend(
        values(catalog, &saved.variables).map(|(id, value)| (id, value.into_owned().into())),
    );
    memory.unanswered.clone_from(&saved.unanswered);
    memory.tools = saved.tools.iter().filter_map(tool).collect();
    memory.set_seen(catalog, &saved.seen, saved.offered.clone());
    for (id, name) in catalog.named_slots() {
        memory
            .items
            .entry(name.to_owned())
            .and_modify(|items| items.is_untrusted = catalog[id].is_untrusted);
    }
    apply(catalog, &mut session, request)?;

    // What this build has changed, or has made rely on more, is sent again.
    let memory = &mut session.memory;
    for id in saved.seen_guides.iter().filter_map(guide) {
        if catalog[id].kind != Kind::ManualGuide && !memory.has_whole(catalog, id) {
            memory.add_to_task(id);
        }
    }
    for (&id, mode) in &mut memory.modes {
        let earlier = saved
            .wordings
            .get(&*catalog[id].name)
            .filter(|&&mark| mark != Mark::text(catalog, &memory.values, id));
        mode.is_reworded |=
            earlier.is_some_and(|&mark| saved.seen.at(mark).or(saved.offered.at(mark)).is_some());
    }
    session.system_changed = Mark::of(&system.text) != frozen.digest
        || saved
            .tools_digest
            .is_some_and(|digest| digest != tools_digest(catalog, &system, &session));
    Ok((session, system))
}

/// A mode that is on must exist here. One that is off is of no concern once it is gone.
fn modes(tables: &Tables, saved: &SavedMemory) -> Result<BTreeMap<UnitId, Mode>, Error> {
    let mut modes = BTreeMap::new();
    for (name, &mode) in &saved.modes {
        match names::addition(tables, KeyRef::Name(name)) {
            Ok(id) if mode.is_on && tables.catalog[id].is_excluded => {
                return Err(tables.catalog[id].missing());
            }
            Ok(id) => _ = modes.insert(id, mode),
            Err(unknown) if mode.is_on => return Err(*unknown),
            Err(_) => {}
        }
    }
    Ok(modes)
}

fn values<'a>(
    catalog: &Catalog,
    saved: &'a BTreeMap<String, String>,
) -> impl Iterator<Item = (VariableId, Cow<'a, str>)> {
    let known = catalog.named_variables();
    known.filter_map(|(id, name)| Some((id, Cow::Borrowed(saved.get(name)?.as_str()))))
}

/// The system prompt as it was. Of the request it takes the rollback switch, the limits, and the
/// variables without which it could not be rendered.
fn frozen_spec<'a>(catalog: &Catalog, frozen: &'a System, request: &'a Spec) -> Spec<'a> {
    let needed = request
        .values
        .iter()
        .filter(|value| catalog[value.0].default.is_none());
    let items = frozen.items.iter().filter_map(|item| {
        let slot = catalog.named_slots().find(|slot| slot.1 == item.slot)?.0;
        Some((slot, Item::new(&item.text).priority(item.priority)))
    });
    Spec {
        with: frozen
            .with
            .iter()
            .filter_map(|name| catalog.named(name))
            .filter(|&id| !catalog[id].is_excluded)
            .collect(),
        items: items.collect(),
        values: needed
            .cloned()
            .chain(values(catalog, &frozen.variables))
            .collect(),
        full: request.full.or(Some(frozen.full)),
        is_preview: request.is_preview,
        max_chars: request.max_chars.or(frozen.max_chars),
        max_tokens: request.max_tokens.or(frozen.max_tokens),
        ..Spec::default()
    }
}

/// Makes what the request adds or changes owed, so that it comes as late text.
fn apply(catalog: &Catalog, session: &mut Session, request: &Spec) -> Result<(), Error> {
    session.set_modes(catalog, request);
    let memory = &mut session.memory;
    for &id in request.slots.iter().collect::<BTreeSet<_>>() {
        let slot = &*catalog[catalog[id].title].name;
        let given = request
            .items
            .iter()
            .filter(|item| item.0 == id && !item.1.text().is_empty());
        let items = memory.items.entry(slot.to_owned()).or_default();
        items.is_untrusted = catalog[id].is_untrusted;
        items.set(
            slot,
            given.map(|(_, item)| (catalog.escape(item.text()).into_owned(), item.priority)),
            &memory.seen,
        );
    }
    for (id, name) in catalog.named_variables() {
        let fallback = catalog[id].fallback();
        let new = value(&request.values, id).map(|new| catalog.escape(new));
        let Some(new) = new.filter(|new| new != value(&memory.values, id).unwrap_or(fallback))
        else {
            continue;
        };
        let notice = match value(&session.start.values, id).unwrap_or(fallback) {
            first if first.len() <= QUOTED_BYTES && first != new => {
                format!("The value of `{name}`, \"{first}\" in the system prompt, is now: {new}")
            }
            _ => format!("The value of `{name}` is now: {new}"),
        };
        // No slot's name has a control character.
        let slot = format!("\t{name}");
        memory.items.entry(slot.clone()).or_default().set(
            &slot,
            [(Item::new(notice).text().to_owned(), 0)],
            &memory.seen,
        );
        memory.values.push((id, new.into_owned().into()));
    }
    let now = Spec {
        values: memory.values.clone(),
        is_preview: true,
        ..Spec::default()
    };
    now.check_values(catalog)
}

/// Format 1 knew no modes, no order and no lists of items. Where it leaves doubt, the text is owed.
fn migrate(catalog: &Catalog, first: &First) -> SavedMemory {
    let on = Mode {
        is_on: true,
        is_known: true,
        ..Mode::default()
    };
    let mut saved = SavedMemory {
        variables: first.system.variables.clone(),
        modes: first
            .system
            .with
            .iter()
            .map(|name| (name.clone(), on))
            .collect(),
        ..SavedMemory::default()
    };
    for (name, guide) in &first.guides {
        match catalog.named(name).map(|id| catalog[id].kind) {
            Some(Kind::ManualGuide) => _ = saved.modes.insert(name.clone(), on),
            _ => saved.task.guides.push(name.clone()),
        }
        saved.authors_guides.push(name.clone());
        if !guide.pending {
            saved.seen.add(guide.digest, 1, 1);
        }
    }
    saved.turn = saved.task.clone();

    // Of several late items, there is no telling which came last. Of one, there is.
    let is_clear = first.items.len() <= 1 && first.pending_items.is_empty();
    let mut lists = BTreeMap::<&str, Vec<(String, i32)>>::new();
    for item in &first.system.items {
        lists
            .entry(&item.slot)
            .or_default()
            .push((item.text.clone(), item.priority));
    }
    for item in &first.pending_items {
        lists
            .entry(&item.slot)
            .or_default()
            .push((item.text.clone(), 0));
    }
    for (_, slot) in catalog.named_slots().filter(|_| !is_clear) {
        lists.entry(slot).or_default();
    }
    for (slot, list) in lists {
        saved
            .slots
            .entry(slot.to_owned())
            .or_default()
            .set(slot, list, &saved.seen);
    }
    for (&mark, size) in &first.items {
        let tokens = u32::try_from(size.tokens).unwrap_or(u32::MAX);
        saved.seen.add(mark, 1, 1);
        let unplaced: &mut Items = saved.slots.entry(String::new()).or_default();
        unplaced.former.insert(
            mark,
            Former {
                tokens,
                ..Former::default()
            },
        );
    }
    saved
}
