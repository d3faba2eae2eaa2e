//! `padlink pair`: opens pairing, and stands in for the terminal of a node that has none.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use padlink_link::Sas;

use super::{Format, out_of_step};
use crate::control::{Client, News, Request, Response};
use crate::home::Home;
use crate::peer_words;
use crate::present::{print, question, waiting, while_waiting};
use crate::text::printable;
use crate::typing::{discard_typing, is_yes, read_lines};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A computer to dial: a name, host[:port] or its code [default: wait to be called]
    peer: Vec<String>,
    /// Show a code that works from anywhere. The node then uses the internet until it stops
    #[arg(long)]
    internet: bool,
    /// Stay to show the code and take the answer [default on a terminal, without --json]
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let dial = peer_words::destination(&args.peer).map(|peer| peer.to_string());
    let mut client = Client::connect(home).await?;
    let response =
        client.ask(&Request::Pair { dial: dial.clone(), internet: args.internet }).await?;
    let Response::PairingOpen { seconds } = response else { return out_of_step() };
    args.format.show(&response, &format!("Pairing is open for {} minutes.", seconds / 60))?;
    if !args.wait && (args.format.json || !io::stdin().is_terminal()) {
        if args.internet {
            show_code(client, args.format).await?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let followed =
        tokio::time::timeout(Duration::from_secs(seconds), follow(client, dial, args)).await;
    followed.ok().context("nobody paired in time. Run `padlink pair` again")?
}

async fn show_code(mut client: Client, format: Format) -> anyhow::Result<()> {
    loop {
        if let Response::News(news) = &while_waiting("Making a code", client.receive()).await?
            && let News::Code(invitation) = news
        {
            return format.show(news, &invitation.words(io::stdout().is_terminal()));
        }
    }
}

async fn follow(mut client: Client, dial: Option<String>, args: &Args) -> anyhow::Result<ExitCode> {
    let (typed, format) = (io::stdin().is_terminal(), args.format);
    discard_typing();
    let mut lines = read_lines();
    let mut asked: Option<Sas> = None;
    loop {
        let news = tokio::select! {
            response = client.receive() => match response? {
                Response::News(news) => news,
                _ => return out_of_step(),
            },
            // Piped answers wait for their question. What is typed with none open is thrown away.
            line = lines.recv(), if typed || asked.is_some() => {
                let Some(line) = line else { bail!("standard input ended before an answer") };
                if let Some(sas) = asked.take() {
                    client.send(&Request::Answer { sas, approve: is_yes(&line) }).await?;
                }
                continue;
            }
        };
        match &news {
            News::Code(invitation) => {
                format.show(&news, &invitation.words(io::stdout().is_terminal()))?;
            }
            News::Confirm { sas, .. } if asked.as_ref() == Some(sas) => {}
            News::Confirm { sas, name, .. } => {
                discard_typing();
                asked = Some(sas.clone());
                if format.json {
                    format.show(&news, "")?;
                } else {
                    print(printable(&question(name, sas)).as_bytes())?;
                }
            }
            News::ConfirmWithdrawn { .. } => {
                asked = None;
                format.show(&news, "(no longer needed)")?;
            }
            News::AwaitingApproval { sas, name, .. } => {
                format.show(&news, &printable(&waiting(name, sas)))?;
            }
            News::Linked { name, dialled, .. } if *dialled == dial => {
                format.show(&news, &format!("Paired with {}.", printable(name)))?;
                return Ok(ExitCode::SUCCESS);
            }
            News::Linked { .. } => {}
            News::Failed { message, fatal } => {
                format.show(&news, &printable(message))?;
                if *fatal {
                    return Ok(ExitCode::FAILURE);
                }
            }
        }
    }
}
