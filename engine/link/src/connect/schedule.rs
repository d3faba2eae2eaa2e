//! When each target is next dialled.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_core::Instant;

use super::dial_failure::FailureKind;
use super::dial_queue::{DialQueue, Place, Priority};
use crate::discovery::Destination;
use crate::limits::{REDIAL_EAGER, REDIAL_EAGER_FOR, REDIAL_FIRST, REDIAL_SLOW};
use crate::pacing::Backoff;
use crate::traversal::Callee;
use crate::trust::Fingerprint;

/// Whom a dial is meant to reach.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DialTarget {
    /// A paired peer, over TCP.
    Peer(Fingerprint),
    /// A paired peer, by relay and DHT. That takes long, so it runs beside the schedule over TCP.
    InternetPeer(Fingerprint),
    /// Whoever is at a destination that the user named.
    Named(Destination),
}

impl DialTarget {
    /// Whom traversal must call, unless the target is dialled over TCP.
    pub(super) fn callee(&self) -> Option<Callee> {
        match self {
            Self::Peer(_) => None,
            Self::InternetPeer(peer) => Some(Callee::Peer(*peer)),
            Self::Named(destination) => destination.code().map(Callee::Code),
        }
    }

    /// An address is only a hint, so a dial for a paired peer or a code takes no other key.
    pub(super) fn accepts(&self, found: Fingerprint) -> bool {
        match self {
            Self::Peer(peer) | Self::InternetPeer(peer) => *peer == found,
            Self::Named(destination) => {
                destination.code.as_ref().is_none_or(|code| code.prefix() == found.into())
            }
        }
    }
}

/// When to dial whom. A target has at most one dial under way.
///
/// There may be thousands of targets, so nothing here visits them all.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    plans: BTreeMap<DialTarget, Plan>,
    under_way: BTreeSet<DialTarget>,
    /// The targets that are planned, and not under way.
    queue: DialQueue<DialTarget>,
}

#[derive(Debug)]
struct Plan {
    place: Place,
    gaps: Backoff,
    planned_at: Instant,
    reported: BTreeSet<FailureKind>,
}

impl Schedule {
    /// Dials `target` after `wait`, and again with back-off until told to [`Schedule::cancel`] it.
    pub(super) fn plan(
        &mut self,
        now: Instant,
        target: DialTarget,
        wait: Duration,
        priority: Priority,
    ) {
        let is_call = target.callee().is_some();
        let mut plan = Plan {
            place: self.queue.new_place(now + wait, priority, is_call),
            gaps: Backoff::new(REDIAL_FIRST),
            planned_at: now,
            reported: BTreeSet::new(),
        };
        if let Some(earlier) = self.remove(&target) {
            plan.place.due = plan.place.due.min(earlier.place.due);
            plan.place.priority = priority.min(earlier.place.priority);
            plan.reported = earlier.reported;
        }
        if !self.under_way.contains(&target) {
            self.queue.insert(plan.place, target.clone());
        }
        self.plans.insert(target, plan);
    }

    /// The destinations that the user named and that have not been reached.
    pub(super) fn destinations(&self) -> impl Iterator<Item = &Destination> {
        // They sort after every peer.
        self.plans.keys().rev().map_while(|target| match target {
            DialTarget::Named(destination) => Some(destination),
            _ => None,
        })
    }

    /// How long `target` has been tried.
    pub(super) fn age(&self, now: Instant, target: &DialTarget) -> Duration {
        self.plans.get(target).map_or(Duration::ZERO, |plan| now - plan.planned_at)
    }

    pub(super) fn is_planned(&self, target: &DialTarget) -> bool {
        self.plans.contains_key(target)
    }

    /// Returns whether this is the first failure of its kind for a planned target.
    pub(super) fn note_failure(&mut self, target: &DialTarget, failure: FailureKind) -> bool {
        self.plans.get_mut(target).is_some_and(|plan| plan.reported.insert(failure))
    }

    pub(super) fn cancel(&mut self, target: &DialTarget) {
        self.remove(target);
    }

    /// The next target to dial now. Call [`Schedule::handle_attempt_over`] when that has failed or
    /// finished its handshake.
    pub(super) fn poll(&mut self, now: Instant) -> Option<DialTarget> {
        let target = self.queue.start_next(now)?;
        self.under_way.insert(target.clone());
        let plan = self.plans.get_mut(&target).expect("only a planned target is queued");
        // Counted from the start, so that a dial that times out is followed at once.
        let is_young = now - plan.planned_at < REDIAL_EAGER_FOR;
        plan.place.due =
            now + plan.gaps.next_wait(if is_young { REDIAL_EAGER } else { REDIAL_SLOW });
        // What made a peer urgent, such as a beacon that anyone can forge, is good for one dial.
        if !matches!(target, DialTarget::Named(_)) {
            plan.place.priority = plan.place.priority.max(Priority::Likely);
        }
        Some(target)
    }

    /// Makes room for another dial, though this one may still wait minutes for a person.
    pub(super) fn handle_attempt_over(&mut self, target: &DialTarget) {
        self.queue.finish(target);
    }

    /// Notes that a dial is over. Returns whether it failed in a way that is new.
    pub(super) fn handle_ended(
        &mut self,
        now: Instant,
        target: &DialTarget,
        failure: Option<FailureKind>,
    ) -> bool {
        self.under_way.remove(target);
        let is_new = failure.is_some_and(|failure| self.note_failure(target, failure));
        let Some(plan) = self.plans.get_mut(target) else { return false };
        if failure == Some(FailureKind::TurnedAway) {
            // Once may be a crash. After that, each dial could be putting a question to a person.
            plan.place.due = now + if is_new { REDIAL_EAGER } else { REDIAL_SLOW };
        }
        self.queue.insert(plan.place, target.clone());
        is_new
    }

    pub(super) fn deadline(&self) -> Instant {
        self.queue.deadline()
    }

    fn remove(&mut self, target: &DialTarget) -> Option<Plan> {
        let plan = self.plans.remove(target)?;
        self.queue.remove(plan.place);
        Some(plan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn an_absent_peer_is_dialled_eagerly_then_slowly_and_reported_once() {
        let mut schedule = Schedule::default();
        let target = DialTarget::Named("den".parse().unwrap());
        schedule.plan(at_ms(0), target.clone(), Duration::ZERO, Priority::Urgent);
        let mut starts = Vec::new();
        let mut reports = 0;
        while schedule.deadline() < at_ms(900_000) {
            let now = schedule.deadline();
            assert_eq!(schedule.poll(now), Some(target.clone()));
            schedule.handle_attempt_over(&target);
            assert_eq!(schedule.deadline(), Instant::NEVER, "one dial at a time");
            reports +=
                u32::from(schedule.handle_ended(now, &target, Some(FailureKind::Unreachable)));
            starts.push(now.as_micros() / 1000);
        }
        assert_eq!(starts[..6], [0, 250, 750, 1750, 3750, 5750]);
        assert_eq!(starts[starts.len() - 1] - starts[starts.len() - 2], 30_000);
        assert_eq!(reports, 1);
    }
}
