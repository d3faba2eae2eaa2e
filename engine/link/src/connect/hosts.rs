//! Where a target may be found.

use std::collections::{BTreeMap, BTreeSet};

use padlink_core::Instant;

use super::beacons::Beacons;
use super::requests::Requests;
use super::schedule::DialTarget;
use crate::discovery::Destination;
use crate::event::ConnectError;
use crate::limits::MAX_DIAL_ADDRESSES;
use crate::peers::PeerStore;

/// Where to try, best first: what beacons say, where the peer last was, and what the user typed.
pub(super) fn hosts_of(
    now: Instant,
    target: &DialTarget,
    requests: &Requests,
    beacons: &Beacons,
    peers: &PeerStore,
) -> Vec<Destination> {
    let (last_address, typed) = match *target {
        DialTarget::Named(ref typed) => (None, Some(typed)),
        DialTarget::Peer(peer) | DialTarget::InternetPeer(peer) => {
            (peers.get(peer).and_then(|record| record.last_address), requests.destination_of(peer))
        }
    };
    let heard = beacons.nearby(now).filter(|nearby| match target {
        DialTarget::Peer(peer) | DialTarget::InternetPeer(peer) => nearby.peer == *peer,
        DialTarget::Named(typed) => typed.is_name() && nearby.answers_to(typed),
    });
    let known = heard.map(|nearby| nearby.address).chain(last_address).map(Destination::from);
    let typed = typed.filter(|typed| typed.code.is_none()).cloned();

    let mut hosts = Vec::new();
    for host in known.chain(typed) {
        if !hosts.contains(&host) && hosts.len() < MAX_DIAL_ADDRESSES {
            hosts.push(host);
        }
    }
    hosts
}

/// Fails if a name could mean several computers, whether they are paired or only nearby.
pub(super) fn check_unambiguous(
    now: Instant,
    target: &DialTarget,
    beacons: &Beacons,
    peers: &PeerStore,
) -> Result<(), ConnectError> {
    let DialTarget::Named(typed) = target else { return Ok(()) };
    if !typed.is_name() {
        return Ok(());
    }
    let paired = peers.pairings().computers_matching(&typed.host);
    let paired = paired.into_iter().map(|it| (it, it.short()));
    let nearby = beacons.nearby(now).filter(|nearby| nearby.answers_to(typed));
    let namesakes: BTreeMap<_, _> =
        paired.chain(nearby.map(|nearby| (nearby.peer, nearby.address.to_string()))).collect();
    // A computer that has just been given a new identity is heard twice at one address.
    let namesakes: BTreeSet<_> = namesakes.into_values().collect();
    if namesakes.len() > 1 {
        let listed = namesakes.into_iter().take(MAX_DIAL_ADDRESSES).collect();
        return Err(ConnectError::Namesakes(listed));
    }
    Ok(())
}
