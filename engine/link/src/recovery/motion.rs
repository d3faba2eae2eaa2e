//! Recovers lost mouse travel and rotation.
//!
//! The owner sends running totals of both. Whatever they have grown by between two frames that
//! arrive, beyond the later frame's own motion, was in the frames that were lost.

use super::trailer::{Trailer, Turn};
use crate::limits::BACKLOG;
use crate::wire::input::InputState;

/// Pitch, yaw and roll for each of two gyros, in microradians. They wrap.
type Angles = [[i32; 3]; 2];

/// The consumer's side: the owner's totals as of the last frame that arrived.
#[derive(Debug, Default)]
pub(super) struct MotionTracker {
    epoch: Option<u8>,
    travel: [i32; 4],
    /// The device was released, so the travel that it made before its next frame is stale.
    is_travel_stale: bool,
    last_sample: Option<GyroSample>,
}

#[derive(Clone, Copy, Debug)]
struct GyroSample {
    sensor_us: u64,
    /// The total rotation up to and including this sample.
    angles_urad: Angles,
}

/// The motion of all the lost frames, as one report.
#[derive(Debug)]
pub(super) struct MissedMotion {
    travel: [i32; 4],
    rotation: Option<MissedRotation>,
}

#[derive(Debug)]
struct MissedRotation {
    /// The time of the last sample that was lost.
    sensor_us: u64,
    /// Each gyro's mean rate over the lost samples, in rad/s.
    rates: [[f32; 3]; 2],
}

impl MotionTracker {
    /// Returns whether the frame's own mouse counts are a new movement, and any motion that was
    /// lost between the previous frame and this one.
    pub(super) fn handle_frame(
        &mut self,
        state: &InputState,
        trailer: &Trailer,
    ) -> (bool, Option<MissedMotion>) {
        let own_travel = state.mouse_travel();
        if self.epoch != Some(trailer.epoch) {
            // The totals have started over, so nothing before this frame counts as missed.
            // The very first frame may be repeating a movement from long before we listened.
            let is_first = self.epoch.replace(trailer.epoch).is_none();
            self.travel = wrapping_sub(trailer.travel, if is_first { [0; 4] } else { own_travel });
            self.last_sample = None;
        }

        let travelled = wrapping_sub(trailer.travel, self.travel);
        let has_moved = travelled != [0; 4];
        let travel = if has_moved && !self.is_travel_stale {
            wrapping_sub(travelled, own_travel)
        } else {
            [0; 4]
        };
        self.travel = trailer.travel;
        self.is_travel_stale = false;

        let rotation = match (self.last_sample, &trailer.turn) {
            (Some(last), Some(turn)) => MissedRotation::between(last, turn),
            _ => None,
        };
        self.last_sample = trailer.turn.map(|turn| GyroSample {
            sensor_us: turn.sensor_us,
            angles_urad: angles_after(&turn, state),
        });

        let has_missed = travel != [0; 4] || rotation.is_some();
        let missed = has_missed.then_some(MissedMotion { travel, rotation });
        (has_moved && state.moves_mouse(), missed)
    }

    /// Makes the next frame recover no mouse travel from before it.
    pub(super) fn discard_missed_travel(&mut self) {
        self.is_travel_stale = true;
    }
}

impl MissedMotion {
    pub(super) fn apply_to(self, state: &mut InputState) {
        state.set_mouse_travel(self.travel);
        if let Some(MissedRotation { sensor_us, rates: [first, second] }) = self.rotation {
            state.sensor_us = Some(sensor_us);
            state.gyro = state.gyro.and(Some(first));
            state.gyro_aux = state.gyro_aux.and(Some(second));
        }
    }
}

impl MissedRotation {
    /// The rotation after `last` and before the sample of `turn`. `None` if no sample was lost, or
    /// if the gap is too long to make up.
    fn between(last: GyroSample, turn: &Turn) -> Option<Self> {
        let sensor_us = turn.sensor_us.checked_sub(turn.interval_us.into())?;
        let gap_us = recoverable_gap_us(last.sensor_us, sensor_us)?;
        if gap_us == 0 {
            return None;
        }
        let rates = [0, 1].map(|gyro| {
            let turned_urad = wrapping_sub(turn.angles_urad[gyro], last.angles_urad[gyro]);
            turned_urad.map(|angle| angle as f32 / gap_us as f32)
        });
        Some(Self { sensor_us, rates })
    }
}

/// The owner's side: integrates the gyros' rates into a running total of rotation.
#[derive(Debug, Default)]
pub(super) struct RotationIntegrator {
    last: Option<Turn>,
    /// The total up to and including the last sample. A state with no sample leaves it as it is.
    angles_urad: Angles,
}

impl RotationIntegrator {
    /// Adds the sample in `state`, if it has one, and returns the trailer's section for it.
    pub(super) fn record(&mut self, state: &InputState) -> Option<Turn> {
        let last = self.last.take();
        let sensor_us = state.sensor_us?;
        let turn = match last {
            Some(last) if last.sensor_us == sensor_us => last,
            _ => {
                // A sensor that paused or started over says nothing about the time in between.
                let gap_us = last.and_then(|last| recoverable_gap_us(last.sensor_us, sensor_us));
                Turn { sensor_us, interval_us: gap_us.unwrap_or(0), angles_urad: self.angles_urad }
            }
        };
        self.angles_urad = angles_after(&turn, state);
        self.last = Some(turn);
        self.last
    }
}

/// The total rotation once the sample in `state` is added. Its rate is taken to have held since the
/// sample before it.
#[expect(clippy::cast_possible_truncation, reason = "it saturates far above any real gyro's rate")]
fn angles_after(turn: &Turn, state: &InputState) -> Angles {
    let rates = [state.gyro, state.gyro_aux].map(Option::unwrap_or_default);
    let mut angles = turn.angles_urad;
    for (angle, rate) in angles.as_flattened_mut().iter_mut().zip(rates.as_flattened()) {
        let turned_urad = f64::from(*rate) * f64::from(turn.interval_us);
        let rounded_urad = (turned_urad + 0.5_f64.copysign(turned_urad)) as i32;
        *angle = angle.wrapping_add(rounded_urad);
    }
    angles
}

/// The time between two samples, unless it runs backward or is longer than [`BACKLOG`].
fn recoverable_gap_us(earlier_us: u64, later_us: u64) -> Option<u32> {
    let gap_us = u32::try_from(later_us.checked_sub(earlier_us)?).ok()?;
    (u128::from(gap_us) <= BACKLOG.as_micros()).then_some(gap_us)
}

fn wrapping_sub<const N: usize>(total: [i32; N], part: [i32; N]) -> [i32; N] {
    std::array::from_fn(|index| total[index].wrapping_sub(part[index]))
}
