//! Passes each authentic message to the part of the core that it concerns.

use padlink_core::Instant;

use super::core::Core;
use crate::event::{Event, UnlinkReason};
use crate::session::{Arrival, Farewell, Kind, Opened, Private, Route};
use crate::traversal::{Frame, stun};
use crate::trust::Fingerprint;
use crate::wire::assignments::{self, Body};

impl Core {
    /// Returns the deadline that the datagram may have created.
    pub(super) fn handle_datagram(&mut self, from: Route, datagram: &[u8]) -> Instant {
        if Frame::starts(datagram) || stun::starts_an_answer(datagram) {
            self.handle_unsealed(from, datagram);
            return self.deadline();
        }
        let mut plaintext = std::mem::take(&mut self.plaintext);
        let arrival = self.context.links.receive(self.context.now, from, datagram, &mut plaintext);
        let deadline = arrival.map_or(Instant::NEVER, |arrival| self.arrive(from, &arrival));
        self.plaintext = plaintext;
        deadline
    }

    /// Takes a message from a link's control connection, where only a goodbye travels.
    pub(super) fn handle_control(&mut self, peer: Fingerprint, sealed: &[u8]) {
        let mut plaintext = Vec::new();
        let opened =
            self.context.links.receive_control(self.context.now, peer, sealed, &mut plaintext);
        if let Some(opened) = opened.filter(|opened| opened.message.kind == Kind::PRIVATE)
            && let Ok(Private::Goodbye(farewell)) = Private::decode(opened.message.payload)
        {
            self.handle_goodbye(peer, farewell);
        }
    }

    fn arrive(&mut self, from: Route, arrival: &Arrival<'_>) -> Instant {
        let Arrival { peer, ref opened, first, moved } = *arrival;
        if moved {
            self.note_move(peer, from);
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
                if !moved {
                    return deadline;
                }
            }
            Kind::OUTPUT | Kind::AUDIO | Kind::SOURCE_DEMAND => {
                self.owner.handle_feedback(&mut self.context, peer, opened);
            }
            Kind::ASSIGNMENTS => self.handle_assignments(peer, opened.message.payload),
            Kind::DEVICE_LIST => self.consumer.handle_list(&mut self.context, peer, opened),
            Kind::PATH_OFFER => {
                self.outreach.take_path_offer(&self.context, peer, opened.message.payload)
            }
            Kind::PRIVATE => self.handle_private(peer, from, opened),
            _ => {}
        }
        self.deadline()
    }

    fn note_move(&mut self, peer: Fingerprint, from: Route) {
        // An address that was punched takes no TCP, so it is not worth dialling.
        let over_tcp = self.context.links.get(peer).is_some_and(|it| it.terms.approach.over_tcp);
        if let Some(address) = from.address().filter(|_| over_tcp) {
            self.context.edit_peer(peer, |record| record.last_address = Some(address));
            self.dialling.heard_at(&mut self.context, peer, address);
        }
        self.note_path(peer);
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

    fn handle_goodbye(&mut self, peer: Fingerprint, farewell: Farewell) {
        if !self.context.capabilities(peer).goodbye {
            return;
        }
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

    fn handle_private(&mut self, peer: Fingerprint, from: Route, opened: &Opened<'_>) {
        let (theirs, now) = (self.context.capabilities(peer), self.context.now);
        match Private::decode(opened.message.payload) {
            Ok(Private::Goodbye(farewell)) => self.handle_goodbye(peer, farewell),
            Ok(Private::Withdrawn(id)) if theirs.goodbye => {
                self.consumer.handle_withdrawal(&mut self.context, peer, id);
            }
            Ok(Private::SonySum(sum)) if theirs.recovery => {
                self.owner.handle_sony_sum(&mut self.context, peer, opened, sum);
            }
            Ok(Private::DialMe) if theirs.goodbye => self.dialling.dial_now(&self.context, peer),
            Ok(Private::Offer(digest, offer)) if theirs.traversal => {
                self.outreach.take_offer(&mut self.context, peer, digest, offer);
            }
            Ok(Private::Ping(token)) if theirs.echo => {
                self.context.links.send_pong(now, peer, from, token);
            }
            Ok(Private::Pong(token)) if theirs.echo => {
                if let Some(link) = self.context.links.get_mut(peer) {
                    link.take_pong(from, now - Instant::from_micros(token));
                }
                self.note_path(peer);
            }
            _ => {}
        }
    }
}
