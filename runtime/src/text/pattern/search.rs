//! Takes a set's steps over a text, block by block.

use std::ops::Range;

use super::bits::Bits;
use super::program::{Form, Neighbor, PatternId, PatternSet, Step};
use crate::sort::sort_by_key;

/// The working memory of a search in blocks of this many 64-bit words.
#[derive(Default)]
pub(super) struct Search<const WORDS: usize> {
    streams: Vec<Bits<WORDS>>,
    /// The steps that partial matches were in when the last block ended, each with its reach, and
    /// the first step last.
    carried: Vec<(usize, u32)>,
    /// The same for the end of this block, in no order.
    carrying: Vec<(usize, u32)>,
    /// By pattern, up to the last that matched.
    has_matched: Vec<bool>,
}

impl<const WORDS: usize> Search<WORDS> {
    /// Calls `found` with each pattern that matches either form of a text.
    pub fn find(
        &mut self,
        set: &PatternSet,
        [typed, tidied]: [&str; 2],
        found: &mut dyn FnMut(PatternId),
    ) {
        if typed == tidied {
            self.read(set, typed, Form::Both);
        } else {
            self.read(set, typed, Form::Typed);
            self.read(set, tidied, Form::Tidied);
        }
        for (id, has_matched) in (0..).zip(self.has_matched.drain(..)) {
            if has_matched {
                found(PatternId(id));
            }
        }
    }

    /// Notes the patterns that match one form of the text.
    fn read(&mut self, set: &PatternSet, text: &str, form: Form) {
        let (mut chars, mut previous) = (text.chars(), Neighbor::Edge);
        loop {
            self.streams.clear();
            self.streams.resize(set.streams as usize, Bits::NONE);
            let mut length = 0;
            let streams = self.streams.as_mut_slice();
            for c in chars.by_ref().take(Bits::<WORDS>::BLOCK) {
                for &stream in set.streams_of(c) {
                    streams[stream as usize].insert(length);
                }
                length += 1;
            }
            if length < Bits::<WORDS>::BLOCK {
                self.streams[Neighbor::Edge as usize].insert(length);
            }
            self.find_assertions(set, &mut previous);
            // A match may start anywhere, even at the end of the text.
            self.take(
                &set.steps,
                0..set.steps.len(),
                Bits::below(length + 1),
                form,
            );
            if length < Bits::<WORDS>::BLOCK {
                return;
            }
            // A step that is repeated can carry twice, and the longer reach covers the other.
            sort_by_key(&mut self.carrying, |&carry| carry);
            self.carried.extend(self.carrying.drain(..).rev());
            self.carried.dedup_by_key(|carry| carry.0);
        }
    }

    /// Fills the assertions' streams. `previous` is what stands before the block, and then what ends it.
    fn find_assertions(&mut self, set: &PatternSet, previous: &mut Neighbor) {
        let (neighbors, assertions) = self.streams.split_at_mut(Neighbor::ALL.len());
        let first = *previous;
        let is_present = Neighbor::ALL.map(|neighbor| !neighbors[neighbor as usize].is_empty());
        for before in Neighbor::ALL {
            if !is_present[before as usize] && before != first {
                continue;
            }
            let follows = neighbors[before as usize].advance(before == first);
            if neighbors[before as usize].has_last() {
                *previous = before;
            }
            for after in Neighbor::ALL
                .into_iter()
                .filter(|&it| is_present[it as usize])
            {
                let between = follows & neighbors[after as usize];
                for (pairs, stream) in set.assertions.iter().zip(&mut *assertions) {
                    if pairs & Neighbor::pair(before, after) != 0 {
                        *stream = *stream | between;
                    }
                }
            }
        }
    }

    /// Takes a sequence of steps from some positions, and returns those that it reaches.
    fn take(
        &mut self,
        all: &[Step],
        steps: Range<usize>,
        mut at: Bits<WORDS>,
        form: Form,
    ) -> Bits<WORDS> {
        let mut next = steps.start;
        while next < steps.end && (!at.is_empty() || self.has_carry_before(steps.end)) {
            let step = next;
            next += 1;
            match all[step] {
                Step::One(class) => {
                    let passed = at & self.streams[class as usize];
                    at = passed.advance(self.take_carry(step) > 0);
                    self.carry(step, passed.has_last().into());
                }
                Step::Run(class, most) => {
                    let mut reach = self.take_carry(step);
                    at = at.run(&self.streams[class as usize], most, &mut reach);
                    self.carry(step, reach);
                }
                Step::Assert(stream) => at = at & self.streams[stream as usize],
                Step::Either(length) => {
                    let (end, from) = (
                        next + length as usize,
                        std::mem::replace(&mut at, Bits::NONE),
                    );
                    while let Some(&Step::Branch(length)) = all[..end].get(next) {
                        let branch = next + 1..next + 1 + length as usize;
                        next = branch.end;
                        if self.can_enter(&all[branch.clone()], from)
                            || self.has_carry_before(branch.end)
                        {
                            at = at | self.take(all, branch, from, form);
                        }
                    }
                }
                Step::Repeat(tried, length) => {
                    let body = next..next + length as usize;
                    next = body.end;
                    at = self.repeat(all, body, tried as usize, at, form);
                }
                Step::Match(PatternId(id), wanted) => {
                    let is_wanted = wanted == form || wanted == Form::Both || form == Form::Both;
                    if is_wanted && !at.is_empty() {
                        let length = self.has_matched.len().max(id as usize + 1);
                        self.has_matched.resize(length, false);
                        self.has_matched[id as usize] = true;
                    }
                }
                Step::Branch(_) => {}
            }
        }
        at
    }

    /// No position is tried twice, which keeps the time linear when repeats are nested.
    fn repeat(
        &mut self,
        all: &[Step],
        body: Range<usize>,
        tried: usize,
        from: Bits<WORDS>,
        form: Form,
    ) -> Bits<WORDS> {
        let (mut reached, mut new) = (Bits::NONE, from & !self.streams[tried]);
        loop {
            reached = reached | new;
            self.streams[tried] = self.streams[tried] | new;
            new = self.take(all, body.clone(), new, form) & !self.streams[tried];
            if new.is_empty() {
                return reached;
            }
        }
    }

    /// Most branches fail on their first character, and this spares them a call.
    #[inline]
    fn can_enter(&self, branch: &[Step], from: Bits<WORDS>) -> bool {
        match branch.first() {
            Some(&Step::One(class)) => !(from & self.streams[class as usize]).is_empty(),
            _ => true,
        }
    }

    #[inline]
    fn has_carry_before(&self, step: usize) -> bool {
        self.carried.last().is_some_and(|carry| carry.0 < step)
    }

    #[inline]
    fn take_carry(&mut self, step: usize) -> u32 {
        let carry = self.carried.pop_if(|carry| carry.0 == step);
        carry.map_or(0, |carry| carry.1)
    }

    #[inline]
    fn carry(&mut self, step: usize, reach: u32) {
        if reach > 0 {
            self.carrying.push((step, reach));
        }
    }
}
