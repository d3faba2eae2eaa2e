//! `padlink netcheck`: what this network allows.

mod report;
mod text;

use std::io::{self, Write};
use std::net::IpAddr;
use std::process::ExitCode;

use anyhow::Context;
use async_trait::async_trait;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, TrustStore};
use padlink_net::{OsEntropy, Sockets, run_node};

use report::{Outlook, Report};

use crate::daemon::open_internet;
use crate::home::Home;
use crate::output::{Format, explain_bind, require_internet_feature, with_progress};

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
    require_internet_feature()?;
    let settings = home.settings()?;
    // A separate port and a throwaway identity, so that this neither disturbs a running node nor
    // reveals its key.
    let sockets = Sockets::bind(args.bind.or(settings.bind), 0).map_err(explain_bind)?;
    let internet = open_internet(home, &settings, &sockets)?;
    let inbox = sockets.inbox.clone();
    let mut ports = sockets.into_ports(Box::new(Discard), Box::new(Discard));
    if let Some(internet) = internet {
        ports = ports.with_internet(internet);
    }
    let identity = Identity::generate(&OsEntropy);
    let node = Node::new(identity, Pairings::default(), Config::new("netcheck"), ports);

    writeln!(io::stderr(), "{}", text::progress(&settings)).ok();
    let check = async {
        let reach = with_progress("Waiting for their answers", node.check_internet()).await;
        node.stop();
        reach
    };
    let (ran, reach) = tokio::join!(run_node(&node, &inbox), check);
    ran?;
    let report = Report::from(reach.context("this build cannot use the internet")?);
    args.format.show(&report, &text::to_text(&report))?;
    Ok(if report.outlook == Outlook::Unreachable { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Pairing is never opened, so there is nothing to show or to keep.
struct Discard;

impl Observer for Discard {
    fn event(&mut self, _: Event<'_>) {}
}

#[async_trait]
impl TrustStore for Discard {
    async fn save(&self, _: &Pairings) -> io::Result<()> {
        Ok(())
    }
}
