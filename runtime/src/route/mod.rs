//! From a query to an answer for each class. It knows nothing of the catalogue.

mod build;
pub mod class;
pub mod encoder;
pub mod groups;
mod parts;
mod pass;
pub mod policy;
mod ranking;
pub mod router;
pub mod routing;
pub mod rules;
pub mod scorer;
#[cfg(feature = "encoder")]
pub mod sentence_transformer;
pub mod verdict;
