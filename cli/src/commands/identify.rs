//! `padlink identify`: buzzes a gamepad.

use std::process::ExitCode;

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, printable};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Part of the gamepad's name, or its id [default: the only one]
    device: Option<String>,
    /// The other computer, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let request = Request::Identify { device: args.device.clone(), peer: args.peer.clone() };
    let response = Client::connect(home).await?.request(&request).await?;
    let Response::Identified { name, .. } = &response else { return unexpected_response() };
    args.format.show(&response, &format!("Buzzed {}.", printable(name)))?;
    Ok(ExitCode::SUCCESS)
}
