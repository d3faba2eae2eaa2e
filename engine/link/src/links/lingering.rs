//! Control connections that are no longer needed, but must not close just yet.

use std::time::Duration;

use padlink_core::Instant;

use crate::actions::{Connection, Pending, Received};
use crate::limits::{
    APPROVAL_TIMEOUT, CHANNEL_LINGER, MAX_ABANDONED, MAX_LINGERING, SUPERSEDED_LINGER,
};
use crate::pacing::earliest;
use crate::trust::Fingerprint;

use super::{ControlTransport, Link};

/// The connections that are waiting to close, oldest first.
#[derive(Default)]
pub(super) struct Lingering(Vec<Closing>);

struct Closing {
    peer: Fingerprint,
    connection: Connection,
    last_message: Option<LastMessage>,
    until: Instant,
}

enum LastMessage {
    /// The connection closes as soon as this has been sent.
    Goodbye(Pending<()>),
    /// The connection stays until the peer has read this, and so closes it.
    GivingUp { _sending: Pending<()> },
}

/// Too short for any message, so a PadForge fails on it, and is free for another attempt.
const GIVING_UP: [u8; 1] = [0];

impl Lingering {
    /// Keeps a connection open for a short while, or until the peer closes it.
    pub(super) fn add(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        connection: Connection,
        transport: ControlTransport,
    ) {
        let until = now + linger_time(transport);
        self.push(Closing { peer, connection, last_message: None, until });
    }

    /// The same for the connection of a link that has been replaced, if it has one.
    pub(super) fn add_link(&mut self, now: Instant, peer: Fingerprint, mut link: Link) {
        if let Some(connection) = link.take_connection() {
            self.add(now, peer, connection, link.params().origin.transport);
        }
    }

    /// Sends a last message on a connection, and then closes it.
    pub(super) fn add_with_goodbye(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        connection: Connection,
        sealed: Vec<u8>,
    ) {
        let last_message = Some(LastMessage::Goodbye(connection.send(sealed)));
        self.push(Closing { peer, connection, last_message, until: now + SUPERSEDED_LINGER });
    }

    /// Tells a PadForge that no list will come. It reads that only after its own user has answered,
    /// and its own list has been acknowledged.
    pub(super) fn add_abandoned(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        connection: Connection,
    ) {
        let is_abandoned =
            |closing: &Closing| matches!(closing.last_message, Some(LastMessage::GivingUp { .. }));
        self.make_room_among(is_abandoned, MAX_ABANDONED);
        let last_message =
            Some(LastMessage::GivingUp { _sending: connection.send(GIVING_UP.into()) });
        self.push(Closing { peer, connection, last_message, until: now + APPROVAL_TIMEOUT });
    }

    /// Closes the connections that are done.
    pub(super) fn poll(&mut self, now: Instant) {
        self.0.retain_mut(|closing| now < closing.until && !closing.is_done());
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.0.iter().map(|closing| closing.until))
    }

    fn push(&mut self, closing: Closing) {
        self.make_room_among(|other| other.peer == closing.peer, MAX_LINGERING);
        self.0.push(closing);
    }

    /// Closes the oldest of a group, if it has reached its `limit`.
    fn make_room_among(&mut self, is_member: impl Fn(&Closing) -> bool, limit: usize) {
        if self.0.iter().filter(|closing| is_member(closing)).count() >= limit
            && let Some(oldest) = self.0.iter().position(is_member)
        {
            self.0.remove(oldest);
        }
    }
}

impl Closing {
    fn is_done(&mut self) -> bool {
        match &mut self.last_message {
            Some(LastMessage::Goodbye(goodbye)) => goodbye.poll().is_some(),
            _ => matches!(self.connection.receive(), Some(Received::Closed)),
        }
    }
}

fn linger_time(transport: ControlTransport) -> Duration {
    if transport.stays_open() { SUPERSEDED_LINGER } else { CHANNEL_LINGER }
}
