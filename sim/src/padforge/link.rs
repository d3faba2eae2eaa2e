//! One link's keys, destination and signs of life.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::{ControlChannel, Instant, Reader};
use padlink_link::internet::RelayConnection;
use padlink_link::testing::{Authenticated, Kind, Message, Nonce, Opened, PathOffer, Session};
use padlink_link::{Path, PublicKey};

use super::abroad::Switchboard;
use super::codec::Decoder;
use super::{Generation, Puzzle};
use crate::time::seconds;
use crate::trace::{Happening, Recorder};

const OFFER_GAP: Duration = seconds(15);
const OFFER_ANSWER_GAP: Duration = seconds(3);
const UNCONFIRMED_LIMIT: Duration = seconds(2);
const DIRECT_IDLE_LIMIT: Duration = seconds(6);

/// The other end of a datagram.
#[derive(Clone)]
pub(super) enum Way {
    Udp(SocketAddr),
    Relay(Arc<dyn RelayConnection>, PublicKey),
}

/// What every part of a model needs in order to talk.
pub(super) struct Wire {
    pub(super) generation: Generation,
    pub(super) now: Instant,
    pub(super) switchboard: Arc<Switchboard>,
    pub(super) recorder: Recorder,
}

impl Wire {
    pub(super) fn puzzled(&self, puzzle: Puzzle) {
        self.recorder.record(Happening::Puzzled(puzzle));
    }

    /// Reads a payload as this generation does, and records whatever it could not use.
    pub(super) fn read<T>(&self, kind: Kind, decoder: Decoder<T>, payload: &[u8]) -> Option<T> {
        let attempt = |generation| {
            let mut reader = Reader::new("payload", payload);
            match decoder(generation, &mut reader) {
                Ok(value) => {
                    (Some(value), reader.finish().err().map(|_| Puzzle::TrailingBytes(kind)))
                }
                Err(_) => (None, Some(Puzzle::Malformed(kind))),
            }
        };
        let (value, puzzle) = attempt(self.generation);
        if puzzle.is_some() {
            self.puzzled(attempt(Generation::Newest).1.unwrap_or(Puzzle::FromLaterRelease(kind)));
        }
        value
    }
}

/// A connection whose peer has proved its key.
pub(super) struct Arrival {
    pub(super) proof: Authenticated,
    pub(super) control: Box<dyn ControlChannel>,
    pub(super) dialled: Option<SocketAddr>,
    /// The way that its handshake took, if that was not TCP.
    pub(super) way: Option<Way>,
    /// The lower fingerprint dialled.
    pub(super) canonical: bool,
}

pub(super) struct Link {
    pub(super) since: Instant,
    pub(super) heard_at: Option<Instant>,
    pub(super) dialled: Option<SocketAddr>,
    pub(super) upgrade_nonce: Nonce,
    /// Once set it never follows the peer, though it may be given up for the relay.
    destination: Option<SocketAddr>,
    /// When that happens, unless a datagram comes over UDP first.
    direct_until: Instant,
    relay: Option<Way>,
    offered_at: Option<Instant>,
    session: Session,
    /// A TCP connection is kept open, and never read again.
    _control: Option<Box<dyn ControlChannel>>,
}

impl Link {
    pub(super) fn new(now: Instant, Arrival { proof, control, dialled, way, .. }: Arrival) -> Self {
        let (control, upgrade_nonce) = (way.is_none().then_some(control), proof.upgrade_nonce());
        let (destination, relay) = match way {
            Some(Way::Udp(punched)) => (Some(punched), None),
            relay => (dialled, relay),
        };
        Self {
            since: now,
            heard_at: None,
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

    /// What the keepalive tick does for a link that began at a relay.
    pub(super) fn judge_path(&mut self, wire: &Wire) {
        if self.relay.is_some() && wire.now > self.direct_until {
            self.destination = None;
        }
        if self.path() == Path::Relay {
            self.offer_path(wire, OFFER_GAP);
        }
    }

    pub(super) fn answer_offer(&mut self, wire: &Wire) {
        self.offer_path(wire, OFFER_ANSWER_GAP);
    }

    pub(super) fn move_to(&mut self, now: Instant, won: SocketAddr) {
        (self.destination, self.direct_until) = (Some(won), now + UNCONFIRMED_LIMIT);
    }

    fn offer_path(&mut self, wire: &Wire, gap: Duration) {
        if self.offered_at.is_none_or(|at| wire.now - at > gap) {
            self.offered_at = Some(wire.now);
            self.send(wire, Kind::PATH_OFFER, 0, &PathOffer(wire.switchboard.endpoints()).encode());
        }
    }

    pub(super) fn send(&mut self, wire: &Wire, kind: Kind, slot: u8, payload: &[u8]) {
        let periodic_keepalive = kind == Kind::KEEPALIVE && wire.now != self.since;
        let timestamp_us = if periodic_keepalive { 0 } else { wire.now.as_micros() };
        let mut sealed = Vec::new();
        // A message with nowhere to go still uses up a sequence number.
        let numbered =
            self.session.seal(&Message { kind, slot, timestamp_us, payload }, &mut sealed);
        if let Some(way) = numbered.and(self.destination.map(Way::Udp).or(self.relay.clone())) {
            wire.switchboard.send(&way, &sealed);
        }
    }

    pub(super) fn open<'a>(
        &mut self,
        (now, from): (Instant, &Way),
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Opened<'a>> {
        let opened = self.session.open(sealed, plaintext)?;
        self.heard_at = Some(now);
        if let Way::Udp(from) = *from {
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
