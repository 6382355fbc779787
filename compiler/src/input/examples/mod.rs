//! Files of labelled queries: TSV, CSV or JSON Lines, told apart by what they hold.

mod json_lines;
mod records;
mod row;
mod table;

use std::sync::Arc;

use row::Row;

use crate::diagnostic::Reporter;
use crate::file::File;
use crate::limits;

/// `is_label` helps to tell rows from comments, and one separator from another.
pub(crate) fn read(
    file: &Arc<File>,
    is_label: &dyn Fn(&str) -> bool,
    report: &mut Reporter,
) -> Vec<Row> {
    if !report.is_within("lines of examples", file.line_count(), limits::EXAMPLES) {
        return Vec::new();
    }
    let first = row::filled_lines(file).next().unwrap_or_default();
    let start: String = file.text()[file.line_span(first).start..]
        .chars()
        .filter(|c| !c.is_whitespace())
        .take(2)
        .collect();
    match &*start {
        "{\"" => json_lines::read(file, report),
        "[{" => {
            (report.fault("this file is a JSON array"))
                .at_line(file, first, "")
                .help("write one object a line, as `jq -c '.[]'` does");
            Vec::new()
        }
        _ => table::read(file, is_label, report),
    }
}
