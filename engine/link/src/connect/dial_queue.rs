//! Which dial goes next, and how many may be in flight.
//!
//! Each dial holds a socket for seconds, and thousands of paired peers may be switched off. Every
//! priority therefore has a few dials of its own, so that the absent never keep the likely waiting.

use std::collections::BTreeMap;

use padlink_core::Instant;

use crate::limits::{DIALS_PER_PRIORITY, UNLIKELY_DIAL_GAP};
use crate::pacing::earliest;

/// How likely a dial is to be answered, the likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    /// The user asked for it, its beacon was just heard, or its link has just ended or needs keys.
    Urgent,
    /// Its link has ended in this run, or it is among the last that were linked.
    Likely,
    Unlikely,
}

/// Where a target waits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) due: Instant,
    pub(super) priority: Priority,
    /// A call across the internet takes a minute, so calls are counted apart from dials.
    is_call: bool,
    /// Of those that are due together, the lowest goes first.
    ticket: u64,
}

#[derive(Debug)]
pub(super) struct DialQueue<Target> {
    lanes: BTreeMap<(Priority, bool), Lane<Target>>,
    tickets_given: u64,
}

#[derive(Debug)]
struct Lane<Target> {
    waiting: BTreeMap<(Instant, u64), Target>,
    in_flight: Vec<Target>,
    paused_until: Instant,
}

impl<Target> Default for DialQueue<Target> {
    fn default() -> Self {
        Self { lanes: BTreeMap::new(), tickets_given: 0 }
    }
}

impl<Target: Clone + PartialEq> DialQueue<Target> {
    pub(super) fn new_place(&mut self, due: Instant, priority: Priority, is_call: bool) -> Place {
        self.tickets_given += 1;
        Place { due, priority, is_call, ticket: self.tickets_given }
    }

    pub(super) fn insert(&mut self, place: Place, target: Target) {
        self.lane(place).waiting.insert((place.due, place.ticket), target);
    }

    pub(super) fn remove(&mut self, place: Place) {
        self.lane(place).waiting.remove(&(place.due, place.ticket));
    }

    /// Takes a target that is due and has room. It is in flight until [`DialQueue::finish`].
    pub(super) fn start_next(&mut self, now: Instant) -> Option<Target> {
        let (&(priority, _), lane) =
            self.lanes.iter_mut().find(|(_, lane)| now >= lane.deadline())?;
        let (_, target) = lane.waiting.pop_first()?;
        lane.in_flight.push(target.clone());
        if priority == Priority::Unlikely {
            // Dials that are refused at once would otherwise follow each other without a pause.
            lane.paused_until = now + UNLIKELY_DIAL_GAP;
        }
        Some(target)
    }

    pub(super) fn finish(&mut self, target: &Target) {
        for lane in self.lanes.values_mut() {
            lane.in_flight.retain(|other| other != target);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.lanes.values().map(Lane::deadline))
    }

    fn lane(&mut self, place: Place) -> &mut Lane<Target> {
        self.lanes.entry((place.priority, place.is_call)).or_insert_with(|| Lane {
            waiting: BTreeMap::new(),
            in_flight: Vec::new(),
            paused_until: Instant::default(),
        })
    }
}

impl<Target> Lane<Target> {
    fn deadline(&self) -> Instant {
        match self.waiting.first_key_value() {
            Some((&(due, _), _)) if self.in_flight.len() < DIALS_PER_PRIORITY => {
                due.max(self.paused_until)
            }
            _ => Instant::NEVER,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn thousands_of_unlikely_dials_take_turns_and_do_not_hold_up_a_likely_one() {
        let mut queue = DialQueue::default();
        let add = |queue: &mut DialQueue<u32>, target, priority| {
            let place = queue.new_place(at_ms(0), priority, false);
            queue.insert(place, target);
        };
        (0..5000).for_each(|target| add(&mut queue, target, Priority::Unlikely));

        let started: Vec<_> = (0..2000).filter_map(|ms| queue.start_next(at_ms(ms))).collect();
        assert_eq!(started, Vec::from_iter(0..16));
        assert_eq!(queue.deadline(), Instant::NEVER);

        add(&mut queue, 9000, Priority::Likely);
        queue.finish(&3);
        let next = [(); 3].map(|()| queue.start_next(at_ms(2000)));
        assert_eq!(next, [Some(9000), Some(16), None]);
    }
}
