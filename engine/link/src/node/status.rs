//! A snapshot of a node, for showing to people.

use std::net::SocketAddr;

use super::Node;
use super::core::Core;
use crate::devices::Placement;
use crate::discovery::Nearby;
use crate::effects::Playing;
use crate::event::Path;
use crate::session::{Quality, Route};
use crate::traversal::Code;
use crate::trust::{Fingerprint, Pairings, Peer};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// What a node is doing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// Whether strangers may ask to pair.
    pub pairing_open: bool,
    /// Whether some connection is waiting for a person or for the peer's list.
    pub admitting: bool,
    /// The code to give to another computer, if the internet was asked for.
    pub code: Option<Code>,
    /// Every paired peer, linked or not.
    pub peers: Vec<PeerStatus>,
    /// The computers whose beacons were heard lately, once for each address.
    pub nearby: Vec<Nearby>,
    /// Our own devices.
    pub shared: Vec<SharedDevice>,
    /// Peers' devices.
    pub remote: Vec<RemoteDevice>,
}

/// One paired peer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PeerStatus {
    /// What is stored about it.
    pub peer: Peer,
    /// Its link, if it has one.
    pub link: Option<LinkStatus>,
}

/// One link.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkStatus {
    /// How its datagrams travel.
    pub path: Path,
    /// Whether any of the peer's has arrived.
    pub heard: bool,
    /// Where they go, once the peer has been heard, if the path is direct.
    pub address: Option<SocketAddr>,
    /// Whether the peer is a padlink, rather than a PadForge.
    pub padlink: bool,
    /// Its delay and loss.
    pub quality: Quality,
}

/// One of our devices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SharedDevice {
    /// What it is.
    pub info: DeviceInfo,
    /// Its state now.
    pub input: InputState,
    /// What its motors and lights are doing.
    pub playing: Playing,
    /// The peers that get it, each with the player number that it has given it, if any.
    pub consumers: Vec<(Fingerprint, Option<u8>)>,
}

/// One of a peer's devices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteDevice {
    /// Its owner.
    pub peer: Fingerprint,
    /// What it is.
    pub info: DeviceInfo,
    /// Its state now.
    pub input: InputState,
    /// What its motors and lights have been asked to do.
    pub playing: Playing,
    /// Where its input goes.
    pub placement: Placement,
}

impl Node {
    /// What the node remembers now.
    pub fn pairings(&self) -> Pairings {
        self.with(|core| core.context.pairings.clone())
    }

    /// What the node is doing now.
    pub fn status(&self) -> Status {
        self.with(|core| Status {
            pairing_open: core.doorway.gate.is_open(core.context.now),
            admitting: core.doorway.is_admitting(),
            code: core.outreach.code().cloned(),
            peers: peers(core),
            nearby: core.dialling.neighbours.all(core.context.now).collect(),
            shared: core.owner.status(),
            remote: core.consumer.status(),
        })
    }
}

fn peers(core: &Core) -> Vec<PeerStatus> {
    let status = |(&fingerprint, peer): (&Fingerprint, &Peer)| {
        let link = core.context.links.get(fingerprint).map(|link| LinkStatus {
            path: link.paths.path(),
            heard: link.is_heard(),
            address: link.paths.direct().and_then(Route::address).filter(|_| link.is_heard()),
            padlink: link.terms.theirs.is_padlink(),
            quality: link.quality(),
        });
        PeerStatus { peer: peer.clone(), link }
    };
    core.context.pairings.peers.iter().map(status).collect()
}
