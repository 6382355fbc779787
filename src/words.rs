//! Numbers and lists as a reader sees them, on a page or in a terminal.

use std::cmp::Reverse;
use std::fmt::Display;

use promptfold_build::drafting::first_chars;

/// A list in a sentence names this many, and counts the rest.
const MOST_NAMES: usize = 4;
/// An error lists this many names, and past that only the nearest.
const MOST_KNOWN: usize = 30;

/// `None` if there is nothing to divide by.
pub fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.1}%", share * 100.0))
}

/// With commas between thousands.
pub fn number(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// A size for a table, where a dash stands for none.
pub fn cell(tokens: Option<usize>) -> String {
    tokens.map_or("-".to_owned(), |tokens| tokens.to_string())
}

/// A change with its sign, or nothing if there is none.
pub fn signed(before: usize, after: usize) -> String {
    match after as i64 - before as i64 {
        0 => String::new(),
        change => format!("{change:+}"),
    }
}

/// Such as `1 skill` or `2 skills`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", number(count))
}

/// Such as `a, b, c and 9 more`.
pub fn some_of(names: &[impl Display]) -> String {
    let shown = if names.len() > MOST_NAMES {
        MOST_NAMES - 1
    } else {
        names.len()
    };
    let list = Vec::from_iter(names[..shown].iter().map(ToString::to_string)).join(", ");
    match names.len() - shown {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// Says that a name is none of the known ones, which may be hundreds.
pub fn unknown_name(kind: &str, name: &str, known: &[&str]) -> String {
    let (all, nearest) = (known.len(), similar::get_close_matches(name, known, 3, 0.5));
    let hint = match nearest.is_empty() {
        _ if known.is_empty() => "the manifest has none".to_owned(),
        _ if all <= MOST_KNOWN => format!("the names are: {}", known.join(", ")),
        false => format!("of {all} names, the nearest are: {}", nearest.join(", ")),
        true => format!("`promptfold search` finds one of the {all} by a few words"),
    };
    format!("no {kind} is named `{name}`; {hint}")
}

/// The start of a text, with an ellipsis if there is more.
pub fn shortened(text: &str, chars: usize) -> String {
    let start = first_chars(text, chars);
    [start, if start == text { "" } else { "…" }].concat()
}

/// Keeps the `most` rows with the largest keys, in their order, and gives the others beside them.
pub fn shortlist<T, K: Ord>(rows: Vec<T>, most: usize, key: impl Fn(&T) -> K) -> (Vec<T>, Vec<T>) {
    let mut rows = Vec::from_iter(rows.into_iter().enumerate());
    rows.sort_by_cached_key(|(_, row)| Reverse(key(row)));
    let others = rows.split_off(most.min(rows.len()));
    rows.sort_by_key(|&(place, _)| place);
    let unnumbered = |rows: Vec<(usize, T)>| rows.into_iter().map(|(_, row)| row).collect();
    (unnumbered(rows), unnumbered(others))
}

/// Line numbers, after the name of their file if a template includes it.
pub fn placed(file: Option<&str>, lines: impl ToString) -> String {
    let file = file.map(|file| promptfold_build::printable(file) + ":");
    file.unwrap_or_default() + &lines.to_string()
}
