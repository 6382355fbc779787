//! What `promptfold init` needs to know of a prompt before there is a manifest. Not a stable interface.

use std::ops::Range;

use crate::compiled::Compiled;
pub use crate::outline::{Outline, Section, Style};
pub use crate::prose::{
    PROHIBITION, TITLE_CHARS, first_chars, identifiers, is_compound, is_rule, is_unspaced,
    just_before, pattern, plain, subject_words,
};
pub use crate::resolve::names::variant;
pub use crate::resolve::templates::statements;
pub use crate::resolve::variables::{overlaps, shapes};
pub use crate::slice::kept_lines;

impl Compiled {
    /// The outline of its source. That of a template is of the expanded text without its statements.
    #[doc(hidden)]
    pub fn outline(&self) -> &Outline {
        &self.ir.source.outline
    }

    /// Whether `from` and `to` can cut these lines, which in a template must hold whole blocks.
    #[doc(hidden)]
    pub fn can_cut(&self, lines: &Range<usize>) -> bool {
        let template = self.ir.template.as_ref();
        template.is_none_or(|it| it.scopes.halved(lines).is_none())
    }

    /// Whether the prompt is a template in which `to_end` would stop at the end of these lines.
    #[doc(hidden)]
    pub fn ends_branch(&self, lines: &Range<usize>) -> bool {
        let template = self.ir.template.as_ref();
        template.is_some_and(|it| it.scopes.end(lines.start) <= lines.end)
    }
}
