//! One row of the model, before it is packed.

use crate::text::terms::TermKey;

/// What a query's meaning and terms add to the logit of one class.
#[derive(Clone, Debug, Default)]
pub(super) struct Weights {
    pub meaning: Vec<f32>,
    /// Each term once.
    pub terms: Vec<(TermKey, f32)>,
}
