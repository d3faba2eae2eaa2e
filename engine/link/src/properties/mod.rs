//! Rules that must hold for any input, tried on generated ones.

mod grabs;
mod list_sizes;
mod replay;
mod seating;
mod slots;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no files left behind.
fn seeded(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(1);
    Config { cases, rng_seed, failure_persistence: None, ..Config::default() }
}
