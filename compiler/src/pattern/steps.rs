//! Lays out a list of patterns as the steps and streams of one set.

use std::collections::BTreeMap;

use promptfold::private::{Form, Neighbor, Step};
use promptfold::private::{PatternId, PatternSet};

use super::alphabet::{Alphabet, Class};
use super::assertions::NEIGHBORS;
use super::parse::{Node, Pattern};

/// Each fork of shared steps takes a stack frame at run time. Past this many, the rest is not shared.
const MOST_FORKS: usize = 16;

/// The set of these patterns, whose ids count from 0 in this order.
pub(crate) fn compile<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> PatternSet {
    let mut choices = Vec::new();
    for (id, pattern) in (0..).zip(patterns) {
        let mut add = |nodes: &'a [Node], form| choices.push((nodes, Some((PatternId(id), form))));
        match &pattern.tidied {
            None => add(&pattern.typed, Form::Both),
            Some(tidied) => {
                add(&pattern.typed, Form::Typed);
                add(tidied, Form::Tidied);
            }
        }
    }
    if choices.is_empty() {
        return PatternSet::default();
    }
    let mut writer = Writer::default();
    choices.iter().for_each(|it| writer.find_assertions(it.0));
    writer.streams = (Neighbor::ALL.len() + writer.assertions.len()) as u32;
    choices.sort();
    writer.write_choices(&choices, 0);
    writer.finish()
}

/// What is left of a sequence, and the pattern that ends with it, if one does.
type Choice<'a> = (&'a [Node], Option<(PatternId, Form)>);

#[derive(Default)]
struct Writer<'a> {
    steps: Vec<Step>,
    assertions: Vec<u64>,
    /// With their streams.
    classes: BTreeMap<&'a Class, u32>,
    streams: u32,
}

impl<'a> Writer<'a> {
    fn find_assertions(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Assert(it) if !self.assertions.contains(it) => self.assertions.push(*it),
                Node::Either(choices) => choices.iter().for_each(|it| self.find_assertions(it)),
                Node::Repeat(body) => self.find_assertions(body),
                _ => {}
            }
        }
    }

    /// Writes sorted choices as a tree, so that a start that they share is searched for once.
    fn write_choices(&mut self, choices: &[Choice<'a>], forks: usize) {
        let [first, .., last] = choices else {
            for &(nodes, end) in choices {
                nodes.iter().for_each(|node| self.write(node));
                self.steps
                    .extend(end.map(|(id, form)| Step::Match(id, form)));
            }
            return;
        };
        let shared = first
            .0
            .iter()
            .zip(last.0)
            .take_while(|(a, b)| a == b)
            .count();
        first.0[..shared].iter().for_each(|node| self.write(node));
        let rests: Vec<Choice> = choices.iter().map(|it| (&it.0[shared..], it.1)).collect();
        let start_alike = |a: &Choice, b: &Choice| {
            forks < MOST_FORKS && !a.0.is_empty() && a.0.first() == b.0.first()
        };
        self.write_group(Step::Either, |writer| {
            for branch in rests.chunk_by(start_alike) {
                writer.write_group(Step::Branch, |it| it.write_choices(branch, forks + 1));
            }
        });
    }

    /// Writes some steps under a head that has their number.
    fn write_group(&mut self, head: impl Fn(u32) -> Step, body: impl FnOnce(&mut Self)) {
        let at = self.steps.len();
        self.steps.push(head(0));
        body(self);
        self.steps[at] = head((self.steps.len() - at - 1) as u32);
    }

    fn write(&mut self, node: &'a Node) {
        let step = match node {
            Node::One(class) => Step::One(self.stream_of(class)),
            Node::Run(class, most) => Step::Run(self.stream_of(class), *most),
            Node::Assert(positions) => {
                let earlier = self.assertions.iter().take_while(|it| *it != positions);
                Step::Assert((Neighbor::ALL.len() + earlier.count()) as u32)
            }
            Node::Either(choices) => {
                let mut choices: Vec<Choice> = choices.iter().map(|it| (&it[..], None)).collect();
                choices.sort();
                return self.write_choices(&choices, MOST_FORKS / 2);
            }
            Node::Repeat(body) => {
                let tried = self.streams;
                self.streams += 1;
                let write_body = |it: &mut Self| body.iter().for_each(|node| it.write(node));
                return self.write_group(|length| Step::Repeat(tried, length), write_body);
            }
        };
        self.steps.push(step);
    }

    fn stream_of(&mut self, class: &'a Class) -> u32 {
        *self.classes.entry(class).or_insert_with(|| {
            self.streams += 1;
            self.streams - 1
        })
    }

    fn finish(self) -> PatternSet {
        // Their tables are large, and only assertions read them.
        let neighbors = if self.assertions.is_empty() {
            &[][..]
        } else {
            &NEIGHBORS[..]
        };
        let classes = self.classes.iter().map(|(class, stream)| (*class, *stream));
        let alphabet = Alphabet::new(neighbors.iter().zip(0..).chain(classes));
        let (mut stream_lists, mut places) = (Vec::new(), BTreeMap::new());
        let place_of = |list: &'_ Vec<u32>| {
            *places.entry(list.clone()).or_insert_with(|| {
                let place = stream_lists.len() as u32;
                stream_lists.push(list.len() as u32);
                stream_lists.extend(list);
                place
            })
        };
        PatternSet {
            range_lists: alphabet.members.iter().map(place_of).collect(),
            range_starts: alphabet.starts.into(),
            stream_lists: stream_lists.into(),
            steps: self.steps.into(),
            streams: self.streams,
            assertions: self.assertions.into(),
        }
    }
}
