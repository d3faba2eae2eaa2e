//! The `padlink` command: wiring, files and presentation around the engine.

mod classes;
mod control;
mod decode;
mod demo;
mod doctor;
mod drpc;
mod feed;
mod help;
mod home;
mod identity;
mod import;
mod internet;
mod lines;
mod log;
mod netcheck;
mod outlet;
mod pads;
mod peer_words;
mod present;
mod record;
mod remote;
mod run;
mod selector;
mod service;
mod signals;
mod sony;
mod text;
mod toml_table;
mod trial;
mod typing;
mod watch;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};

use home::Home;
use outlet::Outlet;
use run::Role;

/// Plug a controller into one computer and play on another
#[derive(Parser)]
#[command(name = "padlink", version)]
struct Cli {
    /// Keep the identity and pairings in this directory
    #[arg(long, global = true, env = "PADLINK_HOME", value_name = "DIR")]
    #[arg(help_heading = "Every command")]
    home: Option<PathBuf>,
    /// Log details to standard error
    #[arg(short, long, global = true, help_heading = "Every command")]
    verbose: bool,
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
    /// Show every link and device live, and answer pairing prompts
    Watch,
    #[command(flatten)]
    Remote(remote::Command),
    Record(record::Args),
    Doctor(doctor::Args),
    Netcheck(netcheck::Args),
    Service(service::Args),
    Identity(identity::Args),
    Import(import::Args),
    Decode(decode::Args),
    Drpc(drpc::Args),
    #[command(flatten)]
    Help(help::Command),
}

fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::command().get_matches());
    let cli = cli.unwrap_or_else(|error| error.exit());
    let result = cfg_select! {
        target_os = "macos" => padlink_hw::system::with_run_loop(|| dispatch(cli))
            .unwrap_or_else(|error| Err(error.into())),
        _ => dispatch(cli),
    };
    Outlet::flush_all();
    result.unwrap_or_else(|error| {
        let message = text::printable_lines(&format!("{error:#}"));
        writeln!(std::io::stderr(), "padlink: {message}").ok();
        ExitCode::FAILURE
    })
}

fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    log::start(cli.verbose)?;
    let home = || Home::locate(cli.home.clone());
    match &cli.command {
        Command::Demo(args) => block_on(demo::run(args)),
        Command::Share(args) => block_on(run::run(&home()?, Role::Owner, args)),
        Command::Use(args) => block_on(run::run(&home()?, Role::Consumer, args)),
        Command::Up(args) => block_on(run::run(&home()?, Role::Both, args)),
        Command::Watch => block_on(watch::run(&home()?)),
        Command::Remote(command) => block_on(remote::run(&home()?, command)),
        Command::Record(args) => block_on(record::run(&home()?, args)),
        Command::Doctor(args) => block_on(doctor::run(&home()?, args)),
        Command::Netcheck(args) => block_on(netcheck::run(&home()?, args)),
        Command::Service(args) => block_on(service::run(&home()?, args)),
        Command::Identity(args) => identity::run(&home()?, args),
        Command::Import(args) => import::run(&home()?, args),
        Command::Decode(args) => decode::run(args),
        Command::Drpc(args) => block_on(drpc::run(&home()?, args)),
        Command::Help(command) => help::run(command),
    }
}

/// Ends the program as any mistake on its command line does.
fn misuse(message: &str) -> ! {
    let message = text::printable(message) + "\n";
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).exit()
}

fn block_on(work: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    #[cfg(windows)]
    padlink_hw::system::use_precise_timers();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A name lookup that is still waiting must not hold up the exit.
    runtime.shutdown_background();
    result
}
