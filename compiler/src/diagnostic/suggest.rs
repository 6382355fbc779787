//! What the author probably meant.

use std::collections::BTreeSet;

use promptfold::private::normalize;

use crate::file::File;

/// Below this similarity a name is no longer a likely typo.
const LIKELY: f64 = 0.5;
const LISTED_NAMES: usize = 20;
/// Longer text is compared by its start.
const COMPARED_CHARS: usize = 80;
const CANDIDATE_LINES: usize = 40;

fn start_of(text: &str, chars: usize) -> String {
    text.trim()
        .chars()
        .take(chars)
        .flat_map(char::to_lowercase)
        .collect()
}

pub(crate) fn similarity(a: &str, b: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(
        &start_of(a, COMPARED_CHARS),
        &start_of(b, COMPARED_CHARS),
    )
}

pub(crate) fn nearest_name<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let scored = known.map(|other| (similarity(name, other), other));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best.0 >= LIKELY).then_some(best.1)
}

/// The near name if there is one, else the names to choose from.
pub(crate) fn name_help<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect();
    if let Some(near) = nearest_name(name, known.iter().copied()) {
        return format!("did you mean `{near}`?");
    }
    match known.len() {
        0 => "there are none; define it first".to_owned(),
        count if count <= LISTED_NAMES => format!("choose from: {}", known.join(", ")),
        _ => format!("choose from: {}, …", known[..LISTED_NAMES].join(", ")),
    }
}

/// The label on the nearest text. It names a difference that is hard to see.
pub(crate) fn nearness(what: &str, found: &str, wanted: &str) -> String {
    match normalize(found).contains(&normalize(wanted)) && !found.contains(wanted) {
        true => format!("the nearest {what}, which differs in case, spacing or Unicode form"),
        false => format!("the nearest {what}"),
    }
}

fn pairs(text: &str) -> impl Iterator<Item = (char, char)> {
    text.chars().zip(text.chars().skip(1))
}

/// The one or two lines that look most like `text`, best first.
pub(crate) fn nearest_lines(
    file: &File,
    text: &str,
    is_taken: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let text = start_of(text, COMPARED_CHARS);
    let wanted: BTreeSet<_> = pairs(&text).collect();
    let share = |line: usize| {
        let line = file.line(line).to_lowercase();
        let shared: BTreeSet<_> = pairs(&line).filter(|pair| wanted.contains(pair)).collect();
        shared.len() as f64 / wanted.len().max(1) as f64
    };
    let lines = (0..file.line_count()).filter(|&line| !is_taken(line));
    let mut scored: Vec<(f64, usize)> = lines.map(|line| (share(line), line)).collect();
    scored.retain(|line| line.0 > 0.0);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.truncate(CANDIDATE_LINES);
    // An anchor is most often the start of its line, while a long line shares pairs by chance.
    for (score, line) in &mut scored {
        let line = file.line(*line).trim_start_matches(['#', ' ']);
        let start = start_of(line, text.chars().count());
        *score += similarity(text.trim_start_matches(['#', ' ']), &start);
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = scored.first().map_or(0.0, |line| line.0);
    let close = scored.iter().take(2).filter(|line| line.0 >= best * 0.85);
    close.map(|line| line.1).collect()
}
