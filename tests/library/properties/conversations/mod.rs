//! A simulated host takes random steps in any order, and an oracle reads only its transcript.

mod builds;
mod host;
mod oracle;

use host::{Cut, Host, Step, Style};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::config;

/// The steps of a case, on average.
const STEPS: usize = 50;

fn cut() -> impl Strategy<Value = Option<Cut>> {
    option::weighted(
        0.3,
        (0..400_usize, 0..200_usize).prop_map(|(head, tail)| Cut { head, tail }),
    )
}

fn step() -> impl Strategy<Value = Step> {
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

fn play(style: Style, starts_in_mode: bool, steps: Vec<Step>, last_tool: &'static str) {
    let mut host = Host::new(style, starts_in_mode);
    steps.into_iter().for_each(|step| host.take(step));
    host.insist_on(last_tool);
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_host_that_syncs_is_safe_frugal_and_never_stuck(
        style in select(&[Style::SyncText, Style::SyncJson][..]),
        starts_in_mode in any::<bool>(),
        steps in vec(step(), 0..=2 * STEPS),
        tool in select(&builds::TOOLS[..]),
    ) {
        play(style, starts_in_mode, steps, tool);
    }

    #[test]
    fn a_host_that_commits_is_safe_frugal_and_never_stuck(
        starts_in_mode in any::<bool>(),
        steps in vec(step(), 0..=2 * STEPS),
        tool in select(&builds::TOOLS[..]),
    ) {
        play(Style::Commit, starts_in_mode, steps, tool);
    }
}
