//! What a query selects, with the router's reasons, and what it finds as a search.

use crate::assemble::assembly::{Assembly, Purpose};
use crate::assemble::piece::{Piece, Priority};
use crate::assemble::select::Selection;
use crate::assemble::spec::{Selector, Spec};
use crate::catalog::id::UnitId;
use crate::catalog::unit::Kind;
use crate::error::Error;
use crate::limits;
use crate::route::verdict::{Answer, Stance};
use crate::tables::Tables;

/// What a request by a query would send, and why.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route<'t> {
    /// The guides and the skills, best first, each followed by those that it requires.
    pub guides: Vec<&'t str>,
    /// The skills that it would only mention, best first.
    pub mentions: Vec<&'t str>,
    /// The tools on demand, best first.
    pub tools: Vec<&'t str>,
    /// Whether the router could not read the query, and so wanted every guide of the author's.
    pub is_unreadable: bool,
    /// Every intent, skill and tool with some evidence, best first, including those that fell short.
    pub intents: Vec<IntentScore<'t>>,
}

/// How one intent, skill or tool fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IntentScore<'t> {
    /// Its name.
    pub name: &'t str,
    /// One for each keyword or pattern that matched, plus a learned score below one.
    pub score: f32,
    /// Whether the evidence was enough to send it.
    pub selected: bool,
    /// The keywords that matched.
    pub keywords: Vec<&'t str>,
    /// The patterns that matched.
    pub patterns: Vec<&'t str>,
    /// For the best intent and the selected ones, the words of the query that carried the learned
    /// score, with their weights.
    pub features: Vec<(String, f32)>,
}

pub(crate) fn route<'t>(tables: &'t Tables, query: &str) -> Result<Route<'t>, Error> {
    let spec = Spec {
        selector: Selector::Query(query),
        is_preview: true,
        ..Spec::default()
    };
    let (catalog, mut assembly) = (&tables.catalog, Assembly::default());
    let (mut evidence, is_unreadable) =
        assembly.system(tables, &spec, Purpose::Request, |selection| {
            selection.add_query(query, Stance::Request, |routing| {
                (routing.explain(&tables.router), routing.is_unreadable())
            })
        })?;
    let mut kept: Vec<&Piece> = assembly
        .draft
        .kept()
        .filter(|piece| piece.priority != Priority::Carried)
        .collect();
    kept.sort_by_key(|piece| piece.priority);
    let name = |id: UnitId| &*catalog[id].name;
    let of_kind = |kind| {
        kept.iter()
            .filter(move |piece| piece.kind == kind)
            .map(|piece| piece.place.unit)
    };
    let mut is_listed = vec![false; catalog.units.len()];
    let guides = of_kind(Kind::Guide)
        .chain(of_kind(Kind::Tool))
        .flat_map(|id| catalog.with_required(id));
    let guides = guides.filter(|&id| {
        catalog[id].kind.is_guide() && !std::mem::replace(&mut is_listed[id.index()], true)
    });
    evidence.retain(|evidence| !tables.is_excluded(evidence.class));
    let intents = evidence.into_iter().map(|evidence| IntentScore {
        name: &tables.class(evidence.class).name,
        score: evidence.score,
        selected: evidence.answer == Answer::Send,
        keywords: evidence.keywords,
        patterns: evidence.patterns,
        features: evidence.words,
    });
    Ok(Route {
        guides: guides.map(name).collect(),
        mentions: of_kind(Kind::Mention).map(name).collect(),
        tools: of_kind(Kind::Tool).map(name).collect(),
        is_unreadable,
        intents: intents.collect(),
    })
}

/// How many results a search gives.
const RESULTS: usize = 10;

/// A guide, a skill or a tool that a search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found<'t> {
    /// [`Kind::Guide`] or [`Kind::Tool`].
    pub kind: Kind,
    /// Its name.
    pub name: &'t str,
    /// Ranks the results. It is not a probability.
    pub score: f32,
}

pub(crate) fn search<'t>(tables: &'t Tables, query: &str) -> Result<Vec<Found<'t>>, Error> {
    limits::check("bytes of query", query.len(), limits::QUERY_BYTES)?;
    let ranked =
        Selection::new(tables, &mut Vec::new(), None)
            .add_query(query, Stance::Search, |routing| routing.ranked());
    let mut results: Vec<Found> = Vec::new();
    for (class, score, _) in ranked {
        for unit in tables
            .class(class)
            .units
            .iter()
            .map(|&id| &tables.catalog[id])
        {
            let (kind, name) = (unit.kind, &*unit.name);
            let is_new = results
                .iter()
                .all(|found| (found.kind, found.name) != (kind, name));
            if matches!(kind, Kind::Guide | Kind::Tool)
                && !unit.is_excluded
                && is_new
                && results.len() < RESULTS
            {
                results.push(Found { kind, name, score });
            }
        }
    }
    Ok(results)
}
