use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_core::Instant;

use super::Destination;
use crate::limits::{REDIAL_EAGER, REDIAL_EAGER_FOR, REDIAL_FIRST, REDIAL_SLOW};
use crate::trust::Fingerprint;

/// Whom a dial is meant to reach.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    /// A paired peer, and nobody else.
    Peer(Fingerprint),
    /// A paired peer, by relay and DHT. That takes long, so it runs beside the dials nearby.
    Abroad(Fingerprint),
    /// Whoever is at a place that the user named.
    Named(Destination),
}

/// The kinds of failed dial. Each is reported once, however often it recurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setback {
    Unreachable,
    TurnedAway,
    WrongAnswer,
}

/// When to dial whom. A target has at most one dial under way.
#[derive(Debug, Default)]
pub(crate) struct Dials {
    plans: BTreeMap<Target, Plan>,
    under_way: BTreeSet<Target>,
}

#[derive(Debug)]
struct Plan {
    due: Instant,
    gap: Duration,
    made: Instant,
    reported: BTreeSet<Setback>,
}

impl Dials {
    /// Dials `target` after `wait`, and again with back-off until told to [`Dials::forget`] it.
    pub(crate) fn plan(&mut self, now: Instant, target: Target, wait: Duration) {
        let earlier = self.plans.remove(&target);
        let due = earlier.as_ref().map_or(Instant::NEVER, |plan| plan.due).min(now + wait);
        let reported = earlier.map(|plan| plan.reported).unwrap_or_default();
        self.plans.insert(target, Plan { due, gap: REDIAL_FIRST, made: now, reported });
    }

    /// The places that the user named and that have not been reached.
    pub(crate) fn named(&self) -> Vec<Destination> {
        let named = |target: &Target| match target {
            Target::Named(destination) => Some(destination.clone()),
            _ => None,
        };
        self.plans.keys().filter_map(named).collect()
    }

    /// How long `target` has been tried.
    pub(crate) fn age(&self, now: Instant, target: &Target) -> Duration {
        self.plans.get(target).map_or(Duration::ZERO, |plan| now - plan.made)
    }

    pub(crate) fn wants(&self, target: &Target) -> bool {
        self.plans.contains_key(target)
    }

    /// Says whether a setback is the first of its kind.
    pub(crate) fn is_news(&mut self, target: &Target, setback: Setback) -> bool {
        self.plans.get_mut(target).is_some_and(|plan| plan.reported.insert(setback))
    }

    pub(crate) fn forget(&mut self, target: &Target) {
        self.plans.remove(target);
    }

    /// The dials to start now.
    pub(crate) fn poll(&mut self, now: Instant) -> Vec<Target> {
        let mut starting = Vec::new();
        for (target, plan) in &mut self.plans {
            if now >= plan.due && self.under_way.insert(target.clone()) {
                // Counted from the start, so that a dial that times out is followed at once.
                plan.due = now + plan.gap;
                starting.push(target.clone());
            }
        }
        starting
    }

    /// Notes that a dial is over. Says whether its setback, if any, is worth reporting.
    pub(crate) fn ended(
        &mut self,
        now: Instant,
        target: &Target,
        setback: Option<Setback>,
    ) -> bool {
        self.under_way.remove(target);
        let news = setback.is_some_and(|setback| self.is_news(target, setback));
        let Some(plan) = self.plans.get_mut(target) else { return false };
        let eager = now - plan.made < REDIAL_EAGER_FOR;
        plan.gap = (plan.gap * 2).min(if eager { REDIAL_EAGER } else { REDIAL_SLOW });
        if setback == Some(Setback::TurnedAway) {
            // Once may be a crash. After that, each dial could be putting a question to a person.
            plan.due = now + if news { REDIAL_EAGER } else { REDIAL_SLOW };
        }
        news
    }

    pub(crate) fn deadline(&self) -> Instant {
        let waiting = self.plans.iter().filter(|(target, _)| !self.under_way.contains(target));
        waiting.map(|(_, plan)| plan.due).min().unwrap_or(Instant::NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn an_absent_peer_is_dialled_eagerly_then_slowly_and_reported_once() {
        let (mut dials, target) = (Dials::default(), Target::Named("den".parse().unwrap()));
        dials.plan(at_ms(0), target.clone(), Duration::ZERO);
        let (mut starts, mut reports) = (Vec::new(), 0);
        while dials.deadline() < at_ms(900_000) {
            let now = dials.deadline();
            assert_eq!(dials.poll(now), std::slice::from_ref(&target));
            assert_eq!(dials.deadline(), Instant::NEVER, "one dial at a time");
            reports += u32::from(dials.ended(now, &target, Some(Setback::Unreachable)));
            starts.push(now.as_micros() / 1000);
        }
        assert_eq!(starts[..6], [0, 250, 750, 1750, 3750, 5750]);
        assert_eq!(starts[starts.len() - 1] - starts[starts.len() - 2], 30_000);
        assert_eq!(reports, 1);
    }
}
