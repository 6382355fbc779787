//! Gives each line of the rendered text to its unit.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::markers::Marked;
use crate::catalog::builder::Builder;
use crate::catalog::id::{UnitId, VariableId};
use crate::catalog::unit::{Kind, Origin, Unit};
use crate::catalog::variable::{Places, places_in};
use crate::item::trim_blank_lines;

/// Whether the unit's text comes from the source.
pub fn is_cut(unit: &Unit) -> bool {
    matches!(unit.kind, Kind::Core | Kind::Tail)
        || (unit.kind.is_guide() && unit.origin == Origin::Source)
}

/// Replaces the source and all that is cut from it. A guide that gets no line is absent.
pub fn replace(builder: &mut Builder, marked: &Marked) {
    let (text, starts) = (&*marked.text, stretches(marked));
    let placeholder = |id: VariableId| builder.catalog[id].placeholder.len();
    let variables = marked.variables.iter();
    let places: Places = variables
        .map(|&(at, id)| (at..at + placeholder(id), id))
        .collect();

    let ends = starts.iter().skip(1).map(|next| next.0).chain([text.len()]);
    let mut owned: Vec<(UnitId, Range<usize>)> = (starts.iter().zip(ends))
        .map(|(&(start, owner), end)| (owner, start..end))
        .collect();
    owned.sort_by_key(|stretch| stretch.0);
    let mut groups = owned.chunk_by(|a, b| a.0 == b.0).peekable();
    for id in (0..builder.catalog.units.len()).map(UnitId::new) {
        if is_cut(&builder.catalog[id]) {
            let own = groups.next_if(|group| group[0].0 == id).unwrap_or_default();
            let (joined, places) = join(text, &places, own);
            builder.set_rendered(id, joined, &places);
        }
    }
    builder.set_source(text, &starts, &places);
    builder
        .catalog
        .template
        .iter_mut()
        .for_each(|template| template.is_rendered = true);
}

/// Where the owner changes, always at the start of a line. Blank lines go with the text above them, and
/// a line that two owners have printed goes to the core.
fn stretches(marked: &Marked) -> Vec<(usize, UnitId)> {
    let text = &*marked.text;
    let mut starts = vec![(0, UnitId::CORE)];
    let mut give = |start: usize, owner| {
        starts.pop_if(|last| last.0 == start);
        if starts.last().is_none_or(|last| last.1 != owner) {
            starts.push((start, owner));
        }
    };
    // The last line that has text: where it starts, who printed on it last, and where that ended.
    let (mut line, mut printer, mut printed) = (0, None, 0);
    let ends = marked
        .owners
        .iter()
        .map(|change| change.0)
        .chain([text.len()]);
    let changes = std::iter::once((0, UnitId::CORE)).chain(marked.owners.iter().copied());
    for ((start, owner), end) in changes.zip(ends) {
        let run = text[start..end].trim_end();
        let (first, last) = (
            start + run.len() - run.trim_start().len(),
            start + run.len(),
        );
        if run.is_empty() {
            continue;
        }
        let line_of =
            |from: usize, at: usize| Some(from + memrchr(b'\n', &text.as_bytes()[from..at])? + 1);
        match (printer, line_of(printed, first)) {
            (None, _) => give(0, owner),
            (_, Some(own_line)) => {
                line = own_line;
                give(line, owner);
            }
            (Some(other), None) => {
                if other != owner {
                    give(line, UnitId::CORE);
                }
                if let Some(end) = memchr(b'\n', &text.as_bytes()[first..last]).map(|at| first + at)
                {
                    let next = last - text[end..last].trim_start().len();
                    give(line_of(end, next).unwrap_or(next), owner);
                }
            }
        }
        line = line_of(first, last).unwrap_or(line);
        (printer, printed) = (Some(owner), last);
    }
    starts
}

/// One unit's stretches as its text, with a blank line between them. The core has one only where the
/// source does.
fn join(text: &str, places: &Places, stretches: &[(UnitId, Range<usize>)]) -> (String, Places) {
    let length = stretches.iter().map(|stretch| stretch.1.len() + 1).sum();
    let (mut joined, mut moved, mut end) = (String::with_capacity(length), Places::new(), 0);
    let has_blank_line = |blanks: &str| blanks.bytes().filter(|&byte| byte == b'\n').count() > 1;
    for (owner, stretch) in stretches {
        let lines = trim_blank_lines(&text[stretch.clone()]);
        if lines.is_empty() {
            continue;
        }
        let start = lines.as_ptr().addr() - text.as_ptr().addr();
        if !joined.is_empty() {
            let between = &text[end..start];
            let edges = [
                &between[..between.len() - between.trim_start().len()],
                &between[between.trim_end().len()..],
            ];
            let is_apart = *owner != UnitId::CORE || edges.into_iter().any(has_blank_line);
            joined.push_str(if is_apart { "\n\n" } else { "\n" });
        }
        // A value's lines may end in CRLF, and stay as they are.
        end = memchr(b'\n', &text.as_bytes()[start + lines.len()..])
            .map_or(text.len(), |at| start + lines.len() + at);
        moved.extend(places_in(places, start..end, joined.len()));
        joined.push_str(&text[start..end]);
    }
    (joined, moved)
}
