//! The catalogue: every unit that a prompt can send, wherever it came from.

pub mod arguments;
pub mod builder;
pub mod contents;
mod finish;
pub mod id;
pub mod index;
pub mod lookup;
pub mod passage;
pub mod pool;
pub mod sorted;
pub mod template;
pub mod tool;
mod toolsets;
pub mod unit;
pub mod variable;
