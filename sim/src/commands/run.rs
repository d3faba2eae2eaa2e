//! `run` and `scenario`: one plan, and the explanation of its failure.

use std::io::{self, Write, stdout};
use std::path::{Path, PathBuf};

use padlink_sim::{Outcome, Plan, SCENARIOS, shrink, timeline};
use serde_json::json;

use super::Passed;

/// Where the plan comes from.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Source {
    /// Picks the computers, the users' actions, the faults and the network's random choices
    #[arg(long)]
    seed: Option<u64>,
    /// Play the plan in this file, as --save writes it
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
}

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
    /// Write out the plan, for `run --plan` or as a regression
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub(crate) fn run(source: &Source, options: &Options) -> Passed {
    if let Some(path) = &source.plan {
        return play(&format!("run --plan {}", path.display()), load(path)?, options);
    }
    let seed = source.seed.ok_or("give --seed or --plan")?;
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
        check_fault_numbers(&plan, numbers)?;
        plan = plan.keeping(numbers);
    }
    let outcome = Outcome::of(&plan);
    if let Some(path) = &options.save {
        if let Some(violation) = &outcome.violation {
            plan.found = violation.to_string();
        }
        save(path, &plan.to_text())?;
    }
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

fn check_fault_numbers(plan: &Plan, wanted: &[usize]) -> Result<(), String> {
    let present = Vec::from_iter(plan.faults.iter().map(|fault| fault.number));
    let Some(missing) = wanted.iter().find(|number| !present.contains(number)) else {
        return Ok(());
    };
    let count = present.len();
    let has_gaps = !present.iter().copied().eq(0..count);
    let numbering = if has_gaps { format!("{present:?}") } else { "from 0".to_owned() };
    Err(format!("there is no fault {missing}: this plan has {count}, numbered {numbering}"))
}

fn load(path: &Path) -> Result<Plan, String> {
    let name = path.display();
    let text =
        std::fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    Plan::from_text(&text).map_err(|error| format!("cannot play {name}: {error}"))
}

fn save(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
