//! Reports a pattern that cannot be used.

use crate::diagnostic::Reporter;
use crate::file::Text;
use crate::pattern::Pattern;

pub(super) fn compile(pattern: &Text, report: &mut Reporter) -> Option<Pattern> {
    if !report.is_phrase("pattern", pattern, &pattern.span) {
        return None;
    }
    let fail = |cause| _ = report.error(&pattern.span, format!("this pattern {cause}"));
    Pattern::parse(pattern).map_err(fail).ok()
}
