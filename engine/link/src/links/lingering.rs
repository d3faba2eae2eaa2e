//! Control connections that are no longer needed, but must not close just yet.

use std::time::Duration;

use padlink_core::Instant;

use crate::actions::{Connection, Pending, Received};
use crate::limits::{CHANNEL_LINGER, MAX_LINGERING, SUPERSEDED_LINGER};
use crate::pacing::earliest;
use crate::trust::Fingerprint;

use super::{ControlTransport, Link};

/// The connections that are waiting to close, oldest first.
#[derive(Default)]
pub(super) struct Lingering(Vec<Closing>);

struct Closing {
    peer: Fingerprint,
    connection: Connection,
    /// A last message, after which the connection closes at once.
    goodbye: Option<Pending<()>>,
    until: Instant,
}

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
        self.push(Closing { peer, connection, goodbye: None, until });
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
        let goodbye = Some(connection.send(sealed));
        self.push(Closing { peer, connection, goodbye, until: now + SUPERSEDED_LINGER });
    }

    /// Closes the connections that are done.
    pub(super) fn poll(&mut self, now: Instant) {
        self.0.retain_mut(|closing| now < closing.until && !closing.is_done());
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.0.iter().map(|closing| closing.until))
    }

    fn push(&mut self, closing: Closing) {
        let is_same_peer = |other: &Closing| other.peer == closing.peer;
        if self.0.iter().filter(|other| is_same_peer(other)).count() >= MAX_LINGERING
            && let Some(oldest) = self.0.iter().position(is_same_peer)
        {
            self.0.remove(oldest);
        }
        self.0.push(closing);
    }
}

impl Closing {
    fn is_done(&mut self) -> bool {
        match &mut self.goodbye {
            Some(goodbye) => goodbye.poll().is_some(),
            None => matches!(self.connection.receive(), Some(Received::Closed)),
        }
    }
}

fn linger_time(transport: ControlTransport) -> Duration {
    if transport.stays_open() { SUPERSEDED_LINGER } else { CHANNEL_LINGER }
}
