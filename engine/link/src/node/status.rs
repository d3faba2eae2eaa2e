//! A snapshot of a node, for showing to people.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use super::parts::Parts;
use crate::access::Access;
use crate::capabilities::Version;
use crate::consumer::{AccessRules, LocalPad, PeerDeviceSnapshot};
use crate::discovery::{Destination, Nearby};
use crate::effects::Playing;
use crate::links::{Link, Quality};
use crate::owner::LocalDeviceSnapshot;
use crate::player::{Placement, Player};
use crate::recipient::Recipient;
use crate::route::{Path, Route};
use crate::signalling::Code;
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
    /// The players that are pads plugged into this computer.
    pub local: Vec<(Player, LocalPad)>,
}

impl Status {
    /// Where each nearby computer of this name is, that is not paired yet.
    ///
    /// [`Node::connect`](crate::Node::connect) takes a paired peer's name to mean that peer. So to
    /// pair with another computer of the same name, connect to its address.
    pub fn strangers_named(&self, name: &Destination) -> Vec<SocketAddr> {
        let is_paired = |key| self.peers.iter().any(|it| it.peer.public_key.fingerprint() == key);
        let mut strangers: Vec<_> =
            self.nearby.iter().filter(|it| it.answers_to(name) && !is_paired(it.peer)).collect();
        strangers.dedup_by_key(|nearby| nearby.peer);
        strangers.into_iter().map(|nearby| nearby.address).collect()
    }
}

/// One paired peer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PeerStatus {
    /// What is stored about it.
    pub peer: Peer,
    /// Its link, or a browser's connection, if it has one.
    pub link: Option<LinkStatus>,
    /// What a pad that it plugged in now would be allowed here.
    pub access: Access,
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
    /// Whether the peer is a padlink, rather than a PadForge or a browser.
    pub padlink: bool,
    /// Which padlink it is, unless it is too old to say.
    pub version: Option<Version>,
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
    /// Those of them that have said that they mute it or keep it out.
    pub restrictions: Vec<(Fingerprint, Access)>,
    /// Whom it is switched to.
    pub recipient: Recipient,
}

/// One of a peer's devices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteDevice {
    /// Its owner.
    pub peer: Fingerprint,
    /// What it is.
    pub info: DeviceInfo,
    /// Its state now, after its map.
    pub input: InputState,
    /// What its motors and lights have been asked to do.
    pub playing: Playing,
    /// Where its input goes.
    pub placement: Placement,
    /// Every player that it feeds, or will once their pads can be made. The lowest is first.
    pub players: Vec<Player>,
    /// Whether it is shown at rest, whatever its owner does.
    pub is_muted: bool,
}

/// What a [`Status`] is made from. It shares the pairings and the device descriptions with the node,
/// so they are copied only after the lock has been released.
pub(super) struct Snapshot {
    pairing_open: bool,
    admitting: bool,
    code: Option<Code>,
    pairings: Arc<Pairings>,
    links: BTreeMap<Fingerprint, LinkStatus>,
    rules: AccessRules,
    nearby: Vec<Nearby>,
    shared: Vec<LocalDeviceSnapshot>,
    remote: Vec<PeerDeviceSnapshot>,
    local: Vec<(Player, LocalPad)>,
}

impl Snapshot {
    pub(super) fn take(parts: &Parts<'_>) -> Self {
        let admission = parts.connector.admission();
        let link_status = |peer| Some((peer, LinkStatus::of(parts.links.get(peer)?)));
        let links = parts.links.peers().filter_map(link_status);
        let pages = parts.browsers.playing();
        let pages =
            pages.map(|(peer, address, quality)| (peer, LinkStatus::of_page(address, quality)));
        Self {
            pairing_open: admission.is_pairing_open(parts.now),
            admitting: admission.peers().next().is_some(),
            code: parts.traversal.code().cloned(),
            pairings: parts.peers.pairings().clone(),
            links: links.chain(pages).collect(),
            rules: parts.consumer.access_rules().clone(),
            nearby: parts.connector.beacons().nearby(parts.now).collect(),
            shared: parts.owner.snapshot(),
            remote: parts.consumer.snapshot(),
            local: parts.consumer.local_pads(),
        }
    }
}

impl From<Snapshot> for Status {
    fn from(mut snapshot: Snapshot) -> Self {
        let peer_status = |(fingerprint, peer): (&Fingerprint, &Peer)| PeerStatus {
            peer: peer.clone(),
            link: snapshot.links.remove(fingerprint),
            access: snapshot.rules.access(*fingerprint, None),
        };
        let shared = |device: LocalDeviceSnapshot| SharedDevice {
            info: Arc::unwrap_or_clone(device.info),
            input: device.input,
            playing: device.playing,
            consumers: device.consumers,
            restrictions: device.restrictions,
            recipient: device.recipient,
        };
        let remote = |device: PeerDeviceSnapshot| RemoteDevice {
            peer: device.peer,
            info: Arc::unwrap_or_clone(device.info),
            input: device.input,
            playing: device.playing,
            placement: device.placement,
            players: device.players.iter().collect(),
            is_muted: device.is_muted,
        };
        Self {
            pairing_open: snapshot.pairing_open,
            admitting: snapshot.admitting,
            code: snapshot.code,
            peers: snapshot.pairings.peers.iter().map(peer_status).collect(),
            nearby: snapshot.nearby,
            shared: snapshot.shared.into_iter().map(shared).collect(),
            remote: snapshot.remote.into_iter().map(remote).collect(),
            local: snapshot.local,
        }
    }
}

impl LinkStatus {
    fn of_page(address: SocketAddr, quality: Quality) -> Self {
        let address = Some(address);
        Self { path: Path::Direct, heard: true, address, padlink: false, version: None, quality }
    }

    fn of(link: &Link) -> Self {
        Self {
            path: link.paths().path(),
            heard: link.is_heard(),
            address: link.paths().direct().and_then(Route::address).filter(|_| link.is_heard()),
            padlink: link.params().theirs.is_padlink(),
            version: link.params().theirs.version,
            quality: link.quality(),
        }
    }
}
