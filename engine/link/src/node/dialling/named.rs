//! The computers that the user asked for, and which peer each turns out to be.

use std::net::SocketAddr;
use std::time::Duration;

use super::Dialling;
use crate::discovery::{Destination, Target};
use crate::event::Event;
use crate::limits::BEACON_HEAD_START;
use crate::node::context::Context;
use crate::traversal::Code;
use crate::trust::Fingerprint;

impl Dialling {
    /// Plans a dial that the user asked for. With `beacons`, an unknown name may yet be heard.
    pub(in crate::node) fn connect(
        &mut self,
        context: &mut Context,
        destination: Destination,
        beacons: bool,
    ) {
        if let Some(code) = destination.code() {
            return self.connect_by_code(context, destination, &code);
        }
        let by_name = destination.is_name();
        let target = match context.pairings.matching(&destination.host)[..] {
            [peer] if by_name => {
                self.identify(context, destination, peer);
                if !self.awaited.contains(&peer) {
                    return;
                }
                self.plan_abroad(context, peer, Duration::ZERO);
                Target::Peer(peer)
            }
            _ => Target::Named(destination),
        };
        let only_dns_knows = by_name && self.places_of(context, &target).len() == 1;
        let wait = if beacons && only_dns_knows { BEACON_HEAD_START } else { Duration::ZERO };
        self.dials.plan(context.now, target, wait);
    }

    /// A paired peer is looked for in every way, so an old code of its own still finds it. The code
    /// is tried too, in case that peer has forgotten us.
    fn connect_by_code(&mut self, context: &mut Context, destination: Destination, code: &Code) {
        if let Some(peer) = context.peer_with(code.prefix()) {
            self.identify(context, destination.clone(), peer);
            if !self.awaited.contains(&peer) {
                return;
            }
            self.dial_now(context, peer);
        }
        self.dials.plan(context.now, Target::Named(destination), Duration::ZERO);
    }

    pub(in crate::node) fn give_up(&mut self, destination: Destination) {
        self.dials.forget(&Target::Named(destination));
    }

    /// The code by which the user asked for `peer`.
    pub(in crate::node) fn code_of(&self, peer: Fingerprint) -> Option<Code> {
        let typed = self.named.get(&peer).cloned().into_iter().chain(self.dials.named());
        typed.filter_map(|typed| typed.code()).find(|code| code.prefix() == peer.into())
    }

    pub(in crate::node) fn is_calling_a_code(&self) -> bool {
        self.dials.named().iter().any(|typed| typed.code().is_some())
    }

    /// Notes a new link: the peer needs no more dialling.
    pub(in crate::node) fn linked(&mut self, context: &mut Context, peer: Fingerprint) {
        for destination in self.dials.named() {
            if destination.code().is_some_and(|code| code.prefix() == peer.into()) {
                self.identify(context, destination, peer);
            }
        }
        self.report_reached(context, peer);
        self.stop_dialling(peer);
    }

    /// Notes where a linked peer is, which settles any dial that the user aimed there.
    pub(in crate::node) fn heard_at(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        address: SocketAddr,
    ) {
        for destination in self.dials.named() {
            let places = self.places_of(context, &Target::Named(destination.clone()));
            if places.iter().any(|place| place.is(address)) {
                self.identify(context, destination, peer);
            }
        }
    }

    pub(super) fn has_identified(&self, typed: &Destination) -> bool {
        self.awaited.iter().any(|peer| self.named.get(peer) == Some(typed))
    }

    /// From now on, what the user named is this peer and no other.
    pub(super) fn identify(
        &mut self,
        context: &mut Context,
        destination: Destination,
        peer: Fingerprint,
    ) {
        self.give_up(destination.clone());
        self.named.insert(peer, destination);
        self.awaited.insert(peer);
        if context.links.get(peer).is_some() {
            self.report_reached(context, peer);
        }
    }

    fn report_reached(&mut self, context: &mut Context, peer: Fingerprint) {
        if let (true, Some(destination)) = (self.awaited.remove(&peer), self.named.get(&peer)) {
            let name = &context.label(peer);
            context.emit(Event::Reached { destination, peer, name });
        }
    }
}
