use std::sync::Arc;

use padlink_core::Instant;

use super::Signals;
use crate::event::{Event, Observer, Problem};
use crate::handshake::Capabilities;
use crate::session::{Kind, Links, Message};
use crate::traversal::Prefix;
use crate::trust::{Fingerprint, Pairings, Peer};

/// What the owner, the consumer and the doorway all work with.
pub(super) struct Context {
    /// Read once each time the core is entered.
    pub(super) now: Instant,
    pub(super) links: Links,
    pub(super) pairings: Pairings,
    pub(super) observer: Box<dyn Observer>,
    pub(super) signals: Arc<Signals>,
    /// The pairings differ from what is stored.
    pub(super) unsaved: bool,
    /// The user has asked for the internet, for every peer.
    pub(super) internet_allowed: bool,
}

impl Context {
    pub(super) fn emit(&mut self, event: Event<'_>) {
        self.observer.event(event);
    }

    pub(super) fn report(&mut self, problem: Problem<'_>) {
        self.emit(Event::Problem(problem));
    }

    /// Sends a message stamped with the present time.
    pub(super) fn send(&mut self, peer: Fingerprint, kind: Kind, slot: u8, payload: &[u8]) {
        self.links.send(peer, &Message { kind, slot, timestamp_us: self.now.as_micros(), payload });
    }

    /// What a linked peer offered in its hello.
    pub(super) fn capabilities(&self, peer: Fingerprint) -> Capabilities {
        self.links.get(peer).map(|link| link.terms.theirs).unwrap_or_default()
    }

    pub(super) fn is_gamepad_only(&self, peer: Fingerprint) -> bool {
        self.pairings.peers.get(&peer).is_none_or(|record| record.gamepad_only)
    }

    /// The paired peer whose fingerprint starts so.
    pub(super) fn peer_with(&self, prefix: Prefix) -> Option<Fingerprint> {
        self.pairings.peers.keys().copied().find(|&peer| prefix == peer.into())
    }

    /// Has every task that waits on the core look at it again.
    pub(super) fn wake_tasks(&self) {
        self.signals.changed.notify_waiters();
    }

    pub(super) fn label(&self, peer: Fingerprint) -> String {
        self.pairings.peers.get(&peer).map_or_else(|| peer.short(), Peer::label)
    }

    /// Edits a peer's record, and has it saved soon if that changed it.
    pub(super) fn edit_peer(&mut self, peer: Fingerprint, edit: impl FnOnce(&mut Peer)) {
        let Some(record) = self.pairings.peers.get_mut(&peer) else { return };
        let before = record.clone();
        edit(record);
        if *record != before {
            self.save_soon();
        }
    }

    pub(super) fn save_soon(&mut self) {
        self.unsaved = true;
        self.signals.save.notify_one();
    }
}
