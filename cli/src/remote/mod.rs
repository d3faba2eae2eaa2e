//! The commands that talk to the running node.

mod pair;
mod peers;
mod players;
mod tables;

use std::process::ExitCode;

use crate::control::{Client, Report, Request, Response, out_of_step};
use crate::home::Home;
use crate::present::Format;
use crate::trial;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Let a new computer pair with the running node
    Pair(pair::Args),
    /// Show each peer's delay and loss, and each device's player and battery
    Status(Format),
    /// List the devices that are shared from here and with here, or test this computer's
    Devices {
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        trial: trial::Args,
    },
    /// List paired computers, or rename, revoke or limit one
    Peers(peers::Args),
    /// Show or change which player a gamepad is
    Assign(players::AssignArgs),
    /// Buzz a gamepad, to tell which one it is
    Identify(players::IdentifyArgs),
}

pub(crate) async fn run(home: &Home, command: &Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Pair(args) => return pair::run(home, args).await,
        Command::Status(format) => {
            let report = report(Client::connect(home).await?).await?;
            format.show(&report, &tables::status(&report))
        }
        Command::Devices { format, trial } if trial.test => {
            return trial::run(home, trial, *format).await;
        }
        Command::Devices { format, .. } => {
            let report = report(Client::connect(home).await?).await?;
            format.show(&serde_json::json!({"devices": report.devices}), &tables::devices(&report))
        }
        Command::Peers(args) => peers::run(home, args).await,
        Command::Assign(args) => players::assign(home, args).await,
        Command::Identify(args) => players::identify(home, args).await,
    }?;
    Ok(ExitCode::SUCCESS)
}

async fn report(mut client: Client) -> anyhow::Result<Report> {
    match client.ask(&Request::Status).await? {
        Response::Status(report) => Ok(report),
        _ => out_of_step(),
    }
}
