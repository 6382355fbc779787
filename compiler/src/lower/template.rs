//! Puts a marker at each place of a template's files where the owner of the text changes.
//!
//! Text without a marker around it belongs to whoever prints its file, and in the source to the core.
//! So a file that is all its includer's has no markers, and may be included by several guides.

use std::collections::HashMap;

use promptfold::private::{Engine, Marker, Meaning, Spot, Template, TemplateFile, UnitId};

use crate::ir::Ir;
use crate::slice::Owner;
use crate::template::{Expansion, Kind, Node, NodeId};

/// What holds of a node wherever it is printed.
#[derive(Clone, Copy)]
struct Verdict {
    /// The core, if its places do not agree.
    owner: Owner,
    /// At some place it is in the source, or is printed by a tag that is divided.
    needs_marker: bool,
    is_captured: bool,
}

pub(super) fn lower(ir: &Ir, expansion: &Expansion, unit: &dyn Fn(Owner) -> UnitId) -> Template {
    let verdicts = verdicts(ir, expansion);
    let files = expansion.files.iter().enumerate().map(|(file, parsed)| {
        let mut marking = Marking {
            expansion,
            verdicts: &verdicts,
            file,
            unit,
            markers: Vec::new(),
        };
        marking.mark(&parsed.body.nodes);
        for node in parsed.body.all().filter(|node| node.kind == Kind::Text) {
            for (place, id) in ir.variables.find(&parsed.file.text()[node.span.clone()]) {
                let at = node.span.start + place.start;
                marking.add(at, Spot::Text(at as u32), Meaning::Variable(id), node);
            }
        }
        // At one offset, a stretch closes, the next opens, and then its placeholder follows.
        let rank = |meaning| {
            [
                Meaning::Close != meaning,
                matches!(meaning, Meaning::Variable(_)),
            ]
        };
        marking
            .markers
            .sort_by_key(|(at, marker)| (*at, rank(marker.meaning)));
        TemplateFile {
            name: parsed.name.clone().into(),
            path: parsed.path.clone().into(),
            text: parsed.file.text().to_owned().into(),
            markers: marking.markers.into_iter().map(|it| it.1).collect(),
        }
    });
    Template {
        engine: expansion.engine,
        files: files.collect(),
        is_rendered: false,
    }
}

/// A tag goes to the owner of its line only if all that it prints has that owner too. Otherwise it is
/// divided: it goes to the core, and what it prints has markers of its own.
fn verdicts(ir: &Ir, expansion: &Expansion) -> HashMap<(usize, NodeId), Verdict> {
    let visits = &expansion.visits;
    let owners: Vec<Owner> = (visits.iter())
        .map(|it| ir.source.owners[expansion.file.line_of(it.span.start)])
        .collect();
    // `extends` prints once its file has ended, so no marker can follow its text.
    let mut is_divided: Vec<bool> = visits.iter().map(|it| it.kind == Kind::Extends).collect();
    for (id, visit) in visits.iter().enumerate().rev() {
        let prints = !matches!(
            visit.kind,
            Kind::Comment | Kind::Silent | Kind::Definition | Kind::Jump
        );
        if let Some(caller) = visit.caller.filter(|_| prints) {
            let is_another =
                owners[id] != owners[caller] || (is_divided[id] && visit.kind != Kind::Extends);
            is_divided[caller] |= is_another;
        }
    }
    let mut verdicts = HashMap::<_, Verdict>::new();
    for (id, visit) in visits.iter().enumerate() {
        let here = Verdict {
            owner: if is_divided[id] || visit.kind == Kind::Jump {
                Owner::Core
            } else {
                owners[id]
            },
            needs_marker: visit.caller.is_none_or(|caller| is_divided[caller]),
            is_captured: visit.is_captured || expansion.captured_files.contains(&visit.file),
        };
        let verdict = verdicts.entry((visit.file, visit.node)).or_insert(here);
        verdict.needs_marker |= here.needs_marker;
        verdict.is_captured |= here.is_captured;
        if verdict.owner != here.owner {
            verdict.owner = Owner::Core;
        }
    }
    verdicts
}

/// Whose text a node prints. The core stands for text without a marker.
#[derive(Clone, Copy, PartialEq)]
enum Prints {
    Nothing,
    For(Owner),
    ForSeveral,
}

struct Marking<'a> {
    expansion: &'a Expansion,
    verdicts: &'a HashMap<(usize, NodeId), Verdict>,
    file: usize,
    unit: &'a dyn Fn(Owner) -> UnitId,
    /// Each with its offset.
    markers: Vec<(usize, Marker)>,
}

impl Marking<'_> {
    fn prints(&self, node: &Node) -> Prints {
        let verdict = self
            .verdicts
            .get(&(self.file, node.id))
            .filter(|it| it.needs_marker);
        let own = Prints::For(verdict.map_or(Owner::Core, |it| it.owner));
        match node.kind {
            Kind::Comment | Kind::Silent | Kind::Definition => Prints::Nothing,
            Kind::Block => {
                let inner = node
                    .branches
                    .iter()
                    .flat_map(|it| &it.nodes)
                    .map(|it| self.prints(it));
                let inner = inner.filter(|&it| it != Prints::Nothing);
                let all = inner.reduce(|a, b| if a == b { a } else { Prints::ForSeveral });
                all.unwrap_or(if node.captures { own } else { Prints::Nothing })
            }
            _ => own,
        }
    }

    /// Puts one pair of markers around each run of nodes that print for one owner.
    fn mark(&mut self, nodes: &[Node]) {
        let printing = nodes.iter().map(|node| (self.prints(node), node));
        let printing: Vec<_> = printing.filter(|it| it.0 != Prints::Nothing).collect();
        for run in printing.chunk_by(|a, b| a.0 == b.0) {
            let ((prints, first), (_, last)) = (run[0], run[run.len() - 1]);
            match prints {
                Prints::ForSeveral => run
                    .iter()
                    .flat_map(|it| &it.1.branches)
                    .for_each(|it| self.mark(&it.nodes)),
                Prints::For(owner) if owner != Owner::Core => self.wrap(first, last, owner),
                _ => {}
            }
            for (_, block) in run.iter().filter(|it| it.0 != Prints::ForSeveral) {
                self.mark_bodies(block);
            }
        }
        for node in nodes {
            if self.prints(node) == Prints::Nothing {
                self.mark_bodies(node);
            }
        }
    }

    /// A body that is printed elsewhere has its own markers, wherever it is defined.
    fn mark_bodies(&mut self, node: &Node) {
        for branch in &node.branches {
            match node.kind {
                Kind::Block => branch
                    .nodes
                    .iter()
                    .for_each(|inner| self.mark_bodies(inner)),
                _ => self.mark(&branch.nodes),
            }
        }
    }

    fn wrap(&mut self, first: &Node, last: &Node, owner: Owner) {
        let is_jinja = self.expansion.engine != Engine::Handlebars;
        let spot = |node: &Node, at: usize, beside_tag: fn(u32) -> Spot| match node.kind {
            Kind::Text => Spot::Text(at as u32),
            _ => beside_tag(if is_jinja { at } else { node.number } as u32),
        };
        let (text, start, mut end) = (
            self.expansion.files[self.file].file.text(),
            first.span.start,
            last.span.end,
        );
        if !is_jinja && text[end..].starts_with("{{") {
            // Backslashes mean something else when they no longer touch the tag.
            end = text[..end].trim_end_matches('\\').len();
        }
        if start < end {
            self.add(
                start,
                spot(first, start, Spot::BeforeTag),
                Meaning::Open((self.unit)(owner)),
                first,
            );
            self.add(end, spot(last, end, Spot::AfterTag), Meaning::Close, first);
        }
    }

    fn add(&mut self, at: usize, spot: Spot, meaning: Meaning, node: &Node) {
        let is_captured = self
            .verdicts
            .get(&(self.file, node.id))
            .is_none_or(|it| it.is_captured);
        self.markers.push((
            at,
            Marker {
                spot,
                meaning,
                is_captured,
            },
        ));
    }
}
