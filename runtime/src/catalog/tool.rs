//! A tool as a host sees it.

use super::contents::Catalog;
use super::id::UnitId;
use crate::read::tools::Dialect;

/// The name of the generated tool by which the model asks for a guide or for tools.
pub const LOAD_GUIDE: &str = "load_guide";

/// A tool to offer to the model. [`provider`](crate::provider) puts it in a provider's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tool<'t> {
    /// The name by which the model calls it.
    pub name: &'t str,
    /// Its name in its list, which differs if a provider would refuse it or another tool has it.
    pub original_name: &'t str,
    /// The toolset that it belongs to, if it is sent on demand.
    pub toolset: Option<&'t str>,
    /// What it does; may be empty.
    pub description: &'t str,
    /// The JSON Schema of its arguments, as compact JSON. Empty if no list defines the tool.
    pub parameters: &'t str,
    /// Its `strict` setting, if the list gave one.
    pub strict: Option<bool>,
    /// The tokens of its definition as compact JSON, which is about what a provider bills.
    pub tokens: usize,
    pub(crate) dialect: Dialect,
    /// What only the provider of that dialect knows, as a JSON object or nothing.
    pub(crate) other_keys: &'t str,
}

impl<'t> Tool<'t> {
    pub(crate) fn new(catalog: &'t Catalog, id: UnitId) -> Option<Self> {
        let unit = &catalog[id];
        let schema = unit.schema.as_ref()?;
        Some(Self {
            name: &unit.name,
            original_name: &schema.original_name,
            toolset: schema.toolset.map(|id| &*catalog[id].name),
            description: &unit.summary,
            parameters: &schema.parameters,
            strict: schema.strict,
            tokens: catalog.cost(&unit.text).alone as usize,
            dialect: schema.dialect,
            other_keys: &schema.other_keys,
        })
    }
}
