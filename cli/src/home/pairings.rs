//! `pairings.json`: the trusted peers, and the player numbers of their devices.
//!
//! The format has types of its own, so that a change to the engine cannot change it by accident.

use std::collections::BTreeSet;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use async_trait::async_trait;
use padlink_link::map::PeerMaps;
use padlink_link::ports::Player;
use padlink_link::{Fingerprint, Pairings, Peer, PublicKey, Seat, Secret, Sharing, TrustStore};
use serde::{Deserialize, Serialize};

use super::{Home, Lock, versioned};

const VERSION: u32 = 1;

/// The file, as the node's store.
pub(crate) struct PairingsFile(PathBuf);

impl Lock {
    pub(crate) fn pairings_file(&self) -> PairingsFile {
        self.home.pairings_file()
    }
}

impl Home {
    /// The stored pairings. Reading needs no lock, since the file is only ever replaced whole.
    pub(crate) fn pairings(&self) -> anyhow::Result<Pairings> {
        self.pairings_file().load()
    }

    fn pairings_file(&self) -> PairingsFile {
        PairingsFile(self.path().join("pairings.json"))
    }
}

impl PairingsFile {
    pub(crate) fn load(&self) -> anyhow::Result<Pairings> {
        Ok(versioned::read::<Stored>(&self.0, VERSION)?.map(Pairings::from).unwrap_or_default())
    }

    pub(super) fn write(&self, pairings: &Pairings) -> io::Result<()> {
        versioned::write(&self.0, VERSION, &Stored::from(pairings))
    }
}

#[async_trait]
impl TrustStore for PairingsFile {
    async fn save(&self, pairings: &Pairings) -> io::Result<()> {
        let path = self.0.clone();
        let stored = Stored::from(pairings);
        tokio::task::spawn_blocking(move || versioned::write(&path, VERSION, &stored)).await?
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    peers: Vec<StoredPeer>,
    seats: Vec<StoredSeat>,
}

#[derive(Serialize, Deserialize)]
struct StoredPeer {
    public_key: PublicKey,
    name: String,
    host_name: String,
    paired_unix_s: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_linked_unix_s: Option<u64>,
    last_address: Option<SocketAddr>,
    reconnect: bool,
    gamepad_only: bool,
    allow_assignments: bool,
    #[serde(default)]
    internet: bool,
    /// `null` shares every device.
    share_only: Option<BTreeSet<String>>,
    rendezvous: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guest_for_s: Option<u64>,
    /// The engine's own type. A fixture keeps its format from changing.
    #[serde(default, skip_serializing_if = "PeerMaps::is_empty")]
    maps: PeerMaps,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    browser: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredSeat {
    peer: Fingerprint,
    id: String,
    player: Option<Player>,
}

impl From<&Pairings> for Stored {
    fn from(pairings: &Pairings) -> Self {
        let peer = |peer: Peer| StoredPeer {
            public_key: peer.public_key,
            name: peer.name,
            host_name: peer.host_name,
            paired_unix_s: peer.paired_unix_s,
            last_linked_unix_s: peer.last_linked_unix_s,
            last_address: peer.last_address,
            reconnect: peer.reconnect,
            gamepad_only: peer.gamepad_only,
            allow_assignments: peer.allow_assignments,
            internet: peer.internet,
            share_only: match peer.sharing {
                Sharing::Only(ids) => Some(ids),
                _ => None,
            },
            rendezvous: peer.rendezvous,
            guest_for_s: peer.guest_for_s,
            maps: peer.maps,
            browser: peer.is_browser,
        };
        let seat = |Seat { peer, id, player, .. }| StoredSeat { peer, id, player };
        Self {
            peers: pairings.peers.values().cloned().map(peer).collect(),
            seats: pairings.seats.iter().cloned().map(seat).collect(),
        }
    }
}

impl From<Stored> for Pairings {
    fn from(stored: Stored) -> Self {
        let mut pairings = Self::default();
        for stored in stored.peers {
            let mut peer = Peer::new(stored.public_key);
            peer.name = stored.name;
            peer.host_name = stored.host_name;
            peer.paired_unix_s = stored.paired_unix_s;
            peer.last_linked_unix_s = stored.last_linked_unix_s;
            peer.last_address = stored.last_address;
            peer.reconnect = stored.reconnect;
            peer.gamepad_only = stored.gamepad_only;
            peer.allow_assignments = stored.allow_assignments;
            peer.internet = stored.internet;
            peer.sharing = stored.share_only.map_or(Sharing::All, Sharing::Only);
            peer.rendezvous = stored.rendezvous;
            peer.guest_for_s = stored.guest_for_s;
            peer.maps = stored.maps;
            peer.is_browser = stored.browser;
            pairings.insert(peer);
        }
        let seat = |StoredSeat { peer, id, player }| Seat::new(peer, id, player);
        pairings.seats = stored.seats.into_iter().map(seat).collect();
        pairings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/pairings.json");

    #[tokio::test]
    async fn version_1_opens_whole_and_is_written_back_unchanged() {
        let pairings = PairingsFile(FIXTURE.into()).load().unwrap();
        let den = &pairings.peers[&pairings.matching("den")[0]];
        assert_eq!(den.last_address, "192.0.2.7:27500".parse().ok());
        assert_eq!((den.reconnect, den.gamepad_only, den.allow_assignments), (true, false, true));
        assert!(den.internet);
        assert_eq!(den.sharing, Sharing::Only(["wheel".to_owned()].into()));
        assert_eq!(pairings.seats[0].player, Player::from_number(3));

        let directory = tempfile::tempdir().unwrap();
        let copy = PairingsFile(directory.path().join("pairings.json"));
        copy.save(&pairings).await.unwrap();
        let text = |path: &str| std::fs::read_to_string(path).unwrap();
        assert_eq!(text(copy.0.to_str().unwrap()), text(FIXTURE));
    }

    #[test]
    fn a_browser_is_still_one_when_it_has_been_read_and_written() {
        let fixture = FIXTURE.replace("pairings.json", "pairings-with-browser.json");
        let pairings = PairingsFile(fixture.clone().into()).load().unwrap();
        assert!(pairings.peers.values().all(|peer| peer.is_browser));

        let directory = tempfile::tempdir().unwrap();
        let copy = PairingsFile(directory.path().join("pairings.json"));
        copy.write(&pairings).unwrap();
        assert_eq!(std::fs::read(copy.0).unwrap(), std::fs::read(fixture).unwrap());
    }
}
