//! Examples in columns, between tabs, commas or semicolons.

use std::sync::Arc;

use super::records::{self, Record};
use super::row::{LABEL_COLUMNS, QUERY_COLUMNS, Row, VIA_COLUMNS, filled_lines};
use crate::diagnostic::Reporter;
use crate::file::File;

const SEPARATORS: [(char, &str); 3] = [('\t', "<TAB>"), (',', ","), (';', ";")];
const SAMPLED_LINES: usize = 50;

/// The places of the columns that a header names.
#[derive(Clone, Copy)]
struct Header {
    label: usize,
    query: usize,
    via: Option<usize>,
    width: usize,
}

/// Skips blank lines, `#` comments, and titles above the header. A header may stand anywhere, as
/// in files that were joined. Without one, the first cell is the label and the rest is the query.
pub(super) fn read(
    file: &Arc<File>,
    is_label: &dyn Fn(&str) -> bool,
    report: &mut Reporter,
) -> Vec<Row> {
    let is_row = |line: &str, separator: char| {
        let cells = || line.split(separator);
        line.contains(separator)
            && (header(cells()).is_some() || cells().any(|it| is_label(&unquoted(it))))
    };
    let evidence = |&(separator, _): &(char, _)| {
        let lines = filled_lines(file)
            .take(SAMPLED_LINES)
            .map(|line| file.line(line));
        let rows = lines.clone().filter(|line| is_row(line, separator)).count();
        (rows, lines.clone().any(|line| line.contains(separator)))
    };
    let (separator, shown) = SEPARATORS
        .into_iter()
        .rev()
        .max_by_key(evidence)
        .unwrap_or(SEPARATORS[0]);
    let mut records = records::split(file, separator, |line| is_row(line, separator));
    let first_header = records.iter().position(|record| record.header().is_some());
    let is_title =
        |it: &Record| it.filled().count() <= 1 && !it.filled().any(|cell| is_label(&cell));
    if let Some(place) = first_header.filter(|&place| records[..place].iter().all(is_title)) {
        records.drain(..place);
    } else if let Some((line, cause)) = wrong_layout(&records, is_label) {
        let help =
            format!("name the columns in a first line, such as `query{shown}intent{shown}note`");
        report.fault(cause).at_line(file, line, "").help(help);
        return Vec::new();
    }

    let (mut rows, mut columns) = (Vec::new(), None);
    for record in &records {
        if let Some(header) = record.header() {
            columns = Some(header);
            continue;
        }
        let row = record.row(columns, separator);
        let is_skipped = record.is_comment() || is_among(LABEL_COLUMNS, &row.label);
        let is_blank = row.label.is_empty() && row.query.is_empty();
        let is_wide = separator != '\t'
            && columns
                .is_some_and(|it| it.query + 1 < it.width && record.filled().count() > it.width);
        let (problem, help) = if is_blank || (is_skipped && !is_label(&row.label)) {
            continue;
        } else if record.has_open_quote {
            (
                "has a quote that is not closed".to_owned(),
                "put the whole query in quotes, and double each quote in it",
            )
        } else if is_wide {
            (
                "has more cells than the header".to_owned(),
                "put a query that has the separator in quotes",
            )
        } else if row.query.is_empty() && !row.is_logged {
            (
                format!("is not `intent{shown}query`"),
                "give an intent and a query; `#` starts a comment",
            )
        } else {
            rows.extend((!row.query.is_empty()).then_some(row));
            continue;
        };
        let fault = report.fault(format!("this line {problem}"));
        fault.at_line(file, record.line, "").help(help);
    }
    rows
}

impl Record {
    fn header(&self) -> Option<Header> {
        header(self.cells.iter().map(String::as_str))
    }

    fn filled(&self) -> impl Iterator<Item = String> {
        self.cells
            .iter()
            .map(|it| unquoted(it))
            .filter(|it| !it.is_empty())
    }

    fn is_comment(&self) -> bool {
        self.filled().next().is_some_and(|it| it.starts_with('#'))
    }

    fn row(&self, columns: Option<Header>, separator: char) -> Row {
        let cell = |column: usize| unquoted(self.cells.get(column).map_or("", |it| it));
        // A query in the last column may have the separator without quotes.
        let rest = |column: usize| {
            let cells = self.cells.get(column..).unwrap_or_default();
            let end = cells.iter().rposition(|it| !it.trim().is_empty());
            unquoted(&cells[..end.map_or(0, |last| last + 1)].join(&separator.to_string()))
        };
        let filled_from = |column: usize| {
            column
                + self
                    .cells
                    .iter()
                    .skip(column)
                    .take_while(|it| it.trim().is_empty())
                    .count()
        };
        let first = filled_from(0);
        let (label, query) = match columns {
            None => (cell(first), rest(filled_from(first + 1))),
            Some(it) if it.query + 1 == it.width && separator != '\t' => {
                (cell(it.label), rest(it.query))
            }
            Some(it) => (cell(it.label), cell(it.query)),
        };
        let is_logged = columns.is_some_and(|it| it.via.is_some_and(|via| !cell(via).is_empty()));
        Row {
            line: self.line,
            label,
            query,
            is_logged,
        }
    }
}

fn is_among(names: &[&str], cell: &str) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(cell))
}

fn header<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<Header> {
    let column = |names| {
        cells
            .clone()
            .position(|cell| is_among(names, &unquoted(cell)))
    };
    Some(Header {
        label: column(LABEL_COLUMNS)?,
        query: column(QUERY_COLUMNS)?,
        via: column(VIA_COLUMNS),
        width: cells.count(),
    })
}

/// One fault for a file whose rows are all laid out in another way.
fn wrong_layout(
    records: &[Record],
    is_label: &dyn Fn(&str) -> bool,
) -> Option<(usize, &'static str)> {
    let rows = records
        .iter()
        .filter(|it| !it.is_comment() && it.filled().next().is_some());
    let first = rows.clone().next().filter(|it| it.header().is_none())?;
    let all = |holds: &dyn Fn(&[String]) -> bool| {
        rows.clone()
            .all(|it| holds(&it.filled().collect::<Vec<_>>()))
    };
    let cause = if all(&|cells| cells.len() == 1) {
        "this file has no tabs, commas or semicolons between its columns"
    } else if all(&|cells| matches!(cells, [query, label] if is_label(label) && !is_label(query))) {
        "the intent is in the second column, not the first"
    } else if rows.clone().count() > 1 && all(&|cells| cells.len() > 2) {
        "every line has more than two columns"
    } else {
        return None;
    };
    Some((first.line, cause))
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
