//! The only way out for the owner and the consumer: messages to peers, events, and device calls.

use std::sync::Arc;
use std::time::Duration;

use padlink_core::Instant;

use crate::actions::{Actions, DeviceCall};
use crate::capabilities::{Capabilities, Feature};
use crate::event::{OwnedEvent, OwnedProblem};
use crate::links::Links;
use crate::session::{Extension, Message, MessageKind};
use crate::trust::Fingerprint;
use crate::wire::input::InputState;

/// Sends on the links and queues callbacks. It cannot start, end or change a link.
pub(crate) struct Outbox<'a> {
    now: Instant,
    links: &'a mut Links,
    actions: &'a mut Actions,
}

impl<'a> Outbox<'a> {
    pub(crate) fn new(now: Instant, links: &'a mut Links, actions: &'a mut Actions) -> Self {
        Self { now, links, actions }
    }

    pub(crate) fn now(&self) -> Instant {
        self.now
    }

    /// What a linked peer offered in its hello.
    pub(crate) fn capabilities(&self, peer: Fingerprint) -> Capabilities {
        self.links.capabilities(peer)
    }

    pub(crate) fn supports(&self, peer: Fingerprint, feature: Feature) -> bool {
        self.capabilities(peer).supports(feature)
    }

    /// Whether the peer is another node on this very computer.
    pub(crate) fn is_on_loopback(&self, peer: Fingerprint) -> bool {
        let address = self.links.get(peer).and_then(|link| link.params().origin.route.address());
        address.is_some_and(|address| address.ip().to_canonical().is_loopback())
    }

    /// Sends a message stamped with the present time.
    pub(crate) fn send(&mut self, peer: Fingerprint, kind: MessageKind, slot: u8, payload: &[u8]) {
        self.links.send(peer, &Message { kind, slot, timestamp_us: self.now.as_micros(), payload });
    }

    /// Sends an input frame. Returns how long the device's next should wait, unless it carries a
    /// press.
    pub(crate) fn send_input(&mut self, peer: Fingerprint, frame: &Message<'_>) -> Duration {
        self.links.send_input(peer, frame)
    }

    /// Whether the link goes through a relay that has said that we send too much.
    pub(crate) fn is_rate_limited(&self, peer: Fingerprint) -> bool {
        self.links.is_rate_limited(peer)
    }

    /// Whether what is sent to the peer goes through a relay.
    pub(crate) fn sends_by_relay(&self, peer: Fingerprint) -> bool {
        self.links.get(peer).is_some_and(|link| link.paths().relay_in_use().is_some())
    }

    /// Sends one of padlink's own messages, unless the peer would not understand it.
    pub(crate) fn send_extension(&mut self, peer: Fingerprint, slot: u8, extension: Extension<'_>) {
        self.links.send_extension(self.now, peer, slot, extension);
    }

    /// A copy of `state` to put in events and device calls.
    pub(crate) fn share(&mut self, state: &InputState) -> Arc<InputState> {
        self.actions.share(state)
    }

    /// Lets a state be changed that queued callbacks may still hold.
    pub(crate) fn make_mut<'s>(&mut self, state: &'s mut Arc<InputState>) -> &'s mut InputState {
        self.actions.make_mut(state)
    }

    pub(crate) fn emit(&mut self, event: OwnedEvent) {
        self.actions.emit(event);
    }

    pub(crate) fn report(&mut self, problem: OwnedProblem) {
        self.actions.report(problem);
    }

    pub(crate) fn call_device(&mut self, call: DeviceCall) {
        self.actions.call_device(call);
    }
}
