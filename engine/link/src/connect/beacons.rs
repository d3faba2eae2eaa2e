//! Announces this computer on the local network, and keeps the table of those that are heard.

use std::io;
use std::net::SocketAddr;

use padlink_core::Instant;

use crate::actions::{Actions, Job, ScheduledJob};
use crate::discovery::{Destination, Discovered, Nearby, Neighbours};
use crate::event::{OwnedEvent, OwnedProblem};
use crate::limits::{BEACON_ANSWER_GAP, BEACON_GAP};
use crate::pacing::TokenBucket;
use crate::peers::PeerStore;
use crate::route::Route;
use crate::trust::Fingerprint;
use crate::wire::beacon::Beacon;

pub(crate) struct Beacons {
    ours: Fingerprint,
    /// There is none without a working socket for it.
    announcement: Option<Beacon>,
    send: ScheduledJob<()>,
    failure_reported: bool,
    /// Limits the extra beacons that spare a newcomer the wait for the next one.
    extra_beacons: TokenBucket,
    neighbours: Neighbours,
    /// The beacons with our own fingerprint: our own coming back, and those of any clone.
    with_our_identity: Neighbours,
}

impl Beacons {
    /// With no `link_port` to announce, nothing is sent.
    pub(crate) fn new(ours: Fingerprint, name: &str, link_port: Option<u16>) -> Self {
        // PadForge compares this text with its own, case and all.
        let fingerprint = ours.to_string().to_uppercase();
        let beacon =
            link_port.map(|link_port| Beacon { link_port, fingerprint, name: name.to_owned() });
        Self {
            ours,
            announcement: beacon,
            send: ScheduledJob::due_now(),
            failure_reported: false,
            extra_beacons: TokenBucket::new(1, BEACON_ANSWER_GAP),
            neighbours: Neighbours::default(),
            with_our_identity: Neighbours::default(),
        }
    }

    pub(super) fn rename(&mut self, name: &str) {
        if let Some(beacon) = &mut self.announcement {
            name.clone_into(&mut beacon.name);
        }
    }

    pub(super) fn is_enabled(&self) -> bool {
        self.announcement.is_some()
    }

    /// Each address that has been heard lately.
    pub(crate) fn nearby(&self, now: Instant) -> impl Iterator<Item = Nearby> {
        self.neighbours.all(now)
    }

    /// What to call a stranger: the name in its beacon, or else its address.
    pub(super) fn name_of_stranger(&self, now: Instant, peer: Fingerprint, route: Route) -> String {
        let Some(address) = route.address() else { return "the other computer".into() };
        let heard = self
            .nearby(now)
            .find(|nearby| nearby.peer == peer && nearby.address.ip() == address.ip());
        heard.map_or_else(|| address.ip().to_string(), |nearby| nearby.name)
    }

    /// Reads a datagram from the beacon port. `None` unless it is another computer's beacon.
    pub(super) fn read(
        &mut self,
        now: Instant,
        from: SocketAddr,
        datagram: &[u8],
    ) -> Option<Nearby> {
        let nearby = Nearby::read(from, datagram)?;
        if nearby.peer == self.ours {
            self.with_our_identity.record(now, &nearby, false);
            return None;
        }
        Some(nearby)
    }

    /// Whether a computer of this name is nearby, but has our own identity.
    pub(super) fn has_our_identity(&self, now: Instant, typed: &Destination) -> bool {
        self.with_our_identity.all(now).any(|nearby| nearby.answers_to(typed))
    }

    /// Records a beacon. Returns whether its computer or its address is new.
    pub(super) fn record(
        &mut self,
        now: Instant,
        nearby: &Nearby,
        peers: &PeerStore,
        actions: &mut Actions,
    ) -> bool {
        let Some(discovered) = self.neighbours.record(now, nearby, peers.is_paired(nearby.peer))
        else {
            return false;
        };
        if discovered == Discovered::Computer {
            actions.emit(OwnedEvent::Nearby(nearby.clone()));
        }
        if !self.send.is_running() && self.extra_beacons.take(now) {
            self.send.schedule(now);
        }
        true
    }

    pub(super) fn handle_socket_failure(&mut self, error: io::Error, actions: &mut Actions) {
        self.announcement = None;
        actions.report(OwnedProblem::BeaconFailed { error });
    }

    pub(super) fn poll(&mut self, now: Instant, actions: &mut Actions) {
        self.send.start_if_due(now, || {
            let beacon = self.announcement.as_ref()?.encode();
            Some(actions.start(|reply| Job::SendBeacon(beacon, reply)))
        });
        let Some(result) = self.send.poll_result() else { return };
        self.send.schedule(now + BEACON_GAP);
        if let Err(error) = result
            && !self.failure_reported
        {
            self.failure_reported = true;
            actions.report(OwnedProblem::BeaconFailed { error });
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.send.deadline()
    }
}
