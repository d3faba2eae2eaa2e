use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{BACKLOG, CLOCK_DRIFT_DIVISOR, DRAINING, SLOWER_PATH_AFTER};

/// Tells how much longer than usual a frame has been on its way.
///
/// The two clocks are unrelated, but arrival minus timestamp is their offset plus the delay, so its
/// smallest value stands for no delay at all.
#[derive(Debug, Default)]
pub(crate) struct Transit {
    /// That smallest value, and when it was last brought up to date.
    usual: Option<(u64, Instant)>,
    /// Since when stale frames have been coming with about the same extra delay, and that delay.
    stale: Option<(Instant, u64)>,
}

impl Transit {
    /// The frame's extra delay, or `None` if it is part of a backlog too old to play.
    pub(crate) fn delay(&mut self, now: Instant, timestamp_us: u64) -> Option<Duration> {
        let transit_us = now.as_micros().wrapping_sub(timestamp_us);
        let (usual_us, updated) = self.usual.unwrap_or((transit_us, now));
        let drift_us = (now.as_micros() - updated.as_micros()).div_ceil(CLOCK_DRIFT_DIVISOR);
        let extra_us = transit_us.wrapping_sub(usual_us.wrapping_add(drift_us)).cast_signed();
        let mut extra_us = u64::try_from(extra_us).unwrap_or(0);
        if Duration::from_micros(extra_us) > BACKLOG {
            // A backlog drains in a moment. Delay that stays the same is the path's new normal.
            let alike = |(_, earlier_us): &(Instant, u64)| {
                let limit = if extra_us < *earlier_us { DRAINING } else { BACKLOG / 2 };
                Duration::from_micros(earlier_us.abs_diff(extra_us)) < limit
            };
            let (since, _) =
                *self.stale.insert(self.stale.filter(alike).unwrap_or((now, extra_us)));
            if now - since < SLOWER_PATH_AFTER {
                return None;
            }
            extra_us = 0;
        }
        (self.usual, self.stale) = (Some((transit_us.wrapping_sub(extra_us), now)), None);
        Some(Duration::from_micros(extra_us))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn a_drifting_clock_is_no_delay() {
        let mut transit = Transit::default();
        for second in 0..10_000 {
            assert_eq!(transit.delay(at_ms(second * 1000), second * 999_500), Some(Duration::ZERO));
        }
    }

    #[test]
    fn stray_old_frames_are_not_a_slower_path() {
        let mut transit = Transit::default();
        transit.delay(at_ms(0), 0);
        for (ms, sent_ms) in [(1000, 600), (2000, 900), (3000, 950)] {
            assert_eq!(transit.delay(at_ms(ms), sent_ms * 1000), None);
        }
    }

    #[test]
    fn a_backlog_that_drains_slowly_is_not_a_slower_path() {
        let mut transit = Transit::default();
        transit.delay(at_ms(0), 0);
        for ms in (0..3000).step_by(4) {
            assert_eq!(transit.delay(at_ms(2000 + ms), ms * 1250), None);
        }
    }

    #[test]
    fn a_path_that_stays_slower_is_soon_accepted() {
        let mut transit = Transit::default();
        transit.delay(at_ms(0), 0);
        let played = [1000, 1050, 1100, 1101]
            .map(|ms| transit.delay(at_ms(ms), (ms - 400) * 1000).is_some());
        assert_eq!(played, [false, false, true, true]);
    }
}
