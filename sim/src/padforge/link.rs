//! One link of a model: its keys, its path, and when the peer was last heard.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::{ControlChannel, Instant, Reader};
use padlink_link::internet::RelayConnection;
use padlink_link::testing::{
    Authenticated, Message, MessageKind, Nonce, Opened, PathOffer, Session,
};
use padlink_link::{Path, PublicKey};

use super::Generation;
use super::codec::Decoder;
use super::internet::Demux;
use crate::time::seconds;
use crate::trace::{Anomaly, Recorder, TraceEvent};

const OFFER_GAP: Duration = seconds(15);
const OFFER_ANSWER_GAP: Duration = seconds(3);
const UNCONFIRMED_LIMIT: Duration = seconds(2);
const DIRECT_IDLE_LIMIT: Duration = seconds(6);

/// Where a datagram comes from or goes to.
#[derive(Clone)]
pub(super) enum Route {
    Udp(SocketAddr),
    Relay(Arc<dyn RelayConnection>, PublicKey),
}

/// What every part of a model needs in order to send, decode and record.
pub(super) struct ModelIo {
    pub(super) generation: Generation,
    pub(super) now: Instant,
    pub(super) demux: Arc<Demux>,
    pub(super) recorder: Recorder,
}

impl ModelIo {
    pub(super) fn record_anomaly(&self, anomaly: Anomaly) {
        self.recorder.record(TraceEvent::Anomaly(anomaly));
    }

    /// Reads a payload as this generation does, and records whatever it could not use.
    pub(super) fn read<T>(
        &self,
        kind: MessageKind,
        decoder: Decoder<T>,
        payload: &[u8],
    ) -> Option<T> {
        let attempt = |generation| {
            let mut reader = Reader::new("payload", payload);
            match decoder(generation, &mut reader) {
                Ok(value) => {
                    (Some(value), reader.finish().err().map(|_| Anomaly::TrailingBytes(kind)))
                }
                Err(_) => (None, Some(Anomaly::Malformed(kind))),
            }
        };
        let (value, anomaly) = attempt(self.generation);
        if anomaly.is_some() {
            // If the newest generation can read it, it only came from a later release.
            let (_, for_newest) = attempt(Generation::V6_0);
            self.record_anomaly(for_newest.unwrap_or(Anomaly::FromLaterRelease(kind)));
        }
        value
    }
}

/// A connection whose peer has proved its key.
pub(super) struct AuthenticatedConnection {
    pub(super) proof: Authenticated,
    pub(super) control: Box<dyn ControlChannel>,
    /// The address that we dialled, unless the peer dialled us.
    pub(super) dialled: Option<SocketAddr>,
    /// The route that its handshake took, if that was not TCP.
    pub(super) route: Option<Route>,
    /// The side with the lower fingerprint dialled, so this wins over a simultaneous connection.
    pub(super) canonical: bool,
}

pub(super) struct Link {
    pub(super) since: Instant,
    pub(super) last_received: Option<Instant>,
    pub(super) dialled: Option<SocketAddr>,
    pub(super) upgrade_nonce: Nonce,
    /// The direct address. Once set it never follows the peer, but may be given up for the relay.
    destination: Option<SocketAddr>,
    /// When the direct address is given up, unless a datagram comes over UDP first.
    direct_until: Instant,
    relay: Option<Route>,
    offered_at: Option<Instant>,
    session: Session,
    /// A TCP connection is kept open, and never read again.
    _control: Option<Box<dyn ControlChannel>>,
}

impl Link {
    pub(super) fn new(
        now: Instant,
        AuthenticatedConnection { proof, control, dialled, route, .. }: AuthenticatedConnection,
    ) -> Self {
        let control = route.is_none().then_some(control);
        let upgrade_nonce = proof.upgrade_nonce();
        let (destination, relay) = match route {
            Some(Route::Udp(punched)) => (Some(punched), None),
            relay => (dialled, relay),
        };
        Self {
            since: now,
            last_received: None,
            dialled,
            upgrade_nonce,
            destination,
            direct_until: now,
            relay,
            offered_at: None,
            session: proof.into_session(),
            _control: control,
        }
    }

    pub(super) fn path(&self) -> Path {
        if self.destination.is_none() && self.relay.is_some() { Path::Relay } else { Path::Direct }
    }

    /// For a link that began at a relay: gives up a silent direct path, and offers a new one.
    pub(super) fn review_path(&mut self, io: &ModelIo) {
        if self.relay.is_some() && io.now > self.direct_until {
            self.destination = None;
        }
        if self.path() == Path::Relay {
            self.offer_path(io, OFFER_GAP);
        }
    }

    pub(super) fn answer_offer(&mut self, io: &ModelIo) {
        self.offer_path(io, OFFER_ANSWER_GAP);
    }

    pub(super) fn move_to(&mut self, now: Instant, address: SocketAddr) {
        self.destination = Some(address);
        self.direct_until = now + UNCONFIRMED_LIMIT;
    }

    fn offer_path(&mut self, io: &ModelIo, gap: Duration) {
        if self.offered_at.is_none_or(|at| io.now - at > gap) {
            self.offered_at = Some(io.now);
            self.send(io, MessageKind::PATH_OFFER, 0, &PathOffer(io.demux.endpoints()).encode());
        }
    }

    pub(super) fn send(&mut self, io: &ModelIo, kind: MessageKind, slot: u8, payload: &[u8]) {
        let periodic_keepalive = kind == MessageKind::KEEPALIVE && io.now != self.since;
        let timestamp_us = if periodic_keepalive { 0 } else { io.now.as_micros() };
        let mut sealed = Vec::new();
        // A message with nowhere to go still uses up a sequence number.
        let numbered =
            self.session.seal(&Message { kind, slot, timestamp_us, payload }, &mut sealed);
        if let Some(route) =
            numbered.ok().and(self.destination.map(Route::Udp).or(self.relay.clone()))
        {
            io.demux.send(&route, &sealed);
        }
    }

    pub(super) fn open<'a>(
        &mut self,
        (now, from): (Instant, &Route),
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Opened<'a>> {
        let opened = self.session.open(sealed, plaintext).ok()?;
        self.last_received = Some(now);
        if let Route::Udp(from) = *from {
            self.destination.get_or_insert(from);
            self.direct_until = now + DIRECT_IDLE_LIMIT;
        }
        Some(opened)
    }
}

/// Whether `sequence` comes after `last`, if there was one.
pub(super) fn is_newer(sequence: u32, last: Option<u32>) -> bool {
    last.is_none_or(|last| sequence.wrapping_sub(last).cast_signed() > 0)
}
