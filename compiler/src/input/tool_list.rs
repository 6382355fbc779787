//! A file of tool definitions, in any provider's shape or MCP's.

use std::sync::Arc;

use promptfold::LOAD_GUIDE;
use promptfold::private::tools::{self, Definition};

use crate::diagnostic::Reporter;
use crate::file::File;
use crate::limits;

#[derive(Debug)]
pub(crate) struct ToolList {
    pub file: Arc<File>,
    pub tools: Vec<Definition>,
    /// What an MCP server says about them; may be empty.
    pub instructions: String,
}

/// Gives nothing if no tool could be read, so that the guides' tools are not all reported missing.
pub(super) fn read(file: Arc<File>, is_on_demand: bool, report: &mut Reporter) -> Option<ToolList> {
    let list = tools::ToolList::read(file.text());
    let is_unreadable = list.definitions.is_empty() && !list.problems.is_empty();
    for problem in list.problems {
        report.fault(problem.message).at(&file, problem.span, "");
    }
    let tools = list.definitions;
    report.is_within("listed tools", tools.len(), limits::ENTRIES);
    // A tool on demand gets another name if its own is taken.
    if let Some(tool) = tools
        .iter()
        .find(|tool| tool.name == LOAD_GUIDE && !is_on_demand)
    {
        let message =
            format!("promptfold generates `{LOAD_GUIDE}` itself; remove or rename this tool");
        report.fault(message).at(&file, tool.span.clone(), "");
    }
    (!is_unreadable).then_some(ToolList {
        file,
        tools,
        instructions: list.instructions.unwrap_or_default(),
    })
}
