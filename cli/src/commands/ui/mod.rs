//! `padlink ui`: opens the running node's control page.

pub(super) mod desktop;
mod start;

use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, printable};

/// Open the control page in a browser, to run padlink by mouse, touch or gamepad
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// First start padlink in the background, unless it is running. The desktop's launcher does this
    #[arg(long)]
    start: bool,
    /// Make a new link, and close the pages that were opened with the old one
    #[arg(long)]
    renew: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let is_launcher = args.start && !args.format.json && desktop::has_no_terminal();
    let url = ask_for_url(home, args).await.inspect_err(|error| {
        if is_launcher {
            desktop::show_failure(home, error);
        }
    })?;
    let opened = if args.format.json { Ok(()) } else { webbrowser::open(&url) };
    if is_launcher {
        // Its output goes to the system's log, which is no place for the secret.
        opened
            .context("no browser could be started. Run `padlink ui` in a terminal for the link")?;
        return Ok(ExitCode::SUCCESS);
    }
    let text = match opened {
        Ok(()) => "The control page is opening in your browser".to_owned(),
        Err(error) => format!("No browser could be started ({error}). On this computer, open"),
    };
    let text = format!("{}:\n\n  {}", printable(&text), printable(&url));
    args.format.show(&json!({"url": url}), &text)?;
    Ok(ExitCode::SUCCESS)
}

async fn ask_for_url(home: &Home, args: &Args) -> anyhow::Result<String> {
    let mut client = match Client::find(home).await? {
        None if args.start => start::in_background(home).await?,
        found => found.with_context(|| {
            let home = home.path().display();
            format!("padlink is not running from {home}. To start it too, run `padlink ui --start`")
        })?,
    };
    match client.request(&Request::Ui { renew: args.renew }).await? {
        Response::Ui { url } => Ok(url),
        _ => unexpected_response(),
    }
}
