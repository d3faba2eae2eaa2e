//! `drpc`: one seed, or many.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::ops::Range;

use padlink_sim::drpc::{Reach, Run};
use serde_json::{Value, json};

use super::Verdict;

/// From this many seeds up, every rare path must be reached.
const COMPLETE_FROM: usize = 100;

pub(crate) fn run(seed: u64, json: bool) -> Verdict {
    let run = Run::of(seed);
    if json {
        let mut object = json!(run);
        object["ok"] = run.violation.is_none().into();
        writeln!(stdout(), "{object}")?;
    } else {
        writeln!(stdout(), "{}\nReached: {:?}", run.faults.join("\n"), run.reached)?;
        let sound = || format!("The controller was always right. Trace {}", run.trace_digest);
        writeln!(stdout(), "{}", run.violation.clone().unwrap_or_else(sound))?;
    }
    Ok(run.violation.is_none())
}

/// What a range of seeds has come to.
pub(crate) struct Sweep {
    passed: usize,
    /// How many runs reached each rare path.
    reached: BTreeMap<Reach, usize>,
    failure: Option<(u64, String)>,
}

impl Sweep {
    /// Stops at the first seed that fails.
    pub(crate) fn run(mut seeds: Range<u64>) -> Self {
        let (mut reached, mut passed) = (BTreeMap::from(Reach::ALL.map(|it| (it, 0))), 0);
        let failure = seeds.find_map(|seed| {
            let run = Run::of(seed);
            run.reached.iter().for_each(|&it| *reached.entry(it).or_default() += 1);
            passed += usize::from(run.violation.is_none());
            Some((seed, run.violation?))
        });
        Self { passed, reached, failure }
    }

    pub(super) fn is_ok(&self) -> bool {
        let complete = self.passed < COMPLETE_FROM || self.reached.values().all(|&runs| runs > 0);
        self.failure.is_none() && complete
    }

    pub(super) fn to_json(&self) -> Value {
        let (Self { passed, reached, .. }, (seed, violation)) =
            (self, self.failure.clone().unzip());
        json!({ "ok": self.is_ok(), "passed": passed, "reached": reached, "seed": seed, "violation": violation })
    }

    pub(crate) fn print(&self, json: bool) -> Verdict {
        let mut out = stdout();
        if json {
            writeln!(out, "{}", self.to_json())?;
        } else if let Some((seed, violation)) = &self.failure {
            writeln!(
                out,
                "Seed {seed}: daRPC: {violation}\nReplay: padlink-sim drpc --seed {seed}"
            )?;
        } else {
            writeln!(out, "   Runs  Rare path")?;
            self.reached
                .iter()
                .try_for_each(|(reach, runs)| writeln!(out, "{runs:7}  {reach:?}"))?;
            let remark = if self.is_ok() { "" } else { ", but a rare path was never reached" };
            writeln!(out, "{} daRPC seeds passed{remark}", self.passed)?;
        }
        Ok(self.is_ok())
    }
}
