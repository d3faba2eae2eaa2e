//! Who gets in: the dials to make, the connections being admitted, and the open prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Instant;
use tokio::sync::oneshot;

use super::context::Context;
use crate::discovery::{Destination, Dials, Nearby, Neighbours, Novelty, Setback, Target};
use crate::event::{ConnectError, Event, Problem, Prompt};
use crate::limits::{
    BEACON_HEAD_START, HIGHER_DIALS_AFTER, HINT_BURST, HINT_REFILL, MAX_CANDIDATES, MAX_STRANGERS,
    NAME_PATIENCE, STRANGER_REPORT_GAP,
};
use crate::pacing::Budget;
use crate::session::{LinkId, Terms};
use crate::trust::{Fingerprint, PairingGate};

pub(super) struct Doorway {
    ours: Fingerprint,
    auto_reconnect: bool,
    pub(super) gate: PairingGate,
    pub(super) neighbours: Neighbours,
    /// Limits how often beacons, which anyone can forge, bring a dial forward.
    hints: Budget,
    dials: Dials,
    /// Dials that are due, for the connection task to collect.
    orders: Vec<DialOrder>,
    /// What the user called the peers that they asked for.
    named: BTreeMap<Fingerprint, Destination>,
    /// Those of them that have not been linked since.
    awaited: BTreeSet<Fingerprint>,
    admitting: BTreeMap<Fingerprint, Place>,
    prompt: Option<(Prompt, oneshot::Sender<bool>)>,
    stranger_reports: Budget,
}

/// One dial: the places to try, best first.
#[derive(Debug)]
pub(super) struct DialOrder {
    pub(super) target: Target,
    pub(super) candidates: Vec<Destination>,
}

/// The single place that a peer has for being admitted. Dropping it cancels the attempt.
struct Place {
    terms: Terms,
    stranger: bool,
    _cancel: oneshot::Sender<()>,
}

/// Leave to go on with an admission.
pub(super) struct Claim {
    pub(super) stranger: bool,
    pub(super) cancelled: oneshot::Receiver<()>,
}

impl Doorway {
    pub(super) fn new(context: &Context, ours: Fingerprint, auto_reconnect: bool) -> Self {
        let mut doorway = Self {
            ours,
            auto_reconnect,
            gate: PairingGate::closed(),
            neighbours: Neighbours::default(),
            hints: Budget::new(HINT_BURST, HINT_REFILL),
            dials: Dials::default(),
            orders: Vec::new(),
            named: BTreeMap::new(),
            awaited: BTreeSet::new(),
            admitting: BTreeMap::new(),
            prompt: None,
            stranger_reports: Budget::new(1, STRANGER_REPORT_GAP),
        };
        context.pairings.peers.keys().for_each(|&peer| doorway.redial(context, peer));
        doorway
    }

    /// Plans a dial that the user asked for. With `beacons`, an unknown name may yet be heard.
    pub(super) fn connect(&mut self, context: &Context, destination: Destination, beacons: bool) {
        let by_name = destination.is_name();
        let target = match context.pairings.matching(&destination.host)[..] {
            [peer] if by_name => {
                self.named.insert(peer, destination);
                if context.links.get(peer).is_some() {
                    return;
                }
                self.awaited.insert(peer);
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
        let asked_for = self.dials.to_name(&nearby.name);
        let missed = paired && context.links.get(peer).is_none();
        if (missed || !asked_for.is_empty()) && self.hints.take(now) {
            asked_for.into_iter().for_each(|target| self.dials.plan(now, target, Duration::ZERO));
            if missed {
                self.redial(context, peer);
            }
        }
        true
    }

    /// Forgets that a peer was wanted, and ends any attempt of its to get in.
    pub(super) fn shut_out(&mut self, peer: Fingerprint) {
        self.named.remove(&peer);
        self.admitting.remove(&peer);
        self.stop_dialling(peer);
    }

    /// Plans to get a lost link back, if that is wanted.
    pub(super) fn redial(&mut self, context: &Context, peer: Fingerprint) {
        let Some(record) = context.pairings.peers.get(&peer) else { return };
        if self.named.contains_key(&peer) || (self.auto_reconnect && record.reconnect) {
            let wait = if self.ours < peer { Duration::ZERO } else { HIGHER_DIALS_AFTER };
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
    pub(super) fn dial_ended(
        &mut self,
        context: &mut Context,
        target: &Target,
        reached: Option<Fingerprint>,
        error: Option<&ConnectError>,
    ) {
        let got_in = |peer: &Fingerprint| {
            context.links.get(*peer).is_some() || self.admitting.contains_key(peer)
        };
        // If the peer got in by another connection, the failure of this one is no news.
        let error = error.filter(|_| !reached.as_ref().is_some_and(got_in));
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
                    self.dials.forget(target);
                    self.named.insert(peer, destination.clone());
                    if context.links.get(peer).is_none() {
                        self.redial(context, peer);
                    }
                }
                let was_here = |address: SocketAddr| Destination::from(address) == *destination;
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

    /// Gives an authenticated connection the peer's one place, or says why not.
    pub(super) fn claim(
        &mut self,
        context: &mut Context,
        prompt: &Prompt,
        terms: Terms,
        may_pair: bool,
    ) -> Result<Claim, ConnectError> {
        let stranger = !context.pairings.peers.contains_key(&prompt.peer);
        let earlier = self.admitting.get(&prompt.peer);
        if let Some(Place { terms: earlier, .. }) = earlier {
            let wins = terms.canonical && !earlier.canonical;
            if !wins && earlier.same_incarnations(&terms) {
                return Err(ConnectError::Superseded);
            }
        } else if stranger {
            let waiting = self.admitting.values().filter(|place| place.stranger).count();
            if !may_pair || waiting >= MAX_STRANGERS {
                if !self.gate.is_open(context.now) && self.stranger_reports.take(context.now) {
                    context.report(Problem::PairingClosed { name: &prompt.name });
                }
                return Err(ConnectError::PairingClosed);
            }
        }
        // Taking over the place of our own dial is fine with pairing closed, but a stranger must
        // not get fresh codes by replacing its own attempt.
        if stranger && !may_pair && earlier.is_some_and(|place| place.terms.role == terms.role) {
            return Err(ConnectError::PairingClosed);
        }
        let (cancel, cancelled) = oneshot::channel();
        self.admitting.insert(prompt.peer, Place { terms, stranger, _cancel: cancel });
        Ok(Claim { stranger, cancelled })
    }

    pub(super) fn is_admitting(&self) -> bool {
        !self.admitting.is_empty()
    }

    pub(super) fn vacate(&mut self, peer: Fingerprint, id: LinkId) {
        self.admitting.retain(|&holder, place| (holder, place.terms.id) != (peer, id));
    }

    pub(super) fn ask(
        &mut self,
        context: &mut Context,
        prompt: &Prompt,
    ) -> oneshot::Receiver<bool> {
        let (reply, answer) = oneshot::channel();
        self.prompt = Some((prompt.clone(), reply));
        context.emit(Event::Confirm(prompt));
        answer
    }

    pub(super) fn answer(&mut self, prompt: &Prompt, approve: bool) -> bool {
        let open = self.prompt.take_if(|(open, _)| open == prompt);
        open.is_some_and(|(_, reply)| reply.send(approve).is_ok())
    }

    pub(super) fn withdraw_prompt(&mut self, context: &mut Context) {
        if let Some((prompt, _)) = self.prompt.take() {
            context.emit(Event::ConfirmWithdrawn(&prompt));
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
