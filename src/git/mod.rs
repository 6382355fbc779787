//! Reads a repository through the `git` program, and checks nothing out.

mod batch;
mod repository;
mod store;

pub use repository::{Commit, Repository};
pub use store::{Mode, Store, Tree};
