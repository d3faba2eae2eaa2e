//! Between a mouse's distances, which a desktop and padlink use, and PadForge's rates.

use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{MOUSE_RATE_HOLD, MOUSE_SPREAD};
use crate::wire::input::InputState;

/// Right, down, and the vertical and horizontal wheels.
type Travel = [f32; 4];

const STILL: f32 = 32767.0;
/// What one count in a millisecond adds to each of the first three axes.
const AXIS_STEPS: [f32; 3] = [2048.0, 2048.0, 128.0];

/// Spreads our mouse's distances into rates, for a consumer that applies its latest frame anew
/// each millisecond.
#[derive(Debug, Default)]
pub(crate) struct Spreader {
    per_ms: Travel,
    since: Instant,
    /// How long that rate is to hold.
    span: Duration,
    /// The distance that no rate has taken up yet.
    unsent: Travel,
}

impl Spreader {
    pub(crate) fn add(&mut self, report: &InputState) {
        for (unsent, distance) in self.unsent.iter_mut().zip(counts_of(report)) {
            *unsent += distance;
        }
    }

    /// Works out the rate for a frame that is sent now, and may not be followed for `gap`. That
    /// covers what has been added, and whatever the rate in force has not covered yet.
    pub(crate) fn update(&mut self, now: Instant, gap: Duration) {
        if self.unsent == [0.0; 4] && now < self.deadline() {
            return;
        }
        let left_ms = milliseconds(self.span.saturating_sub(now - self.since));
        self.since = now;
        self.span = gap.max(MOUSE_SPREAD);
        for (rate, distance) in self.per_ms.iter_mut().zip(std::mem::take(&mut self.unsent)) {
            *rate = (*rate * left_ms + distance) / milliseconds(self.span);
        }
    }

    /// When the distance is covered, and another frame must follow.
    pub(crate) fn deadline(&self) -> Instant {
        if self.per_ms == [0.0; 4] { Instant::NEVER } else { self.since + self.span }
    }

    /// `report`, with the rate in place of its distances.
    #[expect(clippy::cast_possible_truncation, reason = "the casts saturate, as PadForge's do")]
    pub(crate) fn frame(&self, report: &InputState) -> InputState {
        let mut frame = with_counts(report, self.per_ms.map(|rate| rate.round() as i32));
        frame.axes = [0; 24];
        for ((axis, rate), step) in frame.axes.iter_mut().zip(self.per_ms).zip(AXIS_STEPS) {
            *axis = (STILL + step * rate) as u16;
        }
        frame
    }
}

/// Adds up a PadForge mouse's rates into whole distances.
#[derive(Debug, Default)]
pub(crate) struct Integrator {
    last_us: Option<u64>,
    fractions: Travel,
}

impl Integrator {
    /// `frame`, with the distance since the frame before in place of its rates.
    #[expect(clippy::cast_possible_truncation, reason = "the fraction is carried over")]
    pub(crate) fn report(&mut self, timestamp_us: u64, frame: &InputState) -> InputState {
        let last_us = self.last_us.replace(timestamp_us).unwrap_or(timestamp_us);
        let elapsed = Duration::from_micros(timestamp_us.saturating_sub(last_us));
        let rates = rates_of(frame);
        let elapsed_ms = milliseconds(elapsed.min(MOUSE_RATE_HOLD));
        let counts = std::array::from_fn(|way| {
            let distance = self.fractions[way] + rates[way] * elapsed_ms;
            self.fractions[way] = distance - distance.round();
            distance.round() as i32
        });
        with_counts(frame, counts)
    }
}

/// The axes keep the fractions of slow movement, and are all that older releases send. The counts
/// take over where the axes have hit their ends.
fn rates_of(frame: &InputState) -> Travel {
    let mut rates = counts_of(frame);
    for ((rate, axis), step) in rates.iter_mut().zip(frame.axes).zip(AXIS_STEPS) {
        let fine = (f32::from(axis) - STILL) / step;
        let moving = !matches!(axis, 0 | 32767 | 32768);
        if moving && (*rate == 0.0 || (fine - *rate).abs() < 1.0) {
            *rate = fine;
        }
    }
    rates
}

fn counts_of(state: &InputState) -> Travel {
    state.mouse_travel().map(|counts| counts as f32)
}

fn with_counts(state: &InputState, [x, y, vertical, horizontal]: [i32; 4]) -> InputState {
    InputState { mouse_raw: [x, y], mouse_wheel: [vertical, horizontal], ..state.clone() }
}

fn milliseconds(span: Duration) -> f32 {
    span.div_duration_f32(Duration::from_millis(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn a_consumer_that_polls_each_millisecond_covers_the_whole_distance() {
        for gap_ms in [1, 8, 32] {
            let mut spreader = Spreader::default();
            let mut covered = 0.0;
            let report = with_counts(&InputState::default(), [8, 0, 0, 0]);
            for ms in 0..100 {
                if [0, 1, 2, 10, 18].contains(&ms) {
                    spreader.add(&report);
                }
                if ms % gap_ms == 0 {
                    spreader.update(at_ms(ms), Duration::from_millis(gap_ms));
                }
                covered += rates_of(&spreader.frame(&report))[0];
            }
            assert_eq!(covered.round(), 40.0, "with a frame every {gap_ms} ms");
            assert_eq!(spreader.frame(&report).axes[..5], [32767, 32767, 32767, 0, 0]);
        }
    }

    #[test]
    fn slow_movement_and_one_notch_of_the_wheel_add_up_exactly() {
        let mut integrator = Integrator::default();
        let mut frame = InputState::default();
        frame.axes[..3].copy_from_slice(&[32767 + 64, 0, 32767 + 128 * 15]);
        frame.mouse_raw = [0, -40];
        let reports = (0..=4).map(|tick| integrator.report(1 + tick * 8000, &frame).mouse_travel());
        let total = reports.fold([0; 3], |sum, it| [0, 1, 2].map(|way| sum[way] + it[way]));
        assert_eq!(total, [1, -1280, 480]);
    }

    #[test]
    fn a_neutral_frame_moves_nothing() {
        assert_eq!(rates_of(&InputState::default()), [0.0; 4]);
    }
}
