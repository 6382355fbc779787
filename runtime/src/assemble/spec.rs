//! A request without its types.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::catalog::contents::Catalog;
use crate::catalog::id::{SlotId, UnitId, VariableId};
use crate::catalog::variable::value;
use crate::error::Error;
use crate::item::Item;
use crate::limits;
use crate::route::class::ClassId;

/// The way in which a request selects.
#[derive(Clone, Debug, Default)]
pub enum Selector<'r> {
    #[default]
    Index,
    Query(&'r str),
    Intents(SmallVec<[(ClassId, f32); 4]>),
    Guides(SmallVec<[UnitId; 8]>),
    /// What a call of some tool needs.
    Tool(SmallVec<[UnitId; 8]>),
}

#[derive(Clone, Debug, Default)]
pub struct Spec<'r> {
    pub selector: Selector<'r>,
    pub with: Vec<UnitId>,
    pub without: Vec<UnitId>,
    /// The slots that were given a list, which may be empty.
    pub slots: Vec<SlotId>,
    pub items: Vec<(SlotId, Item<'r>)>,
    pub values: Vec<(VariableId, Cow<'r, str>)>,
    pub full: Option<bool>,
    pub is_preview: bool,
    pub max_chars: Option<usize>,
    pub max_tokens: Option<usize>,
    /// The first wrong name, which is reported when the request is used.
    pub fault: Option<Box<Error>>,
}

impl Spec<'_> {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.full == Some(true)
    }

    /// Refuses wrong names and too much input. Nothing after this can fail on their account.
    #[inline]
    pub fn check(&self, catalog: &Catalog) -> Result<(), Error> {
        if let Some(fault) = &self.fault {
            return Err((**fault).clone());
        }
        let named: &[UnitId] = match &self.selector {
            Selector::Query(query) => {
                limits::check("bytes of query", query.len(), limits::QUERY_BYTES)?;
                &[]
            }
            Selector::Guides(guides) => guides,
            _ => &[],
        };
        if let Some(&id) = self
            .with
            .iter()
            .chain(named)
            .find(|&&id| catalog[id].is_excluded)
        {
            return Err(catalog[id].missing());
        }
        let bytes = self.items.iter().map(|(_, item)| item.text.len()).sum();
        limits::check("slot items", self.items.len(), limits::ITEMS)?;
        limits::check("bytes of slot items", bytes, limits::HOST_TEXT_BYTES)
    }

    /// Checks every variable, needed or not, so that a fault shows before a rare guide meets it.
    #[inline]
    pub fn check_values(&self, catalog: &Catalog) -> Result<(), Error> {
        if catalog.needs_context() && !self.is_preview {
            return Err(Error::NoContext);
        }
        let mut filled = 0_usize;
        for (id, variable) in (0..).map(VariableId).zip(catalog.variables.iter()) {
            if let Some(value) = value(&self.values, id) {
                filled = filled.saturating_add(value.len().saturating_mul(variable.uses as usize));
            } else if variable.default.is_none() && !self.is_preview {
                let name = variable.name.to_string();
                return Err(Error::UnsetVariable { name });
            }
        }
        limits::check("bytes of variables", filled, limits::HOST_TEXT_BYTES)
    }
}
