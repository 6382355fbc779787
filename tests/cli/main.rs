//! The command line, through its binary.

mod commands;
mod habits;
mod project;
mod replay;
