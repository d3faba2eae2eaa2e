//! `padlink web`: the link to the running node's pad page.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, PadLink};

/// Show the link and the QR code with which a phone becomes a pad
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Make a new link, so that the old one lets nobody else ask to join. Browsers that have been approved stay until `padlink peers revoke`
    #[arg(long)]
    renew: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let link = ask_for_link(&mut Client::connect(home).await?, args.renew).await?;
    let text = link.to_text(io::stdout().is_terminal());
    args.format.show(&json!({"url": link.url, "other_urls": link.other_urls}), text.trim_end())?;
    Ok(ExitCode::SUCCESS)
}

pub(super) async fn ask_for_link(client: &mut Client, renew: bool) -> anyhow::Result<PadLink> {
    let response = client.request(&Request::Web { renew }).await?;
    let Response::Web { url, other_urls, loopback, .. } = response else {
        return unexpected_response();
    };
    let url = url.context("the pad page is off. Turn it on with `padlink set web true`")?;
    Ok(PadLink { url, other_urls, is_loopback: loopback })
}
