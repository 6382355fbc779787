//! The trait by which a host routes with a sentence encoder.

use std::sync::Arc;

/// Why an [`Encoder`] could not embed a text.
pub type EncoderError = Box<dyn std::error::Error + Send + Sync>;

/// Turns a text into a vector, such that texts of like meaning point the same way.
///
/// The router calls it for each description and example when the prompt is built, and then up to
/// three times for a query. An error fails the build, and makes a query unreadable.
pub trait Encoder: Send + Sync {
    /// The embedding of `text`. All must have the same number of dimensions, and any length.
    fn encode(&self, text: &str) -> Result<Vec<f32>, EncoderError>;
}

/// One loaded model can serve many prompts.
impl<E: Encoder + ?Sized> Encoder for Arc<E> {
    fn encode(&self, text: &str) -> Result<Vec<f32>, EncoderError> {
        E::encode(self, text)
    }
}
