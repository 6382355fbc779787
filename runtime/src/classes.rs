//! What the router is told about the units of a catalogue.

use std::borrow::Cow;

use crate::catalog::contents::Catalog;
use crate::catalog::id::{ToolsetId, UnitId};
use crate::catalog::unit::Unit;
use crate::route::class::{ClassId, Description, Role};
use crate::tables::Class;

/// A class that brings one unit, and has its name.
pub fn unit_class(catalog: &Catalog, id: UnitId) -> Class {
    Class {
        name: catalog[id].name.clone(),
        units: vec![id].into(),
        toolset: None,
    }
}

/// For each toolset after the first `skipped`, its own class and then one for each tool.
pub fn toolset_classes(catalog: &Catalog, skipped: usize) -> impl Iterator<Item = Class> {
    let toolsets = (0..)
        .map(ToolsetId)
        .zip(catalog.toolsets.iter())
        .skip(skipped);
    toolsets.flat_map(|(id, toolset)| {
        let own = Class {
            name: toolset.name.clone(),
            units: Cow::default(),
            toolset: Some(id),
        };
        std::iter::once(own).chain(toolset.tools.iter().map(|&tool| unit_class(catalog, tool)))
    })
}

/// A description of each class, in their order.
pub fn describe<'a>(catalog: &'a Catalog, classes: &'a [Class]) -> Vec<Description<'a>> {
    let (mut descriptions, mut toolset) = (Vec::new(), ClassId(0));
    for (id, class) in (0..).map(ClassId).zip(classes) {
        let units: Vec<&Unit> = class
            .units
            .iter()
            .map(|&id| &catalog[id])
            .filter(|unit| !unit.kind.is_module())
            .collect();
        let joined = |text: fn(&'a Unit) -> &'a str| match units.as_slice() {
            [unit] => Cow::Borrowed(text(unit)),
            units => Cow::Owned(
                units
                    .iter()
                    .map(|unit| text(unit))
                    .collect::<Vec<_>>()
                    .join("\n"),
            ),
        };
        let mut description = Description {
            role: Role::Intent,
            name: &class.name,
            summary: joined(|unit| &unit.summary),
            text: joined(|unit| {
                unit.schema
                    .as_ref()
                    .map_or(&unit.text.text, |schema| &schema.parameters)
            }),
        };
        let size = |unit: &Unit| unit.text.text.len() as u32;
        match (class.toolset, units.as_slice()) {
            (Some(own), _) => {
                (toolset, description.role, description.summary) =
                    (id, Role::Toolset, Cow::Borrowed(&*catalog[own].summary))
            }
            (_, [tool]) if tool.schema.is_some() => {
                description.role = Role::Tool {
                    toolset,
                    bytes: size(tool),
                }
            }
            (_, [skill]) if !skill.origin.is_authors() => {
                description.role = Role::Skill { bytes: size(skill) }
            }
            _ => {}
        }
        descriptions.push(description);
    }
    descriptions
}
