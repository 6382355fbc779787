//! Readers of other people's formats, for the build and for run time alike.

pub mod tools;
