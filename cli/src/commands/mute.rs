//! `padlink mute` and `padlink unmute`.

use std::process::ExitCode;

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, printable};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A player's number, a paired computer, or part of a device's name
    who: String,
    /// The computer that the device is plugged into, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(home: &Home, args: &Args, muted: bool) -> anyhow::Result<ExitCode> {
    let request = Request::Mute { who: args.who.clone(), peer: args.peer.clone(), muted };
    let response = Client::connect(home).await?.request(&request).await?;
    let Response::Mute { targets, .. } = &response else { return unexpected_response() };
    let names: Vec<_> = targets.iter().map(|target| printable(&target.name)).collect();
    let done = if muted { "Muted" } else { "Unmuted" };
    args.format.show(&response, &format!("{done} {}.", names.join(" and ")))?;
    Ok(ExitCode::SUCCESS)
}
