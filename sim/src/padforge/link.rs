//! One link's keys, destination and signs of life.

use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{ControlChannel, DatagramSocket, Instant, Reader};
use padlink_link::testing::{Authenticated, Kind, Message, Opened, Session};

use super::codec::Decoder;
use super::{Generation, Puzzle};
use crate::trace::{Happening, Recorder};

/// What every part of a model needs in order to talk.
pub(super) struct Wire {
    pub(super) generation: Generation,
    pub(super) now: Instant,
    pub(super) socket: Arc<dyn DatagramSocket>,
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
    /// The lower fingerprint dialled.
    pub(super) canonical: bool,
}

pub(super) struct Link {
    pub(super) since: Instant,
    pub(super) heard_at: Option<Instant>,
    pub(super) dialled: Option<SocketAddr>,
    /// Set once, and never changed.
    destination: Option<SocketAddr>,
    session: Session,
    /// Kept open, and never read again.
    _control: Box<dyn ControlChannel>,
}

impl Link {
    pub(super) fn new(now: Instant, Arrival { proof, control, dialled, .. }: Arrival) -> Self {
        let session = proof.into_session();
        Self {
            since: now,
            heard_at: None,
            dialled,
            destination: dialled,
            session,
            _control: control,
        }
    }

    pub(super) fn send(&mut self, wire: &Wire, kind: Kind, slot: u8, payload: &[u8]) {
        let periodic_keepalive = kind == Kind::KEEPALIVE && wire.now != self.since;
        let timestamp_us = if periodic_keepalive { 0 } else { wire.now.as_micros() };
        let mut sealed = Vec::new();
        // A message with nowhere to go still uses up a sequence number.
        let numbered =
            self.session.seal(&Message { kind, slot, timestamp_us, payload }, &mut sealed);
        if let Some(to) = numbered.and(self.destination) {
            wire.socket.send_to(&sealed, to).ok();
        }
    }

    pub(super) fn open<'a>(
        &mut self,
        (now, from): (Instant, SocketAddr),
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Opened<'a>> {
        let opened = self.session.open(sealed, plaintext)?;
        self.heard_at = Some(now);
        self.destination.get_or_insert(from);
        Some(opened)
    }
}

/// Whether `sequence` comes after `last`, if there was one.
pub(super) fn is_newer(sequence: u32, last: Option<u32>) -> bool {
    last.is_none_or(|last| sequence.wrapping_sub(last).cast_signed() > 0)
}
