//! Places in the lists of the checked form, as types that cannot be mixed up.

/// Guides are in source order, then come those that are files, then skills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GuideId(pub usize);

/// Modules are in the manifest's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModuleId(pub usize);
