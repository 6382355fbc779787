//! Cuts Unicode into the ranges that some character classes tell apart.

use regex_syntax::hir::ClassUnicode;

/// A character class, as sorted and inclusive ranges.
pub(super) type Class = Vec<(u32, u32)>;

pub(super) fn class_of(class: &ClassUnicode) -> Class {
    let ranges = class.ranges().iter();
    ranges
        .map(|it| (it.start().into(), it.end().into()))
        .collect()
}

/// Ranges that cover all characters. Each ASCII character has its own.
pub(super) struct Alphabet {
    pub starts: Vec<u32>,
    /// For each range, the numbers of the classes that it is in.
    pub members: Vec<Vec<u32>>,
}

impl Alphabet {
    pub fn new<'a>(classes: impl Iterator<Item = (&'a Class, u32)> + Clone) -> Self {
        let ranges = classes.clone().flat_map(|class| class.0);
        let edges = ranges.flat_map(|&(first, last)| [first, last + 1]);
        let mut starts: Vec<u32> = (0..=0x80).chain(edges).collect();
        starts.sort();
        starts.dedup();
        let members = vec![Vec::new(); starts.len()];
        let mut alphabet = Self { starts, members };
        for (class, number) in classes {
            for &range in class {
                for index in alphabet.overlapping(range) {
                    alphabet.members[index].push(number);
                }
            }
        }
        alphabet
    }

    /// The indices of the ranges that share a character with this one.
    pub fn overlapping(&self, (first, last): (u32, u32)) -> std::ops::Range<usize> {
        let after = |c| self.starts.partition_point(|&start| start <= c);
        after(first) - 1..after(last)
    }
}
