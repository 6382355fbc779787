//! The catalogue's tables, and finding things in them.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Index;

use super::arguments::Arguments;
use super::id::{SlotId, ToolsetId, UnitId, VariableId};
use super::lookup::{ToolLookup, name_starts};
use super::passage::Passage;
use super::sorted::find_name;
use super::template::Template;
use super::unit::{Kind, Unit};
use super::variable::Variable;
use crate::text::count::tokenizer::{Cost, Tokenizer};
use crate::text::escape::escape;
use crate::text::trim::Cuts;

/// The limits that the manifest sets. `None` is unlimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The hard limit on the text, in Unicode scalar values.
    pub max_chars: Option<usize>,
    /// The soft limit on the text and the tools on demand, in tokens.
    pub max_tokens: Option<usize>,
    /// The limit on all guides of one request, in characters.
    pub guide_chars: Option<usize>,
    /// How many guides the intents of one request may select.
    pub max_guides: usize,
    /// The size past which a `tracing` event is sent.
    pub warn_tokens: usize,
}

#[derive(Clone, Debug)]
pub struct Slot {
    /// A unit of the slot's name, with no text if the slot has no title.
    pub title: UnitId,
    pub drop: Option<u32>,
    pub max_chars: Option<usize>,
    /// A function, so that only a prompt that trims links a Markdown parser.
    pub trim: Option<Cuts>,
    pub is_untrusted: bool,
}

#[derive(Clone, Debug)]
pub struct Toolset {
    pub name: Cow<'static, str>,
    pub summary: Cow<'static, str>,
    pub tools: Cow<'static, [UnitId]>,
}

#[derive(Clone, Debug)]
pub struct IndexSettings {
    pub title: Cow<'static, str>,
    /// About how many tokens the list of skills may take.
    pub skill_tokens: usize,
}

/// Generated code holds one in a `static`. A builder keeps every id in range.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub units: Cow<'static, [Unit]>,
    /// The guides and the modules, sorted by name.
    pub by_name: Cow<'static, [UnitId]>,
    /// The modules that go with every request.
    pub always: Cow<'static, [UnitId]>,
    /// The tools that are not on demand, in the order of their list.
    pub fixed_tools: Cow<'static, [UnitId]>,
    /// Every tool that has a schema, sorted by name.
    pub tools_by_name: Cow<'static, [UnitId]>,
    pub toolsets: Cow<'static, [Toolset]>,
    pub lookup: ToolLookup,
    pub variables: Cow<'static, [Variable]>,
    pub slots: Cow<'static, [Slot]>,
    pub index: IndexSettings,
    pub budget: Budget,
    pub tokenizer: Tokenizer,
    pub template: Option<Template>,
}

macro_rules! index_by {
    ($($id:ident => $table:ident: $row:ident),*) => {$(
        impl Index<$id> for Catalog {
            type Output = $row;

            #[inline]
            fn index(&self, id: $id) -> &$row {
                &self.$table[id.index()]
            }
        }
    )*};
}

index_by!(UnitId => units: Unit, SlotId => slots: Slot, VariableId => variables: Variable, ToolsetId => toolsets: Toolset);

impl Catalog {
    pub fn all(&self) -> impl Iterator<Item = (UnitId, &Unit)> + Clone {
        (0..).map(UnitId).zip(self.units.iter())
    }

    /// The guides that are not excluded: those of the source in its order, then the others.
    pub fn guides(&self) -> impl Iterator<Item = (UnitId, &Unit)> + Clone {
        self.all()
            .filter(|(_, unit)| unit.kind.is_guide() && !unit.is_excluded)
    }

    /// The tools on demand that are not excluded.
    pub fn on_demand_tools(&self) -> impl Iterator<Item = UnitId> + Clone {
        let tools = self
            .toolsets
            .iter()
            .flat_map(|toolset| toolset.tools.iter().copied());
        tools.filter(|&id| !self[id].is_excluded)
    }

    /// The author's slots, with their names.
    pub fn named_slots(&self) -> impl Iterator<Item = (SlotId, &str)> + Clone {
        let slots = (0..)
            .map(SlotId)
            .zip(self.slots.iter())
            .skip(SlotId::BUILT_IN);
        slots.map(|(id, slot)| (id, &*self[slot.title].name))
    }

    pub fn named_variables(&self) -> impl Iterator<Item = (VariableId, &str)> + Clone {
        (0..)
            .map(VariableId)
            .zip(self.variables.iter().map(|variable| &*variable.name))
            .filter(|variable| variable.1 != Variable::ESCAPE)
    }

    /// See [`Variable::ESCAPE`]. It is the last, if there is one.
    pub fn escape_variable(&self) -> Option<VariableId> {
        let is_there = self.variables.last()?.name == Variable::ESCAPE;
        is_there.then(|| VariableId::new(self.variables.len() - 1))
    }

    /// Whether its units still hold a template as written.
    #[inline]
    pub fn needs_context(&self) -> bool {
        (self.template.as_ref()).is_some_and(|template| !template.is_rendered)
    }

    /// The guide or the module of this name, even if it is excluded.
    #[inline]
    pub fn named(&self, name: &str) -> Option<UnitId> {
        self.search(&self.by_name, name)
    }

    pub fn tool_named(&self, name: &str) -> Option<UnitId> {
        self.search(&self.tools_by_name, name)
    }

    /// The tool that a call means, whatever prefix its client has added.
    pub fn called_tool(&self, name: &str) -> Option<UnitId> {
        name_starts(name).find_map(|start| self.tool_named(&name[start..]))
    }

    #[inline]
    fn search(&self, sorted: &[UnitId], name: &str) -> Option<UnitId> {
        find_name(sorted, |id| &self[id].name, name)
    }

    /// A unit, then all that it requires.
    pub fn with_required(&self, id: UnitId) -> impl Iterator<Item = UnitId> {
        let required = self[id].requires.iter().copied();
        std::iter::once(id).chain(required.filter(|&id| !self[id].is_absent))
    }

    /// Calls `found` with each unit that must be in context before a call runs, perhaps more than
    /// once. `arguments` is lazy, so that a host that passes none links no JSON parser.
    #[inline]
    pub fn for_each_need(
        &self,
        name: &str,
        arguments: impl FnOnce() -> Arguments,
        mut found: impl FnMut(UnitId),
    ) {
        let arguments = LazyCell::new(arguments);
        let mut add_guides = |name: &str| {
            self.lookup.for_each_entry(name, |entry| {
                let applies = entry
                    .args
                    .as_ref()
                    .is_none_or(|args| arguments.matches(&self.lookup.args, *args));
                let guide = &self[entry.guide];
                if applies && guide.kind == Kind::Guide && !guide.is_absent {
                    found(entry.guide);
                }
            });
        };
        add_guides(name);
        if !self.toolsets.is_empty()
            && let Some(tool) = self.called_tool(name).filter(|&id| self[id].is_on_demand())
        {
            add_guides(&self.qualified_name(tool));
            found(tool);
        }
    }

    /// A tool's name as an MCP client would write it, which is how a guide may list it.
    pub fn qualified_name(&self, tool: UnitId) -> Cow<'_, str> {
        let Some(schema) = &self[tool].schema else {
            return Cow::Borrowed(&self[tool].name);
        };
        match schema.toolset {
            Some(toolset) => {
                format!("mcp__{}__{}", self[toolset].name, schema.original_name).into()
            }
            None => Cow::Borrowed(&schema.original_name),
        }
    }

    /// The tokens of a passage with its variables at their fallbacks.
    #[inline]
    pub fn cost(&self, passage: &Passage) -> Cost {
        let count = || {
            self.tokenizer
                .cost(&passage.filled(&self.variables, &[]), passage.shape.gap())
        };
        passage.cost.get_or_count(count)
    }

    pub fn delimiters(&self) -> [&str; 2] {
        [UnitId::OPEN, UnitId::CLOSE].map(|id| &*self[id].text.text)
    }

    /// Other people's text, without any likeness of the delimiter.
    pub fn escape<'a>(&self, text: &'a str) -> Cow<'a, str> {
        escape(text, self.delimiters())
    }
}
