//! How requests name guides, intents, slots and variables: by generated enums, or by text.

use crate::catalog::id::{SlotId, UnitId, VariableId};
use crate::error::Error;
use crate::route::class::ClassId;
use crate::tables::{Borrowed, Handle, Shared, Tables};

/// What a [`Key`] stands for.
#[derive(Clone, Copy, Debug)]
pub enum KeyRef<'a> {
    /// A row of the tables that the key was generated with.
    Row(u32),
    /// A name in the manifest.
    Name(&'a str),
}

/// Only this crate and generated code implement the traits that need this one.
pub trait Sealed {}

/// Marks the generated enums, and ties them to the rows of their tables.
pub trait Generated: Key {}

/// The types by which a prompt's contents are named. The generated code implements this.
pub trait Names: Sealed {
    /// Names a guide.
    type Guide<'a>: Key;
    /// Names an intent.
    type Intent<'a>: Key;
    /// Names a slot.
    type Slot<'a>: Key;
    /// Names a variable.
    type Var<'a>: Key;
}

/// A generated enum, or a name as text.
pub trait Key: Copy + Sealed {
    #[doc(hidden)]
    fn key(&self) -> KeyRef<'_>;
}

/// A guide or a module: what [`Request::with`](crate::Request::with) accepts.
pub trait Addition<N: Names>: Key {}

/// Names everything by text, as in the manifest. A wrong name is an [`Error::UnknownName`].
#[derive(Clone, Copy, Debug)]
pub enum ByName {}

impl Sealed for ByName {}

impl Names for ByName {
    type Guide<'a> = &'a str;
    type Intent<'a> = &'a str;
    type Slot<'a> = &'a str;
    type Var<'a> = &'a str;
}

impl Sealed for &str {}

impl Key for &str {
    fn key(&self) -> KeyRef<'_> {
        KeyRef::Name(self)
    }
}

impl<N: Names> Addition<N> for &str {}

/// Says that a prompt takes a `K` where its [`Names`] have a `T`. A compiled prompt takes only
/// those types. An owned one also takes text, by which it knows what was added to it.
pub trait Takes<T, K>: Handle {
    #[doc(hidden)]
    fn key(key: &K) -> KeyRef<'_>;
}

impl<T: Key> Takes<T, T> for Borrowed<'_> {
    #[inline]
    fn key(key: &T) -> KeyRef<'_> {
        key.key()
    }
}

impl<T: Generated> Takes<T, T> for Shared {
    #[inline]
    fn key(key: &T) -> KeyRef<'_> {
        key.key()
    }
}

macro_rules! takes_text {
    ($($text:ty),*) => {$(
        impl<T: Key> Takes<T, $text> for Shared {
            fn key<'k>(key: &'k $text) -> KeyRef<'k> {
                KeyRef::Name(key)
            }
        }
    )*};
}

takes_text!(&str, &&str, &String);

/// The id that a key stands for. `known` lists the names for the error.
#[inline]
fn resolve<'a, Id, I: Iterator<Item = &'a str>>(
    kind: &'static str,
    key: KeyRef,
    row: fn(u32) -> Id,
    find: impl FnOnce(&str) -> Option<Id>,
    known: impl FnOnce() -> I,
) -> Result<Id, Box<Error>> {
    match key {
        KeyRef::Row(id) => Ok(row(id)),
        KeyRef::Name(name) => find(name).ok_or_else(|| unknown(kind, name, &mut known())),
    }
}

#[cold]
fn unknown(kind: &'static str, name: &str, known: &mut dyn Iterator<Item = &str>) -> Box<Error> {
    let (name, known) = (name.to_owned(), known.map(str::to_owned).collect());
    Box::new(Error::UnknownName { kind, name, known })
}

#[inline]
pub fn guide(tables: &Tables, key: KeyRef) -> Result<UnitId, Box<Error>> {
    let catalog = &tables.catalog;
    let find = |name: &str| {
        catalog
            .named(name)
            .filter(|&id| catalog[id].kind.is_guide())
    };
    resolve("guide", key, UnitId, find, || {
        catalog.guides().map(|guide| &*guide.1.name)
    })
}

#[inline]
pub fn addition(tables: &Tables, key: KeyRef) -> Result<UnitId, Box<Error>> {
    let catalog = &tables.catalog;
    let known = || catalog.by_name.iter().map(|&id| &*catalog[id].name);
    resolve(
        "guide or module",
        key,
        UnitId,
        |name| catalog.named(name),
        known,
    )
}

#[inline]
pub fn intent(tables: &Tables, key: KeyRef) -> Result<ClassId, Box<Error>> {
    let known = || tables.classes.iter().map(|class| &*class.name);
    resolve(
        "intent",
        key,
        ClassId,
        |name| tables.class_named(name),
        known,
    )
}

pub fn slot(tables: &Tables, key: KeyRef) -> Result<SlotId, Box<Error>> {
    let slots = tables.catalog.named_slots();
    let find = |name: &str| Some(slots.clone().find(|slot| slot.1 == name)?.0);
    resolve("slot", key, SlotId, find, || {
        slots.clone().map(|slot| slot.1)
    })
}

pub fn variable(tables: &Tables, key: KeyRef) -> Result<VariableId, Box<Error>> {
    let variables = tables.catalog.named_variables();
    let find = |name: &str| Some(variables.clone().find(|variable| variable.1 == name)?.0);
    resolve("variable", key, VariableId, find, || {
        variables.clone().map(|variable| variable.1)
    })
}
