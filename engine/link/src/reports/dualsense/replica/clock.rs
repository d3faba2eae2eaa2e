//! The time in a virtual DualSense's reports. Games multiply the gyro's rate by its steps.

use std::time::Duration;

use padlink_core::Instant;

/// A sensor that has said nothing for this long is at rest, and not just late.
const MAX_SENSOR_GAP: Duration = Duration::from_millis(250);

/// Steps as the real pad's clock does, so that the network's jitter does not reach the aim. When
/// there is none to follow, it keeps this computer's time.
pub(super) struct SensorClock {
    last: Stamp,
    /// The real pad's latest time, and the first stamp that it got.
    sample: Option<(u64, Stamp)>,
}

#[derive(Clone, Copy)]
struct Stamp {
    us: u64,
    at: Instant,
}

impl SensorClock {
    pub(super) fn new(now: Instant) -> Self {
        Self { last: Stamp { us: 0, at: now }, sample: None }
    }

    /// Always later than the last one: SDL takes a repeated time for a whole turn of the counter.
    pub(super) fn stamp_us(&mut self, sensor_us: Option<u64>, now: Instant) -> u64 {
        let us = self.follow(sensor_us, now).unwrap_or_else(|| {
            let elapsed_us = (now - self.last.at).as_micros();
            self.last.us.saturating_add(elapsed_us.try_into().unwrap_or(u64::MAX))
        });
        self.last = Stamp { us: us.max(self.last.us.saturating_add(1)), at: now };
        if sensor_us != self.sample.map(|(sampled_us, _)| sampled_us) {
            self.sample = sensor_us.map(|sampled_us| (sampled_us, self.last));
        }
        self.last.us
    }

    fn follow(&self, sensor_us: Option<u64>, now: Instant) -> Option<u64> {
        let (sampled_us, stamp) = self.sample?;
        let step_us = sensor_us?.checked_sub(sampled_us)?;
        let gap = Duration::from_micros(step_us).max(now - stamp.at);
        (gap <= MAX_SENSOR_GAP).then(|| stamp.us.saturating_add(step_us))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The stamps for reports at these milliseconds, with these sensor times.
    fn stamps<const N: usize>(reports: [(u64, Option<u64>); N]) -> [u64; N] {
        let start = Instant::from_micros(0);
        let mut clock = SensorClock::new(start);
        reports.map(|(ms, sensor_us)| clock.stamp_us(sensor_us, start + Duration::from_millis(ms)))
    }

    #[test]
    fn steps_are_the_real_pads_through_jitter_and_repeats() {
        let reports = [(1, 70_000), (9, 70_000), (12, 74_000), (12, 78_000)];
        assert_eq!(stamps(reports.map(|(ms, us)| (ms, Some(us)))), [1000, 1001, 5000, 9000]);
    }

    #[test]
    fn with_no_sensor_time_it_keeps_its_own_and_never_stands_still() {
        assert_eq!(stamps([(4, None), (4, None), (12, None)]), [4000, 4001, 12_001]);
    }

    #[test]
    fn a_sensor_time_that_rests_jumps_or_goes_back_is_not_followed() {
        let reports = [(1, 5), (301, 5), (302, u64::MAX), (303, 0), (310, 4000)];
        let expected = [1000, 301_000, 302_000, 303_000, 307_000];
        assert_eq!(stamps(reports.map(|(ms, us)| (ms, Some(us)))), expected);
    }
}
