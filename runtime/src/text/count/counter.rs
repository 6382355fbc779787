//! What every tokenizer offers.

/// A tokenizer that loads itself on first use, and takes special-token strings as ordinary text.
pub trait Counter: Send + Sync + std::fmt::Debug {
    /// The tokens of `text`.
    fn count(&self, text: &str) -> usize;
}
