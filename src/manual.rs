//! Runs the Rust in the manual as doctests. The command line has no library interface.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}
#[doc = include_str!("../docs/budgets.md")]
mod budgets {}
#[doc = include_str!("../docs/conversations.md")]
mod conversations {}
#[doc = include_str!("../docs/manifest.md")]
mod manifest {}
#[doc = include_str!("../docs/providers.md")]
mod providers {}
#[doc = include_str!("../docs/routing.md")]
mod routing {}
#[doc = include_str!("../docs/skills-and-tools.md")]
mod skills_and_tools {}
#[doc = include_str!("../docs/templates.md")]
mod templates {}
