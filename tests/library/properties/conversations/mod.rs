//! A simulated host takes random steps in any order, and an oracle reads only its transcript.

mod builds;
mod host;
mod oracle;
mod steps;

use host::Host;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use steps::{Step, Style, step};

use super::config;

/// The steps of a case, on average.
const STEPS: usize = 50;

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
