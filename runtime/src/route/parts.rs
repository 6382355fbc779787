//! Finds the parts of a query that may each be a request.

use std::ops::Range;

use crate::text::words::{Gap, Word, WordKind, Words};

/// Of a very long query, only this many words at each end are read.
const READ_WORDS: usize = 150;
/// A text of more words is taken to be a request with something pasted before or after it.
const LONG_WORDS: usize = 70;
/// A request beside pasted text is taken to have this many words.
const REQUEST_WORDS: Range<usize> = 3..25;
/// A half that no mark or conjunction sets off needs at least this many words.
const UNMARKED_WORDS: usize = 4;

/// Two runs of a query's words.
pub(super) type Parts = [Range<usize>; 2];

/// The first and the last sentence of a long text, one of which is likely the request.
#[inline]
pub(super) fn ends(words: &Words) -> Option<Parts> {
    let count = words.len();
    let length = |place: &dyn Fn(usize) -> usize| {
        let mut lengths = REQUEST_WORDS;
        let length = lengths.find(|&it| break_before(words, place(it)) == Break::Sentence);
        length.unwrap_or(REQUEST_WORDS.end)
    };
    (count > LONG_WORDS).then(|| [0..length(&|it| it), count - length(&|it| count - it)..count])
}

/// A short query, cut where a second request would most likely start.
pub(super) fn halves(words: &Words) -> Option<Parts> {
    let count = words.len();
    let cuts = (2..count.saturating_sub(1)).filter_map(|cut| {
        let shorter = cut.min(count - cut);
        let clearness = match break_before(words, cut) {
            Break::None if shorter < UNMARKED_WORDS => return None,
            Break::None => 1,
            Break::Clause => 4,
            Break::Sentence => 6,
        };
        Some((shorter * clearness, cut))
    });
    cuts.max().map(|(_, cut)| [0..cut, cut..count])
}

/// The runs of a query's words that are read, so that the time is bounded.
pub(super) fn read_runs(words: &Words) -> Parts {
    let head = words.len().min(READ_WORDS);
    [
        0..head,
        words.len().saturating_sub(READ_WORDS).max(head)..words.len(),
    ]
}

#[derive(PartialEq, Eq)]
enum Break {
    None,
    Clause,
    Sentence,
}

fn break_before(words: &Words, at: usize) -> Break {
    let (Some(last), Some(next)) = (words.get(at - 1), words.get(at)) else {
        return Break::None;
    };
    let is_apart = next.gap != Gap::None || next.kind != WordKind::Spaced;
    match last.text {
        _ if next.gap == Gap::Line => Break::Sentence,
        "." | "?" | "!" | "。" | ";" | ":" if is_apart => Break::Sentence,
        "," if is_apart => Break::Clause,
        _ if is_conjunction(words, at, next) => Break::Clause,
        _ => Break::None,
    }
}

fn is_conjunction(words: &Words, at: usize, word: Word) -> bool {
    match word.kind {
        WordKind::Spaced => matches!(word.text, "and" | "then" | "also" | "plus" | "but"),
        _ => matches!(
            words.joined(at..at + 2),
            "然后" | "还有" | "另外" | "顺便" | "并且" | "同时" | "而且"
        ),
    }
}
