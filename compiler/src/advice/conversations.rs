//! A budget that a request fits, but a conversation does not.

use promptfold::Prompt;

use crate::diagnostic::{Advice, Reporter};
use crate::ir::Ir;

pub(super) fn find(ir: &Ir, prompt: &Prompt, report: &mut Reporter) {
    if prompt.tables().catalog.needs_context() {
        return;
    }
    let start = prompt
        .conversation()
        .preview()
        .max_chars(usize::MAX)
        .max_tokens(0);
    let Ok(chat) = start.start() else {
        return;
    };
    let (system, budget) = (chat.system(), &ir.budget);
    for (key, limit, size, outcome) in [
        (
            "max_chars",
            &budget.max_chars,
            system.chars(),
            "none can start",
        ),
        (
            "max_tokens",
            &budget.max_tokens,
            system.estimated_tokens(),
            "no query will bring a guide",
        ),
    ] {
        if let Some(limit) = limit.as_ref().filter(|limit| size > limit.value) {
            let message = format!(
                "a conversation's system prompt needs {key} = {size}, not {}, so {outcome}",
                limit.value
            );
            (report.warn(Advice::ConversationOverBudget, message))
                .at(&ir.manifest, limit.span.clone(), "")
                .help("it always has the index and the notices; raise the limit, or allow this if you only make single requests");
        }
    }
}
