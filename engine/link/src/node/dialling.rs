//! Whom to dial, where, and what to tell the user when that fails.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Instant;

use super::context::Context;
use crate::discovery::{Destination, Dials, Nearby, Neighbours, Novelty, Setback, Target};
use crate::event::{ConnectError, Event, Problem};
use crate::handshake::HandshakeError;
use crate::limits::{
    BEACON_HEAD_START, CODE_NOTICE, HIGHER_DIALS_AFTER, HINT_BURST, HINT_REFILL, LAN_HEAD_START,
    MAX_CANDIDATES, NAME_PATIENCE, REDIAL_BURST, REDIAL_EAGER,
};
use crate::pacing::Budget;
use crate::traversal::Code;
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

    /// Whether third parties may be asked for help in linking with `peer`.
    pub(super) fn may_go_abroad(&self, context: &Context, peer: Fingerprint) -> bool {
        let Some(record) = context.pairings.peers.get(&peer) else { return false };
        context.internet_allowed || record.internet || self.code_of(peer).is_some()
    }

    /// The code by which the user asked for `peer`.
    pub(super) fn code_of(&self, peer: Fingerprint) -> Option<Code> {
        let typed = self.named.get(&peer).cloned().into_iter().chain(self.dials.named());
        typed.filter_map(|typed| typed.code()).find(|code| code.prefix() == peer.into())
    }

    pub(super) fn is_calling_a_code(&self) -> bool {
        self.dials.named().iter().any(|typed| typed.code().is_some())
    }

    pub(super) fn wants(&self, target: &Target) -> bool {
        self.dials.wants(target)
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
        for destination in self.dials.named() {
            if destination.code().is_some_and(|code| code.prefix() == peer.into()) {
                self.identify(context, destination, peer);
            }
        }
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
            self.plan_abroad(context, peer, wait);
        }
    }

    /// Dials a peer even if it is not one that we reconnect to, as when its link needs new keys.
    pub(super) fn dial_now(&mut self, context: &Context, peer: Fingerprint) {
        self.dials.plan(context.now, Target::Peer(peer), Duration::ZERO);
        self.plan_abroad(context, peer, Duration::ZERO);
    }

    fn plan_abroad(&mut self, context: &Context, peer: Fingerprint, wait: Duration) {
        if self.may_go_abroad(context, peer) {
            self.dials.plan(context.now, Target::Abroad(peer), wait + LAN_HEAD_START);
        }
    }

    pub(super) fn stop_dialling(&mut self, peer: Fingerprint) {
        self.awaited.remove(&peer);
        self.dials.forget(&Target::Peer(peer));
        self.dials.forget(&Target::Abroad(peer));
    }

    pub(super) fn tick(&mut self, context: &mut Context) {
        for target in self.dials.poll(context.now) {
            let candidates = self.places_of(context, &target);
            self.orders.push(DialOrder { target, candidates });
            context.signals.connections.notify_one();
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
        let abroad = matches!(target, Target::Peer(peer) if self.may_go_abroad(context, *peer));
        let age = self.dials.age(context.now, target);
        let error = match error {
            Some(error) if abroad && setback(error) == Some(Setback::Unreachable) => {
                (age >= CODE_NOTICE).then_some(&ConnectError::NobodyAnswers)
            }
            Some(ConnectError::NotFound) if age < NAME_PATIENCE => None,
            error => error,
        };
        let news = self.dials.ended(context.now, target, error.and_then(setback));

        let paired = reached.filter(|peer| context.pairings.peers.contains_key(peer));
        let (name, paired, retrying) = match target {
            Target::Peer(peer) if self.awaited.contains(peer) => (context.label(*peer), true, true),
            Target::Peer(peer) | Target::Abroad(peer) if reached.is_some() => {
                (context.label(*peer), true, true)
            }
            // A peer that nobody is waiting for is allowed to be switched off.
            Target::Peer(_) | Target::Abroad(_) => return,
            Target::Named(typed) if typed.code().is_some() && reached.is_none() => {
                let hopeless = error.is_some_and(ends_a_code);
                if hopeless {
                    self.give_up(typed.clone());
                }
                if self.has_identified(typed) {
                    return;
                }
                (typed.to_string(), false, !hopeless)
            }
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

    /// Tells the user, once, why a call to a code that is still going on has come to nothing so far.
    pub(super) fn code_is_unanswered(
        &mut self,
        context: &mut Context,
        typed: &Destination,
        error: &ConnectError,
    ) {
        let target = Target::Named(typed.clone());
        if !self.has_identified(typed) && self.dials.is_news(&target, Setback::Unreachable) {
            let name = &typed.to_string();
            context.report(Problem::DialFailed { name, paired: false, retrying: true, error });
        }
    }

    fn has_identified(&self, typed: &Destination) -> bool {
        self.awaited.iter().any(|peer| self.named.get(peer) == Some(typed))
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

fn setback(error: &ConnectError) -> Option<Setback> {
    use ConnectError::{Handshake, NoRelay, NobodyAnswers, NotFound, Unreachable, WrongIdentity};
    match error {
        NotFound | Unreachable(_) | NobodyAnswers | NoRelay => Some(Setback::Unreachable),
        Handshake(_) | WrongIdentity(_) => Some(Setback::WrongAnswer),
        ConnectError::Superseded => None,
        _ => Some(Setback::TurnedAway),
    }
}

/// Whether calling the same code again could only end the same way.
fn ends_a_code(error: &ConnectError) -> bool {
    use ConnectError::{CodeExpired, Handshake, NoInternet, WrongIdentity};
    matches!(
        error,
        CodeExpired | NoInternet | WrongIdentity(_) | Handshake(HandshakeError::OwnIdentity)
    )
}
