//! Gives each class a logit for a query: how alike they are in meaning, plus how well their words
//! match. Descriptions and examples are folded into one linear model when it is built.
//!
//! The tables are the same on every platform, since the arithmetic is limited to operations that
//! IEEE 754 defines exactly, in an order that the data fixes.

pub mod build;
mod common;
mod describe;
pub mod features;
pub mod language;
pub mod meaning;
pub mod model;
pub mod postings;
mod simd;
pub mod spelling;
mod train;
pub mod vectors;
mod weights;
