//! Whom to dial, where, and what to tell the user when that fails.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Instant;

use super::context::Context;
use crate::discovery::{Destination, Dials, Nearby, Neighbours, Novelty, Setback, Target};
use crate::event::{ConnectError, Event, Problem};
use crate::limits::{
    BEACON_HEAD_START, HIGHER_DIALS_AFTER, HINT_BURST, HINT_REFILL, MAX_CANDIDATES, NAME_PATIENCE,
    REDIAL_BURST, REDIAL_EAGER,
};
use crate::pacing::Budget;
use crate::trust::Fingerprint;

pub(super) struct Dialling {
    ours: Fingerprint,
    auto_reconnect: bool,
    pub(super) neighbours: Neighbours,
    /// Limits how often beacons, which anyone can forge, bring a dial forward.
    hints: Budget,
    /// Limits how often links that end as soon as they start are redialled at once.
    redials: BTreeMap<Fingerprint, Budget>,
    dials: Dials,
    /// Dials that are due, for the connection task to collect.
    orders: Vec<DialOrder>,
    /// What the user called the peers that they asked for.
    named: BTreeMap<Fingerprint, Destination>,
    /// Those of them that have not been linked since.
    awaited: BTreeSet<Fingerprint>,
}

/// One dial: the places to try, best first.
#[derive(Debug)]
pub(super) struct DialOrder {
    pub(super) target: Target,
    pub(super) candidates: Vec<Destination>,
}

impl Dialling {
    pub(super) fn new(context: &Context, ours: Fingerprint, auto_reconnect: bool) -> Self {
        let mut dialling = Self {
            ours,
            auto_reconnect,
            neighbours: Neighbours::default(),
            hints: Budget::new(HINT_BURST, HINT_REFILL),
            redials: BTreeMap::new(),
            dials: Dials::default(),
            orders: Vec::new(),
            named: BTreeMap::new(),
            awaited: BTreeSet::new(),
        };
        context.pairings.peers.keys().for_each(|&peer| dialling.redial(context, peer));
        dialling
    }

    /// Plans a dial that the user asked for. With `beacons`, an unknown name may yet be heard.
    pub(super) fn connect(
        &mut self,
        context: &mut Context,
        destination: Destination,
        beacons: bool,
    ) {
        let by_name = destination.is_name();
        let target = match context.pairings.matching(&destination.host)[..] {
            [peer] if by_name => {
                self.identify(context, destination, peer);
                if !self.awaited.contains(&peer) {
                    return;
                }
                Target::Peer(peer)
            }
            _ => Target::Named(destination),
        };
        let only_dns_knows = by_name && self.places_of(context, &target).len() == 1;
        let wait = if beacons && only_dns_knows { BEACON_HEAD_START } else { Duration::ZERO };
        self.dials.plan(context.now, target, wait);
    }

    /// Takes a beacon as a hint of where to dial. Says whether its sender is new here.
    pub(super) fn handle_beacon(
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

    /// Notes a new link: the peer needs no more dialling.
    pub(super) fn linked(&mut self, context: &mut Context, peer: Fingerprint) {
        self.report_reached(context, peer);
        self.stop_dialling(peer);
    }

    /// Notes where a linked peer is, which settles any dial that the user aimed there.
    pub(super) fn heard_at(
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

    pub(super) fn give_up(&mut self, destination: Destination) {
        self.dials.forget(&Target::Named(destination));
    }

    /// Forgets that a peer was ever wanted.
    pub(super) fn disown(&mut self, peer: Fingerprint) {
        self.named.remove(&peer);
        self.redials.remove(&peer);
        self.stop_dialling(peer);
    }

    /// Plans to get a lost link back, if that is wanted.
    pub(super) fn redial(&mut self, context: &Context, peer: Fingerprint) {
        let Some(record) = context.pairings.peers.get(&peer) else { return };
        if self.named.contains_key(&peer) || (self.auto_reconnect && record.reconnect) {
            let fresh = || Budget::new(REDIAL_BURST, REDIAL_EAGER);
            let wait = match self.redials.entry(peer).or_insert_with(fresh).take(context.now) {
                true if self.ours < peer => Duration::ZERO,
                true => HIGHER_DIALS_AFTER,
                false => REDIAL_EAGER,
            };
            self.dials.plan(context.now, Target::Peer(peer), wait);
        }
    }

    /// Dials a peer whatever its settings, because its link needs new keys.
    pub(super) fn dial_now(&mut self, now: Instant, peer: Fingerprint) {
        self.dials.plan(now, Target::Peer(peer), Duration::ZERO);
    }

    pub(super) fn stop_dialling(&mut self, peer: Fingerprint) {
        self.awaited.remove(&peer);
        self.dials.forget(&Target::Peer(peer));
    }

    pub(super) fn tick(&mut self, context: &mut Context) {
        for target in self.dials.poll(context.now) {
            let candidates = self.places_of(context, &target);
            self.orders.push(DialOrder { target, candidates });
            context.signals.dials.notify_one();
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.dials.deadline()
    }

    pub(super) fn take_orders(&mut self) -> Vec<DialOrder> {
        std::mem::take(&mut self.orders)
    }

    /// Notes how a dial ended. `reached` is whoever proved a key, whatever came of it.
    /// There is no `error` if that peer got in, by this connection or another.
    pub(super) fn dial_ended(
        &mut self,
        context: &mut Context,
        target: &Target,
        reached: Option<Fingerprint>,
        error: Option<&ConnectError>,
    ) {
        let too_soon = self.dials.age(context.now, target) < NAME_PATIENCE;
        let error = error.filter(|error| !(too_soon && matches!(error, ConnectError::NotFound)));
        let setback = error.and_then(setback);
        let news = self.dials.ended(context.now, target, setback);

        let paired = reached.filter(|peer| context.pairings.peers.contains_key(peer));
        let (name, paired, retrying) = match target {
            Target::Peer(peer) if self.awaited.contains(peer) || reached.is_some() => {
                (context.label(*peer), true, true)
            }
            // A peer that nobody is waiting for is allowed to be switched off.
            Target::Peer(_) => return,
            Target::Named(destination) => {
                if let Some(peer) = reached {
                    // Asking a stranger again would only put the same question to both people.
                    self.identify(context, destination.clone(), peer);
                    if context.links.get(peer).is_none() {
                        self.redial(context, peer);
                    }
                }
                let was_here = |address| destination.is(address);
                let mut addresses =
                    context.pairings.peers.values().filter_map(|it| it.last_address);
                let paired = paired.is_some() || (reached.is_none() && addresses.any(was_here));
                (destination.to_string(), paired, paired || reached.is_none())
            }
        };
        if let Some(error) = error.filter(|_| news) {
            context.report(Problem::DialFailed { name: &name, paired, retrying, error });
        }
    }

    /// From now on, what the user named is this peer and no other.
    fn identify(&mut self, context: &mut Context, destination: Destination, peer: Fingerprint) {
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

    /// Where to try: what beacons say, where the peer last was, and then what the user typed.
    fn places_of(&self, context: &Context, target: &Target) -> Vec<Destination> {
        let (last, typed) = match target {
            Target::Named(typed) => (None, Some(typed)),
            Target::Peer(peer) => {
                let record = context.pairings.peers.get(peer);
                (record.and_then(|record| record.last_address), self.named.get(peer))
            }
        };
        let heard = self.neighbours.all(context.now).filter(|nearby| match target {
            Target::Peer(peer) => nearby.peer == *peer,
            Target::Named(typed) => typed.is_name() && nearby.answers_to(typed),
        });
        let known = heard.map(|nearby| nearby.address).chain(last).map(Destination::from);
        let mut places = Vec::new();
        for place in known.chain(typed.cloned()) {
            if !places.contains(&place) && places.len() < MAX_CANDIDATES {
                places.push(place);
            }
        }
        places
    }
}

fn setback(error: &ConnectError) -> Option<Setback> {
    match error {
        ConnectError::NotFound | ConnectError::Unreachable(_) => Some(Setback::Unreachable),
        ConnectError::Handshake(_) | ConnectError::WrongIdentity(_) => Some(Setback::WrongAnswer),
        ConnectError::Superseded => None,
        _ => Some(Setback::TurnedAway),
    }
}
