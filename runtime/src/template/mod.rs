//! Renders a template with the real engine, and gives each line of the result to its unit.
//!
//! The build has found where the owner of the text changes. The engine prints a marker at each such
//! place, and the output is split there.

// Without an engine, only the error that names the missing feature can be reached.
#![cfg_attr(
    not(any(feature = "jinja", feature = "handlebars")),
    allow(dead_code, unused)
)]

#[cfg(feature = "handlebars")]
pub mod handlebars;
#[cfg(feature = "jinja")]
pub mod jinja;
mod job;
mod markers;
mod parts;
pub mod render;
