//! The gate before tools, and the answers to `load_guide`.

use serde::Serialize;
use serde_json::Value;

use super::late::{self, Owed};
use super::session::Session;
use crate::assemble::piece::{Cause, Fate, Form, Piece, Place, Priority};
use crate::assemble::rendered::Rendered;
use crate::assemble::select::Selection;
use crate::assemble::spec::Spec;
use crate::catalog::arguments::Arguments;
use crate::catalog::contents::Catalog;
use crate::catalog::id::UnitId;
use crate::catalog::tool::LOAD_GUIDE;
use crate::catalog::unit::{Kind, Section};
use crate::limits;
use crate::route::verdict::Stance;
use crate::tables::{Borrowed, Handle};

const HELD_WITH_RULES: &str = "This call was not run, and it was not refused. Read the rules \
    below, then make the call again, changed if they require it.";
const HELD_WITH_OTHERS: &str = "This call was not run, and it was not refused. Read the rules that \
    come with this batch, then make the call again, changed if they require it.";
const HELD_BY_REFUSAL: &str = "This call was not run, as another call of its batch was refused. \
    You may make it again.";
const REFUSED: &str =
    "This call was refused: the tool is not available here. Do not call it again.";
/// An answer to an unknown name lists the right ones, unless they are more than this.
const LISTED_NAMES: usize = 100;

/// One tool call of the model. A name, or a `(name, arguments)` pair, converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolCall<'a> {
    /// The tool's name.
    pub name: &'a str,
    /// Its arguments as the model wrote them. If they are not JSON, every `args` pattern matches.
    pub args: &'a str,
}

impl<'a> From<&'a str> for ToolCall<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, args: "" }
    }
}

impl<'a> From<(&'a str, &'a str)> for ToolCall<'a> {
    fn from((name, args): (&'a str, &'a str)) -> Self {
        Self { name, args }
    }
}

/// Whether a batch of tool calls may run.
#[derive(Clone, Debug)]
#[must_use = "a held batch must not run"]
pub enum Gate<'t, H: Handle = Borrowed<'t>> {
    /// The model has seen the rules for every call. Run them all.
    Run,
    /// Run none of them, and send these answers as their results.
    Hold(Box<Held<'t, H>>),
}

/// The answers to a batch that was held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Held<'t, H: Handle = Borrowed<'t>> {
    /// A result for each call, in their order. The first one ends with the rules.
    pub answers: Vec<String>,
    /// Those rules, for their size and account.
    pub rules: Rendered<'t, H>,
    /// The guides that the turn's query should have brought.
    pub misses: Vec<Miss>,
}

/// The answer to `load_guide`.
#[derive(Clone, Debug)]
#[must_use = "the model gets these rules only if the answer is sent"]
#[non_exhaustive]
pub struct Loaded<'t, H: Handle = Borrowed<'t>> {
    /// The tool's result: the rules, or why there are none.
    pub answer: String,
    /// The rules in it, if any, for their size and account.
    pub rules: Rendered<'t, H>,
    /// The guides that the turn's query should have brought.
    pub misses: Vec<Miss>,
}

/// A guide that came late, as the router had missed it. It displays as one line of JSON, which
/// `promptfold eval` and a manifest's examples can read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The user's words.
    pub query: String,
    /// The guide that they needed.
    pub guide: String,
    /// How it came: `"hold"` or `"load"`.
    pub via: &'static str,
}

impl std::fmt::Display for Miss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

pub(super) fn before_tools<'t, H: Handle>(
    system: &Rendered<'t, H>,
    session: &mut Session,
    calls: &[ToolCall],
) -> Gate<'t, H> {
    let (catalog, memory) = (&system.tables.catalog, &mut session.memory);
    let loads = calls.iter().filter(|call| call.name == LOAD_GUIDE);
    let (mut needs, mut refusals) = (Vec::new(), Vec::new());
    for call in calls {
        let (first, tool) = (needs.len(), catalog.called_tool(call.name));
        if call.name != LOAD_GUIDE {
            catalog.for_each_need(
                call.name,
                || Arguments::read(call.args),
                |unit| needs.push(unit),
            );
        }
        let is_refused = needs[first..]
            .iter()
            .chain(&tool)
            .any(|&id| catalog[id].is_excluded);
        needs.truncate(if is_refused { first } else { needs.len() });
        refusals.push(is_refused);
    }
    let is_needed = |id| {
        needs
            .iter()
            .any(|&need| catalog.with_required(need).any(|other| other == id))
    };
    memory
        .modes
        .retain(|&id, mode| mode.is_on || !is_needed(id));
    let owes_mode =
        loads.clone().count() < calls.len() && memory.owed_modes(catalog).next().is_some();
    if !owes_mode
        && !refusals.contains(&true)
        && needs.iter().all(|&id| memory.has_whole(catalog, id))
    {
        // What the model works with is part of its task, however it came.
        needs.into_iter().for_each(|id| memory.add_to_task(id));
        return Gate::Run;
    }
    let select = |selection: &mut Selection| {
        for unit in needs {
            let section = if catalog[unit].kind == Kind::Tool {
                Section::Schemas
            } else {
                Section::Guides
            };
            selection.add_at(
                Place::new(section, unit, Form::Text),
                Priority::NeverDropped,
                Cause::Tool,
            );
        }
        // What the batch asks to load comes now too, which spares the model a round.
        loads.for_each(|call| add_asked(catalog, selection, call.args));
    };
    let (rules, misses) = bring(system, session, Owed::Everything, "hold", select);
    let answer = |(number, is_refused)| match (is_refused, rules.is_empty(), number) {
        (true, ..) => REFUSED,
        (_, true, _) => HELD_BY_REFUSAL,
        (.., 0) => HELD_WITH_RULES,
        _ => HELD_WITH_OTHERS,
    };
    let mut answers: Vec<String> = refusals
        .into_iter()
        .enumerate()
        .map(answer)
        .map(String::from)
        .collect();
    if let Some(first) = answers.first_mut().filter(|_| !rules.is_empty()) {
        first.extend(["\n\n", rules.text()]);
    }
    Gate::Hold(Box::new(Held {
        answers,
        rules,
        misses,
    }))
}

pub(super) fn load<'t, H: Handle>(
    system: &Rendered<'t, H>,
    session: &mut Session,
    name_or_args: &str,
) -> Loaded<'t, H> {
    let catalog = &system.tables.catalog;
    let (rules, misses) = bring(system, session, Owed::Nothing, "load", |selection| {
        add_asked(catalog, selection, name_or_args)
    });
    let present = rules
        .assembly
        .draft
        .pieces
        .iter()
        .filter(|piece| piece.fate == Fate::InContext && is_chosen(piece));
    let present: Vec<&str> = present
        .map(|piece| &*catalog[piece.place.unit].name)
        .collect();
    let answer = if !rules.is_empty() {
        rules.text().to_owned()
    } else if !present.is_empty() {
        format!(
            "The rules for {} are already in this conversation.",
            present.join(", ")
        )
    } else if loadable(catalog).count() <= LISTED_NAMES {
        let names: Vec<&str> = loadable(catalog).map(|named| named.0).collect();
        format!(
            "No guide has that name. The guides are: {}.",
            names.join(", ")
        )
    } else {
        "Nothing matches. Try other words.".to_owned()
    };
    Loaded {
        answer,
        rules,
        misses,
    }
}

/// Whether the model has asked for a guide or a tool, or has made a call that needs it.
fn is_chosen(piece: &Piece) -> bool {
    matches!(piece.kind, Kind::Guide | Kind::Tool)
        && matches!(piece.cause, Cause::Tool | Cause::Named | Cause::Class(_))
}

/// Offers what a tool result is to carry. It joins the task, so that it is owed if the result is cut.
fn bring<'t, H: Handle>(
    system: &Rendered<'t, H>,
    session: &mut Session,
    owed: Owed,
    via: &'static str,
    select: impl FnOnce(&mut Selection),
) -> (Rendered<'t, H>, Vec<Miss>) {
    let catalog = &system.tables.catalog;
    let allowance = session.allowance(catalog, &system.assembly);
    let late = late::offer(
        &system.tables,
        &mut session.memory,
        &Spec::default(),
        owed,
        select,
        allowance,
    );
    let mut misses = Vec::new();
    for piece in late.draft.pieces.iter().filter(|piece| is_chosen(piece)) {
        let id = piece.place.unit;
        if piece.kind == Kind::Guide
            && piece.is_kept()
            && !session.memory.turn.contains(&id)
            && !session.query.is_empty()
        {
            let (query, guide) = (session.query.clone(), catalog[id].name.to_string());
            misses.push(Miss { query, guide, via });
        }
        if matches!(piece.fate, Fate::Kept | Fate::InContext) {
            session.memory.add_to_task(id);
        }
    }
    (Rendered::new(system.tables.clone(), late), misses)
}

/// The names of the guides and the toolsets that the model can ask for, each with its units.
fn loadable(catalog: &Catalog) -> impl Iterator<Item = (&str, Vec<UnitId>)> {
    let guides = catalog
        .guides()
        .filter(|(_, guide)| guide.is_loadable())
        .map(|(id, guide)| (&*guide.name, vec![id]));
    let toolsets = catalog.toolsets.iter().map(|toolset| {
        let tools = toolset
            .tools
            .iter()
            .copied()
            .filter(|&id| !catalog[id].is_excluded);
        (&*toolset.name, tools.collect())
    });
    guides.chain(toolsets).filter(|named| !named.1.is_empty())
}

/// What has the name comes whatever the budget. Other words are a search.
fn add_asked(catalog: &Catalog, selection: &mut Selection, name_or_args: &str) {
    let args: Value = serde_json::from_str(name_or_args).unwrap_or_default();
    let any_field = || args.as_object()?.values().find_map(Value::as_str);
    let asked = args["name"]
        .as_str()
        .or_else(any_field)
        .unwrap_or(name_or_args)
        .trim();
    let named = |is_same: fn(&str, &str) -> bool| {
        let units: Vec<UnitId> = loadable(catalog)
            .filter(|named| is_same(named.0, asked))
            .flat_map(|named| named.1)
            .collect();
        (!units.is_empty()).then_some(units)
    };
    let tool = || {
        catalog
            .tool_named(asked)
            .filter(|&id| catalog[id].is_on_demand() && !catalog[id].is_excluded)
    };
    match named(|a, b| a == b)
        .or_else(|| named(str::eq_ignore_ascii_case))
        .or_else(|| Some(vec![tool()?]))
    {
        Some(units) => units
            .into_iter()
            .for_each(|id| selection.add(id, Priority::NeverDropped, Cause::Named)),
        // The name of a guide that the model may not load is no description of another.
        None if catalog.named(asked).is_some() => {}
        None => selection.add_query(
            &asked[..asked.floor_char_boundary(limits::QUERY_BYTES)],
            Stance::Search,
            |_| (),
        ),
    }
}
