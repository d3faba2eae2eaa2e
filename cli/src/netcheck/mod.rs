//! `padlink netcheck`: what this network allows.

mod findings;
mod words;

use std::io::{self, Write};
use std::net::IpAddr;
use std::process::ExitCode;

use anyhow::Context;
use async_trait::async_trait;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, TrustStore};
use padlink_net::{OsEntropy, Sockets, run_node};

use findings::{Findings, Outlook};

use crate::home::Home;
use crate::internet;
use crate::present::{Format, explain_bind, while_waiting};

/// Try the STUN servers, relays, DHT and router, and say what to expect across the internet
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Check from this address [default: all addresses]
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    internet::require()?;
    let settings = home.settings()?;
    // A port and an identity of its own, so that a running node is neither disturbed nor named.
    let sockets = Sockets::bind(args.bind.or(settings.bind), 0).map_err(explain_bind)?;
    let (internet, inbox) = (internet::open(home, &settings, &sockets)?, sockets.inbox.clone());
    let mut ports = sockets.into_ports(Box::new(Unattended), Box::new(Unattended));
    if let Some(internet) = internet {
        ports = ports.with_internet(internet);
    }
    let identity = Identity::generate(&OsEntropy);
    let node = Node::new(identity, Pairings::default(), Config::new("netcheck"), ports);

    writeln!(io::stderr(), "{}", words::progress(&settings)).ok();
    let check = async {
        let reach = while_waiting("Waiting for their answers", node.check_internet()).await;
        node.stop();
        reach
    };
    let (ran, reach) = tokio::join!(run_node(&node, &inbox), check);
    ran?;
    let findings = Findings::from(reach.context("this build cannot use the internet")?);
    args.format.show(&findings, &words::tell(&findings))?;
    Ok(if findings.outlook == Outlook::Unreachable { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Pairing is never opened, so there is nothing to show or to keep.
struct Unattended;

impl Observer for Unattended {
    fn event(&mut self, _: Event<'_>) {}
}

#[async_trait]
impl TrustStore for Unattended {
    async fn save(&self, _: &Pairings) -> io::Result<()> {
        Ok(())
    }
}
