//! Whom to dial, where, and whether the internet may be used for it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Instant;

use super::DialResult;
use super::attempt::Attempt;
use super::beacons::Beacons;
use super::dial_failure::{self, FailureKind};
use super::dial_queue::Priority;
use super::handshake::{Local, RunningHandshake};
use super::hosts::{check_unambiguous, hosts_of};
use super::requests::Requests;
use super::schedule::{DialTarget, Schedule};
use crate::actions::Actions;
use crate::discovery::{Destination, Nearby};
use crate::event::{ConnectError, OwnedEvent, OwnedProblem};
use crate::limits::{
    BEACON_HEAD_START, DIALS_PER_PRIORITY, HIGHER_DIALS_AFTER, HINT_BURST, HINT_REFILL,
    LAN_HEAD_START, NAMESAKE_WAIT, REDIAL_BURST, REDIAL_EAGER,
};
use crate::links::Links;
use crate::pacing::{TokenBucket, earliest};
use crate::peers::{Among, PeerStore};
use crate::signalling::Code;
use crate::traversal::{Callee, InternetUse};
use crate::trust::Fingerprint;

pub(super) struct Dialler {
    ours: Fingerprint,
    auto_reconnect: bool,
    /// The user has asked for the internet, for every peer.
    internet_allowed: bool,
    schedule: Schedule,
    requests: Requests,
    attempts: BTreeMap<DialTarget, Attempt>,
    /// Limits how often beacons, which anyone can forge, bring a dial forward.
    beacon_hints: TokenBucket,
    /// Limits how often links that end as soon as they start are redialled at once.
    redials: BTreeMap<Fingerprint, TokenBucket>,
}

/// How a dial ended.
pub(super) struct DialEnd {
    pub(super) target: DialTarget,
    /// Whoever proved a key, whatever came of it.
    pub(super) reached: Option<Fingerprint>,
    /// There is none if that peer got in, by this connection or another.
    pub(super) error: Option<ConnectError>,
}

impl Dialler {
    pub(super) fn new(ours: Fingerprint, auto_reconnect: bool) -> Self {
        Self {
            ours,
            auto_reconnect,
            internet_allowed: false,
            schedule: Schedule::default(),
            requests: Requests::default(),
            attempts: BTreeMap::new(),
            beacon_hints: TokenBucket::new(HINT_BURST, HINT_REFILL),
            redials: BTreeMap::new(),
        }
    }

    pub(super) fn set_auto_reconnect(&mut self, auto_reconnect: bool) {
        self.auto_reconnect = auto_reconnect;
    }

    pub(super) fn allow_internet(&mut self) {
        self.internet_allowed = true;
    }

    /// Whether third parties may be asked for help in linking with `peer`.
    pub(super) fn may_use_internet(&self, peer: Fingerprint, peers: &PeerStore) -> bool {
        let Some(record) = peers.get(peer) else { return false };
        self.internet_allowed || record.internet || self.code_of(peer).is_some()
    }

    pub(super) fn internet_use(&self, peers: &PeerStore) -> InternetUse {
        let callee = |attempt: &Attempt| match attempt {
            Attempt::Calling(callee) => Some(callee.clone()),
            _ => None,
        };
        let among = if self.internet_allowed { Among::All } else { Among::InternetPeers };
        let recent = peers.recent(among).iter().copied();
        let called_by_code = self.requests.peers().filter(|&peer| self.code_of(peer).is_some());
        InternetUse {
            hosts_code: self.internet_allowed,
            peers: recent.chain(called_by_code.filter(|&peer| peers.is_paired(peer))).collect(),
            wants_a_code: self
                .schedule
                .destinations()
                .any(|destination| destination.code.is_some()),
            calls: self.attempts.values().filter_map(callee).collect(),
            ..InternetUse::default()
        }
    }

    /// The code by which the user asked for `peer`.
    pub(super) fn code_of(&self, peer: Fingerprint) -> Option<&Code> {
        let typed =
            self.requests.destination_of(peer).into_iter().chain(self.schedule.destinations());
        typed
            .filter_map(|destination| destination.code.as_deref())
            .find(|code| code.prefix() == peer.into())
    }

    pub(super) fn peer_named(&self, destination: &Destination) -> Option<Fingerprint> {
        self.requests.peer_named(destination)
    }

    /// Plans a dial that the user asked for.
    pub(super) fn connect(
        &mut self,
        now: Instant,
        destination: Destination,
        beacons: &Beacons,
        peers: &PeerStore,
        links: &Links,
    ) {
        let known_peer = match (
            &destination.code,
            &peers.pairings().computers_matching(&destination.host)[..],
        ) {
            (Some(code), _) => peers.with_prefix(code.prefix()),
            (None, &[peer]) if destination.is_name() => Some(peer),
            (None, _) => None,
        };
        if let Some(peer) = known_peer {
            self.identify(destination.clone(), peer);
            if links.is_linked(peer) {
                return;
            }
        }

        let is_name = destination.is_name();
        let target = match known_peer {
            // A paired peer is looked for in every way, so an old code of its own still finds it.
            // The code is called too, in case that peer has forgotten us.
            Some(peer) if destination.code.is_some() => {
                self.dial_now(now, peer, peers);
                DialTarget::Named(destination)
            }
            Some(peer) => {
                self.plan_call(now, peer, Duration::ZERO, Priority::Urgent, peers);
                DialTarget::Peer(peer)
            }
            None => DialTarget::Named(destination),
        };
        let only_dns_knows =
            is_name && hosts_of(now, &target, &self.requests, beacons, peers).len() == 1;
        let wait =
            if only_dns_knows && beacons.is_enabled() { BEACON_HEAD_START } else { Duration::ZERO };
        self.schedule.plan(now, target, wait, Priority::Urgent);
    }

    pub(super) fn stop_connecting(&mut self, destination: Destination) {
        self.schedule.cancel(&DialTarget::Named(destination));
    }

    /// Plans to dial every peer that is wanted and not linked, the likeliest first.
    pub(super) fn dial_all(
        &mut self,
        now: Instant,
        peers: &PeerStore,
        is_linked: impl Fn(Fingerprint) -> bool,
    ) {
        let missing = peers.by_recency().into_iter().filter(|&peer| !is_linked(peer));
        for (rank, peer) in missing.enumerate() {
            let is_likely = rank < DIALS_PER_PRIORITY;
            let priority = if is_likely { Priority::Likely } else { Priority::Unlikely };
            self.dial_if_wanted(now, peer, priority, peers);
        }
    }

    /// Plans to get a lost link back, if that is wanted.
    pub(super) fn redial(&mut self, now: Instant, peer: Fingerprint, peers: &PeerStore) {
        self.dial_if_wanted(now, peer, Priority::Urgent, peers);
    }

    fn dial_if_wanted(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        priority: Priority,
        peers: &PeerStore,
    ) {
        let Some(record) = peers.get(peer) else { return };
        let was_requested = self.requests.destination_of(peer).is_some();
        if record.is_browser || !(was_requested || (self.auto_reconnect && record.reconnect)) {
            return;
        }
        let redials = self
            .redials
            .entry(peer)
            .or_insert_with(|| TokenBucket::new(REDIAL_BURST, REDIAL_EAGER));
        let wait = if !redials.take(now) {
            REDIAL_EAGER
        } else if self.ours < peer {
            Duration::ZERO
        } else {
            HIGHER_DIALS_AFTER
        };
        self.schedule.plan(now, DialTarget::Peer(peer), wait, priority);
        self.plan_call(now, peer, wait, priority, peers);
    }

    /// Dials a peer even if it is not one that we reconnect to, as when its link needs new keys.
    pub(super) fn dial_now(&mut self, now: Instant, peer: Fingerprint, peers: &PeerStore) {
        self.schedule.plan(now, DialTarget::Peer(peer), Duration::ZERO, Priority::Urgent);
        self.plan_call(now, peer, Duration::ZERO, Priority::Urgent, peers);
    }

    pub(super) fn is_dialling(&self, peer: Fingerprint) -> bool {
        self.schedule.is_planned(&DialTarget::Peer(peer))
    }

    pub(super) fn stop_dialling(&mut self, peer: Fingerprint) {
        self.requests.stop_waiting(peer);
        self.schedule.cancel(&DialTarget::Peer(peer));
        self.schedule.cancel(&DialTarget::InternetPeer(peer));
    }

    /// Forgets that a peer was ever wanted.
    pub(super) fn forget(&mut self, peer: Fingerprint) {
        self.requests.remove(peer);
        self.redials.remove(&peer);
        self.stop_dialling(peer);
    }

    pub(super) fn handle_linked(
        &mut self,
        peer: Fingerprint,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        let is_its_code = |destination: &Destination| {
            destination.code.as_ref().is_some_and(|code| code.prefix() == peer.into())
        };
        for destination in self.destinations_where(is_its_code) {
            self.identify(destination, peer);
        }
        self.report_reached(peers, links, actions);
        self.stop_dialling(peer);
    }

    /// Notes where a linked peer is, which ends any dial that the user aimed there.
    pub(super) fn handle_peer_address(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        address: SocketAddr,
        beacons: &Beacons,
        peers: &PeerStore,
    ) {
        let leads_there = |destination: &Destination| {
            let hosts = hosts_of(
                now,
                &DialTarget::Named(destination.clone()),
                &self.requests,
                beacons,
                peers,
            );
            hosts.iter().any(|host| host.is_address(address))
        };
        for destination in self.destinations_where(leads_there) {
            self.identify(destination, peer);
        }
    }

    /// Brings forward the dials that a beacon from a new address may help.
    pub(super) fn handle_new_address(
        &mut self,
        now: Instant,
        nearby: &Nearby,
        peers: &PeerStore,
        links: &Links,
    ) {
        let asked_for = self.destinations_where(|destination| nearby.answers_to(destination));
        let is_missing_peer = peers.is_paired(nearby.peer) && !links.is_linked(nearby.peer);
        let helps = is_missing_peer || !asked_for.is_empty();
        if !helps || !self.beacon_hints.take(now) {
            return;
        }
        for destination in asked_for {
            let target = DialTarget::Named(destination);
            self.schedule.plan(now, target, NAMESAKE_WAIT, Priority::Urgent);
        }
        if is_missing_peer {
            self.dial_if_wanted(now, nearby.peer, Priority::Urgent, peers);
        }
    }

    pub(super) fn handle_call_ended(
        &mut self,
        callee: &Callee,
        result: Result<RunningHandshake, ConnectError>,
    ) {
        if let Some(attempt) = self.attempts.values_mut().find(|attempt| attempt.is_calling(callee))
        {
            *attempt = result.map(Box::new).map_or_else(Attempt::Failed, Attempt::Handshaking);
        }
    }

    /// Tells the user, once, why a call to a code that is still going on has had no answer so far.
    pub(super) fn handle_call_unanswered(
        &mut self,
        callee: &Callee,
        error: ConnectError,
        actions: &mut Actions,
    ) {
        let calling = self.attempts.iter().find(|(_, attempt)| attempt.is_calling(callee));
        if let Some((target @ DialTarget::Named(destination), _)) = calling
            && !self.requests.awaits(destination)
            && self.schedule.note_failure(target, FailureKind::Unreachable)
        {
            let name = destination.to_string();
            actions.report(OwnedProblem::DialFailed { name, paired: false, retrying: true, error });
        }
    }

    /// Plans what follows a dial, and reports its failure if the user is waiting for it.
    pub(super) fn handle_dial_ended(
        &mut self,
        now: Instant,
        end: DialEnd,
        beacons: &Beacons,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        let DialEnd { target, reached, error } = end;
        let is_also_calling =
            matches!(target, DialTarget::Peer(peer) if self.may_use_internet(peer, peers));
        let age = self.schedule.age(now, &target);
        let error = error.and_then(|error| dial_failure::for_user(error, age, is_also_calling));
        let error = error.map(|error| dial_failure::with_cause(error, now, &target, beacons));
        let is_new_failure =
            self.schedule.handle_ended(now, &target, error.as_ref().and_then(FailureKind::of));

        let (name, paired, retrying) = match target {
            DialTarget::Peer(peer) if self.requests.is_awaited(peer) => {
                (peers.label(peer), true, true)
            }
            DialTarget::Peer(peer) | DialTarget::InternetPeer(peer) if reached.is_some() => {
                (peers.label(peer), true, true)
            }
            // A peer that nobody is waiting for is allowed to be switched off.
            DialTarget::Peer(_) | DialTarget::InternetPeer(_) => return,
            DialTarget::Named(destination) => match reached {
                Some(peer) => {
                    // Dialling a stranger again would only put the same question to both people.
                    self.identify(destination.clone(), peer);
                    if !links.is_linked(peer) {
                        self.redial(now, peer, peers);
                    }
                    (destination.to_string(), peers.is_paired(peer), peers.is_paired(peer))
                }
                None if matches!(error, Some(ConnectError::Namesakes(_))) => {
                    // Trying until one of them is switched off would pick the other by chance.
                    self.stop_connecting(destination.clone());
                    (destination.to_string(), false, false)
                }
                None if destination.code.is_some() => {
                    let is_final = error.as_ref().is_some_and(dial_failure::is_final_for_code);
                    if is_final {
                        self.stop_connecting(destination.clone());
                    }
                    // The dial for the paired peer that made this code reports its own failures.
                    if self.requests.awaits(&destination) {
                        return;
                    }
                    (destination.to_string(), false, !is_final)
                }
                None => {
                    let mut last_addresses =
                        peers.all().filter_map(|(_, record)| record.last_address);
                    let was_a_peer_there =
                        last_addresses.any(|address| destination.is_address(address));
                    (destination.to_string(), was_a_peer_there, true)
                }
            },
        };
        if is_new_failure && let Some(error) = error {
            actions.report(OwnedProblem::DialFailed { name, paired, retrying, error });
        }
    }

    /// Tells the user which of the computers that they asked for are now linked.
    pub(super) fn report_reached(
        &mut self,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        for (peer, destination) in self.requests.take_reached(|peer| links.is_linked(peer)) {
            actions.emit(OwnedEvent::Reached { destination, peer, name: peers.label(peer) });
        }
    }

    /// Starts the dials that are due, and returns one that has failed or finished its handshake.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        local: &Local,
        beacons: &Beacons,
        peers: &PeerStore,
        actions: &mut Actions,
    ) -> Option<(DialTarget, DialResult)> {
        while let Some(target) = self.schedule.poll(now) {
            let attempt = match target.callee() {
                Some(callee) => Attempt::Calling(callee),
                None if let Err(error) = check_unambiguous(now, &target, beacons, peers) => {
                    Attempt::Failed(error)
                }
                None => Attempt::race(
                    hosts_of(now, &target, &self.requests, beacons, peers)
                        .into_iter()
                        .map(Attempt::Host),
                ),
            };
            self.attempts.insert(target, attempt);
        }
        let (target, result) = self.attempts.iter_mut().find_map(|(target, attempt)| {
            // A call can take a minute and involves third parties, so it ends once it is not wanted.
            if matches!(attempt, Attempt::Calling(_)) && !self.schedule.is_planned(target) {
                *attempt = Attempt::Failed(ConnectError::Superseded);
            }
            let result = attempt.poll(now, target, local, actions)?;
            Some((target.clone(), result))
        })?;
        self.attempts.remove(&target);
        self.schedule.handle_attempt_over(&target);
        Some((target, result))
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.attempts.values().map(Attempt::deadline)).min(self.schedule.deadline())
    }

    fn plan_call(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        wait: Duration,
        priority: Priority,
        peers: &PeerStore,
    ) {
        if self.may_use_internet(peer, peers) {
            self.schedule.plan(
                now,
                DialTarget::InternetPeer(peer),
                wait + LAN_HEAD_START,
                priority,
            );
        }
    }

    /// Notes that what the user named is this peer, so that it is dialled as that peer from now on.
    fn identify(&mut self, destination: Destination, peer: Fingerprint) {
        self.stop_connecting(destination.clone());
        self.requests.insert(peer, destination);
    }

    /// Of the destinations that the user named and that are still being dialled, those that match.
    fn destinations_where(&self, matches: impl Fn(&Destination) -> bool) -> Vec<Destination> {
        self.schedule.destinations().filter(|destination| matches(destination)).cloned().collect()
    }
}
