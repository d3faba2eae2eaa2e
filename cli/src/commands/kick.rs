//! `padlink kick` and `padlink unkick`.

use std::process::ExitCode;

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, printable};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A paired computer's name, or the start of its fingerprint
    peer: String,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(home: &Home, args: &Args, kicked: bool) -> anyhow::Result<ExitCode> {
    let request = Request::Kick { peer: args.peer.clone(), kicked };
    let response = Client::connect(home).await?.request(&request).await?;
    let Response::Kick { peer, name, .. } = &response else { return unexpected_response() };
    let name = printable(name);
    let text = if kicked {
        format!("Kicked {name}. To let it back, run `padlink unkick {}`.", peer.short())
    } else {
        format!("{name} is let back.")
    };
    args.format.show(&response, &text)?;
    Ok(ExitCode::SUCCESS)
}
