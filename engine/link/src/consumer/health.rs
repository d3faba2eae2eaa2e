//! Whether a virtual device works, and when one that has failed is made again.

use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{REMAKE_FIRST, REMAKE_SLOW, REMAKE_TRIAL, REMAKE_TRIAL_LONG};
use crate::pacing::Backoff;

/// A port says only when a device fails. So one that is made again is on trial for a moment, and
/// works if nothing is heard of it.
#[derive(Debug, Default)]
pub(super) struct Health(Option<Failure>);

#[derive(Debug)]
struct Failure {
    reason: String,
    waits: Backoff,
    trial: Duration,
    next: Step,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    RemakeAt(Instant),
    TrialEndsAt(Instant),
    /// It passed its trial. If it fails again before this time, the trial was too short.
    SuspectUntil(Instant),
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
        self.deadline() != Instant::NEVER
    }

    /// Notes a failure. Returns whether it is news: the first, or for another reason.
    pub(super) fn handle_failure(&mut self, now: Instant, reason: &str) -> bool {
        // A device that has worked for long enough starts with a clean record.
        if let Some(Failure { next: Step::SuspectUntil(end), .. }) = self.0
            && now >= end
        {
            self.0 = None;
        }
        let failure = self.0.get_or_insert_with(|| Failure {
            reason: String::new(),
            waits: Backoff::new(REMAKE_FIRST),
            trial: REMAKE_TRIAL,
            next: Step::RemakeAt(now),
        });
        if let Step::SuspectUntil(_) = failure.next {
            failure.trial = REMAKE_TRIAL_LONG;
        }
        failure.next = Step::RemakeAt(now + failure.waits.next_wait(REMAKE_SLOW));
        let is_news = failure.reason != reason;
        reason.clone_into(&mut failure.reason);
        is_news
    }

    pub(super) fn poll(&mut self, now: Instant) -> Option<Repair> {
        if now < self.deadline() {
            return None;
        }
        let failure = self.0.as_mut()?;
        if let Step::RemakeAt(_) = failure.next {
            failure.next = Step::TrialEndsAt(now + failure.trial);
            return Some(Repair::Remake);
        }
        failure.next = Step::SuspectUntil(now + REMAKE_TRIAL_LONG);
        Some(Repair::Recovered)
    }

    pub(super) fn deadline(&self) -> Instant {
        match self.0.as_ref().map(|failure| failure.next) {
            Some(Step::RemakeAt(at) | Step::TrialEndsAt(at)) => at,
            Some(Step::SuspectUntil(_)) | None => Instant::NEVER,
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

    #[test]
    fn a_device_that_takes_ten_seconds_to_fail_passes_for_working_only_once() {
        let mut health = Health::default();
        health.handle_failure(at_ms(0), "no driver");
        let first_try = [500, 1500].map(|ms| health.poll(at_ms(ms)));
        assert_eq!(first_try, [Some(Repair::Remake), Some(Repair::Recovered)]);

        assert!(!health.handle_failure(at_ms(10_500), "no driver"));
        let second_try = [11_500, 21_500].map(|ms| health.poll(at_ms(ms)));
        assert_eq!(second_try, [Some(Repair::Remake), None]);
    }
}
