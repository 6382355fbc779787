//! From a query to an answer for each class. It knows nothing of the catalogue.

pub mod class;
pub mod router;
pub mod rules;
