//! Seeded properties on random input. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or a
//! different run of them, which is how the project fuzzes.

mod conversations;
mod cuts;
mod damage;
mod matching;
mod patterns;
mod rendering;
mod templates;
mod tokenizers;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn config(cases: u32) -> ProptestConfig {
    let from_environment = ProptestConfig::default();
    let is_set = |name| std::env::var_os(name).is_some();
    ProptestConfig {
        cases: if is_set("PROPTEST_CASES") {
            from_environment.cases
        } else {
            cases
        },
        rng_seed: if is_set("PROPTEST_RNG_SEED") {
            from_environment.rng_seed
        } else {
            RngSeed::Fixed(1)
        },
        failure_persistence: None,
        ..from_environment
    }
}

/// Up to `most` of these atoms, strung together.
fn text_of(atoms: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(atoms), 0..=most).prop_map(|atoms| atoms.concat())
}
