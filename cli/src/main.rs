//! The `padlink` command: wiring, files and presentation around the engine.

mod control;
mod decode;
mod demo;
mod doctor;
mod drpc;
mod feed;
mod home;
mod identity;
mod import;
mod internet;
mod netcheck;
mod outlet;
mod pads;
mod peer_words;
mod present;
mod remote;
mod run;
mod selector;
mod text;
mod toml_table;
mod trial;
mod typing;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use home::Home;
use run::Role;

/// Plug a controller into one computer and play on another
#[derive(Parser)]
#[command(name = "padlink", version)]
struct Cli {
    /// Keep the identity and pairings in this directory
    #[arg(long, global = true, env = "PADLINK_HOME", value_name = "DIR")]
    home: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Watch two nodes pair, play and rumble, with no hardware or set-up
    Demo(demo::Args),
    /// Offer this computer's gamepads to another
    Share(run::Args),
    /// Play here with another computer's gamepads
    Use(run::Args),
    /// Both share and use
    Up(run::Args),
    Identity(identity::Args),
    Import(import::Args),
    Doctor(doctor::Args),
    Netcheck(netcheck::Args),
    #[command(flatten)]
    Remote(remote::Command),
    Decode(decode::Args),
    Drpc(drpc::Args),
}

fn main() -> ExitCode {
    dispatch(Cli::parse()).unwrap_or_else(|error| {
        let message = text::printable_lines(&format!("{error:#}"));
        writeln!(std::io::stderr(), "padlink: {message}").ok();
        ExitCode::FAILURE
    })
}

fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    let home = || Home::locate(cli.home.clone());
    match &cli.command {
        Command::Demo(args) => block_on(demo::run(args)),
        Command::Share(args) => block_on(run::run(&home()?, Role::Owner, args)),
        Command::Use(args) => block_on(run::run(&home()?, Role::Consumer, args)),
        Command::Up(args) => block_on(run::run(&home()?, Role::Both, args)),
        Command::Identity(args) => identity::run(&home()?, args),
        Command::Import(args) => import::run(&home()?, args),
        Command::Doctor(args) => block_on(doctor::run(&home()?, args)),
        Command::Netcheck(args) => block_on(netcheck::run(&home()?, args)),
        Command::Remote(command) => block_on(remote::run(&home()?, command)),
        Command::Decode(args) => decode::run(args),
        Command::Drpc(args) => {
            let console = present::Console::open(args.is_json())?;
            let result = block_on(drpc::run(&home()?, args, &console));
            console.flush();
            result
        }
    }
}

fn block_on(work: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A name lookup that is still waiting must not hold up the exit.
    runtime.shutdown_background();
    result
}
