//! What a host can do next, drawn at random.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::builds;

/// How a host tells the conversation what the model has seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    SyncText,
    SyncJson,
    Commit,
}

/// Keeps this many bytes of the start and of the end of a message.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub head: usize,
    pub tail: usize,
}

#[derive(Clone, Debug)]
pub enum Step {
    Turn {
        words: Vec<&'static str>,
        mode: Option<(&'static str, bool)>,
        lists: [Option<Vec<usize>>; 2],
        /// The unanswered messages are taken back first, as after a failure.
        withdraws: bool,
    },
    Answer,
    Calls(Vec<&'static str>, Option<Cut>),
    Load(&'static str, Option<Cut>),
    Owed,
    Withdraw,
    /// Cuts a message, or removes it.
    Prune(usize, Option<Cut>),
    /// Summarises all but this many messages.
    Compact(usize),
    /// A user copies the delimiter, a guide's title and a notice.
    Forge(&'static str),
    Resume {
        build: usize,
        value: Option<usize>,
        mode: Option<&'static str>,
        list: Option<Vec<usize>>,
    },
}

impl Cut {
    pub fn apply(self, text: String) -> String {
        match text
            .len()
            .checked_sub(self.tail)
            .filter(|&tail| tail > self.head)
        {
            Some(tail) => format!("{}\n\n[cut]\n\n{}", &text[..self.head], &text[tail..]),
            None => text,
        }
    }
}

fn cut() -> impl Strategy<Value = Option<Cut>> {
    option::weighted(
        0.3,
        (0..400_usize, 0..200_usize).prop_map(|(head, tail)| Cut { head, tail }),
    )
}

pub fn step() -> impl Strategy<Value = Step> {
    let list = || option::weighted(0.3, vec(0..4_usize, 0..3));
    let mode = option::weighted(0.3, (select(&builds::MODES[..]), any::<bool>()));
    let turn = (
        vec(select(&builds::WORDS[..]), 0..3),
        mode.clone(),
        [list(), list()],
        any::<bool>(),
    );
    let resume = (0..builds::COUNT, option::of(0..3_usize), mode, list());
    prop_oneof![
        5 => turn.prop_map(|(words, mode, lists, withdraws)| Step::Turn { words, mode, lists, withdraws }),
        6 => Just(Step::Answer),
        5 => (vec(select(&builds::TOOLS[..]), 1..3), cut()).prop_map(|(tools, cut)| Step::Calls(tools, cut)),
        2 => (select(&builds::LOADS[..]), cut()).prop_map(|(name, cut)| Step::Load(name, cut)),
        2 => Just(Step::Owed),
        1 => Just(Step::Withdraw),
        2 => (any::<usize>(), cut()).prop_map(|(message, cut)| Step::Prune(message, cut)),
        1 => (0..4_usize).prop_map(Step::Compact),
        1 => select(&builds::WORDS[..]).prop_map(Step::Forge),
        2 => resume.prop_map(|(build, value, mode, list)| Step::Resume { build, value, mode: mode.map(|mode| mode.0), list }),
    ]
}
