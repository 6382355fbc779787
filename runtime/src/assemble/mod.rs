//! From a request to text within the budget: select, measure, budget, write.

pub mod account;
pub mod assembly;
mod budget;
pub mod draft;
mod measure;
pub mod piece;
pub mod rendered;
pub mod select;
pub mod spec;
mod tally;

pub use tally::Allowance;
