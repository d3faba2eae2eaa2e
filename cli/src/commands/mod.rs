//! The command line, with one module for each subcommand.
//!
//! `share`, `use` and `up` all run the node, so they are in [`crate::daemon`].

mod cells;
mod decode;
mod demo;
mod device_stream;
mod devices;
mod doctor;
mod drpc;
mod handover;
mod help;
mod identity;
mod import;
mod log;
mod netcheck;
mod pair;
mod peers;
mod record;
mod requests;
mod service;
mod status;
mod stop;
mod ui;
#[cfg(any(windows, test))]
mod user_path;
mod watch;
mod web;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};

use crate::daemon;
use crate::home::{Home, Role};
use crate::output::{self, Format, check_written};

const FIRST_STEPS: &str = "To start, open a terminal on both computers. Run `padlink share` on the \
    one with the controller,\nand `padlink use` on the one with the game. Or run `padlink ui --start`, and click.";

/// Plug a controller into one computer and play on another
#[derive(Parser)]
#[command(name = "padlink", version, before_help = FIRST_STEPS)]
pub(crate) struct Cli {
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
    /// Watch two padlinks pair, play and rumble, with no hardware or set-up
    Demo(demo::Args),
    /// Offer this computer's gamepads to another
    Share(daemon::Args),
    /// Play here with another computer's gamepads
    Use(daemon::Args),
    /// Both share and use
    Up(daemon::Args),
    /// Show every computer and pad live, and run the evening from the keyboard
    Watch,
    Ui(ui::Args),
    Web(web::Args),
    /// Let a new computer pair with the running padlink
    Pair(pair::Args),
    /// Show each computer's delay and loss, and each device's player and battery
    Status(Format),
    /// List the devices that are shared from here and with here, or test this computer's
    Devices(devices::Args),
    /// List paired computers, or rename, revoke or limit one
    Peers(peers::Args),
    #[command(flatten)]
    Request(requests::Command),
    /// Show what the running padlink has said and done, with times
    Log(Format),
    /// End the running padlink
    Stop(Format),
    Record(record::Args),
    Doctor(doctor::Args),
    Netcheck(netcheck::Args),
    Service(service::Args),
    Identity(identity::Args),
    Import(import::Args),
    Decode(decode::Args),
    Drpc(drpc::Args),
    #[cfg(windows)]
    #[command(hide = true)]
    UserPath(user_path::Args),
    #[command(flatten)]
    Help(help::Command),
}

impl Cli {
    /// Parses the program's arguments. It exits on a usage error, and after `--help`.
    pub(crate) fn from_process_args() -> anyhow::Result<Self> {
        let mut words = Vec::from_iter(std::env::args_os());
        if words.len() == 1 && ui::desktop::is_double_click() {
            words.extend(["ui", "--start"].map(Into::into));
        }
        let matches = help::command().try_get_matches_from(words);
        match matches.and_then(|matches| Self::from_arg_matches(&matches)) {
            Ok(cli) => Ok(cli),
            Err(misuse) if misuse.use_stderr() => {
                misuse.print().ok();
                #[cfg(windows)]
                padlink_hw::system::keep_own_console_open();
                std::process::exit(misuse.exit_code())
            }
            Err(help) => {
                check_written(help.print())?;
                std::process::exit(0)
            }
        }
    }

    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        output::log::start(self.verbose)?;
        let home = || Home::locate(self.home.clone());
        match &self.command {
            Command::Demo(args) => block_on(demo::run(args)),
            Command::Share(args) => block_on(handover::run(&home()?, Role::Owner, args)),
            Command::Use(args) => block_on(handover::run(&home()?, Role::Consumer, args)),
            Command::Up(args) => block_on(handover::run(&home()?, Role::Both, args)),
            Command::Watch => block_on(watch::run(&home()?)),
            Command::Ui(args) => block_on(ui::run(&home()?, args)),
            Command::Web(args) => block_on(web::run(&home()?, args)),
            Command::Pair(args) => block_on(pair::run(&home()?, args)),
            Command::Status(format) => block_on(status::run(&home()?, *format)),
            Command::Devices(args) => block_on(devices::run(&home()?, args)),
            Command::Peers(args) => block_on(peers::run(&home()?, args)),
            Command::Request(command) => block_on(requests::run(&home()?, command)),
            Command::Log(format) => block_on(log::run(&home()?, *format)),
            Command::Stop(format) => block_on(stop::run(&home()?, *format)),
            Command::Record(args) => block_on(record::run(&home()?, args)),
            Command::Doctor(args) => block_on(doctor::run(&home()?, args)),
            Command::Netcheck(args) => block_on(netcheck::run(&home()?, args)),
            Command::Service(args) => block_on(service::run(&home()?, args)),
            Command::Identity(args) => identity::run(&home()?, args),
            Command::Import(args) => import::run(&home()?, args),
            Command::Decode(args) => decode::run(args),
            Command::Drpc(args) => block_on(drpc::run(&home()?, args)),
            #[cfg(windows)]
            Command::UserPath(args) => user_path::run(args),
            Command::Help(command) => help::run(command),
        }
    }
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
