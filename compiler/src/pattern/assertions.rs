//! Where `^`, `$` and `\b` hold, and whether a pattern asks for what no text can give.
//!
//! A position is known by its two neighbours, and a `u64` is a set of such pairs.

use std::sync::LazyLock;

use promptfold::private::Neighbor;
use promptfold::private::UNSPACED;
use regex_syntax::hir::{self, ClassUnicode, ClassUnicodeRange, HirKind, Look};

use super::alphabet::{Alphabet, Class, class_of};

/// The characters of each [`Neighbor`], in their order.
pub(super) static NEIGHBORS: LazyLock<[Class; 7]> = LazyLock::new(|| {
    let class = |pattern| match regex_syntax::parse(pattern).map(hir::Hir::into_kind) {
        Ok(HirKind::Class(hir::Class::Unicode(class))) => class,
        _ => unreachable!("{pattern} is a class"),
    };
    let scripts = UNSPACED.map(|(first, last, _)| ClassUnicodeRange::new(first, last));
    let (mut spaced, mut unspaced) = (class(r"[\w--[:ascii:]]"), ClassUnicode::new(scripts));
    unspaced.intersect(&spaced);
    spaced.difference(&unspaced);
    Neighbor::ALL.map(|neighbor| match neighbor {
        Neighbor::Edge => Vec::new(),
        Neighbor::LineFeed => vec![(0xA, 0xA)],
        Neighbor::Return => vec![(0xD, 0xD)],
        Neighbor::AsciiWord => class_of(&class("[[:word:]]")),
        Neighbor::SpacedWord => class_of(&spaced),
        Neighbor::UnspacedWord => class_of(&unspaced),
        Neighbor::Other => class_of(&class(r"[^\w\n\r]")),
    })
});

/// The positions at which an assertion holds.
///
/// That is as in the regex crate, except that a word also ends where a spaced script meets an
/// unspaced one, so that `\bgit\b` finds "用git提交".
pub(super) fn positions(look: Look) -> u64 {
    use Neighbor::{AsciiWord, Edge, LineFeed, Return, SpacedWord, UnspacedWord};
    let is_word = |it| matches!(it, AsciiWord | SpacedWord | UnspacedWord);
    pairs(|before, after| {
        let (ascii_before, ascii_after) = (before == AsciiWord, after == AsciiWord);
        let (word_before, word_after) = (is_word(before), is_word(after));
        let is_seam =
            word_before && word_after && (before == UnspacedWord) != (after == UnspacedWord);
        let is_crlf = (before, after) == (Return, LineFeed);
        match look {
            Look::Start => before == Edge,
            Look::End => after == Edge,
            Look::StartLF => matches!(before, Edge | LineFeed),
            Look::EndLF => matches!(after, Edge | LineFeed),
            Look::StartCRLF => matches!(before, Edge | LineFeed | Return) && !is_crlf,
            Look::EndCRLF => matches!(after, Edge | LineFeed | Return) && !is_crlf,
            Look::WordAscii => ascii_before != ascii_after,
            Look::WordAsciiNegate => ascii_before == ascii_after,
            Look::WordStartAscii => !ascii_before && ascii_after,
            Look::WordEndAscii => ascii_before && !ascii_after,
            Look::WordStartHalfAscii => !ascii_before,
            Look::WordEndHalfAscii => !ascii_after,
            Look::WordUnicode => word_before != word_after || is_seam,
            Look::WordUnicodeNegate => word_before == word_after,
            Look::WordStartUnicode => !word_before && word_after || is_seam,
            Look::WordEndUnicode => word_before && !word_after || is_seam,
            Look::WordStartHalfUnicode => !word_before || is_seam,
            Look::WordEndHalfUnicode => !word_after || is_seam,
        }
    })
}

fn pairs(holds: impl Fn(Neighbor, Neighbor) -> bool) -> u64 {
    let mut pairs = 0;
    for before in Neighbor::ALL {
        for after in Neighbor::ALL {
            if holds(before, after) {
                pairs |= Neighbor::pair(before, after);
            }
        }
    }
    pairs
}

/// The positions that one character of a class leads to from some others.
pub(super) fn after_one(class: &Class, from: u64) -> u64 {
    static KINDS: LazyLock<Alphabet> = LazyLock::new(|| Alphabet::new(NEIGHBORS.iter().zip(0..)));
    let mut is_in_class = [false; Neighbor::ALL.len()];
    for &range in class {
        for &kind in KINDS.members[KINDS.overlapping(range)].iter().flatten() {
            is_in_class[kind as usize] = true;
        }
    }
    let can_be_next = |next| {
        let mut befores = Neighbor::ALL.into_iter();
        befores.any(|before| from & Neighbor::pair(before, next) != 0)
    };
    let can_be_read = Neighbor::ALL.map(|it| is_in_class[it as usize] && can_be_next(it));
    pairs(|before, _| can_be_read[before as usize])
}
