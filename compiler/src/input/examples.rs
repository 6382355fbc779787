//! Labelled queries: those in the manifest, and files of `intent<TAB>query` lines.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Reporter, quoted, suggest};
use crate::file::File;
use crate::limits;

/// What a header line may call the two columns.
const LABEL_COLUMNS: [&str; 6] = ["intent", "label", "guide", "class", "category", "意图"];
const QUERY_COLUMNS: [&str; 7] = [
    "query",
    "text",
    "example",
    "utterance",
    "question",
    "sentence",
    "message",
];

const LAYOUT: &str = "write the intent, one tab, and the query; `#` starts a comment";

/// A query with the intent that it has.
#[derive(Clone, Debug)]
pub struct Example {
    /// `None` for the label `-`: the query needs no guide.
    pub intent: Option<String>,
    /// The query.
    pub query: String,
    pub(crate) file: Arc<File>,
    pub(crate) span: Range<usize>,
}

/// Skips blank lines and `#` comments. A header line says which columns to read.
/// A label may differ from its intent in case.
pub(crate) fn parse(file: &Arc<File>, intents: &[&str], report: &mut Reporter) -> Vec<Example> {
    if !report.is_within("lines of examples", file.line_count(), limits::EXAMPLES) {
        return Vec::new();
    }
    // `None` where two intents differ only in case. An exact label is looked up first.
    let mut by_lower_case = HashMap::new();
    for &name in intents {
        by_lower_case
            .entry(name.to_lowercase())
            .and_modify(|found| *found = None)
            .or_insert(Some(name));
    }
    let exact: HashMap<&str, &str> = intents.iter().map(|&name| (name, name)).collect();
    let intent_of = |label: &str| {
        let any_case = || *by_lower_case.get(&label.to_lowercase())?;
        exact.get(label).copied().or_else(any_case)
    };
    let is_label = |cell: &str| cell == "-" || intent_of(cell).is_some();
    if let Some((line, cause, help)) = wrong_layout(file, is_label) {
        report.fault(cause).at_line(file, line, "").help(help);
        return Vec::new();
    }
    let mut unknown_labels = std::collections::HashSet::new();
    let (mut examples, mut columns) = (Vec::new(), None);
    for number in 0..file.line_count() {
        let line = file.line(number);
        if let Some(named) = header(line) {
            columns = Some(named);
            continue;
        }
        let cell = |column| line.split('\t').nth(column).unwrap_or_default();
        let (label, query) = match columns {
            Some([label, query]) => (cell(label), cell(query)),
            None => line.trim().split_once('\t').unwrap_or((line, "")),
        };
        let (label, query) = (unquoted(label), unquoted(query));
        let intent = intent_of(&label);
        let is_skipped = line.trim_start().starts_with('#') || is_among(&LABEL_COLUMNS, &label);
        if (label.is_empty() && query.is_empty()) || (is_skipped && !is_label(&label)) {
            continue;
        } else if query.is_empty() {
            let fault = report.fault("this line is not `intent<TAB>query`");
            fault.at_line(file, number, "").help(LAYOUT);
        } else if is_label(&label) {
            examples.push(Example {
                intent: intent.map(str::to_owned),
                query,
                file: file.clone(),
                span: file.line_span(number),
            });
        } else if unknown_labels.insert(label.clone()) {
            let help = || suggest::name_help(&label, intents.iter().copied());
            let help = report.wants_hints().then(help);
            let fault = report.fault(format!("no intent is named {}", quoted(&label)));
            fault.at_line(file, number, "").help = help;
        }
    }
    examples
}

fn is_among(names: &[&str], cell: &str) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(cell))
}

/// The columns of the label and of the query, if the line names both.
fn header(line: &str) -> Option<[usize; 2]> {
    let column = |names| {
        line.split('\t')
            .position(|cell| is_among(names, &unquoted(cell)))
    };
    Some([column(&LABEL_COLUMNS[..])?, column(&QUERY_COLUMNS)?])
}

/// One fault for a file whose lines are all laid out in another way.
fn wrong_layout(
    file: &Arc<File>,
    is_label: impl Fn(&str) -> bool,
) -> Option<(usize, &'static str, &'static str)> {
    let is_row = |&number: &usize| !file.is_blank(number) && !file.line(number).starts_with('#');
    let rows = (0..file.line_count()).filter(is_row);
    let first = rows.clone().next()?;
    let all = |holds: &dyn Fn(&[String]) -> bool| {
        let cells = |number| file.line(number).split('\t').map(unquoted);
        rows.clone().all(|row| {
            holds(
                &cells(row)
                    .filter(|cell| !cell.is_empty())
                    .collect::<Vec<_>>(),
            )
        })
    };
    let name_them = "name the columns in a first line, such as `query<TAB>intent<TAB>note`";
    let (cause, help) = if !file.text().contains('\t') {
        (
            "this file has no tabs; commas and semicolons do not separate columns",
            LAYOUT,
        )
    } else if header(file.line(first)).is_some() {
        return None;
    } else if all(&|cells| matches!(cells, [query, label] if is_label(label) && !is_label(query))) {
        (
            "the intent is in the second column, not the first",
            name_them,
        )
    } else if rows.clone().count() > 1 && all(&|cells| cells.len() > 2) {
        ("every line has more than two columns", name_them)
    } else {
        return None;
    };
    Some((first, cause, help))
}

/// A cell without the quotes that a spreadsheet puts around it.
fn unquoted(cell: &str) -> String {
    let cell = cell.trim();
    match cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) => inner.replace("\"\"", "\"").trim().to_owned(),
        None => cell.to_owned(),
    }
}
