//! The connection to one page: what is sent to it, how fast it may send, and its delay.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use padlink_core::Instant;
use tokio::sync::mpsc;

use super::message::{Dismissal, NodeMessage, ToPage};
use crate::limits::LINK_IDLE;
use crate::limits::browsers::{MAX_UNSENT, MESSAGE_BURST, MESSAGE_GAP, PING_GAP};
use crate::links::Quality;
use crate::pacing::TokenBucket;

/// Dropping it ends the connection, once what was sent has been read.
pub(super) struct Page {
    pub(super) address: SocketAddr,
    pub(super) is_on_this_computer: bool,
    outgoing: mpsc::Sender<NodeMessage>,
    allowance: TokenBucket,
    heard_at: Instant,
    next_ping_at: Instant,
    round_trip: Option<Duration>,
    jitter: Duration,
}

impl Page {
    /// The page, and the messages that are to be sent to it.
    pub(super) fn new(
        now: Instant,
        from: SocketAddr,
        at: IpAddr,
    ) -> (Self, mpsc::Receiver<NodeMessage>) {
        let (outgoing, to_send) = mpsc::channel(MAX_UNSENT);
        let page = Self {
            address: from,
            is_on_this_computer: from.ip() == at || from.ip().is_loopback(),
            outgoing,
            allowance: TokenBucket::new(MESSAGE_BURST, MESSAGE_GAP),
            heard_at: now,
            next_ping_at: Instant::NEVER,
            round_trip: None,
            jitter: Duration::ZERO,
        };
        (page, to_send)
    }

    /// Returns `false` if the page has too much left to read, and so is not sent this.
    pub(super) fn send(&self, message: ToPage) -> bool {
        // The last place is kept for the reason why it is sent away.
        let has_room = self.outgoing.capacity() > 1 || matches!(message, ToPage::Refused { .. });
        has_room && self.outgoing.try_send(NodeMessage(message)).is_ok()
    }

    /// Counts a message that has arrived.
    pub(super) fn note_message(&mut self, now: Instant) -> Result<(), Dismissal> {
        self.heard_at = now;
        if self.allowance.take(now) { Ok(()) } else { Err(Dismissal::TooFast) }
    }

    pub(super) fn start_pinging(&mut self, now: Instant) {
        self.next_ping_at = now;
    }

    /// Sends a ping if one is due, and fails if the page has been silent for too long.
    pub(super) fn poll(&mut self, now: Instant) -> Result<(), Dismissal> {
        if now >= self.heard_at + LINK_IDLE {
            return Err(Dismissal::Silent);
        }
        if now >= self.next_ping_at {
            self.next_ping_at = now + PING_GAP;
            let round_trip_ms = self.round_trip.map(|span| span.as_secs_f64() * 1e3);
            self.send(ToPage::Ping { token: now.as_micros(), round_trip_ms });
        }
        Ok(())
    }

    /// A ping's token is the time at which it was sent.
    pub(super) fn handle_pong(&mut self, now: Instant, token: u64) {
        let sample = Duration::from_micros(now.as_micros().saturating_sub(token));
        // A page that has been frozen answers its old pings, which say nothing of the network.
        if sample > PING_GAP * 5 {
            return;
        }
        let before = self.round_trip.unwrap_or(sample);
        self.round_trip = Some((before * 3 + sample) / 4);
        // Halved, since a link's jitter is that of one direction.
        self.jitter = (self.jitter * 3 + before.abs_diff(sample) / 2) / 4;
    }

    /// Nothing is lost on its connection, only delayed.
    pub(super) fn quality(&self) -> Quality {
        Quality { round_trip: self.round_trip.unwrap_or_default(), jitter: self.jitter, loss: 0.0 }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.next_ping_at.min(self.heard_at + LINK_IDLE)
    }
}
