//! Each part and each tool of a prompt, counted on its own.

use std::collections::{HashMap, HashSet};

use promptfold::{Kind, LOAD_GUIDE};
use promptfold_build::{Compiled, PartSize};
use serde::Serialize;

use super::id::{Ids, PartId, PartKind};

#[derive(Clone, Debug, Serialize)]
pub struct Size {
    #[serde(flatten)]
    pub id: PartId,
    pub tokens: usize,
    pub chars: usize,
}

impl Size {
    pub fn new(part: &PartSize, ids: &Ids) -> Self {
        Self {
            id: ids.get(part.kind, &part.name),
            tokens: part.tokens,
            chars: part.chars,
        }
    }
}

/// A tool's definition.
#[derive(Clone, Debug, Serialize)]
pub struct Schema {
    pub name: String,
    /// `None` for a fixed tool.
    pub toolset: Option<String>,
    pub tokens: usize,
}

/// Sums of tokens.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    /// The core, the tail and the always-on modules.
    pub always_sent: usize,
    pub with_index: usize,
    /// `with_index` and the fixed tools.
    pub with_tools: usize,
    /// Every part, toolsets included. The fixed tools are not parts.
    pub all_parts: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sizes {
    /// In the order of rendering, then the toolsets.
    pub parts: Vec<Size>,
    pub schemas: Vec<Schema>,
    pub totals: Totals,
    #[serde(skip)]
    tokens: HashMap<PartId, usize>,
    #[serde(skip)]
    always_sent: HashSet<PartId>,
    /// As one more part, if the prompt has any tool beside `load_guide`.
    #[serde(skip)]
    fixed_tools: Option<PartId>,
}

impl Sizes {
    pub fn of(compiled: &Compiled) -> Self {
        let (ids, prompt, sizes) = (Ids::of(compiled), compiled.prompt(), compiled.sizes());
        let parts = sizes.iter().filter(|part| part.kind != Kind::Source);
        let mut parts: Vec<Size> = parts.map(|part| Size::new(part, &ids)).collect();
        for toolset in parts.iter_mut().filter(|it| it.id.kind == PartKind::Tool) {
            toolset.id.kind = PartKind::Toolset;
        }
        let schemas = prompt.tools().chain(prompt.tool(LOAD_GUIDE));
        let schemas = Vec::from_iter(schemas.map(|tool| Schema {
            name: tool.name.to_owned(),
            toolset: tool.toolset.map(str::to_owned),
            tokens: tool.tokens,
        }));
        let fixed = schemas.iter().filter(|tool| tool.toolset.is_none());
        let fixed: usize = fixed.map(|tool| tool.tokens).sum();
        let fixed_tools = prompt.tools().next().map(|_| PartId::fixed_tools());

        let on_demand: HashSet<&str> = compiled.intents().flat_map(|it| it.modules).collect();
        let is_always_sent = |id: &PartId| match id.kind {
            PartKind::Core | PartKind::Tail => true,
            PartKind::Module => !on_demand.contains(id.name.as_str()),
            _ => false,
        };
        let sum = |counts: &dyn Fn(&PartId) -> bool| -> usize {
            let counted = parts.iter().filter(|part| counts(&part.id));
            counted.map(|part| part.tokens).sum()
        };
        let with_index = sum(&|id| is_always_sent(id) || id.kind == PartKind::Index);
        let tokens = parts.iter().map(|part| (part.id.clone(), part.tokens));
        let tokens = HashMap::from_iter(tokens.chain(fixed_tools.clone().zip(Some(fixed))));
        Self {
            totals: Totals {
                always_sent: sum(&is_always_sent),
                with_index,
                with_tools: with_index + fixed,
                all_parts: sum(&|_| true),
            },
            always_sent: (tokens.keys().filter(|id| is_always_sent(id)).cloned()).collect(),
            parts,
            schemas,
            tokens,
            fixed_tools,
        }
    }

    /// The parts, then the fixed tools.
    pub fn ids(&self) -> impl Iterator<Item = &PartId> {
        let parts = self.parts.iter().map(|part| &part.id);
        parts.chain(&self.fixed_tools)
    }

    pub fn of_kind(&self, kind: PartKind) -> impl Iterator<Item = &Size> {
        self.parts.iter().filter(move |part| part.id.kind == kind)
    }

    /// `None` if there is no such part.
    pub fn tokens(&self, id: &PartId) -> Option<usize> {
        self.tokens.get(id).copied()
    }

    pub fn has_tools(&self) -> bool {
        self.fixed_tools.is_some()
    }

    /// Whether it goes with every request.
    pub fn is_always_sent(&self, id: &PartId) -> bool {
        self.always_sent.contains(id)
    }

    /// Whether it goes with every turn of a conversation.
    pub fn is_always_paid(&self, id: &PartId) -> bool {
        self.is_always_sent(id) || matches!(id.kind, PartKind::Index | PartKind::FixedTools)
    }
}

/// The parts of several revisions, once each, in the order of the first to have them.
pub fn union<'a>(revisions: impl IntoIterator<Item = &'a Sizes>) -> Vec<&'a PartId> {
    let mut seen = HashSet::new();
    let ids = revisions.into_iter().flat_map(Sizes::ids);
    ids.filter(|&id| seen.insert(id)).collect()
}
