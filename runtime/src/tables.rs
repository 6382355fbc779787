//! All that a prompt consists of: its catalogue, its router, and what links the two.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use crate::catalog::contents::Catalog;
use crate::catalog::id::{ToolsetId, UnitId};
use crate::catalog::sorted::find_name;
use crate::error::Problem;
use crate::route::class::ClassId;
use crate::route::router::Router;
use crate::text::digest::digest;

/// The tables of a prompt. Generated code holds them in a `static`.
#[derive(Clone, Debug)]
pub struct Tables {
    pub catalog: Catalog,
    /// The author's intents come first, sorted by name, so that ids break ties between scores.
    pub classes: Cow<'static, [Class]>,
    /// Sorted by name, then by id.
    pub classes_by_name: Cow<'static, [ClassId]>,
    pub router: Router,
    /// A digest of every name that has an id.
    pub identity: u64,
    /// That of the compiled prompt, whose ids an extended one keeps.
    pub base: u64,
    /// What `extend` left out.
    pub problems: Vec<Problem>,
    pub setup: Setup,
}

/// What a template was rendered with, beside its context.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The engine, if the host has added to it. Its type depends on a feature.
    pub engine: Option<Arc<dyn Any + Send + Sync>>,
    /// The host's filters and helpers that a preview has made up.
    pub stand_ins: Vec<String>,
}

impl Setup {
    pub const NONE: Self = Self {
        engine: None,
        stand_ins: Vec::new(),
    };
}

/// What the router tells apart: an intent, a skill or a tool.
#[derive(Clone, Debug)]
pub struct Class {
    pub name: Cow<'static, str>,
    /// What it brings.
    pub units: Cow<'static, [UnitId]>,
    /// For a toolset's own class, which brings nothing itself and stands before those of its tools.
    pub toolset: Option<ToolsetId>,
}

impl Tables {
    pub fn new(catalog: Catalog, classes: Vec<Class>, router: Router) -> Self {
        let mut by_name: Vec<ClassId> = (0..classes.len()).map(ClassId::new).collect();
        by_name.sort_by_key(|id| &classes[id.index()].name);
        let names = catalog
            .units
            .iter()
            .map(|unit| &unit.name)
            .chain(catalog.variables.iter().map(|variable| &variable.name));
        let names = names.chain(classes.iter().map(|class| &class.name));
        let identity = names.fold(0_u64, |identity, name| {
            digest(identity.to_le_bytes()) ^ digest(&**name)
        });
        Self {
            catalog,
            classes: classes.into(),
            classes_by_name: by_name.into(),
            router,
            identity,
            base: identity,
            problems: Vec::new(),
            setup: Setup::NONE,
        }
    }

    #[inline]
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.index()]
    }

    /// Whether all that a class would bring is switched off.
    #[inline]
    pub fn is_excluded(&self, class: ClassId) -> bool {
        let units = &self.class(class).units;
        !units.is_empty() && units.iter().all(|&id| self.catalog[id].is_excluded)
    }

    #[inline]
    pub fn class_named(&self, name: &str) -> Option<ClassId> {
        find_name(&self.classes_by_name, |id| &self.class(id).name, name)
    }

    /// Whether ids from `other` mean the same here.
    pub fn shares_ids_of(&self, other: &Self) -> bool {
        other.identity == self.identity || other.identity == self.base
    }
}

/// How a compiled prompt and its results hold their tables.
pub type Borrowed<'t> = &'t Tables;
/// How an owned prompt and its results hold their tables.
pub type Shared = Arc<Tables>;

/// [`Borrowed`] or [`Shared`]. It is sealed, as only this crate can name the tables.
pub trait Handle: Deref<Target = Tables> + Clone {}

impl Handle for Borrowed<'_> {}
impl Handle for Shared {}

/// A [`Handle`] that is borrowed for `'h`, and lends names for `'n`. The names of a compiled prompt
/// outlive the result that gave them, and those of an owned one do not.
pub trait Lends<'h, 'n>: Handle {
    #[doc(hidden)]
    fn lend(&'h self) -> &'n Tables;
}

impl<'t> Lends<'_, 't> for Borrowed<'t> {
    fn lend(&self) -> &'t Tables {
        self
    }
}

impl<'h> Lends<'h, 'h> for Shared {
    fn lend(&'h self) -> &'h Tables {
        self
    }
}
