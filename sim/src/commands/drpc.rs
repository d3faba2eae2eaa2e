//! `drpc`: one seed, or many.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::ops::Range;

use padlink_sim::drpc::{RarePath, Run};
use serde_json::{Value, json};

use super::Passed;

/// From this many seeds up, every rare path must be reached.
const COMPLETE_FROM: usize = 100;

pub(crate) fn run(seed: u64, json: bool) -> Passed {
    let run = Run::of(seed);
    if json {
        let mut object = json!(run);
        object["ok"] = run.violation.is_none().into();
        writeln!(stdout(), "{object}")?;
    } else {
        writeln!(stdout(), "{}\nReached: {:?}", run.faults.join("\n"), run.reached)?;
        let passed = || format!("The controller was always right. Trace {}", run.trace_digest);
        writeln!(stdout(), "{}", run.violation.clone().unwrap_or_else(passed))?;
    }
    Ok(run.violation.is_none())
}

/// The results of a range of seeds.
pub(crate) struct Sweep {
    passed: usize,
    /// How many runs reached each rare path.
    reached: BTreeMap<RarePath, usize>,
    failure: Option<(u64, String)>,
}

impl Sweep {
    /// Stops at the first seed that fails.
    pub(crate) fn run(seeds: Range<u64>) -> Self {
        let reached = RarePath::ALL.map(|path| (path, 0)).into();
        let mut sweep = Self { passed: 0, reached, failure: None };
        for seed in seeds {
            let run = Run::of(seed);
            for path in run.reached {
                *sweep.reached.entry(path).or_default() += 1;
            }
            if let Some(violation) = run.violation {
                sweep.failure = Some((seed, violation));
                break;
            }
            sweep.passed += 1;
        }
        sweep
    }

    pub(super) fn is_ok(&self) -> bool {
        let complete = self.passed < COMPLETE_FROM || self.reached.values().all(|&runs| runs > 0);
        self.failure.is_none() && complete
    }

    pub(super) fn to_json(&self) -> Value {
        let (seed, violation) = self.failure.clone().unzip();
        json!({
            "ok": self.is_ok(),
            "passed": self.passed,
            "reached": self.reached,
            "seed": seed,
            "violation": violation,
        })
    }

    pub(crate) fn print(&self, json: bool) -> Passed {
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
            for (path, runs) in &self.reached {
                writeln!(out, "{runs:7}  {path:?}")?;
            }
            let remark = if self.is_ok() { "" } else { ", but a rare path was never reached" };
            writeln!(out, "{} daRPC seeds passed{remark}", self.passed)?;
        }
        Ok(self.is_ok())
    }
}
