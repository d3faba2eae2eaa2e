//! Measures how late each input frame is, so that a stale backlog is dropped and not replayed.

use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{
    BACKLOG, CLOCK_DRIFT_DIVISOR, DRAINING, SLOWER_PATH_AFTER, STALL, USUAL_DELAY_AFTER,
};

/// Estimates how much longer than usual a frame has been on its way.
///
/// The owner's clock and ours are unrelated. But a frame's *transit time*, its arrival minus its
/// timestamp, is the offset between the clocks plus the delay. So the smallest transit time seen
/// serves as the baseline for a frame that was not held up.
#[derive(Debug, Default)]
pub(crate) struct DelayEstimator {
    baseline: Option<Baseline>,
    stale_run: Option<StaleRun>,
    slow_run: Option<SlowRun>,
}

/// Why a frame is not played: it is part of a backlog that is too old.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it took {extra_delay:?} longer than usual to arrive")]
pub(crate) struct StaleFrame {
    extra_delay: Duration,
}

#[derive(Clone, Copy, Debug)]
struct Baseline {
    transit_us: u64,
    updated: Instant,
}

/// Consecutive stale frames that all have about the same extra delay.
#[derive(Clone, Copy, Debug)]
struct StaleRun {
    since: Instant,
    extra_us: u64,
}

/// Consecutive frames that were all held up, though not for so long as to be stale.
#[derive(Clone, Copy, Debug)]
struct SlowRun {
    since: Instant,
    least_extra_us: u64,
}

impl DelayEstimator {
    /// The extra delay of a frame that arrives `now`.
    pub(crate) fn extra_delay(
        &mut self,
        now: Instant,
        timestamp_us: u64,
    ) -> Result<Duration, StaleFrame> {
        let transit_us = now.as_micros().wrapping_sub(timestamp_us);
        let baseline = self.baseline.unwrap_or(Baseline { transit_us, updated: now });
        let mut extra_us = baseline.excess_us(now, transit_us);

        let extra_delay = Duration::from_micros(extra_us);
        if extra_delay > BACKLOG {
            if self.extend_stale_run(now, extra_us) < SLOWER_PATH_AFTER {
                return Err(StaleFrame { extra_delay });
            }
            // A backlog drains in a moment. A delay that lasts means that the path is slower now.
            extra_us = 0;
        }
        extra_us -= self.lasting_delay_us(now, extra_us);
        let transit_us = transit_us.wrapping_sub(extra_us);
        self.baseline = Some(Baseline { transit_us, updated: now });
        self.stale_run = None;
        Ok(Duration::from_micros(extra_us))
    }

    /// How much of a frame's extra delay has lasted for so long that it is the path's own. Left in,
    /// it would count against every press that has to be recovered.
    fn lasting_delay_us(&mut self, now: Instant, extra_us: u64) -> u64 {
        let earlier = self.slow_run.take();
        if Duration::from_micros(extra_us) < STALL {
            return 0;
        }
        let mut run = earlier.unwrap_or(SlowRun { since: now, least_extra_us: extra_us });
        run.least_extra_us = run.least_extra_us.min(extra_us);
        if now - run.since >= USUAL_DELAY_AFTER {
            return run.least_extra_us;
        }
        self.slow_run = Some(run);
        0
    }

    /// Adds a stale frame to the run, or starts a new run. Returns how long the run has lasted.
    fn extend_stale_run(&mut self, now: Instant, extra_us: u64) -> Duration {
        let run = match self.stale_run {
            Some(run) if run.has_similar_delay(extra_us) => run,
            _ => StaleRun { since: now, extra_us },
        };
        self.stale_run = Some(run);
        now - run.since
    }
}

impl Baseline {
    /// How far `transit_us` is above the baseline, beyond what clock drift could explain.
    fn excess_us(self, now: Instant, transit_us: u64) -> u64 {
        let drift_us = (now.as_micros() - self.updated.as_micros()).div_ceil(CLOCK_DRIFT_DIVISOR);
        let expected_us = self.transit_us.wrapping_add(drift_us);
        let excess_us = transit_us.wrapping_sub(expected_us).cast_signed();
        u64::try_from(excess_us).unwrap_or(0)
    }
}

impl StaleRun {
    /// A falling delay has the tighter limit, because that is how a draining backlog looks.
    fn has_similar_delay(self, extra_us: u64) -> bool {
        let limit = if extra_us < self.extra_us { DRAINING } else { BACKLOG / 2 };
        Duration::from_micros(self.extra_us.abs_diff(extra_us)) < limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    /// An estimator whose first frame arrived at once.
    fn started() -> DelayEstimator {
        let mut estimator = DelayEstimator::default();
        estimator.extra_delay(at_ms(0), 0).unwrap();
        estimator
    }

    #[test]
    fn a_drifting_clock_is_no_delay() {
        let mut estimator = DelayEstimator::default();
        for second in 0..10_000 {
            let delay = estimator.extra_delay(at_ms(second * 1000), second * 999_500);
            assert_eq!(delay, Ok(Duration::ZERO));
        }
    }

    #[test]
    fn a_stale_frame_says_how_late_it_is() {
        let stale = started().extra_delay(at_ms(1000), 600_000).unwrap_err();
        assert_eq!(stale.to_string(), "it took 399ms longer than usual to arrive");
    }

    #[test]
    fn stray_old_frames_are_not_a_slower_path() {
        let mut estimator = started();
        for (ms, sent_ms) in [(1000, 600), (2000, 900), (3000, 950)] {
            assert!(estimator.extra_delay(at_ms(ms), sent_ms * 1000).is_err());
        }
    }

    #[test]
    fn a_backlog_that_drains_slowly_is_not_a_slower_path() {
        let mut estimator = started();
        for ms in (0..3000).step_by(4) {
            assert!(estimator.extra_delay(at_ms(2000 + ms), ms * 1250).is_err());
        }
    }

    #[test]
    fn a_path_that_stays_slower_is_soon_accepted() {
        let mut estimator = started();
        let played = [1000, 1050, 1100, 1101]
            .map(|ms| estimator.extra_delay(at_ms(ms), (ms - 400) * 1000).is_ok());
        assert_eq!(played, [false, false, true, true]);
    }

    #[test]
    fn a_smaller_rise_that_lasts_stops_counting_as_delay() {
        let mut estimator = started();
        let delays_ms = [1000, 1400, 1500, 1600]
            .map(|ms| estimator.extra_delay(at_ms(ms), (ms - 200) * 1000).unwrap().as_millis());
        assert_eq!(delays_ms, [199, 198, 0, 0]);
    }
}
