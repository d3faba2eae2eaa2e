//! The sum of all that a game is playing on one pad, at one moment.

use std::f32::consts::TAU;
use std::time::Duration;

use smallvec::SmallVec;

use super::game_force::{Condition, Envelope, Shape, Waveform};
use crate::wire::output::ConditionAxis;

/// Rumble and forces with the game's gain applied, before they are fitted to any device.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CombinedFeedback {
    /// Low, high, left trigger and right trigger.
    pub(super) motors: [u16; 4],
    /// The motors as a swing from -1 to 1, for a wheel, which has none.
    pub(super) rumble_wave: f32,
    /// The east and north parts of where the directional forces come from. Full scale is 1.
    pub(super) push: [f32; 2],
    /// Set if `push` is one steady wave, which a device can play more finely than we can sample it.
    pub(super) wave: Option<Wave>,
    /// Springs first.
    pub(super) conditions: SmallVec<[(Condition, [ConditionAxis; 2]); 2]>,
    pub(super) auto_center: u16,
    /// How many directional forces have been added.
    pushes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wave {
    pub(super) waveform: Waveform,
    pub(super) period: Duration,
    /// As [`CombinedFeedback::push`], at the crest.
    pub(super) crest: [f32; 2],
}

impl CombinedFeedback {
    pub(super) fn add_push(
        &mut self,
        shape: Shape,
        direction: u16,
        envelope: Envelope,
        age: Duration,
        length: Option<Duration>,
        gain: f32,
    ) {
        let (east, north) = (f32::from(direction) / 65536.0 * TAU).sin_cos();
        let parts = |level: f32| [east, north].map(|part| part * level * gain / 32767.0);
        let [east, north] = parts(shape.level(envelope, age, length));
        self.push = [self.push[0] + east, self.push[1] + north];
        self.pushes += 1;
        self.wave = match shape {
            Shape::Periodic { waveform, magnitude, offset: 0, period, .. }
                if self.pushes == 1 && envelope.is_flat() =>
            {
                Some(Wave { waveform, period, crest: parts(magnitude.into()) })
            }
            _ => None,
        };
    }

    pub(super) fn add_condition(&mut self, kind: Condition, axes: [ConditionAxis; 2], gain: f32) {
        let scale = |axis: ConditionAxis| ConditionAxis {
            positive_coefficient: round_level(f32::from(axis.positive_coefficient) * gain),
            negative_coefficient: round_level(f32::from(axis.negative_coefficient) * gain),
            positive_saturation: round_level(axis.positive_saturation as f32 * gain)
                .unsigned_abs()
                .into(),
            negative_saturation: round_level(axis.negative_saturation as f32 * gain)
                .unsigned_abs()
                .into(),
            ..axis
        };
        let axes = axes.map(scale);
        // Games leave conditions running at zero, and the wire has room for only one.
        if axes.iter().any(|it| (it.positive_coefficient, it.negative_coefficient) != (0, 0)) {
            self.conditions.push((kind, axes));
            self.conditions.sort_by_key(|(kind, _)| kind.effect_type());
        }
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates, as a motor does")]
pub(super) fn round_level(level: f32) -> i16 {
    (level.round() as i16).max(-i16::MAX)
}
