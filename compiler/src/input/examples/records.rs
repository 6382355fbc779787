//! Splits a table into records and cells.

use std::io::Cursor;

use crate::file::File;

pub(super) struct Record {
    /// Where it starts, from 0.
    pub line: usize,
    /// Not trimmed, so that they can be joined again.
    pub cells: Vec<String>,
    /// A quote opens one of its cells and is not closed.
    pub has_open_quote: bool,
}

/// People type tab-separated files, so there a quote is text unless it wraps a line break.
/// `is_row` tells whether a line is a row in itself, and so not the rest of such a cell.
pub(super) fn split(file: &File, separator: char, is_row: impl Fn(&str) -> bool) -> Vec<Record> {
    let (text, is_typed) = (file.text(), separator == '\t');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .terminator(csv::Terminator::Any(b'\n'))
        .has_headers(false)
        .flexible(true)
        .from_reader(Cursor::new(text));
    let (mut records, mut cells) = (Vec::new(), csv::StringRecord::new());
    let mut start = 0;
    while let Ok(true) = reader.read_record(&mut cells) {
        let end = reader.position().byte() as usize;
        let raw = text[start..end].trim_start_matches('\n');
        let line = file.line_of(end - raw.len());
        let is_closed = |cell: &str| raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        let mut wrapped = cells.iter().filter(|cell| cell.contains('\n'));
        let has_break = wrapped.clone().next().is_some();
        let is_whole = wrapped.all(is_closed) && !(is_typed && raw.lines().skip(1).any(&is_row));
        records.push(Record {
            line,
            cells: match is_whole && (has_break || !is_typed) {
                true => cells.iter().map(str::to_owned).collect(),
                false => file
                    .line(line)
                    .split(separator)
                    .map(str::to_owned)
                    .collect(),
            },
            has_open_quote: !is_whole && !is_typed,
        });
        start = if is_whole {
            end
        } else {
            file.line_span(line).end
        };
        if !is_whole
            && reader
                .seek(csv::Position::new().set_byte(start as u64).clone())
                .is_err()
        {
            break;
        }
    }
    records
}
