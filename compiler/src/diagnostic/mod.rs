//! Faults and warnings, which every stage reports in one way.

mod kinds;
mod message;
mod reporter;
pub(crate) mod suggest;

pub use kinds::Advice;
pub(crate) use message::quoted;
pub use message::{Diagnostic, Faults, printable};
pub(crate) use reporter::Reporter;
