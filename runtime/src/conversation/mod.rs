//! Conversations that only append, so that they keep both their rules and the provider's cache.
//!
//! `memory` has what the host wants the model to have, and what the model has seen, which `scan`
//! reads from the messages. The difference is owed, and `late` offers it.

pub mod chat;
pub mod gate;
pub mod history;
mod items;
mod late;
mod memory;
mod resume;
mod scan;
mod seen;
mod session;
pub mod state;
