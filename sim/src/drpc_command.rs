//! The `drpc` subcommand.

use std::collections::BTreeMap;
use std::ops::Range;

use padlink_sim::drpc::{Reach, Run};
use serde_json::json;

/// From this many seeds up, every rare path must be reached.
const COMPLETE_FROM: usize = 100;

pub(crate) fn run(seed: u64, json: bool) -> bool {
    let run = Run::of(seed);
    if json {
        let mut object = json!(run);
        object["ok"] = run.violation.is_none().into();
        println!("{object}");
    } else {
        println!("{}\nReached: {:?}", run.faults.join("\n"), run.reached);
        let sound = || format!("The controller was always right. Trace {}", run.trace_digest);
        println!("{}", run.violation.clone().unwrap_or_else(sound));
    }
    run.violation.is_none()
}

/// Stops at the first seed that fails.
pub(crate) fn sweep(seeds: Range<u64>, json: bool) -> bool {
    let (mut reached, mut passed) = (BTreeMap::from(Reach::ALL.map(|it| (it, 0))), 0);
    let failure = seeds.into_iter().find_map(|seed| {
        let run = Run::of(seed);
        run.reached.iter().for_each(|&it| *reached.entry(it).or_default() += 1);
        passed += usize::from(run.violation.is_none());
        Some((seed, run.violation?))
    });
    let incomplete = passed >= COMPLETE_FROM && reached.values().any(|&runs| runs == 0);
    let ok = failure.is_none() && !incomplete;
    if json {
        let (seed, violation) = failure.unzip();
        let object = json!({ "ok": ok, "passed": passed, "reached": reached, "seed": seed, "violation": violation });
        println!("{object}");
    } else if let Some((seed, violation)) = failure {
        println!("Seed {seed}: daRPC: {violation}\nReplay: padlink-sim drpc --seed {seed}");
    } else {
        println!("   Runs  Rare path");
        reached.iter().for_each(|(reach, runs)| println!("{runs:7}  {reach:?}"));
        let remark = if incomplete { ", but a rare path was never reached" } else { "" };
        println!("{passed} daRPC seeds passed{remark}");
    }
    ok
}
