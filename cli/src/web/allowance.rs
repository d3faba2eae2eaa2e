//! A limit on how often something may be asked for.

use std::time::{Duration, Instant};

/// A burst is allowed, and then a steady rate.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub(super) burst: u32,
    pub(super) per_second: u32,
}

pub(super) struct Allowance {
    rate: Rate,
    /// When all that has been taken will have been earned back.
    whole_at: Instant,
}

impl Allowance {
    pub(super) fn new(now: Instant, rate: Rate) -> Self {
        Self { rate, whole_at: now }
    }

    /// Returns whether one more is allowed now, and if so counts it.
    pub(super) fn take(&mut self, now: Instant) -> bool {
        let cost = Duration::from_secs(1) / self.rate.per_second;
        let owed = self.whole_at.saturating_duration_since(now) + cost;
        let is_allowed = owed <= cost * self.rate.burst;
        if is_allowed {
            self.whole_at = now + owed;
        }
        is_allowed
    }

    pub(super) fn is_whole(&self, now: Instant) -> bool {
        now >= self.whole_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_allows_a_burst_and_then_its_rate() {
        let start = Instant::now();
        let at_ms = |ms| start + Duration::from_millis(ms);
        let mut allowance = Allowance::new(start, Rate { burst: 2, per_second: 100 });
        let taken = [0, 0, 0, 9, 10, 10].map(|ms| allowance.take(at_ms(ms)));
        assert_eq!(taken, [true, true, false, false, true, false]);
        assert_eq!([29, 30].map(|ms| allowance.is_whole(at_ms(ms))), [false, true]);
    }
}
