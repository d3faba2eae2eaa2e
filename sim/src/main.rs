//! Runs seeds and named scenarios against the shipped node, and explains their failures.

mod drpc_command;

use std::error::Error;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Args, Parser};
use padlink_sim::{
    Coverage, Matrix, NatTable, Outcome, Plan, SCENARIOS, Sweep, shrink, speed, timeline,
};
use serde_json::json;

/// A trace grows fast, and with the system's allocator its page faults take half of a run's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How many lines of progress a sweep prints.
const PROGRESS_LINES: u64 = 20;
/// A sweep plays one daRPC seed for this many of its own.
const SEEDS_PER_DRPC_SEED: u64 = 3;

/// padlink on a simulated network, where one seed decides everything.
#[derive(Parser)]
enum Command {
    /// Play the plan that a seed picks
    Run {
        #[arg(long)]
        seed: u64,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Play many seeds on all cores, and count the rare paths that they reach. A third as many
    /// daRPC seeds come first
    Sweep {
        /// How many seeds to play
        #[arg(long)]
        seeds: u64,
        /// The first seed
        #[arg(long, default_value_t = 0)]
        from: u64,
        /// Stop once this many seeds have failed
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
        failures: u16,
    },
    /// Play a named scenario, or list them
    Scenario {
        name: Option<String>,
        /// Picks the play and the network's dice
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Play a daRPC controller against an endpoint, through the faults that a seed picks
    Drpc {
        /// The seed, or the first of several
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Play this many, and count the rare paths that they reach
        #[arg(long)]
        seeds: Option<u64>,
        /// Print the result as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Measure what works with each PadForge generation, and print it as Markdown
    Matrix {
        /// Print the result as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Measure every pair of routers, and print the table as Markdown
    Nat,
    /// Measure how fast two nodes with a 1 kHz pad are simulated
    Speed,
}

#[derive(Args)]
struct RunOptions {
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

/// Whether every promise was kept, or why that could not be found out.
type Verdict = Result<bool, Box<dyn Error>>;

fn main() -> ExitCode {
    let verdict = match Command::parse() {
        Command::Run { seed, options } => {
            run(&format!("run --seed {seed}"), Plan::from_seed(seed), &options)
        }
        Command::Sweep { seeds, from, failures } => sweep(from, seeds, failures.into()),
        Command::Scenario { name, seed, options } => scenario(name.as_deref(), seed, &options),
        Command::Drpc { seed, seeds: None, json } => Ok(drpc_command::run(seed, json)),
        Command::Drpc { seed, seeds: Some(count), json } => {
            seeds_from(seed, count).map(|seeds| drpc_command::sweep(seeds, json))
        }
        Command::Matrix { json } => matrix(json),
        Command::Nat => {
            let table = NatTable::measure();
            print!("{table}");
            Ok(table.is_ok())
        }
        Command::Speed => {
            println!("{:.0} simulated seconds per second, with nodes as on Linux", speed(false));
            println!("{:.0} simulated seconds per second, with nodes as elsewhere", speed(true));
            Ok(true)
        }
    };
    match verdict {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("padlink-sim: {error}");
            ExitCode::from(2)
        }
    }
}

/// `command` is the subcommand that picks `plan`.
fn run(command: &str, mut plan: Plan, options: &RunOptions) -> Verdict {
    if let Some(numbers) = &options.faults {
        if let Some(number) = numbers.iter().find(|&&number| number >= plan.faults.len()) {
            return Err(format!("this plan has no fault {number}").into());
        }
        plan = plan.keeping(numbers);
    }
    let outcome = Outcome::of(&plan);
    if let Some(path) = &options.report {
        write(path, &timeline(&replay(command, &plan), &plan, &outcome))?;
    }
    if let Some(path) = &options.trace {
        write(path, &outcome.trace.to_string())?;
    }
    let (ok, digest) = (outcome.violation.is_none(), hex::encode(outcome.trace.digest()));
    if options.json {
        let violation = outcome.violation.as_ref().map(ToString::to_string);
        println!("{}", json!({ "ok": ok, "trace_digest": digest, "violation": violation }));
    } else if let Some(violation) = outcome.violation {
        println!("{plan}\n{violation}");
        explain(command, plan, violation.promise);
    } else {
        println!("{plan}\nEvery promise was kept for {:.2?}. Trace {digest}", outcome.length);
    }
    Ok(ok)
}

fn scenario(name: Option<&str>, seed: u64, options: &RunOptions) -> Verdict {
    let Some(name) = name else {
        SCENARIOS.iter().for_each(|it| println!("{:18} {}", it.name, it.summary));
        return Ok(true);
    };
    let scenario = SCENARIOS.iter().find(|it| it.name == name);
    let scenario =
        scenario.ok_or("there is no such scenario; `padlink-sim scenario` lists them")?;
    run(&format!("scenario {name} --seed {seed}"), scenario.plan(seed), options)
}

fn seeds_from(first: u64, count: u64) -> Result<Range<u64>, Box<dyn Error>> {
    Ok(first..first.checked_add(count).ok_or("seeds end at 2^64")?)
}

fn sweep(from: u64, count: u64, most_failures: usize) -> Verdict {
    let seeds = seeds_from(from, count)?;
    if !drpc_command::sweep(from..from + count / SEEDS_PER_DRPC_SEED, false) {
        return Ok(false);
    }
    let started = Instant::now();
    let sweep = Sweep::run(seeds, most_failures, |Sweep { runs, failures, .. }| {
        if runs % count.div_ceil(PROGRESS_LINES) == 0 {
            eprintln!("{runs} of {count}, {} failed, {:.0?}", failures.len(), started.elapsed());
        }
    });
    for (seed, violation) in &sweep.failures {
        println!("\nSeed {seed}: {violation}");
        explain(&format!("run --seed {seed}"), Plan::from_seed(*seed), violation.promise);
    }
    if !sweep.failures.is_empty() {
        println!("\nOnce mended, keep each seed in sim/regressions.txt.");
        return Ok(false);
    }
    let (simulated, elapsed) = (sweep.simulated.as_secs(), started.elapsed());
    println!("   Runs  Rare path\n{}", sweep.coverage);
    println!("{} seeds passed: {simulated} s simulated in {elapsed:.1?}", sweep.runs);
    let missed = sweep.coverage.missed();
    if count >= Coverage::COMPLETE_FROM && !missed.is_empty() {
        println!("But no run reached: {}", missed.join(", "));
        return Ok(false);
    }
    Ok(true)
}

fn matrix(json: bool) -> Verdict {
    let matrix = Matrix::measure();
    if json {
        println!("{}", serde_json::to_string(&matrix)?);
    } else {
        print!("{matrix}");
    }
    Ok(matrix.is_ok())
}

fn explain(command: &str, plan: Plan, promise: &str) {
    let shrunk = shrink(plan, promise);
    println!("Shrunk to {shrunk}\nReplay: {}", replay(command, &shrunk));
}

fn replay(command: &str, plan: &Plan) -> String {
    let numbers: Vec<_> = plan.faults.iter().map(|fault| fault.number.to_string()).collect();
    format!("padlink-sim {command} --faults {}", numbers.join(",")).trim_end().to_owned()
}

fn write(path: &std::path::Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
