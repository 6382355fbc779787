//! Text: its normal form and its words, its tokens, and cutting and escaping it.

mod compatibility;
mod compose;
pub mod count;
pub mod digest;
pub mod escape;
mod fold;
pub mod normalize;
pub mod pattern;
pub mod script;
mod simplified;
pub mod stem;
pub mod terms;
pub mod trim;
pub mod words;
