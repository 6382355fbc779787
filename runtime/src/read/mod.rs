//! Readers of other people's formats, for the build and for run time alike.

#[cfg(feature = "skills")]
pub mod skills;
pub mod tools;
