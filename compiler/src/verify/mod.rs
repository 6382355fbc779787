//! What is tried on the finished tables, with the runtime's own router and renderer.

mod checks;
mod contexts;
mod fit;
mod play;

pub use checks::{CheckLimit, CheckOutcome, PartSize};
pub use play::CheckRequest;

use promptfold::Prompt;

use crate::diagnostic::Reporter;
use crate::ir::Ir;

pub(crate) fn run(ir: &Ir, prompt: &Prompt, report: &mut Reporter) -> Vec<CheckOutcome> {
    if prompt.source() != ir.source.file.text() {
        let fault = report.fault("full mode does not give the source back");
        fault.help("this is a bug in promptfold; please report it");
    }
    // A template has no size until a check gives it a context.
    if ir.template.is_some() {
        return contexts::run(ir, prompt, true, report);
    }
    // Every check would fail for the same reason.
    if !fit::check(ir, prompt, report) {
        return Vec::new();
    }
    run_checks(ir, prompt, report)
}

pub(crate) fn run_checks(ir: &Ir, prompt: &Prompt, report: &mut Reporter) -> Vec<CheckOutcome> {
    if ir.template.is_some() {
        return contexts::run(ir, prompt, false, report);
    }
    let run = |check| checks::run(ir, prompt, check, report);
    ir.checks.iter().filter_map(run).collect()
}
