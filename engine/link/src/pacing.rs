//! When to do something again, and how often it may be done.

use std::time::Duration;

use padlink_core::Instant;

/// A wait that doubles each time it is used, up to a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backoff(Duration);

impl Backoff {
    pub(crate) const fn new(first_wait: Duration) -> Self {
        Self(first_wait)
    }

    /// Returns the wait to use now, which is at most `longest`.
    pub(crate) fn next_wait(&mut self, longest: Duration) -> Duration {
        let wait = self.0.min(longest);
        self.0 = wait * 2;
        wait
    }
}

/// Repeats something at gaps that double: soon after a change, when a loss would hurt, and
/// seldom once it has surely arrived.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Repeater {
    gaps: Backoff,
    due: Instant,
}

impl Repeater {
    pub(crate) const STOPPED: Self =
        Self { gaps: Backoff::new(Duration::ZERO), due: Instant::NEVER };

    /// Fires first after `first_gap`.
    pub(crate) fn start(now: Instant, first_gap: Duration) -> Self {
        Self { gaps: Backoff::new(first_gap * 2), due: now + first_gap }
    }

    /// Fires at once, and again after `first_gap`.
    pub(crate) fn start_now(now: Instant, first_gap: Duration) -> Self {
        Self { gaps: Backoff::new(first_gap), due: now }
    }

    pub(crate) fn due(&self) -> Instant {
        self.due
    }

    /// Says whether a repeat is due, and if so schedules the next.
    pub(crate) fn fire(&mut self, now: Instant, longest_gap: Duration) -> bool {
        if now < self.due {
            return false;
        }
        self.due = now + self.gaps.next_wait(longest_gap);
        true
    }
}

/// The earliest of `deadlines`, or never if there are none.
pub(crate) fn earliest(deadlines: impl IntoIterator<Item = Instant>) -> Instant {
    deadlines.into_iter().min().unwrap_or(Instant::NEVER)
}

/// A rate limit: a burst is allowed, and then one more for each `refill`.
#[derive(Debug)]
pub(crate) struct TokenBucket {
    burst: u32,
    refill: Duration,
    full_at: Instant,
}

impl TokenBucket {
    pub(crate) fn new(burst: u32, refill: Duration) -> Self {
        Self { burst, refill, full_at: Instant::default() }
    }

    /// Takes one token if there is one.
    pub(crate) fn take(&mut self, now: Instant) -> bool {
        let full_at = self.full_at.max(now) + self.refill;
        let allowed = full_at - now <= self.refill * self.burst;
        if allowed {
            self.full_at = full_at;
        }
        allowed
    }

    /// Gives one token back.
    pub(crate) fn refund(&mut self, now: Instant) {
        self.full_at = now + (self.full_at - now).saturating_sub(self.refill);
    }
}

#[cfg(test)]
pub(crate) fn at_ms(milliseconds: u64) -> Instant {
    Instant::from_micros(milliseconds * 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_double_up_to_the_longest() {
        let mut repeater = Repeater::start(at_ms(0), Duration::from_millis(2));
        let fired: Vec<_> =
            (0..75).filter(|&ms| repeater.fire(at_ms(ms), Duration::from_millis(20))).collect();
        assert_eq!(fired, [2, 6, 14, 30, 50, 70]);
    }

    #[test]
    fn a_bucket_allows_its_burst_then_its_rate_and_takes_refunds() {
        let mut bucket = TokenBucket::new(2, Duration::from_millis(10));
        let taken = [0, 0, 0, 9, 10, 10].map(|ms| bucket.take(at_ms(ms)));
        assert_eq!(taken, [true, true, false, false, true, false]);
        bucket.refund(at_ms(10));
        assert!(bucket.take(at_ms(10)));
    }
}
