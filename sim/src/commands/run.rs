//! `run` and `scenario`: one plan, and the explanation of its failure.

use std::io::{self, Write, stdout};
use std::path::{Path, PathBuf};

use padlink_sim::{Outcome, Plan, SCENARIOS, shrink, timeline};
use serde_json::json;

use super::Passed;

#[derive(clap::Args)]
#[group(id = "options")]
pub(crate) struct Options {
    /// Keep only the faults with these numbers, or with no number none
    #[arg(long, value_name = "N,N", value_delimiter = ',', num_args = 0..)]
    faults: Option<Vec<usize>>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Draw the run as an HTML timeline
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write out every record of the trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

pub(crate) fn seed(seed: u64, options: &Options) -> Passed {
    play(&format!("run --seed {seed}"), Plan::from_seed(seed), options)
}

pub(crate) fn scenario(name: &str, seed: u64, options: &Options) -> Passed {
    let scenario = SCENARIOS.iter().find(|it| it.name == name);
    let scenario =
        scenario.ok_or("there is no such scenario; `padlink-sim scenario` lists them")?;
    play(&format!("scenario {name} --seed {seed}"), scenario.plan(seed), options)
}

pub(crate) fn list_scenarios() -> Passed {
    SCENARIOS
        .iter()
        .try_for_each(|scenario| writeln!(stdout(), "{:18} {}", scenario.name, scenario.summary))?;
    Ok(true)
}

/// `command` is the subcommand that picks `plan`.
fn play(command: &str, mut plan: Plan, options: &Options) -> Passed {
    if let Some(numbers) = &options.faults {
        let count = plan.faults.len();
        if let Some(number) = numbers.iter().find(|&&number| number >= count) {
            return Err(format!(
                "there is no fault {number}: this plan has {count}, numbered from 0"
            )
            .into());
        }
        plan = plan.keeping(numbers);
    }
    let outcome = Outcome::of(&plan);
    if let Some(path) = &options.report {
        save(path, &timeline(&replay(command, &plan), &plan, &outcome))?;
    }
    if let Some(path) = &options.trace {
        save(path, &outcome.transcript(&plan))?;
    }
    let ok = outcome.violation.is_none();
    let digest = hex::encode(outcome.trace.digest());
    if options.json {
        let violation = outcome.violation.as_ref().map(ToString::to_string);
        let result = json!({ "ok": ok, "trace_digest": digest, "violation": violation });
        writeln!(stdout(), "{result}")?;
        return Ok(ok);
    }
    writeln!(stdout(), "{}", plan.summary(&outcome.skipped()))?;
    if let Some(violation) = outcome.violation {
        writeln!(stdout(), "{violation}")?;
        explain(command, plan, violation.promise)?;
    } else {
        writeln!(stdout(), "Every promise was kept for {:.2?}. Trace {digest}", outcome.length)?;
    }
    Ok(ok)
}

/// Prints the fewest faults of `plan` that still break `promise`, and the command that replays
/// them.
pub(super) fn explain(command: &str, plan: Plan, promise: &str) -> io::Result<()> {
    let shrunk = shrink(plan, promise);
    writeln!(stdout(), "Shrunk to {}\nReplay: {}", shrunk.summary(&[]), replay(command, &shrunk))
}

/// The command line that runs `plan` with just the faults that it has.
pub(super) fn replay(command: &str, plan: &Plan) -> String {
    let numbers: Vec<_> = plan.faults.iter().map(|fault| fault.number.to_string()).collect();
    format!("padlink-sim {command} --faults {}", numbers.join(",")).trim_end().to_owned()
}

fn save(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
