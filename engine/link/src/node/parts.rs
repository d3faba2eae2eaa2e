//! The router's parts, lent out for a request that concerns one of them alone.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{DatagramSocket, Instant, Stream};

use crate::actions::{Actions, Pending};
use crate::assignments::PendingRequests;
use crate::browser::Browsers;
use crate::connect::Connector;
use crate::consumer::{AccessRules, Consumer};
use crate::discovery::Destination;
use crate::event::OwnedProblem;
use crate::internet::RelayConnection;
use crate::links::Links;
use crate::outbox::Outbox;
use crate::owner::Owner;
use crate::peers::{PeerStore, UnsavedPairings};
use crate::route::TransportId;
use crate::traversal::{Binding, Traversal};
use crate::trust::Fingerprint;

/// Each part keeps its own state private, so all that can be done through this is to call it.
pub(super) struct Parts<'a> {
    pub(super) now: Instant,
    pub(super) peers: &'a mut PeerStore,
    pub(super) links: &'a mut Links,
    pub(super) owner: &'a mut Owner,
    pub(super) consumer: &'a mut Consumer,
    pub(super) connector: &'a mut Connector,
    pub(super) traversal: &'a mut Traversal,
    pub(super) browsers: &'a mut Browsers,
    pub(super) requests: &'a mut PendingRequests,
    pub(super) actions: &'a mut Actions,
}

impl Parts<'_> {
    pub(super) fn with_owner<T>(self, work: impl FnOnce(&mut Owner, &mut Outbox) -> T) -> T {
        work(self.owner, &mut Outbox::new(self.now, self.links, self.actions))
    }

    pub(super) fn with_consumer<T>(
        self,
        work: impl FnOnce(&mut Consumer, &mut Outbox, &mut PeerStore) -> T,
    ) -> T {
        work(self.consumer, &mut Outbox::new(self.now, self.links, self.actions), self.peers)
    }

    pub(super) fn change_access_rules(self, change: impl FnOnce(&mut AccessRules)) {
        self.with_consumer(|consumer, outbox, peers| {
            consumer.change_access_rules(outbox, peers, change)
        });
    }

    /// Dials `destination`, and keeps out every other peer. If it is playing already, it is not kept
    /// out itself, even for an instant.
    pub(super) fn connect_only(self, destination: Destination) {
        self.connector.connect(self.now, destination.clone(), self.peers, self.links);
        let is_there = |&peer: &Fingerprint| {
            let address = self.peers.get(peer).and_then(|record| record.last_address);
            address.is_some_and(|address| destination == address.into())
        };
        let named = self.connector.peer_named(&destination);
        let chosen = named.or_else(|| self.links.peers().find(is_there));
        self.change_access_rules(|rules| match chosen {
            Some(peer) => rules.choose(peer),
            None => rules.await_choice(destination),
        });
    }

    /// Lets in the one computer that the user wants to play with, once it is known which peer it is.
    pub(super) fn admit_chosen_peer(self) {
        let awaited = self.consumer.access_rules().awaited();
        if let Some(peer) = awaited.and_then(|destination| self.connector.peer_named(destination)) {
            self.change_access_rules(|rules| rules.choose(peer));
        }
    }
}

/// What the driver may tell the parts, and ask of them.
impl Parts<'_> {
    pub(super) fn handle_accepted(self, stream: Box<dyn Stream>, from: SocketAddr) {
        self.connector.handle_accepted(self.now, stream, from, self.actions);
    }

    pub(super) fn handle_beacon_failure(self, error: io::Error) {
        self.connector.handle_beacon_failure(error, self.actions);
    }

    pub(super) fn add_socket(self, id: TransportId, socket: &Arc<dyn DatagramSocket>) {
        self.links.transports().add_socket(id, socket);
    }

    pub(super) fn add_relay(self, id: TransportId, relay: &Arc<dyn RelayConnection>) {
        self.links.transports().add_relay(id, relay);
    }

    pub(super) fn handle_rate_limit(self, id: TransportId, relay: &str) {
        if self.links.transports().mark_rate_limited(id) {
            self.actions.report(OwnedProblem::RelayRateLimited { relay: relay.to_owned() });
        }
    }

    pub(super) fn unsaved_pairings(self) -> Option<UnsavedPairings> {
        self.peers.unsaved()
    }

    pub(super) fn mark_saved(self, saved: &UnsavedPairings) {
        self.peers.mark_saved(saved);
    }

    pub(super) fn check_stun(self) -> Pending<Vec<Option<Binding>>> {
        self.traversal.check_stun(self.actions)
    }

    /// Ends every force that we have asked for. Returns whether there was anything to send.
    pub(super) fn stop_forces(self) -> bool {
        self.with_consumer(|consumer, outbox, _| consumer.stop_forces(outbox, None))
    }
}
