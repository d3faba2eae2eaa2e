//! Whole seeds under the checker.

use std::collections::BTreeSet;

use padlink_sim::drpc::{RarePath, Run};

#[test]
fn the_first_seeds_pass_and_reach_every_rare_path() {
    let mut reached = BTreeSet::new();
    for seed in 0..40 {
        let run = Run::of(seed);
        assert_eq!(run.violation, None, "replay: padlink-sim drpc --seed {seed}");
        reached.extend(run.reached);
    }
    assert_eq!(reached, RarePath::ALL.into());
}

#[test]
fn a_seed_decides_everything() {
    let [first, again, other] = [3, 3, 4].map(Run::of);
    assert_eq!(first, again);
    assert_ne!(first.trace_digest, other.trace_digest);
}
