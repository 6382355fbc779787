//! Warnings about a manifest that compiles, but probably not as its author meant.

mod contradictions;
mod conversations;
mod front_matter;
mod keywords;
mod pointers;
mod refused_tools;
mod repeats;
mod tool_mentions;
mod unselectable;

use promptfold::Prompt;

use crate::diagnostic::{Advice, Diagnostic, Reporter};
use crate::ir::Ir;

/// Past this many of one kind, more would only bury the other kinds.
const SHOWN_WARNINGS: usize = 50;

/// The warnings of the wanted kinds, less those that the manifest allows. Denied ones are errors.
pub(crate) fn gather(
    ir: &Ir,
    prompt: &Prompt,
    is_wanted: impl Fn(Advice) -> bool,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for kind in Advice::ALL {
        let is_denied = ir.settings.deny.contains(&kind);
        if !is_denied && (!is_wanted(kind) || ir.settings.allow.contains(&kind)) {
            continue;
        }
        let mut report = Reporter::new(&ir.manifest);
        match kind {
            Advice::ContradictingExamples => contradictions::find(ir, &mut report),
            Advice::RepeatedText => repeats::find(ir, &mut report),
            Advice::UnselectableGuide => unselectable::find(ir, &mut report),
            Advice::DanglingReference => pointers::find(ir, &mut report),
            Advice::UnlistedTool => tool_mentions::find(ir, &mut report),
            Advice::SharedKeyword => keywords::find(ir, &mut report),
            Advice::ConversationOverBudget => conversations::find(ir, prompt, &mut report),
            Advice::FrontMatter => front_matter::find(ir, &mut report),
            Advice::UnknownLabel => report.extend(ir.warnings.clone()),
            // Running the checks reports these.
            Advice::UnjudgedCheck => {}
            Advice::RefusedTool => refused_tools::find(ir, &mut report),
        }
        if report.list.len() > SHOWN_WARNINGS {
            let more = report.list.split_off(SHOWN_WARNINGS).len();
            report.warn(kind, format!("there are {more} more of this kind"));
        }
        let judge = |warning: Diagnostic| if is_denied { warning.denied() } else { warning };
        found.extend(report.list.into_iter().map(judge));
    }
    found
}
