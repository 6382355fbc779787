//! Examples as one JSON object a line.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::row::{LABEL_COLUMNS, QUERY_COLUMNS, Row, VIA_COLUMNS, filled_lines};
use crate::diagnostic::Reporter;
use crate::file::File;

pub(super) fn read(file: &Arc<File>, report: &mut Reporter) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in filled_lines(file) {
        match row(file.line(line), line) {
            Ok(row) => rows.extend(row),
            Err(problem) => {
                (report.fault(format!("this line {problem}")))
                    .at_line(file, line, "")
                    .help(r#"write each example on one line, as in {"query": "will it rain", "intent": "weather"}"#);
            }
        }
    }
    rows
}

/// `None` for a logged row with nothing to learn from.
fn row(text: &str, line: usize) -> Result<Option<Row>, String> {
    let object: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| format!("is not a JSON object: {error}"))?;
    let field = |names: &[&str]| {
        let named = |name: &&str| {
            object
                .iter()
                .find(|entry| entry.0.trim().eq_ignore_ascii_case(name))
        };
        let values = names.iter().filter_map(named).map(|entry| entry.1);
        values.min_by_key(|value| value.is_null())
    };
    let is_logged = field(VIA_COLUMNS).is_some();
    let label = match field(LABEL_COLUMNS) {
        Some(Value::String(label)) => label.trim().to_owned(),
        Some(Value::Number(number)) => number.to_string(),
        Some(Value::Null) if !is_logged => "-".to_owned(),
        _ => String::new(),
    };
    let query = field(QUERY_COLUMNS)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .trim()
        .to_owned();
    match (label.is_empty(), query.is_empty()) {
        (false, false) => Ok(Some(Row {
            line,
            label,
            query,
            is_logged,
        })),
        _ if is_logged => Ok(None),
        (true, _) => Err(format!(
            "has no name under any of the keys {}",
            LABEL_COLUMNS.join(", ")
        )),
        (_, true) => Err(format!(
            "has no text under any of the keys {}",
            QUERY_COLUMNS.join(", ")
        )),
    }
}
