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
use crate::output::{Format, enabled_labels, printable, table, time_ago, time_left};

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
pub(super) enum Action {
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
            None => PeerReport::all_of(&home.pairings()?),
        };
        args.format.show(&json!({"peers": peers}), &peer_table(&peers))?;
        return Ok(ExitCode::SUCCESS);
    };
    let outcome = if matches!(action, Action::Revoke { .. }) { "Revoked" } else { "Updated" };
    let response = match client {
        Some(mut client) => client.request(&action.into_request()).await?,
        None => change_stored(home, action.into_change()).await?,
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
            _ if peer.browser => "nothing: it is a browser".into(),
            None => "all devices".into(),
            Some(ids) if ids.is_empty() => "no devices".into(),
            Some(ids) => Vec::from_iter(ids.iter().cloned()).join(", "),
        };
        let address = peer.address.map(|address| address.to_string()).unwrap_or_default();
        let linked = if peer.linked { "yes" } else { "no" };
        let linked = with_remark(linked.into(), restriction(peer.access));
        let seen = match peer.last_seen_unix_s {
            _ if peer.linked => "now".into(),
            seen => seen.map_or("unknown".into(), time_ago),
        };
        vec![
            peer.name.clone(),
            peer.peer.short(),
            linked,
            seen,
            address,
            allowed.join(", "),
            devices,
        ]
    };
    let header = ["PEER", "FINGERPRINT", "LINKED", "LAST SEEN", "ADDRESS", "ALLOWED", "GETS"];
    let guests = peers.iter().filter_map(|peer| {
        let expiry = time_left(Duration::from_secs(peer.expiry_unix_s?));
        Some(format!("\n{} is a guest, whose pairing {expiry}.", printable(peer.label())))
    });
    table(&header, peers.iter().map(row), NO_PEERS) + &guests.collect::<String>()
}

impl Action {
    pub(super) fn into_request(self) -> Request {
        match self.into_change() {
            (peer, Some(change)) => Request::ChangePeer { peer, change },
            (peer, None) => Request::Revoke { peer },
        }
    }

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
    (peer, change): (String, Option<PeerChange>),
) -> anyhow::Result<Response> {
    ensure!(
        !matches!(&change, Some(PeerChange::ShareOnly(devices)) if !devices.is_empty()),
        "only a running padlink knows its devices. Start `padlink share` first"
    );
    let lock = home.lock()?;
    let mut pairings = home.pairings()?;
    let peer = find_peer(&pairings, &peer)?;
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
