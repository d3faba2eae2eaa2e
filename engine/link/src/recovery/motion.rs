//! Running totals of mouse travel and of rotation, whose differences are what was missed.

use super::trailer::{Trailer, Turn};
use crate::limits::BACKLOG;
use crate::wire::input::InputState;

/// The consumer's own count of the owner's totals.
#[derive(Debug, Default)]
pub(super) struct Odometer {
    epoch: Option<u8>,
    travel: [i32; 4],
    /// The device was released, so whatever it did meanwhile is stale.
    abandoned: bool,
    /// The last sample's time, and the angles up to and including it.
    turned: Option<(u64, [[i32; 3]; 2])>,
}

/// One report that stands in for all that were lost.
#[derive(Debug)]
pub(super) struct Missed {
    travel: [i32; 4],
    /// When the lost samples ended, and each gyro's mean rate over them.
    rotation: Option<(u64, [[f32; 3]; 2])>,
}

impl Odometer {
    /// Says whether the frame's own mouse counts are new, and what came between it and the last.
    pub(super) fn take(&mut self, state: &InputState, trailer: &Trailer) -> (bool, Option<Missed>) {
        let own = state.mouse_travel();
        if self.epoch.replace(trailer.epoch) != Some(trailer.epoch) {
            (self.travel, self.turned) = (minus(trailer.travel, own), None);
        }
        let travelled = minus(trailer.travel, std::mem::replace(&mut self.travel, trailer.travel));
        let (fresh, stale) = (travelled != [0; 4], std::mem::take(&mut self.abandoned));
        let travel = if fresh && !stale { minus(travelled, own) } else { [0; 4] };

        let turned = trailer.turn.map(|turn| (turn.sensor_us, angles_after(&turn, state)));
        let before = std::mem::replace(&mut self.turned, turned);
        let rotation =
            trailer.turn.zip(before).and_then(|(turn, before)| mean_rates(before, &turn));
        let missed = travel != [0; 4] || rotation.is_some();
        (fresh && state.moves_mouse(), missed.then_some(Missed { travel, rotation }))
    }

    pub(super) fn abandon(&mut self) {
        self.abandoned = true;
    }
}

impl Missed {
    pub(super) fn apply_to(self, state: &mut InputState) {
        let [x, y, vertical, horizontal] = self.travel;
        (state.mouse_raw, state.mouse_wheel) = ([x, y], [vertical, horizontal]);
        if let Some((sensor_us, [first, second])) = self.rotation {
            state.sensor_us = Some(sensor_us);
            state.gyro = state.gyro.and(Some(first));
            state.gyro_aux = state.gyro_aux.and(Some(second));
        }
    }
}

/// The owner's running total of rotation.
#[derive(Debug, Default)]
pub(super) struct Rotation {
    turn: Option<Turn>,
    /// Up to and including the last sample. It outlasts states that have none.
    angles_urad: [[i32; 3]; 2],
}

impl Rotation {
    /// Where the sample in `state` stands, if it has one.
    pub(super) fn record(&mut self, state: &InputState) -> Option<Turn> {
        let last = self.turn.take();
        let sensor_us = state.sensor_us?;
        let turn = last.filter(|last| last.sensor_us == sensor_us).unwrap_or_else(|| {
            // A sensor that paused or started over says nothing about the time in between.
            let interval_us =
                last.and_then(|last| bridgeable_us(sensor_us.checked_sub(last.sensor_us)?));
            Turn { sensor_us, interval_us: interval_us.unwrap_or(0), angles_urad: self.angles_urad }
        });
        self.angles_urad = angles_after(&turn, state);
        Some(*self.turn.insert(turn))
    }
}

/// A sample's rate is taken to have held since the sample before it.
#[expect(clippy::cast_possible_truncation, reason = "it saturates far above any real gyro's rate")]
fn angles_after(turn: &Turn, state: &InputState) -> [[i32; 3]; 2] {
    let rates = [state.gyro, state.gyro_aux].map(Option::unwrap_or_default);
    let mut angles = turn.angles_urad;
    for (angle, rate) in angles.as_flattened_mut().iter_mut().zip(rates.as_flattened()) {
        let turned_urad = f64::from(*rate) * f64::from(turn.interval_us);
        *angle = angle.wrapping_add((turned_urad + 0.5_f64.copysign(turned_urad)) as i32);
    }
    angles
}

fn mean_rates((seen_us, seen): (u64, [[i32; 3]; 2]), turn: &Turn) -> Option<(u64, [[f32; 3]; 2])> {
    let until_us = turn.sensor_us.checked_sub(turn.interval_us.into())?;
    let gap_us = until_us.checked_sub(seen_us).and_then(bridgeable_us).filter(|&gap| gap > 0)?;
    let rates =
        |gyro: usize| minus(turn.angles_urad[gyro], seen[gyro]).map(|it| it as f32 / gap_us as f32);
    Some((until_us, [rates(0), rates(1)]))
}

/// A gap longer than this is stale, and is dropped like any other backlog.
fn bridgeable_us(gap_us: u64) -> Option<u32> {
    u32::try_from(gap_us).ok().filter(|&gap_us| u128::from(gap_us) <= BACKLOG.as_micros())
}

fn minus<const N: usize>(total: [i32; N], part: [i32; N]) -> [i32; N] {
    std::array::from_fn(|index| total[index].wrapping_sub(part[index]))
}
