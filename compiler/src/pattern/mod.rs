//! Compiles regular expressions into the runtime's `PatternSet`.

mod alphabet;
mod assertions;
mod parse;
mod steps;

pub(crate) use parse::Pattern;
pub(crate) use steps::compile;
