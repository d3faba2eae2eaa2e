//! How much processor time the threads that run ahead of a game may take from it.
//!
//! Input needs little. A flood of datagrams or a runaway device could take it all, and at real-time
//! priority nothing else would run. The shell measures its threads and carries out these decisions.

use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{PRIORITY_BURST, PRIORITY_PROBATION, PRIORITY_SHARE_DIVISOR};

/// Lets those threads use a third of one core between them, and 50 ms more in a burst.
#[derive(Debug, Default)]
pub struct CpuBudget {
    excess: Duration,
    checked_at: Instant,
}

impl CpuBudget {
    /// Takes the time that they have `used` since the last call. Returns whether the busiest of them
    /// must lose its priority.
    pub fn spend(&mut self, now: Instant, used: Duration) -> bool {
        let allowed = (now - self.checked_at) / PRIORITY_SHARE_DIVISOR;
        let excess = (self.excess + used).saturating_sub(allowed);
        self.checked_at = now;
        // What the busiest has used is not held against the others.
        self.excess = excess.min(PRIORITY_BURST);
        excess > PRIORITY_BURST
    }
}

/// The time that a thread has to get through quietly, before it has its priority back.
#[derive(Clone, Copy, Debug)]
pub struct Probation {
    ends_at: Instant,
    used_at_start: Duration,
}

impl Probation {
    /// `used` is all the processor time that the thread has had.
    pub fn start(now: Instant, used: Duration) -> Self {
        Self { ends_at: now + PRIORITY_PROBATION, used_at_start: used }
    }

    /// When to call [`Probation::is_passed`].
    pub fn ends_at(&self) -> Instant {
        self.ends_at
    }

    /// Whether it is over. If the thread was still too busy, it starts again.
    pub fn is_passed(&mut self, now: Instant, used: Duration) -> bool {
        if now < self.ends_at {
            return false;
        }
        let allowed = PRIORITY_PROBATION / PRIORITY_SHARE_DIVISOR;
        let was_quiet = used.saturating_sub(self.used_at_start) < allowed;
        *self = Self::start(now, used);
        was_quiet
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    const STEP: Duration = Duration::from_millis(10);

    /// When the budget first runs out, if [`STEP`] is used in every `period_ms` after a quiet hour.
    fn runs_out_after_ms(period_ms: u64) -> Option<u64> {
        let mut budget = CpuBudget::default();
        budget.spend(at_ms(3_600_000), Duration::ZERO);
        let mut times_ms = (1..10_000).map(|step| step * period_ms);
        times_ms.find(|ms| budget.spend(at_ms(3_600_000 + ms), STEP))
    }

    #[test]
    fn a_thread_that_never_sleeps_is_stopped_long_before_rtkit_s_limit_of_200_ms() {
        assert_eq!(runs_out_after_ms(10), Some(80));
    }

    #[test]
    fn half_a_core_is_too_much_and_a_third_is_not() {
        assert_eq!([20, 30].map(runs_out_after_ms), [Some(300), None]);
    }

    #[test]
    fn the_others_keep_their_priority_once_the_busiest_has_lost_it() {
        let mut budget = CpuBudget::default();
        assert!(budget.spend(at_ms(100), Duration::from_millis(100)));
        assert!(!budget.spend(at_ms(110), Duration::from_millis(1)));
    }

    #[test]
    fn probation_goes_on_for_as_long_as_the_flood() {
        let mut probation = Probation::start(at_ms(0), Duration::ZERO);
        let checks = [(4000, 0), (5000, 4000), (9000, 4000), (10_000, 4100)];
        let passed = checks
            .map(|(ms, used_ms)| probation.is_passed(at_ms(ms), Duration::from_millis(used_ms)));
        assert_eq!(passed, [false, false, false, true]);
    }
}
