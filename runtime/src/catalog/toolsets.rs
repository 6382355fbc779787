//! Adds tools to a catalogue.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::builder::Builder;
use super::contents::Toolset;
use super::id::{ToolsetId, UnitId};
use super::index;
use super::lookup::ToolLookup;
use super::passage::Passage;
use super::unit::{Kind, Origin, Schema, Section, Unit};
use crate::read::tools::{Definition, Problem, portable_names, refusal};

impl Builder {
    /// Adds tools on demand, each of which requires these guides and the server's instructions.
    /// A tool that cannot be offered is left out, with its problem.
    pub fn add_toolset(
        &mut self,
        name: &str,
        summary: &str,
        tools: Vec<Definition>,
        instructions: &str,
        mut requires: Vec<UnitId>,
    ) -> Vec<Problem> {
        let id = ToolsetId::new(self.catalog.toolsets.len());
        let defined = self.catalog.all().filter(|(id, unit)| {
            unit.kind == Kind::Tool && (!unit.text.is_empty() || *id == UnitId::LOAD_GUIDE)
        });
        let taken: HashSet<&str> = defined.map(|(_, tool)| &*tool.name).collect();
        let names = portable_names(name, &tools, |name| taken.contains(name));
        if !instructions.trim().is_empty() {
            let text = format!(
                "The tools of {name} come with these instructions:\n\n{}",
                instructions.trim()
            );
            requires.push(self.add_guide(
                &format!("{name} (instructions)"),
                "",
                &text,
                Origin::Server,
                false,
            ));
        }
        let (mut ids, mut problems) = (Vec::new(), Vec::new());
        for (portable, mut tool) in names.into_iter().zip(tools) {
            let original = std::mem::replace(&mut tool.name, portable);
            let built_in = tool.built_in.as_ref().map(|_| Problem {
                span: tool.span.clone(),
                message: format!(
                    "`{}` is built into a provider, so it belongs in `tool_schemas`",
                    original.escape_debug()
                ),
            });
            if let Some(problem) = built_in.or_else(|| refusal(&tool).next()) {
                problems.push(problem);
                continue;
            }
            let portable = std::mem::replace(&mut tool.name, original);
            let tool = self.add_tool(&portable, tool, Some(id));
            self.unit(tool).requires = requires.clone().into();
            ids.push(tool);
        }
        self.catalog.toolsets.to_mut().push(Toolset {
            name: name.to_owned().into(),
            summary: index::one_line(summary).into(),
            tools: ids.into(),
        });
        problems
    }

    /// `name` is what the model calls the tool. With a toolset, it is sent on demand.
    pub fn add_tool(
        &mut self,
        name: &str,
        definition: Definition,
        toolset: Option<ToolsetId>,
    ) -> UnitId {
        let tool = self.tool(name, definition, toolset);
        let id = self.add(tool);
        self.catalog
            .fixed_tools
            .to_mut()
            .extend(toolset.is_none().then_some(id));
        id
    }

    pub(super) fn tool(&self, name: &str, tool: Definition, toolset: Option<ToolsetId>) -> Unit {
        let (quoted, about, parameters) = (
            Value::from(name),
            Value::from(&*tool.description),
            &tool.parameters,
        );
        let mut definition = match parameters.is_empty() {
            true => tool.built_in.clone().unwrap_or_default(),
            false => {
                format!(r#"{{"name":{quoted},"description":{about},"parameters":{parameters}}}"#)
            }
        };
        let mut label = Passage::default();
        if toolset.is_some() {
            label = Passage::plain(index::entry(name, ""));
            if let Cow::Owned(escaped) = self.catalog.escape(&definition) {
                definition = escaped;
            }
        }
        Unit {
            summary: tool.description.into(),
            label,
            schema: Some(Schema {
                original_name: tool.name.into(),
                parameters: tool.parameters.into(),
                strict: tool.strict,
                other_keys: tool.built_in.unwrap_or(tool.other_keys).into(),
                dialect: tool.dialect,
                toolset,
                guides: Cow::default(),
            }),
            ..Unit::new(
                name.to_owned(),
                Kind::Tool,
                Section::Schemas,
                Passage::plain(definition),
            )
        }
    }

    /// Sets the entries of the guides' `tools`, and gives each tool of `tool_schemas` its guides.
    /// Without that list, each name that a guide gives becomes a tool with no schema.
    pub fn set_lookup(&mut self, lookup: ToolLookup, has_list: bool) {
        self.catalog.lookup = lookup;
        for id in self.catalog.fixed_tools.to_vec() {
            let (mut guides, mut is_claimed) = (Vec::new(), false);
            self.catalog
                .lookup
                .for_each_entry(&self.catalog[id].name, |entry| {
                    guides.push(entry.guide);
                    // A shell that one guide wants for some arguments is still there for all others.
                    is_claimed |= entry.args.is_none();
                });
            if is_claimed {
                self.set_guides(id, guides);
            }
        }
        let mut named = BTreeMap::<String, Vec<UnitId>>::new();
        for (id, guide) in self.catalog.guides().filter(|_| !has_list) {
            for name in guide.tools.iter() {
                named.entry(name.to_string()).or_default().push(id);
            }
        }
        for (name, guides) in named {
            let id = self.add_tool(
                &name.clone(),
                Definition {
                    name,
                    ..Definition::default()
                },
                None,
            );
            self.set_guides(id, guides);
        }
    }

    fn set_guides(&mut self, tool: UnitId, guides: Vec<UnitId>) {
        if let Some(schema) = &mut self.unit(tool).schema {
            schema.guides = guides.into();
        }
    }
}
