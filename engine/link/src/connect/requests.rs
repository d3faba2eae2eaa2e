//! Which peer each computer that the user asked for has turned out to be.

use std::collections::{BTreeMap, BTreeSet};

use crate::discovery::Destination;
use crate::trust::Fingerprint;

#[derive(Default)]
pub(super) struct Requests {
    /// What the user typed for each of those peers.
    destinations: BTreeMap<Fingerprint, Destination>,
    /// Those that have not been reported as reached since.
    awaited: BTreeSet<Fingerprint>,
}

impl Requests {
    /// From now on, `destination` means this peer and no other.
    pub(super) fn insert(&mut self, peer: Fingerprint, destination: Destination) {
        self.destinations.insert(peer, destination);
        self.awaited.insert(peer);
    }

    pub(super) fn destination_of(&self, peer: Fingerprint) -> Option<&Destination> {
        self.destinations.get(&peer)
    }

    pub(super) fn peer_named(&self, destination: &Destination) -> Option<Fingerprint> {
        self.peers().find(|&peer| self.destination_of(peer) == Some(destination))
    }

    pub(super) fn peers(&self) -> impl Iterator<Item = Fingerprint> {
        self.destinations.keys().copied()
    }

    pub(super) fn is_awaited(&self, peer: Fingerprint) -> bool {
        self.awaited.contains(&peer)
    }

    /// Whether `destination` is known to be a peer that is still awaited.
    pub(super) fn awaits(&self, destination: &Destination) -> bool {
        self.awaited.iter().any(|&peer| self.destination_of(peer) == Some(destination))
    }

    /// Stops waiting for the peers that are linked, and returns them.
    pub(super) fn take_reached(
        &mut self,
        is_linked: impl Fn(Fingerprint) -> bool,
    ) -> Vec<(Fingerprint, Destination)> {
        let reached = self.awaited.extract_if(.., |&peer| is_linked(peer));
        reached.filter_map(|peer| Some((peer, self.destinations.get(&peer)?.clone()))).collect()
    }

    pub(super) fn stop_waiting(&mut self, peer: Fingerprint) {
        self.awaited.remove(&peer);
    }

    pub(super) fn remove(&mut self, peer: Fingerprint) {
        self.destinations.remove(&peer);
        self.stop_waiting(peer);
    }
}
