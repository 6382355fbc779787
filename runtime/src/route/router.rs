//! The tables of a router.

use std::borrow::Cow;

use super::class::{Example, Role};
use super::groups::Group;
use super::policy::Policy;
use super::rules::Rules;
use super::scorer::model::Scorer;

/// Gives each class an answer for a query. It is plain data, so that it can be a `static`.
#[derive(Clone, Debug)]
pub struct Router {
    /// The keywords, patterns and `unless` phrases.
    pub rules: Rules,
    /// The linear model.
    pub scorer: Scorer,
    /// By class.
    pub roles: Cow<'static, [Role]>,
    /// Sorted by toolset.
    pub groups: Cow<'static, [Group]>,
    /// Sorted. They are kept so that the model can be made again with an encoder.
    pub examples: Cow<'static, [Example]>,
    /// What it takes to be sent or mentioned.
    pub policy: Policy,
}
