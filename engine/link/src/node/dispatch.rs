//! Passes each authentic message to the part of the core that it concerns.

use std::net::SocketAddr;

use padlink_core::Instant;

use super::core::Core;
use crate::event::{Event, UnlinkReason};
use crate::session::{Arrival, Farewell, Kind, Opened, Private};
use crate::trust::Fingerprint;
use crate::wire::assignments::{self, Body};

impl Core {
    /// Returns the deadline that the datagram may have created.
    pub(super) fn handle_datagram(&mut self, from: SocketAddr, sealed: &[u8]) -> Instant {
        let mut plaintext = std::mem::take(&mut self.plaintext);
        let arrival = self.context.links.receive(self.context.now, from, sealed, &mut plaintext);
        let deadline = arrival.map_or(Instant::NEVER, |arrival| self.arrive(from, &arrival));
        self.plaintext = plaintext;
        deadline
    }

    /// Takes a message from a link's control connection, where only a goodbye travels.
    pub(super) fn handle_control(&mut self, peer: Fingerprint, sealed: &[u8]) {
        let mut plaintext = Vec::new();
        let opened =
            self.context.links.receive_control(self.context.now, peer, sealed, &mut plaintext);
        if let Some(opened) = opened.filter(|opened| opened.message.kind == Kind::PRIVATE) {
            self.handle_private(peer, &opened);
        }
    }

    fn arrive(&mut self, from: SocketAddr, arrival: &Arrival<'_>) -> Instant {
        let Arrival { peer, ref opened, first, moved } = *arrival;
        if moved {
            self.context.edit_peer(peer, |record| record.last_address = Some(from));
            self.dialling.heard_at(&mut self.context, peer, from);
        }
        if first {
            // Whatever was sent before now may have overtaken the peer's end of the handshake.
            self.context.links.send_keepalive(self.context.now, peer);
            self.publish(peer);
            self.announce(peer);
            if !self.context.capabilities(peer).owner_only {
                self.context.emit(Event::Serving { peer });
            }
        }
        match opened.message.kind {
            Kind::INPUT => {
                let deadline = self.consumer.handle_input(&mut self.context, peer, opened);
                if !first {
                    return deadline;
                }
            }
            Kind::OUTPUT | Kind::AUDIO | Kind::SOURCE_DEMAND => {
                self.owner.handle_feedback(&mut self.context, peer, opened);
            }
            Kind::ASSIGNMENTS => self.handle_assignments(peer, opened.message.payload),
            Kind::DEVICE_LIST => self.consumer.handle_list(&mut self.context, peer, opened),
            Kind::PRIVATE => self.handle_private(peer, opened),
            _ => {}
        }
        self.deadline()
    }

    fn handle_assignments(&mut self, peer: Fingerprint, payload: &[u8]) {
        match assignments::Message::decode(payload) {
            Ok(reply @ assignments::Message { body: Body::Reply(_), .. }) => {
                self.asker.handle_reply(peer, reply);
            }
            Ok(request) => self.consumer.answer(&mut self.context, peer, &request),
            Err(_) => {}
        }
    }

    fn handle_private(&mut self, peer: Fingerprint, opened: &Opened<'_>) {
        let (theirs, now) = (self.context.capabilities(peer), self.context.now);
        match Private::decode(opened.message.payload) {
            Ok(Private::Goodbye(farewell)) if theirs.goodbye => {
                let reason = match farewell {
                    Farewell::Stopping => UnlinkReason::Goodbye,
                    Farewell::Unpaired => UnlinkReason::Unpaired,
                    Farewell::Rekeying => UnlinkReason::Rekey,
                };
                if reason == UnlinkReason::Unpaired {
                    // If the two pair again, the peer will store a new secret, and so must we.
                    self.context.edit_peer(peer, |record| record.rendezvous = None);
                }
                self.unlink(peer, reason);
            }
            Ok(Private::Withdrawn(id)) if theirs.goodbye => {
                self.consumer.handle_withdrawal(&mut self.context, peer, id);
            }
            Ok(Private::SonySum(sum)) if theirs.recovery => {
                self.owner.handle_sony_sum(&mut self.context, peer, opened, sum);
            }
            Ok(Private::DialMe) if theirs.goodbye => self.dialling.dial_now(now, peer),
            Ok(Private::Ping(token)) if theirs.echo => {
                self.context.send(peer, Kind::PRIVATE, 0, &Private::Pong(token).encode());
            }
            Ok(Private::Pong(token)) if theirs.echo => {
                if let Some(link) = self.context.links.get_mut(peer) {
                    link.time_round_trip(now - Instant::from_micros(token));
                }
            }
            _ => {}
        }
    }
}
