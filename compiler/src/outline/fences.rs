//! Code fences that a reader pairs otherwise than CommonMark does.

use std::ops::Range;

/// A code block between fences.
#[derive(Clone, Debug)]
pub(crate) struct Fence {
    pub lines: Range<usize>,
    /// Its opening line names no language, so it could have been meant to close another.
    is_bare: bool,
    /// The line which shows that it does not close where its author meant.
    flaw: Option<usize>,
}

/// The run of backticks or tildes that starts a line, and the rest of the line.
fn marker(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches([' ', '\t', '>']);
    let mark = line.chars().next().filter(|c| "`~".contains(*c))?;
    let (run, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !rest.contains(run)).then_some((run, rest.trim()))
}

impl Fence {
    /// `text` runs from the opening marker to the block's end.
    pub(super) fn new(text: &str, lines: Range<usize>) -> Self {
        let mut rows: Vec<&str> = text.split('\n').collect();
        let mark = if text.trim_start().starts_with('~') {
            '~'
        } else {
            '`'
        };
        let opening = rows[0].trim();
        let (run, info) = opening.split_at(opening.len() - opening.trim_start_matches(mark).len());
        let closes =
            |row: &str| marker(row).is_some_and(|it| it.0.starts_with(run) && it.1.is_empty());
        let closing = (rows.len() > 1)
            .then(|| rows.pop_if(|row| closes(row)))
            .flatten();

        // Fences that are indented past the closing one, in pairs, are part of the sample.
        let indent = |row: &str| row.len() - row.trim_start().len();
        let depth = closing.map_or(0, indent) + 4;
        let is_nested = |row: &str| indent(row) >= depth && marker(row).is_some();
        let has_marker = |row: &str| {
            let row = row.trim();
            (row.starts_with(run) != row.ends_with(run)) || row == run || row == "``"
        };
        let inner = (lines.start + 1..).zip(&rows[1..]);
        let marked: Vec<_> = inner.filter(|(_, row)| has_marker(row)).collect();
        let is_sample = marked.len() % 2 == 0 && marked.iter().all(|(_, row)| is_nested(row));
        let stray = marked.first().filter(|_| !is_sample).map(|row| row.0);
        Self {
            is_bare: info.is_empty(),
            flaw: stray.or(closing.is_none().then_some(lines.start)),
            lines,
        }
    }

    pub(super) fn is_flawed(&self) -> bool {
        self.flaw.is_some()
    }
}

/// Each fence that may not close where its author meant, with the line that shows it.
///
/// A fence without an end takes the next one's opening line for it, and so on down the file.
/// So a flaw casts doubt on the fences before it, back to one that is surely an opening.
pub(super) fn suspects(fences: &[Fence]) -> Vec<(&Fence, usize)> {
    let (mut found, mut later) = (Vec::new(), None);
    for fence in fences.iter().rev() {
        let flaw = fence.flaw.or(later);
        found.extend(flaw.map(|flaw| (fence, flaw)));
        later = flaw.filter(|_| fence.is_bare);
    }
    found
}

/// The same text with the fences inside each Markdown sample blanked out. Authors nest them
/// without a longer outer fence, and readers follow.
pub(super) fn without_nested(text: &str) -> String {
    let (mut outer, mut is_in_inner) = (None::<(&str, &str)>, false);
    let mut result = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut is_inner = false;
        match (outer, marker(line)) {
            (None, opening) => outer = opening,
            (Some((run, language)), Some((found, info))) if found.starts_with(run) => {
                let is_sample = ["md", "markdown"]
                    .iter()
                    .any(|it| language.eq_ignore_ascii_case(it));
                // An inner fence opens with a language and closes without one.
                is_inner = is_sample && is_in_inner == info.is_empty();
                is_in_inner = is_inner && !info.is_empty();
                outer = outer.filter(|_| is_inner || !info.is_empty());
            }
            _ => {}
        }
        match is_inner {
            true => result.push_str(&line.replace(['`', '~'], "x")),
            false => result.push_str(line),
        }
    }
    result
}
