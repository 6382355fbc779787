//! What `promptfold init` needs to know of a prompt before there is a manifest. Not a stable interface.

pub use crate::outline::{Outline, Section, Style};
pub use crate::prose::{
    PROHIBITION, TITLE_CHARS, first_chars, identifiers, is_compound, is_rule, is_unspaced,
    just_before, pattern, plain, subject_words,
};
pub use crate::resolve::names::variant;
pub use crate::resolve::templates::statements;
pub use crate::resolve::variables::{overlaps, shapes};
pub use crate::slice::kept_lines;
