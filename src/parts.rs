//! The sizes that `report`, `diff` and `history` speak of.

use std::collections::HashSet;

use promptfold::Kind;
use promptfold_build::{Compiled, PartSize};
use serde::Serialize;

/// What makes a part the same in two revisions. A guide that becomes manual is still that guide.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct PartId {
    pub name: String,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PartKind {
    Core,
    Tail,
    Index,
    Guide,
    Module,
    Toolset,
    /// A conversation's delimiter and notices, or a slot's title.
    Frame,
}

impl PartId {
    pub fn new(kind: Kind, name: &str) -> Self {
        let kind = match kind {
            Kind::Core => PartKind::Core,
            Kind::Tail => PartKind::Tail,
            Kind::Index => PartKind::Index,
            Kind::Tool => PartKind::Toolset,
            kind if kind.is_guide() => PartKind::Guide,
            kind if kind.is_module() => PartKind::Module,
            _ => PartKind::Frame,
        };
        let name = name.to_owned();
        Self { name, kind }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Size {
    #[serde(flatten)]
    pub id: PartId,
    pub tokens: usize,
    pub chars: usize,
}

impl From<&PartSize> for Size {
    fn from(part: &PartSize) -> Self {
        Self {
            id: PartId::new(part.kind, &part.name),
            tokens: part.tokens,
            chars: part.chars,
        }
    }
}

/// Sums of tokens. Each includes the one before it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Totals {
    /// The core, the tail and the always-on modules.
    pub always_sent: usize,
    pub with_index: usize,
    pub all_parts: usize,
}

impl Totals {
    pub fn named(self) -> [(&'static str, usize); 3] {
        [
            ("always sent", self.always_sent),
            ("always sent + index", self.with_index),
            ("all parts", self.all_parts),
        ]
    }
}

/// Every part of a prompt, in the order of rendering.
#[derive(Clone, Debug, Serialize)]
pub struct Sizes {
    pub parts: Vec<Size>,
    pub totals: Totals,
}

impl Sizes {
    pub fn of(compiled: &Compiled) -> Self {
        let sizes = compiled.sizes();
        let parts = sizes.iter().filter(|part| part.kind != Kind::Source);
        let parts: Vec<Size> = parts.map(Size::from).collect();
        let is_always_sent = always_sent(compiled);
        let sum = |counts: &dyn Fn(&PartId) -> bool| -> usize {
            let counted = parts.iter().filter(|part| counts(&part.id));
            counted.map(|part| part.tokens).sum()
        };
        let totals = Totals {
            always_sent: sum(&is_always_sent),
            with_index: sum(&|id| is_always_sent(id) || id.kind == PartKind::Index),
            all_parts: sum(&|_| true),
        };
        Self { parts, totals }
    }

    /// `None` if there is no such part.
    pub fn tokens(&self, id: &PartId) -> Option<usize> {
        let part = self.parts.iter().find(|part| part.id == *id);
        part.map(|part| part.tokens)
    }
}

/// Tells whether a part goes with every request.
pub fn always_sent(compiled: &Compiled) -> impl Fn(&PartId) -> bool {
    let on_demand: HashSet<&str> = compiled.intents().flat_map(|it| it.modules).collect();
    move |id| match id.kind {
        PartKind::Core | PartKind::Tail => true,
        PartKind::Module => !on_demand.contains(id.name.as_str()),
        _ => false,
    }
}

/// The parts of several revisions, once each, in the order of the first to have them.
pub fn union<'a>(revisions: impl IntoIterator<Item = &'a Sizes>) -> Vec<&'a PartId> {
    let mut seen = HashSet::new();
    let parts = revisions.into_iter().flat_map(|sizes| &sizes.parts);
    let ids = parts.map(|part| &part.id);
    ids.filter(|&id| seen.insert(id)).collect()
}

/// A size for a table, where a dash stands for none.
pub fn cell(tokens: Option<usize>) -> String {
    tokens.map_or("-".to_owned(), |tokens| tokens.to_string())
}

/// A change with its sign, or nothing if there is none.
pub fn signed(before: usize, after: usize) -> String {
    match after as i64 - before as i64 {
        0 => String::new(),
        change => format!("{change:+}"),
    }
}
