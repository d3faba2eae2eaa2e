//! `padlink peers`. With no node running, it works on the stored pairings.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use padlink_link::TrustStore;
use serde_json::json;

use super::cells::{NO_PEERS, restriction, with_remark};
use crate::control::{
    Client, PeerChange, PeerReport, Permission, Request, Response, find_peer, unexpected_response,
};
use crate::home::Home;
use crate::output::{Format, enabled_labels, printable, table, time_left};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

/// A peer is given by its name, or by four or more leading digits of its fingerprint. Eight digits
/// outrank any name that a peer has chosen for itself.
#[derive(Clone, Debug, clap::Subcommand)]
enum Action {
    /// Give a peer a name of your own; an empty one goes back to its own
    Rename { peer: String, name: String },
    /// Stop trusting a peer, and cut its link at once
    Revoke { peer: String },
    /// Let a peer do more
    Allow {
        peer: String,
        #[arg(required = true)]
        what: Vec<Permission>,
    },
    /// Take back what `allow` gives
    Deny {
        peer: String,
        #[arg(required = true)]
        what: Vec<Permission>,
    },
    /// Choose which of this computer's devices a peer gets
    Share {
        peer: String,
        /// `all`, `none`, or devices by part of their name or id
        #[arg(required = true)]
        devices: Vec<String>,
    },
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let client = Client::find(home).await?;
    let Some(action) = args.action.clone() else {
        let peers = match client {
            Some(mut client) => client.status().await?.peers,
            None => {
                home.pairings()?.peers.values().map(|peer| PeerReport::of(peer, None)).collect()
            }
        };
        args.format.show(&json!({"peers": peers}), &peer_table(&peers))?;
        return Ok(ExitCode::SUCCESS);
    };
    let (peer, change) = action.into_change();
    let outcome = if change.is_some() { "Updated" } else { "Revoked" };
    let response = match (client, change) {
        (Some(mut client), Some(change)) => {
            client.request(&Request::ChangePeer { peer, change }).await?
        }
        (Some(mut client), None) => client.request(&Request::Revoke { peer }).await?,
        (None, change) => change_stored(home, &peer, change).await?,
    };
    let Response::Peer { name, .. } = &response else { return unexpected_response() };
    args.format.show(&response, &format!("{outcome} {}.", printable(name)))?;
    Ok(ExitCode::SUCCESS)
}

fn peer_table(peers: &[PeerReport]) -> String {
    let row = |peer: &PeerReport| {
        let allowed = enabled_labels([
            (!peer.gamepad_only, "keyboard"),
            (peer.allow_assignments, "assignments"),
            (peer.reconnect, "reconnect"),
            (peer.internet, "internet"),
        ]);
        let devices = match &peer.share_only {
            None => "all devices".into(),
            Some(ids) if ids.is_empty() => "no devices".into(),
            Some(ids) => Vec::from_iter(ids.iter().cloned()).join(", "),
        };
        let address = peer.address.map(|address| address.to_string()).unwrap_or_default();
        let linked = if peer.linked { "yes" } else { "no" };
        let linked = with_remark(linked.into(), restriction(peer.access));
        vec![peer.name.clone(), peer.peer.short(), linked, address, allowed.join(", "), devices]
    };
    let header = ["PEER", "FINGERPRINT", "LINKED", "ADDRESS", "ALLOWED", "GETS"];
    let guests = peers.iter().filter_map(|peer| {
        let expiry = time_left(Duration::from_secs(peer.expiry_unix_s?));
        Some(format!("\n{} is a guest, whose pairing {expiry}.", printable(&peer.name)))
    });
    table(&header, peers.iter().map(row), NO_PEERS) + &guests.collect::<String>()
}

impl Action {
    /// The peer and what to do to it, where nothing means revoking it.
    fn into_change(self) -> (String, Option<PeerChange>) {
        match self {
            Self::Revoke { peer } => (peer, None),
            Self::Rename { peer, name } => (peer, Some(PeerChange::Rename(name))),
            Self::Allow { peer, what } => (peer, Some(PeerChange::Allow(what))),
            Self::Deny { peer, what } => (peer, Some(PeerChange::Deny(what))),
            Self::Share { peer, devices } if devices == ["all"] => {
                (peer, Some(PeerChange::ShareAll))
            }
            Self::Share { peer, devices } if devices == ["none"] => {
                (peer, Some(PeerChange::ShareOnly(Vec::new())))
            }
            Self::Share { peer, devices } => (peer, Some(PeerChange::ShareOnly(devices))),
        }
    }
}

async fn change_stored(
    home: &Home,
    peer: &str,
    change: Option<PeerChange>,
) -> anyhow::Result<Response> {
    ensure!(
        !matches!(&change, Some(PeerChange::ShareOnly(devices)) if !devices.is_empty()),
        "only a running padlink knows its devices. Start `padlink share` first"
    );
    let lock = home.lock()?;
    let mut pairings = home.pairings()?;
    let peer = find_peer(&pairings, peer)?;
    let mut record = pairings.peers[&peer].clone();
    match change {
        Some(change) => {
            change.apply(&mut record);
            pairings.insert(record.clone());
        }
        None => drop(pairings.remove(peer)),
    }
    lock.pairings_file().save(&pairings).await?;
    Ok(Response::Peer { peer, name: record.label() })
}
