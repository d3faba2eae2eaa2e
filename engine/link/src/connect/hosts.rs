//! Where a target may be found.

use padlink_core::Instant;

use super::beacons::Beacons;
use super::requests::Requests;
use super::schedule::DialTarget;
use crate::discovery::Destination;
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
