//! `padlink pair`: opens pairing, and stands in for the terminal of a node that has none.

use std::io::{self, IsTerminal};
use std::num::NonZeroU64;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use padlink_link::Sas;

use crate::control::{Client, PairingEvent, Request, Response, unexpected_response};
use crate::daemon::parse_peer;
use crate::home::Home;
use crate::output::{
    Format, PROMPT_WITHDRAWN, awaiting_approval, pairing_question, print, printable, with_progress,
};
use crate::stdin::{discard_pending_input, is_yes, read_lines};

/// Far longer than the search for a public address that comes before a code.
const CODE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A computer to dial: a name, host[:port] or its invitation code [default: wait to be called]
    peer: Vec<String>,
    /// Show an invitation code that works from anywhere. padlink then uses the internet until it stops
    #[arg(long)]
    internet: bool,
    /// Stay to show the six digits and take the answer [default on a terminal, without --json]
    #[arg(long)]
    wait: bool,
    /// Unpair the new computer again after this long, such as 3h or 90min
    #[arg(long, value_name = "DURATION", value_parser = parse_seconds)]
    guest: Option<NonZeroU64>,
    /// Let no more computers ask to pair
    #[arg(long, conflicts_with_all = ["peer", "internet", "wait", "guest"])]
    close: bool,
    #[command(flatten)]
    format: Format,
}

fn parse_seconds(text: &str) -> Result<NonZeroU64, &'static str> {
    // In lower case, since the parser takes `30M` for thirty months.
    let span = humantime::parse_duration(&text.to_lowercase());
    let span = span.map_err(|_| "give a number and a unit, such as 3h, 90min or 2days")?;
    NonZeroU64::new(span.as_secs()).ok_or("give at least a second")
}

impl Args {
    pub(super) fn request(&self) -> Request {
        if self.close {
            return Request::ClosePairing;
        }
        let dial = Some(self.peer.join(" ")).filter(|peer| !peer.is_empty());
        Request::Pair {
            dial,
            internet: self.internet,
            guest_for_s: self.guest,
            prefer_paired: false,
            keep_guest_time: false,
        }
    }
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let dial = parse_peer(&args.peer).map(|peer| peer.to_string());
    let mut client = Client::connect(home).await?;
    // An older node would ignore the limit, and pair for good.
    ensure!(
        args.guest.is_none() || client.status().await?.version.is_some(),
        "the running padlink is too old for guests. Restart it"
    );
    let response = client.request(&args.request()).await?;
    let mut text = response.summary().unwrap_or_default();
    if let Some(guest_for_s) = args.guest {
        let span = humantime::format_duration(Duration::from_secs(guest_for_s.get()));
        text += &format!(" Whoever pairs is a guest for {span}.");
    }
    args.format.show(&response, &text)?;
    if args.close {
        return Ok(ExitCode::SUCCESS);
    }
    if !args.wait && (args.format.json || !io::stdin().is_terminal()) {
        if args.internet {
            let shown = tokio::time::timeout(CODE_TIMEOUT, show_code(client, args.format)).await;
            shown.ok().context("no code was made in a minute. Run `padlink netcheck`")??;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let awaited = Awaited { dial, outcome: "Paired", format: args.format, is_endless: false };
    wait_while_open(client, response, awaited).await
}

/// Does what a node that was started on this terminal would: opens pairing, dials, and asks.
pub(super) async fn for_handover(
    mut client: Client,
    dial: Option<String>,
    internet: bool,
    serves_browsers: bool,
) -> anyhow::Result<ExitCode> {
    let request = Request::Pair {
        dial: dial.clone(),
        internet,
        guest_for_s: None,
        prefer_paired: true,
        keep_guest_time: true,
    };
    let response = client.request(&request).await?;
    let who = if serves_browsers { "players" } else { "the other computer" };
    print(format!("Waiting for {who}. Ctrl-C leaves padlink running.\n").as_bytes())?;
    let format = Format { json: false };
    let awaited = Awaited { dial, outcome: "Linked", format, is_endless: serves_browsers };
    wait_while_open(client, response, awaited).await
}

/// What ends the wait, and how that is reported.
struct Awaited {
    /// With none, it is any newly paired computer.
    dial: Option<String>,
    outcome: &'static str,
    format: Format,
    /// Nothing ends it, since browsers keep coming whether or not pairing is open.
    is_endless: bool,
}

async fn wait_while_open(
    client: Client,
    opened: Response,
    awaited: Awaited,
) -> anyhow::Result<ExitCode> {
    let Response::PairingOpen { seconds, dialling } = opened else { return unexpected_response() };
    let awaited = Awaited { dial: dialling.or(awaited.dial), ..awaited };
    if awaited.is_endless {
        return wait_for_pairing(client, awaited).await;
    }
    let result =
        tokio::time::timeout(Duration::from_secs(seconds), wait_for_pairing(client, awaited)).await;
    result.ok().context("nobody paired in time. Run `padlink pair` again")?
}

async fn show_code(mut client: Client, format: Format) -> anyhow::Result<()> {
    loop {
        if let Response::News(event) = &with_progress("Making a code", client.receive()).await?
            && let PairingEvent::Code(invitation) = event
        {
            return format.show(event, &invitation.to_text(io::stdout().is_terminal()));
        }
    }
}

async fn wait_for_pairing(
    mut client: Client,
    Awaited { dial, outcome, format, is_endless }: Awaited,
) -> anyhow::Result<ExitCode> {
    let is_terminal = io::stdin().is_terminal();
    discard_pending_input();
    let mut lines = read_lines();
    let mut open_code: Option<Sas> = None;
    let mut open_question: Option<String> = None;
    loop {
        let event = tokio::select! {
            response = client.receive() => match response? {
                Response::News(event) => event,
                _ => return unexpected_response(),
            },
            // Piped answers wait for their question. What is typed with none open is thrown away.
            line = lines.recv(), if is_terminal || open_code.is_some() => {
                let Some(line) = line else { bail!("standard input ended before an answer") };
                if let Some(sas) = open_code.take() {
                    client.send(&Request::Answer { sas, approve: is_yes(&line) }).await?;
                }
                continue;
            }
        };
        match &event {
            PairingEvent::Code(invitation) => {
                format.show(&event, &invitation.to_text(io::stdout().is_terminal()))?;
            }
            PairingEvent::Confirm { sas, .. } if open_code.as_ref() == Some(sas) => {}
            PairingEvent::Confirm { sas, name, browser, .. } => {
                discard_pending_input();
                open_code = Some(sas.clone());
                if format.json {
                    format.show(&event, "")?;
                } else {
                    let question = printable(&pairing_question(name, sas, *browser));
                    print(open_question.insert(question).as_bytes())?;
                }
            }
            PairingEvent::ConfirmWithdrawn { .. } => {
                open_code = None;
                format.show(&event, PROMPT_WITHDRAWN)?;
            }
            PairingEvent::AwaitingApproval { sas, name, .. } => {
                format.show(&event, &printable(&awaiting_approval(name, sas)))?;
            }
            PairingEvent::Linked { name, dialled, .. } if *dialled == dial => {
                format.show(&event, &format!("{outcome} with {}.", printable(name)))?;
                if !is_endless {
                    return Ok(ExitCode::SUCCESS);
                }
            }
            PairingEvent::Linked { .. } => {}
            PairingEvent::Failed { message, fatal, .. } => {
                // It must not run into a question, which is then asked again.
                let question = open_question.as_ref().filter(|_| open_code.is_some());
                let start = if question.is_some() { "\n" } else { "" };
                format.show(&event, &format!("{start}{}", printable(message)))?;
                if *fatal && !is_endless {
                    return Ok(ExitCode::FAILURE);
                }
                question.map_or(Ok(()), |question| print(question.as_bytes()))?;
            }
        }
    }
}
