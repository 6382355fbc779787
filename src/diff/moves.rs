//! Lines that are in both revisions, but in different parts.
//!
//! It makes no difference whether the text was moved or the cut was.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use promptfold::{Kind, Origin};
use promptfold_build::Compiled;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::parts::{Ids, PartId, PartKind};
use crate::words::placed;

/// Past this the alignment is coarser, which can only mistake one copy of a line for another.
const ALIGNING_TIME: Duration = Duration::from_secs(5);

/// Neighbouring lines that went the same way.
#[derive(Serialize)]
pub struct Move<'a> {
    from: String,
    from_kind: PartKind,
    to: String,
    to_kind: PartKind,
    pub lines: Vec<Line<'a>>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Line<'a> {
    /// In the working tree, from 1. `None` in a guide that has its own file.
    pub line: Option<usize>,
    /// For a template, the included file that the line is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<&'a str>,
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Owned<'a> {
    owner: &'a PartId,
    text: &'a str,
}

/// The lines that are not blank: the prompt file's, then those of the guides that have their own
/// file and differ in the other revision.
fn lines<'a>(compiled: &'a Compiled, other: &Compiled) -> Vec<(PartId, Line<'a>)> {
    let ids = Ids::of(compiled);
    let owners = ids.line_owners(compiled).into_iter().enumerate();
    let mut lines = Vec::from_iter(owners.map(|(number, owner)| {
        let ((file, line), text) = (compiled.place(number), compiled.source().line(number));
        (
            owner,
            Line {
                line: Some(line),
                file,
                text,
            },
        )
    }));
    let other = other.prompt();
    let others = other.guides().filter(|it| it.origin != Origin::Source);
    let others: HashMap<_, _> = others.map(|guide| (guide.name, guide.text)).collect();
    for guide in compiled.prompt().guides() {
        if guide.origin != Origin::Source && others.get(guide.name) != Some(&guide.text) {
            let owner = ids.get(Kind::Guide, guide.name);
            let own = guide.text.lines().map(|text| Line {
                line: None,
                file: None,
                text,
            });
            lines.extend(own.map(|line| (owner.clone(), line)));
        }
    }
    lines.retain(|(_, line)| !line.text.trim().is_empty());
    lines
}

fn owned<'a>(lines: &'a [(PartId, Line)]) -> Vec<Owned<'a>> {
    let owned = lines.iter().map(|(owner, line)| Owned {
        owner,
        text: line.text.trim(),
    });
    owned.collect()
}

pub fn between<'a>(old: &Compiled, new: &'a Compiled) -> Vec<Move<'a>> {
    let (old_lines, new_lines) = (lines(old, new), lines(new, old));
    let (before, after) = (owned(&old_lines), owned(&new_lines));
    let (left, arrived) = unmatched(&before, &after);
    let mut former_owners = HashMap::<&str, VecDeque<&PartId>>::new();
    for line in left {
        former_owners
            .entry(line.text)
            .or_default()
            .push_back(line.owner);
    }

    let mut moves = Vec::<Move>::new();
    let mut next = None;
    for place in arrived {
        let Owned { owner: to, text } = after[place];
        let from = former_owners.get_mut(text).and_then(VecDeque::pop_front);
        // Skills are other people's, and share many stock lines.
        let Some(from) = from.filter(|from| [from.kind, to.kind] != [PartKind::Skill; 2]) else {
            continue;
        };
        let line = new_lines[place].1;
        match moves.last_mut() {
            Some(last) if next == Some((place, from, to)) => last.lines.push(line),
            _ => moves.push(Move {
                from: from.name.clone(),
                from_kind: from.kind,
                to: to.name.clone(),
                to_kind: to.kind,
                lines: vec![line],
            }),
        }
        next = Some((place + 1, from, to));
    }
    // A fence or a rule that one part lost and another gained is a coincidence.
    let has_words = |line: &Line| line.text.chars().any(char::is_alphanumeric);
    moves.retain(|moved| moved.lines.iter().any(has_words));
    moves
}

/// The lines that a part lost, and the places in `after` of those that a part gained.
fn unmatched<'a>(before: &[Owned<'a>], after: &[Owned<'a>]) -> (Vec<Owned<'a>>, Vec<usize>) {
    let deadline = Some(Instant::now() + ALIGNING_TIME);
    let (mut left, mut arrived) = (Vec::new(), Vec::new());
    for edit in capture_diff_slices_deadline(Algorithm::Patience, before, after, deadline) {
        if edit.tag() != DiffTag::Equal {
            left.extend_from_slice(&before[edit.old_range()]);
            arrived.extend(edit.new_range());
        }
    }
    // A line that only changed its place within a part is on both lists.
    let mut unpaired = HashMap::<Owned, usize>::new();
    for &line in &left {
        *unpaired.entry(line).or_default() += 1;
    }
    let mut take = |line: &Owned<'a>| {
        let count = unpaired.get_mut(line).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    };
    arrived.retain(|&place| !take(&after[place]));
    left.retain(take);
    (left, arrived)
}

impl Move<'_> {
    /// The part that had the lines, and the one that has them.
    pub fn owners(&self) -> [PartId; 2] {
        [
            PartId::new(self.from_kind, &self.from),
            PartId::new(self.to_kind, &self.to),
        ]
    }

    /// Such as `lines 3-7`.
    pub fn place(&self) -> String {
        let numbers = Vec::from_iter(
            self.lines
                .iter()
                .filter_map(|it| Some(placed(it.file, it.line?))),
        );
        match numbers.as_slice() {
            [first, .., last] => format!("lines {first}-{last}"),
            [only] => format!("line {only}"),
            [] => "in its own file".to_owned(),
        }
    }
}
