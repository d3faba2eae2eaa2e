//! Whom to dial, and when.

mod named;
mod outcomes;
mod places;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_core::Instant;

use super::context::Context;
use crate::discovery::{Destination, Dials, Neighbours, Target};
use crate::limits::{
    HIGHER_DIALS_AFTER, HINT_BURST, HINT_REFILL, LAN_HEAD_START, REDIAL_BURST, REDIAL_EAGER,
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

    /// Whether third parties may be asked for help in linking with `peer`.
    pub(super) fn may_go_abroad(&self, context: &Context, peer: Fingerprint) -> bool {
        let Some(record) = context.pairings.peers.get(&peer) else { return false };
        context.internet_allowed || record.internet || self.code_of(peer).is_some()
    }

    pub(super) fn wants(&self, target: &Target) -> bool {
        self.dials.wants(target)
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
}
