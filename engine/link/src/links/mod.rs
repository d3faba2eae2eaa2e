//! The established links. Everything sealed is sent and received here.

mod lingering;
mod link;
mod old_keys;
mod origin;
mod paths;
mod peer_link;
mod quality;
mod senders;
mod transports;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::{DatagramSocket, Instant};

use lingering::Lingering;
use link::Keepalive;
pub(crate) use link::{Link, LinkTimeout, Phase};
pub(crate) use old_keys::{Renumbering, SlotChanges};
pub(crate) use origin::{ControlTransport, LinkParams, Origin};
use paths::Destinations;
pub(crate) use peer_link::Arrival;
use peer_link::PeerLink;
pub use quality::Quality;
use senders::Senders;
use transports::Transports;

use crate::actions::{Actions, Connection, Received};
use crate::capabilities::Capabilities;
use crate::event::{OwnedEvent, UnlinkReason};
use crate::limits::{GOODBYE_COPIES, HINT_BURST, HINT_REFILL};
use crate::pacing::{TokenBucket, earliest};
use crate::refusal::Refusal;
use crate::route::{Arrived, Route, TransportId};
use crate::session::{Extension, GoodbyeReason, HEARTBEAT, Message, MessageKind, claimed_sequence};
use crate::trust::Fingerprint;

/// Every link, and the transports that they share. A peer has at most one link.
pub(crate) struct Links {
    links: BTreeMap<Fingerprint, PeerLink>,
    transports: Transports,
    lingering: Lingering,
    senders: Senders,
    address_hints: TokenBucket,
}

impl Links {
    pub(crate) fn new(socket: Arc<dyn DatagramSocket>) -> Self {
        Self {
            links: BTreeMap::new(),
            transports: Transports::new(socket),
            lingering: Lingering::default(),
            senders: Senders::default(),
            address_hints: TokenBucket::new(HINT_BURST, HINT_REFILL),
        }
    }

    pub(crate) fn get(&self, peer: Fingerprint) -> Option<&Link> {
        self.links.get(&peer).map(|link| &link.current)
    }

    pub(crate) fn get_mut(&mut self, peer: Fingerprint) -> Option<&mut Link> {
        self.links.get_mut(&peer).map(|link| &mut link.current)
    }

    pub(crate) fn is_linked(&self, peer: Fingerprint) -> bool {
        self.links.contains_key(&peer)
    }

    pub(crate) fn peers(&self) -> impl Iterator<Item = Fingerprint> {
        self.links.keys().copied()
    }

    /// What a peer offered in its hello. One that is not linked offers nothing.
    pub(crate) fn capabilities(&self, peer: Fingerprint) -> Capabilities {
        self.get(peer).map(|link| link.params().theirs).unwrap_or_default()
    }

    pub(crate) fn transports(&mut self) -> &mut Transports {
        &mut self.transports
    }

    /// Whether any link uses this transport, or may fall back on it.
    pub(crate) fn uses(&self, transport: TransportId) -> bool {
        let mut routes =
            self.links.values().flat_map(PeerLink::links).flat_map(|link| link.paths().known());
        routes.any(|route| route.transport() == transport)
    }

    /// Compares a `newer` connection with the link that its peer has, if any. It is refused if that
    /// link should be kept. If it carries on from that link, this returns the phase to take over.
    pub(crate) fn continuation(
        &self,
        now: Instant,
        peer: Fingerprint,
        newer: &LinkParams,
    ) -> Result<Option<Phase>, Refusal> {
        match self.get(peer) {
            Some(link) if link.outranks(now, newer) => Err(Refusal::Superseded),
            Some(link) if link.is_continued_by(newer) => Ok(Some(link.phase().clone())),
            _ => Ok(None),
        }
    }

    /// Starts using `link`. If it takes over from an earlier one, `slots` says how devices have moved.
    pub(crate) fn insert(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        mut link: Link,
        connection: Connection,
        slots: Renumbering,
    ) {
        if link.params().origin.transport.stays_open() {
            link.keep_connection(connection);
        } else {
            self.close_later(now, peer, connection, link.params());
        }
        match self.links.entry(peer) {
            Entry::Vacant(entry) => _ = entry.insert(PeerLink::new(link)),
            Entry::Occupied(mut entry) => {
                if let Some(replaced) = entry.get_mut().rekey(link, slots) {
                    self.lingering.add_link(now, peer, replaced);
                }
            }
        }
        self.send_keepalive(now, peer);
    }

    /// Ends a link, and returns the phase that it was in. The peer is sent any `goodbye` that it
    /// understands.
    pub(crate) fn remove(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        goodbye: Option<GoodbyeReason>,
    ) -> Option<Phase> {
        if let Some(reason) = goodbye {
            self.say_goodbye(now, peer, reason);
        }
        self.senders.forget(peer);
        let mut link = self.links.remove(&peer)?;
        if goodbye.is_some() {
            // The goodbye must arrive before the close of the peer's other connection does.
            link.drop_old_keys(now, peer, &mut self.lingering);
        }
        Some(link.current.phase().clone())
    }

    /// Closes a connection that is no longer needed, once the peer has had time to finish with it.
    pub(crate) fn close_later(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        connection: Connection,
        params: &LinkParams,
    ) {
        self.lingering.add(now, peer, connection, params.origin.transport);
    }

    /// Tells a peer that cannot notice our silence that we have given up on a connection.
    pub(crate) fn abandon(&mut self, now: Instant, peer: Fingerprint, connection: Connection) {
        self.lingering.add_abandoned(now, peer, connection);
    }

    /// Seals and sends at once. Without a link or a route, the message is dropped.
    pub(crate) fn send(&mut self, peer: Fingerprint, message: &Message<'_>) {
        if let Some(link) = self.links.get_mut(&peer) {
            let to = link.current.paths_mut().for_sending();
            link.send(to, message, &mut self.transports);
        }
    }

    /// As [`Links::send`]. Returns how long the device's next frame should wait, unless it carries
    /// a press.
    pub(crate) fn send_input(&mut self, peer: Fingerprint, frame: &Message<'_>) -> Duration {
        let Some(link) = self.links.get_mut(&peer) else { return Duration::ZERO };
        let to = link.current.paths_mut().for_sending();
        link.send(to, frame, &mut self.transports);
        link.current
            .paths()
            .sole_relay()
            .map_or(Duration::ZERO, |relay| self.transports.input_gap(relay))
    }

    /// Whether the link goes through a relay that has said that we send too much.
    pub(crate) fn is_rate_limited(&self, peer: Fingerprint) -> bool {
        let relay = self.get(peer).and_then(|link| link.paths().sole_relay());
        relay.is_some_and(|relay| self.transports.is_rate_limited(relay))
    }

    /// Sends one of padlink's own messages, unless the peer would not understand it.
    pub(crate) fn send_extension(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        slot: u8,
        extension: Extension<'_>,
    ) {
        if let Some(payload) = self.encode_extension(peer, extension) {
            self.send(peer, &extension_message(now.as_micros(), slot, &payload));
        }
    }

    /// Asks the peer to show that it is running.
    pub(crate) fn send_ping(&mut self, now: Instant, peer: Fingerprint) {
        self.send_extension(now, peer, 0, Extension::Ping(now.as_micros()));
    }

    /// Answers a ping. On a link that has a relay the pong takes the route that brought the ping,
    /// since that is how the peer tests each route.
    pub(crate) fn send_pong(&mut self, now: Instant, peer: Fingerprint, from: Route, token: u64) {
        let pong = Extension::Pong(token);
        let Some(paths) = self.get(peer).map(Link::paths) else { return };
        if paths.relay().is_none() {
            self.send_extension(now, peer, 0, pong);
        } else if let Some(payload) = self.encode_extension(peer, pong) {
            let to = paths.only(Some(from));
            self.send_to(peer, to, &extension_message(now.as_micros(), 0, &payload));
        }
    }

    pub(crate) fn send_keepalive(&mut self, now: Instant, peer: Fingerprint) {
        if let Some(link) = self.get_mut(peer) {
            let keepalive = link.next_keepalive(now);
            self.transmit_keepalive(peer, keepalive);
        }
    }

    /// Takes a hint, which anyone may have forged, that a peer is now at `address`.
    ///
    /// If both ends have moved, neither hears the other. One sealed keepalive to the right address
    /// mends that. The link itself moves only when an authentic datagram comes back.
    pub(crate) fn handle_address_hint(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        address: SocketAddr,
    ) {
        let keepalive =
            self.get(peer).and_then(|link| link.keepalive_for_hint(now, Route::direct(address)));
        if let Some(keepalive) = keepalive
            && self.address_hints.take(now)
        {
            self.transmit_keepalive(peer, keepalive);
        }
    }

    /// Reads one of padlink's own messages. This is the one check that the peer offered its feature.
    pub(crate) fn decode_extension<'a>(
        &self,
        peer: Fingerprint,
        payload: &'a [u8],
    ) -> Result<Extension<'a>, Refusal> {
        let extension = Extension::decode(payload)?;
        if !self.capabilities(peer).supports(extension.feature()) {
            return Err(Refusal::NotOffered(extension.feature()));
        }
        Ok(extension)
    }

    /// Finds the link that a datagram belongs to, and opens it into `plaintext`.
    pub(crate) fn receive<'a>(
        &mut self,
        now: Instant,
        arrived: Arrived,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Result<Arrival<'a>, Refusal> {
        let sequence = claimed_sequence(sealed)?;
        let usual_peer = self.senders.last_heard_on(arrived.from);
        let mut result = Err(Refusal::NotAuthentic);
        if let Some(peer) = usual_peer
            && let Some(link) = self.links.get_mut(&peer)
        {
            result = link.open(now, peer, arrived, sealed, plaintext);
        }
        for (&peer, link) in &mut self.links {
            if !matches!(result, Err(Refusal::NotAuthentic)) {
                break;
            }
            if Some(peer) != usual_peer
                && (link.expects(arrived.from, sequence) || self.senders.allows_trial(now))
            {
                result = link.open(now, peer, arrived, sealed, plaintext);
            }
        }

        let mut arrival: Arrival<'a> = result?;
        let peer = arrival.peer;
        if (arrival.is_first || usual_peer != Some(peer))
            && let Some(link) = self.links.get_mut(&peer)
        {
            self.senders.remember(peer, arrived.from, link.current.paths());
            if arrival.is_first {
                link.drop_old_keys(now, peer, &mut self.lingering);
            }
        }
        arrival.opened.message.payload = plaintext;
        Ok(arrival)
    }

    /// Sends the keepalives that are due, and returns the timers that have run out.
    pub(crate) fn tick(&mut self, now: Instant) -> Vec<(Fingerprint, LinkTimeout)> {
        let mut keepalives = Vec::new();
        let mut timeouts = Vec::new();
        for (&peer, link) in &mut self.links {
            let path_probe = link.current.poll_path_probe(now);
            let due = link.current.poll_keepalive(now).into_iter().chain(path_probe);
            keepalives.extend(due.map(|keepalive| (peer, keepalive)));
            timeouts.extend(link.poll_timeout(now).map(|timeout| (peer, timeout)));
        }
        for (peer, keepalive) in keepalives {
            self.transmit_keepalive(peer, keepalive);
        }
        timeouts
    }

    /// Reports changes of path, and reads the control connections. Returns a link that its peer has
    /// ended, by a goodbye or by closing its connection.
    pub(crate) fn poll(
        &mut self,
        now: Instant,
        actions: &mut Actions,
    ) -> Option<(Fingerprint, UnlinkReason)> {
        self.lingering.poll(now);
        for (&peer, PeerLink { current: link, .. }) in &mut self.links {
            if let Some(path) = link.poll_path_change() {
                let round_trip = link.quality().round_trip;
                actions.emit(OwnedEvent::PathChanged { peer, path, round_trip });
            }
        }
        loop {
            let mut links = self.links.iter_mut();
            let (peer, route, received) = links.find_map(|(&peer, link)| {
                Some((peer, link.current.params().origin.route, link.poll_connection()?))
            })?;
            let Received::Message(sealed) = received else {
                return Some((peer, UnlinkReason::Closed));
            };
            // The peer sent it before our device list had reached it.
            if sealed == HEARTBEAT {
                continue;
            }
            match self.read_goodbye(peer, &sealed) {
                Ok(reason) => return Some((peer, reason.into())),
                Err(refusal) => actions.log_refusal(now, route, refusal),
            }
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        let links = self.links.values().map(|link| link.current.deadline());
        earliest(links).min(self.lingering.deadline())
    }

    /// The payload of one of padlink's own messages. This is the one check that the peer offered
    /// its feature, and there is no payload if it did not.
    fn encode_extension(&self, peer: Fingerprint, extension: Extension<'_>) -> Option<Vec<u8>> {
        self.capabilities(peer).supports(extension.feature()).then(|| extension.encode())
    }

    fn say_goodbye(&mut self, now: Instant, peer: Fingerprint, reason: GoodbyeReason) {
        let Some(payload) = self.encode_extension(peer, Extension::Goodbye(reason)) else { return };
        let goodbye = extension_message(now.as_micros(), 0, &payload);
        for _ in 0..GOODBYE_COPIES {
            self.send(peer, &goodbye);
        }
        // A copy goes down the control connection too, or its close could arrive first.
        let mut sealed = Vec::new();
        if let Some(link) = self.get_mut(peer)
            && let Some(connection) = link.take_connection()
            && link.seal(&goodbye, &mut sealed).is_ok()
        {
            self.lingering.add_with_goodbye(now, peer, connection, sealed);
        }
    }

    fn read_goodbye(&mut self, peer: Fingerprint, sealed: &[u8]) -> Result<GoodbyeReason, Refusal> {
        let link = self.get_mut(peer).ok_or(Refusal::NotAuthentic)?;
        let mut plaintext = Vec::new();
        let message = link.open_control(sealed, &mut plaintext)?.message;
        if message.kind == MessageKind::EXTENSION
            && let Extension::Goodbye(reason) = self.decode_extension(peer, message.payload)?
        {
            return Ok(reason);
        }
        Err(Refusal::NotAGoodbye)
    }

    fn transmit_keepalive(&mut self, peer: Fingerprint, Keepalive { to, extension }: Keepalive) {
        let payload = extension.and_then(|extension| self.encode_extension(peer, extension));
        let message = match &payload {
            Some(payload) => extension_message(0, 0, payload),
            None => {
                Message { kind: MessageKind::KEEPALIVE, slot: 0, timestamp_us: 0, payload: &[] }
            }
        };
        self.send_to(peer, to, &message);
    }

    fn send_to(&mut self, peer: Fingerprint, to: Destinations, message: &Message<'_>) {
        if let Some(link) = self.links.get_mut(&peer) {
            link.send(to, message, &mut self.transports);
        }
    }
}

fn extension_message(timestamp_us: u64, slot: u8, payload: &[u8]) -> Message<'_> {
    Message { kind: MessageKind::EXTENSION, slot, timestamp_us, payload }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capabilities::Feature;
    use crate::pacing::at_ms;
    use crate::test_support::{identity, linked_to};

    #[test]
    fn an_extension_is_neither_sent_to_nor_taken_from_a_peer_that_did_not_offer_it() {
        let peer = identity(2).fingerprint();
        let (mut links, socket) =
            linked_to(peer, Capabilities { echo: true, ..Default::default() });

        links.send_extension(at_ms(0), peer, 0, Extension::DialMe);
        assert_eq!(socket.take_sent().len(), 0);
        links.send_extension(at_ms(0), peer, 0, Extension::Ping(1));
        assert_eq!(socket.take_sent().len(), 1);

        let refused = Err(Refusal::NotOffered(Feature::DialRequest));
        assert_eq!(links.decode_extension(peer, &Extension::DialMe.encode()), refused);
        assert_eq!(
            links.decode_extension(peer, &Extension::Ping(1).encode()),
            Ok(Extension::Ping(1))
        );
    }
}
