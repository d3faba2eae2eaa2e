//! Where to dial, and what beacons add to that.

use std::net::SocketAddr;
use std::time::Duration;

use super::Dialling;
use crate::discovery::{Destination, Nearby, Novelty, Target};
use crate::event::Event;
use crate::limits::MAX_CANDIDATES;
use crate::node::context::Context;

impl Dialling {
    /// Takes a beacon as a hint of where to dial. Says whether its sender is new here.
    pub(in crate::node) fn handle_beacon(
        &mut self,
        context: &mut Context,
        from: SocketAddr,
        bytes: &[u8],
    ) -> bool {
        let Some(nearby) = Nearby::read(from, bytes).filter(|it| it.peer != self.ours) else {
            return false;
        };
        let (now, peer) = (context.now, nearby.peer);
        let paired = context.pairings.peers.contains_key(&peer);
        let Some(novelty) = self.neighbours.hear(now, &nearby, paired) else { return false };
        if novelty == Novelty::Computer {
            context.emit(Event::Nearby(&nearby));
        }
        let mut asked_for = self.dials.named();
        asked_for.retain(|typed| nearby.answers_to(typed));
        let missed = paired && context.links.get(peer).is_none();
        if (missed || !asked_for.is_empty()) && self.hints.take(now) {
            asked_for
                .into_iter()
                .for_each(|it| self.dials.plan(now, Target::Named(it), Duration::ZERO));
            if missed {
                self.redial(context, peer);
            }
        }
        true
    }

    /// Where to try: what beacons say, where the peer last was, and then what the user typed.
    pub(super) fn places_of(&self, context: &Context, target: &Target) -> Vec<Destination> {
        let (last, typed) = match target {
            Target::Named(typed) => (None, Some(typed)),
            Target::Peer(peer) | Target::Abroad(peer) => {
                let record = context.pairings.peers.get(peer);
                (record.and_then(|record| record.last_address), self.named.get(peer))
            }
        };
        let heard = self.neighbours.all(context.now).filter(|nearby| match target {
            Target::Peer(peer) | Target::Abroad(peer) => nearby.peer == *peer,
            Target::Named(typed) => typed.is_name() && nearby.answers_to(typed),
        });
        let known = heard.map(|nearby| nearby.address).chain(last).map(Destination::from);
        let mut places = Vec::new();
        for place in known.chain(typed.filter(|typed| typed.code().is_none()).cloned()) {
            if !places.contains(&place) && places.len() < MAX_CANDIDATES {
                places.push(place);
            }
        }
        places
    }
}
