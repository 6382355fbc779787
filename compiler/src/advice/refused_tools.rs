//! What a provider would refuse in `tool_schemas`.

use promptfold::private::tools::refusals;

use crate::diagnostic::{Advice, Reporter};
use crate::ir::Ir;

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let Some(list) = &ir.tools else { return };
    for problem in refusals(&list.tools) {
        let warning = report.warn(Advice::RefusedTool, problem.message);
        warning.at(&list.file, problem.span, "");
    }
}
