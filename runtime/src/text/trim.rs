//! Where an oversized item may be cut.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// Follows what is left of a trimmed item.
pub const MARKER: &str = "\n\n[… truncated]";

/// Words whose full stop seldom ends a sentence.
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "vs", "cf", "mr", "mrs", "ms", "dr"];

/// Gives the places at which a text may be cut: the better kind first, each kind in order.
pub type Cuts = fn(&str) -> [Vec<usize>; 2];

/// The ends of paragraphs, then those of sentences. None is inside a code fence.
pub fn paragraphs(text: &str) -> [Vec<usize>; 2] {
    // CommonMark takes what follows a tag for HTML, and would miss a fence there.
    let markdown = text.replace('<', "x");
    let is_fence = |event: &Event| {
        matches!(
            event,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
        )
    };
    let events = Parser::new(&markdown).into_offset_iter();
    let fences: Vec<_> = events
        .filter(|event| is_fence(&event.0))
        .map(|event| event.1)
        .collect();
    [paragraph_ends(text), sentence_ends(text)].map(|mut ends| {
        ends.retain(|&end| {
            let next = fences.partition_point(|fence| fence.end <= end);
            fences.get(next).is_none_or(|fence| end <= fence.start)
        });
        ends
    })
}

/// Each line, with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |offset, line| {
        Some((std::mem::replace(offset, *offset + line.len()), line))
    })
}

/// The end of every paragraph but the last.
fn paragraph_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut open_end = None;
    for (start, line) in lines(text) {
        match line.trim_end().len() {
            0 => ends.extend(open_end.take()),
            length => open_end = Some(start + length),
        }
    }
    ends
}

/// The end of every sentence but the last.
fn sentence_ends(text: &str) -> Vec<usize> {
    let is_closer = |c| "\"')]”’」』）.!?。！？".contains(c);
    let mut ends = Vec::new();
    for (start, line) in lines(text) {
        let mut passed = 0;
        for (at, stop) in line.match_indices(['.', '!', '?', '。', '！', '？', '।']) {
            if at < passed {
                continue;
            }
            let rest = line[at + stop.len()..].trim_start_matches(is_closer);
            passed = line.len() - rest.len();
            let ends_sentence = !stop.is_ascii()
                || (rest.starts_with(char::is_whitespace)
                    && (stop != "." || !is_label(&line[..at])));
            if ends_sentence && start + passed < text.len() {
                ends.push(start + passed);
            }
        }
    }
    ends
}

/// Whether a full stop after this start of a line belongs to an abbreviation or a list number.
fn is_label(before: &str) -> bool {
    let word = before.rsplit([' ', '\t', '(']).next().unwrap_or(before);
    ABBREVIATIONS.iter().any(|a| a.eq_ignore_ascii_case(word))
        || (word.bytes().all(|b| b.is_ascii_digit())
            && before.trim_end_matches(word).trim_end().is_empty())
}
