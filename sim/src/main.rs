//! Runs seeds and named scenarios against the shipped node, and explains their failures.

mod commands;

use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::process::ExitCode;

use clap::Parser;

use commands::{Passed, drpc, run, seeds_from, sweep};

/// A trace grows fast, and with the system's allocator its page faults take half of a run's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// padlink on a simulated network, where one seed decides everything.
#[derive(Parser)]
enum Command {
    /// Play the plan that a seed picks, or one from a file
    Run {
        #[command(flatten)]
        source: run::Source,
        #[command(flatten)]
        options: run::Options,
    },
    /// Play many seeds on all cores, and count the rare paths that they reach. A third as many
    /// daRPC seeds come first
    Sweep(sweep::Args),
    /// Play a named scenario, or list them
    #[command(mut_group("options", |options| options.requires("name")))]
    Scenario {
        /// Leave it out for the list
        name: Option<String>,
        /// Picks the users' actions and the network's random choices
        #[arg(long, default_value_t = 0, requires = "name")]
        seed: u64,
        #[command(flatten)]
        options: run::Options,
    },
    /// Play a daRPC controller against an endpoint, through the faults that a seed picks
    Drpc {
        /// The seed, or the first of several
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Play this many, and count the rare paths that they reach
        #[arg(long)]
        seeds: Option<NonZero<u64>>,
        /// Print the result as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Play the USB server against a driver and a game, through the faults that each seed picks
    Usb(Seeds),
    /// Play browsers against a node and a game, through the faults that each seed picks
    Browser(Seeds),
    /// Measure what works with each PadForge generation, and print it as Markdown
    Matrix {
        /// Print the result as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Measure every pair of routers, and print the table as Markdown
    Nat,
    /// Print the reference for daRPC's JSON as Markdown
    DrpcJson,
    /// Measure how fast two nodes with a 1 kHz pad are simulated
    Speed,
}

#[derive(clap::Args)]
struct Seeds {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many to play
    #[arg(long, default_value = "1")]
    seeds: NonZero<u64>,
}

fn main() -> ExitCode {
    match dispatch(Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            if error.downcast_ref().map(io::Error::kind) != Some(ErrorKind::BrokenPipe) {
                eprintln!("padlink-sim: {error}");
            }
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command) -> Passed {
    match command {
        Command::Run { source, options } => run::run(&source, &options),
        Command::Sweep(args) => sweep::run(&args),
        Command::Scenario { name: None, .. } => run::list_scenarios(),
        Command::Scenario { name: Some(name), seed, options } => {
            run::scenario(&name, seed, &options)
        }
        Command::Drpc { seed, seeds: None, json } => drpc::run(seed, json),
        Command::Drpc { seed, seeds: Some(count), json } => {
            drpc::Sweep::run(seeds_from(seed, count.get())?).print(json)
        }
        Command::Usb(Seeds { seed, seeds }) => {
            commands::play_each("USB", padlink_sim::usb::play, seeds_from(seed, seeds.get())?)
        }
        Command::Browser(Seeds { seed, seeds }) => {
            let seeds = seeds_from(seed, seeds.get())?;
            commands::play_each("browser", padlink_sim::browser::play, seeds)
        }
        Command::Matrix { json } => commands::matrix(json),
        Command::Nat => commands::nat(),
        Command::DrpcJson => commands::drpc_json(),
        Command::Speed => commands::speed(),
    }
}
