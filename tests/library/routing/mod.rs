//! From a query to guides, skills and tools.

mod descriptions;
mod encoders;
mod examples;
mod languages;
mod skills_and_tools;
mod support;
