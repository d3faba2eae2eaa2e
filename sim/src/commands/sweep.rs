//! `sweep`: many seeds of both protocols.

use std::io::{Write, stderr, stdout};
use std::num::NonZero;
use std::time::{Duration, Instant};

use padlink_sim::{Plan, Sweep, shrink};
use serde_json::{Value, json};

use super::run::{explain, replay};
use super::{Passed, drpc, seeds_from};

/// How many lines of progress a sweep prints.
const PROGRESS_LINES: u64 = 20;
/// A sweep plays one daRPC seed for this many of its own.
const SEEDS_PER_DRPC_SEED: u64 = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many seeds to play
    #[arg(long)]
    seeds: NonZero<u64>,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Stop once this many seeds have failed
    #[arg(long, default_value = "1")]
    failures: NonZero<usize>,
    /// Name the seeds that fail, without looking for the faults that are needed
    #[arg(long, conflicts_with = "json")]
    no_shrink: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(&Args { seeds, from, failures, no_shrink, json }: &Args) -> Passed {
    let count = seeds.get();
    let seeds = seeds_from(from, seeds.get())?;
    let play_drpc = || drpc::Sweep::run(from..from + count / SEEDS_PER_DRPC_SEED);
    let started = Instant::now();
    let sweep = Sweep::run(seeds, failures.get(), |Sweep { runs, failures, .. }| {
        if count >= PROGRESS_LINES && runs % count.div_ceil(PROGRESS_LINES) == 0 {
            let failed = failures.len();
            let elapsed = started.elapsed();
            writeln!(stderr(), "{runs} of {count}, {failed} failed, {elapsed:.0?}").ok();
        }
    });
    if json {
        return print_json(&sweep, &play_drpc());
    }
    let elapsed = started.elapsed();
    for (seed, violation) in &sweep.failures {
        writeln!(stdout(), "\nSeed {seed}: {violation}")?;
        if !no_shrink {
            explain(&format!("run --seed {seed}"), Plan::from_seed(*seed), violation.promise)?;
        }
    }
    Ok(print_text(&sweep, elapsed)? && play_drpc().print(false)?)
}

fn print_text(sweep: &Sweep, elapsed: Duration) -> Passed {
    if !sweep.failures.is_empty() {
        writeln!(stdout(), "\nTo keep one, add to its replay: --save sim/regressions/NAME.ron")?;
        return Ok(false);
    }
    let runs = sweep.runs;
    let simulated = sweep.simulated.as_secs();
    writeln!(stdout(), "   Runs  Rare path\n{}", sweep.coverage)?;
    writeln!(stdout(), "{}", sweep.judged.table(runs))?;
    writeln!(stdout(), "{runs} seeds passed: {simulated} s simulated in {elapsed:.1?}")?;
    if sweep.is_ok() {
        return Ok(true);
    }
    let missed = sweep.coverage.missed();
    if !missed.is_empty() {
        writeln!(stdout(), "But no run reached: {}", missed.join(", "))?;
    }
    for obligation in sweep.judged.too_rare(runs) {
        writeln!(stdout(), "But this was judged too rarely: {obligation}")?;
    }
    Ok(false)
}

fn print_json(sweep: &Sweep, drpc: &drpc::Sweep) -> Passed {
    let failures = sweep.failures.iter().map(|(seed, violation)| {
        let shrunk = shrink(Plan::from_seed(*seed), violation.promise);
        let replay = replay(&format!("run --seed {seed}"), &shrunk);
        json!({ "seed": seed, "violation": violation.to_string(), "replay": replay })
    });
    let ok = sweep.is_ok() && drpc.is_ok();
    let result = json!({
        "ok": ok,
        "runs": sweep.runs,
        "reached": Value::from_iter(sweep.coverage.runs_by_path()),
        "judged": Value::from_iter(sweep.judged.counts()),
        "failures": Value::from_iter(failures),
        "drpc": drpc.to_json(),
    });
    writeln!(stdout(), "{result}")?;
    Ok(ok)
}
