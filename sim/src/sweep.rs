//! Many seeds at once, and the search for the few faults behind a failure.

use std::num::NonZero;
use std::ops::Range;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use crate::checkers::{Judged, Violation};
use crate::coverage::Coverage;
use crate::plan::Plan;
use crate::run::Outcome;

/// The results of a range of seeds.
pub struct Sweep {
    /// How many have been run.
    pub runs: u64,
    /// Their simulated time, in all.
    pub simulated: Duration,
    /// The rare paths that they reached.
    pub coverage: Coverage,
    /// The obligations that the checkers judged in them.
    pub judged: Judged,
    /// The seeds that failed, lowest first.
    pub failures: Vec<(u64, Violation)>,
}

impl Sweep {
    /// Runs `seeds` on every core, until they are done or `most_failures` have failed. `progress`
    /// is called after each.
    pub fn run(seeds: Range<u64>, most_failures: usize, progress: impl Fn(&Self) + Sync) -> Self {
        let empty = Self {
            runs: 0,
            simulated: Duration::ZERO,
            coverage: Coverage::NONE,
            judged: Judged::NONE,
            failures: vec![],
        };
        let seeds = Mutex::new(seeds);
        let sweep = Mutex::new(empty);
        let next = || seeds.lock().next().filter(|_| sweep.lock().failures.len() < most_failures);
        let work = || {
            while let Some(seed) = next() {
                let Outcome { trace, violation, length, judged, .. } =
                    Outcome::of(&Plan::from_seed(seed));
                let coverage = Coverage::of(&trace);
                let mut sweep = sweep.lock();
                sweep.runs += 1;
                sweep.simulated += length;
                sweep.coverage.add(&coverage);
                sweep.judged.add(&judged);
                sweep.failures.extend(violation.map(|violation| (seed, violation)));
                progress(&sweep);
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            for _ in 0..cores {
                scope.spawn(work);
            }
        });
        let mut sweep = sweep.into_inner();
        sweep.failures.sort_by_key(|&(seed, _)| seed);
        sweep
    }

    /// Whether every seed passed and, if they were enough, every rare path was reached and every
    /// obligation judged often enough.
    pub fn is_ok(&self) -> bool {
        let complete =
            self.coverage.missed().is_empty() && self.judged.too_rare(self.runs).is_empty();
        self.failures.is_empty() && (complete || self.runs < Coverage::COMPLETE_FROM)
    }
}

/// Leaves faults out of a failing plan until every one that remains is needed to break `promise`.
pub fn shrink(plan: Plan, promise: &str) -> Plan {
    shrink_while(plan, |plan| Outcome::of(plan).violation.is_some_and(|it| it.promise == promise))
}

fn shrink_while(mut plan: Plan, fails: impl Fn(&Plan) -> bool) -> Plan {
    loop {
        let without = |index| {
            let mut smaller = plan.clone();
            smaller.faults.remove(index);
            smaller
        };
        match (0..plan.faults.len()).rev().map(without).find(&fails) {
            Some(smaller) => plan = smaller,
            None => return plan,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_just_the_faults_that_are_needed() {
        let plan = (0..).map(Plan::from_seed).find(|plan| plan.faults.len() > 6).unwrap();
        let numbers = |plan: &Plan| plan.faults.iter().map(|it| it.number).collect::<Vec<_>>();
        let shrunk = shrink_while(plan, |plan| [2, 5].iter().all(|it| numbers(plan).contains(it)));
        assert_eq!(numbers(&shrunk), [2, 5]);
    }

    #[test]
    fn a_fault_that_is_needed_only_while_another_is_there_goes_too() {
        let plan = (0..).map(Plan::from_seed).find(|plan| plan.faults.len() > 6).unwrap();
        let has = |plan: &Plan, number| plan.faults.iter().any(|it| it.number == number);
        // One pass in either direction would keep fault 1 or fault 5.
        let fails = |plan: &Plan| {
            has(plan, 3) && (has(plan, 5) || !has(plan, 0)) && (has(plan, 1) || !has(plan, 6))
        };
        let shrunk = shrink_while(plan, fails);
        assert_eq!(shrunk.faults.iter().map(|it| it.number).collect::<Vec<_>>(), [3]);
    }

    #[test]
    fn a_long_sweep_fails_if_an_obligation_was_judged_too_rarely() {
        let sweep = |runs, judged| Sweep {
            runs,
            simulated: Duration::ZERO,
            coverage: Coverage::ALL,
            judged,
            failures: vec![],
        };
        let runs = Coverage::COMPLETE_FROM;
        assert!(sweep(runs, Judged::at_floors(runs)).is_ok());
        assert!(!sweep(runs, Judged::at_floors(runs - 1)).is_ok());
        assert!(sweep(runs - 1, Judged::NONE).is_ok());
        assert_eq!(Judged::NONE.too_rare(runs).len(), Judged::NONE.counts().count());
    }

    #[test]
    fn a_short_sweep_reports_the_paths_that_it_missed() {
        let mut sweep = Sweep::run(0..1, 1, |_| ());
        assert_eq!((sweep.runs, sweep.failures.len()), (1, 0));
        assert!((1..Coverage::NONE.missed().len()).contains(&sweep.coverage.missed().len()));
        assert!(sweep.is_ok());
        sweep.runs = Coverage::COMPLETE_FROM;
        assert!(!sweep.is_ok());
    }
}
