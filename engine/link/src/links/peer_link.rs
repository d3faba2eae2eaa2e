//! All that we have with one peer: its link, and during a rekey the link before it.

use padlink_core::Instant;

use super::lingering::Lingering;
use super::link::{Link, LinkTimeout};
use super::old_keys::{OldKeys, Renumbering};
use super::paths::Destinations;
use super::transports::Transports;
use crate::actions::Received;
use crate::capabilities::Feature;
use crate::limits::MAX_PAYLOAD_BYTES;
use crate::refusal::Refusal;
use crate::route::{Arrived, Route};
use crate::session::{Extension, Fragment, Message, MessageKind, Opened};
use crate::trust::Fingerprint;

pub(super) struct PeerLink {
    pub(super) current: Link,
    /// There are some only until the current link is heard.
    old_keys: Option<Box<OldKeys>>,
}

/// An authentic message, and what its arrival changed.
pub(crate) struct Arrival<'a> {
    pub(crate) peer: Fingerprint,
    pub(crate) opened: Opened<'a>,
    /// It is the first datagram on its link.
    pub(crate) is_first: bool,
    /// The direct route is now another, or has just come into use.
    pub(crate) has_moved: bool,
}

impl PeerLink {
    pub(super) fn new(current: Link) -> Self {
        Self { current, old_keys: None }
    }

    /// Goes over to a link with new keys. Returns the link that is no longer needed, if any.
    pub(super) fn rekey(&mut self, newer: Link, slots: Renumbering) -> Option<Link> {
        let replaced = std::mem::replace(&mut self.current, newer);
        let is_alike = replaced.params().theirs.has_same_features(&self.current.params().theirs);
        match &mut self.old_keys {
            // A message is written for one link's features, so its copy needs the same.
            _ if !is_alike => self.old_keys = None,
            Some(old_keys) => old_keys.renumber_again(&slots),
            None if replaced.params().theirs.supports(Feature::KeyOverlap) => {
                self.old_keys = Some(Box::new(OldKeys::new(replaced, slots)));
                return None;
            }
            None => {}
        }
        Some(replaced)
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::once(&self.current).chain(self.old_keys.as_ref().map(|old| &old.link))
    }

    /// Seals and sends at once, in fragments if the message is long and the peer takes them.
    pub(super) fn send(
        &mut self,
        to: Destinations,
        message: &Message<'_>,
        transports: &mut Transports,
    ) {
        let is_long = message.payload.len() > MAX_PAYLOAD_BYTES;
        if is_long && self.current.params().theirs.supports(Feature::Fragments) {
            for fragment in Fragment::split(message) {
                let payload = &Extension::Fragment(fragment).encode();
                let part = Message { kind: MessageKind::EXTENSION, payload, ..*message };
                self.current.transmit(to, &part, transports);
            }
        } else {
            self.current.transmit(to, message, transports);
        }
        if let Some(old_keys) = &mut self.old_keys {
            old_keys.send_copy(message, transports);
        }
    }

    /// Whether the peer is a likely sender of a datagram that came from a new address.
    pub(super) fn expects(&self, from: Route, sequence: u32) -> bool {
        self.links().any(|link| link.expects(from, sequence))
    }

    /// Opens a datagram into `plaintext`. The result leaves its payload empty, so that the buffer
    /// is free for another peer to try.
    pub(super) fn open(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        arrived: Arrived,
        sealed: &[u8],
        plaintext: &mut Vec<u8>,
    ) -> Result<Arrival<'static>, Refusal> {
        let is_first = !self.current.is_heard();
        let route_before = self.current.paths().direct();
        let result =
            self.current.open_datagram(now, arrived, sealed, plaintext).map(without_payload);
        if let (Err(Refusal::NotAuthentic), Some(old_keys)) = (&result, &mut self.old_keys) {
            let result = old_keys.open(now, arrived, sealed, plaintext).map(without_payload);
            if !matches!(result, Err(Refusal::NotAuthentic | Refusal::Replayed)) {
                self.current.postpone_idle(now);
            }
            return Ok(Arrival { peer, opened: result?, is_first: false, has_moved: false });
        }
        let has_moved = is_first || self.current.paths().direct() != route_before;
        Ok(Arrival { peer, opened: result?, is_first, has_moved })
    }

    /// Stops using the old keys, since the peer has the new ones or has been replaced.
    pub(super) fn drop_old_keys(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        closing: &mut Lingering,
    ) {
        if let Some(old_keys) = self.old_keys.take() {
            closing.add_link(now, peer, old_keys.link);
        }
    }

    pub(super) fn poll_timeout(&mut self, now: Instant) -> Option<LinkTimeout> {
        let transport = self.current.params().origin.transport;
        match self.current.poll_timeout(now)? {
            // Datagrams did get through, so it is the new keys that the peer lacks.
            LinkTimeout::NoDatagrams if self.old_keys.is_some() => Some(LinkTimeout::RekeyDue),
            LinkTimeout::NoDatagrams if transport.proves_datagram_route() => None,
            timeout => Some(timeout),
        }
    }

    /// The next message on the control connection. During a rekey the peer may close either of its
    /// two connections and still be there, so they count as closed only when both are.
    pub(super) fn poll_connection(&mut self) -> Option<Received> {
        if let Some(Received::Message(message)) = self.current.poll_connection() {
            return Some(Received::Message(message));
        }
        if let Some(old_keys) = &mut self.old_keys {
            while old_keys.link.poll_connection().is_some() {}
            if old_keys.link.has_connection() {
                return None;
            }
        }
        self.current.is_hung_up().then_some(Received::Closed)
    }
}

fn without_payload(Opened { sequence, message }: Opened<'_>) -> Opened<'static> {
    Opened { sequence, message: Message { payload: &[], ..message } }
}
