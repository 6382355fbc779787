//! Text as people type it: its normal form, its words and their stems.

mod compatibility;
mod compose;
mod fold;
pub mod normalize;
pub mod pattern;
pub mod script;
mod simplified;
pub mod stem;
pub mod words;
