//! Whether a virtual device works, and when one that has failed is made again.

use padlink_core::Instant;

use crate::limits::{REMAKE_FIRST, REMAKE_SLOW, REMAKE_TRIAL};
use crate::pacing::Backoff;

/// A port says only when a device fails. So one that is made again is on trial for a moment, and
/// works if nothing is heard of it.
#[derive(Debug, Default)]
pub(super) struct Health(Option<Failure>);

#[derive(Debug)]
struct Failure {
    reason: String,
    waits: Backoff,
    next: Step,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    RemakeAt(Instant),
    TrialEndsAt(Instant),
}

/// What has become due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repair {
    /// Destroy the device, and make it again.
    Remake,
    /// It works again.
    Recovered,
}

impl Health {
    pub(super) fn is_failing(&self) -> bool {
        self.0.is_some()
    }

    /// Notes a failure. Returns whether it is news: the first, or for another reason.
    pub(super) fn handle_failure(&mut self, now: Instant, reason: &str) -> bool {
        let earlier = self.0.take();
        let is_news = earlier.as_ref().is_none_or(|earlier| earlier.reason != reason);
        let mut waits = earlier.map_or(Backoff::new(REMAKE_FIRST), |earlier| earlier.waits);
        let next = Step::RemakeAt(now + waits.next_wait(REMAKE_SLOW));
        self.0 = Some(Failure { reason: reason.to_owned(), waits, next });
        is_news
    }

    pub(super) fn poll(&mut self, now: Instant) -> Option<Repair> {
        if now < self.deadline() {
            return None;
        }
        let failure = self.0.as_mut()?;
        if let Step::RemakeAt(_) = failure.next {
            failure.next = Step::TrialEndsAt(now + REMAKE_TRIAL);
            return Some(Repair::Remake);
        }
        self.0 = None;
        Some(Repair::Recovered)
    }

    pub(super) fn deadline(&self) -> Instant {
        match self.0.as_ref().map(|failure| failure.next) {
            Some(Step::RemakeAt(at) | Step::TrialEndsAt(at)) => at,
            None => Instant::NEVER,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn a_failing_device_is_made_again_ever_more_slowly_and_reported_once() {
        let mut health = Health::default();
        assert!(health.handle_failure(at_ms(0), "denied"));

        let mut remade_at_ms = Vec::new();
        for _ in 0..6 {
            let now = health.deadline();
            assert_eq!(health.poll(now), Some(Repair::Remake));
            assert!(!health.handle_failure(now, "denied"));
            remade_at_ms.push(now.as_micros() / 1000);
        }
        assert_eq!(remade_at_ms, [500, 1500, 3500, 7500, 15_500, 23_500]);

        assert_eq!(health.poll(at_ms(31_500)), Some(Repair::Remake));
        assert_eq!(health.poll(at_ms(32_499)), None);
        assert_eq!(health.poll(at_ms(32_500)), Some(Repair::Recovered));
        assert!(!health.is_failing());
    }
}
