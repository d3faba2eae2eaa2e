//! A force as a game describes it, and its level at any moment.

use std::f32::consts::TAU;
use std::time::Duration;

use crate::wire::output::{ConditionAxis, effect_type};

/// A force-feedback effect for a wheel or a joystick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Force {
    /// A force that follows the clock.
    Directional {
        /// How its level changes.
        shape: Shape,
        /// Where a positive level comes from: 0 to 65535 is a full turn, clockwise from north. A
        /// wheel feels the level times the sine of this, so 0x4000 pushes it to the left.
        direction: u16,
        /// How it fades in and out.
        envelope: Envelope,
    },
    /// A force that follows the stick.
    Condition {
        /// What it follows.
        kind: Condition,
        /// X, then Y.
        axes: [ConditionAxis; 2],
    },
}

/// The level of a directional force over time. Full scale is ±32767.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Shape {
    /// One level.
    Constant { level: i16 },
    /// A straight line from `start` to `end`, over the effect's length.
    Ramp { start: i16, end: i16 },
    /// A wave of height `magnitude` around `offset`. `phase` is 0 to 65535 for a whole `period`.
    Periodic { waveform: Waveform, magnitude: i16, offset: i16, period: Duration, phase: u16 },
}

/// The shape of one period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Waveform {
    Square,
    Sine,
    Triangle,
    SawUp,
    SawDown,
}

/// What a condition resists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition {
    /// Distance from the centre.
    Spring,
    /// Speed.
    Damper,
    /// Acceleration.
    Inertia,
    /// Any movement.
    Friction,
}

/// The start and end of a directional force. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    /// How long it takes to reach its own strength.
    pub attack: Duration,
    /// The strength that it starts at, up to 32767.
    pub attack_level: u16,
    /// How long before its end it starts to fade.
    pub fade: Duration,
    /// The strength that it ends at, up to 32767.
    pub fade_level: u16,
}

impl Shape {
    /// The level at `age`, of an effect that lasts for `length`.
    pub(super) fn level(self, envelope: Envelope, age: Duration, length: Option<Duration>) -> f32 {
        let shaped = |level: f32| envelope.strength(level.abs(), age, length).copysign(level);
        match self {
            Self::Constant { level } => shaped(level.into()),
            Self::Ramp { start, end } => {
                let progress = length.map_or(0.0, |length| share(age, length));
                shaped(between(start.into(), end.into(), progress))
            }
            Self::Periodic { waveform, magnitude, offset, period, phase } => {
                let into_period_us = age.as_micros().checked_rem(period.as_micros()).unwrap_or(0);
                let turns = into_period_us as f32 / period.as_micros().max(1) as f32;
                let wave = waveform.at((turns + f32::from(phase) / 65536.0).fract());
                f32::from(offset) + shaped(magnitude.into()) * wave
            }
        }
    }
}

impl Waveform {
    /// From -1 to 1, at `turn` from 0 to 1.
    pub(super) fn at(self, turn: f32) -> f32 {
        match self {
            Self::Square => 1.0_f32.copysign(0.5 - turn - f32::EPSILON),
            Self::Sine => (turn * TAU).sin(),
            Self::Triangle => (4.0 * turn - 2.0).abs() - 1.0,
            Self::SawUp => 2.0 * turn - 1.0,
            Self::SawDown => 1.0 - 2.0 * turn,
        }
    }

    pub(super) fn effect_type(self) -> u32 {
        match self {
            Self::Square => effect_type::SQUARE,
            Self::Sine => effect_type::SINE,
            Self::Triangle => effect_type::TRIANGLE,
            Self::SawUp => effect_type::SAW_UP,
            Self::SawDown => effect_type::SAW_DOWN,
        }
    }
}

impl Condition {
    pub(super) fn effect_type(self) -> u32 {
        match self {
            Self::Spring => effect_type::SPRING,
            Self::Damper => effect_type::DAMPER,
            Self::Inertia => effect_type::INERTIA,
            Self::Friction => effect_type::FRICTION,
        }
    }
}

impl Envelope {
    pub(super) fn is_flat(self) -> bool {
        self.attack.is_zero() && self.fade.is_zero()
    }

    fn strength(self, full: f32, age: Duration, length: Option<Duration>) -> f32 {
        match length.map(|length| length.saturating_sub(age)) {
            _ if age < self.attack => {
                between(self.attack_level.into(), full, share(age, self.attack))
            }
            Some(left) if left < self.fade => {
                between(self.fade_level.into(), full, share(left, self.fade))
            }
            _ => full,
        }
    }
}

fn share(part: Duration, whole: Duration) -> f32 {
    if part < whole { part.div_duration_f32(whole) } else { 1.0 }
}

fn between(start: f32, end: f32, progress: f32) -> f32 {
    start + (end - start) * progress
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(shape: Shape, envelope: Envelope, ages_ms: [u64; 4]) -> [f32; 4] {
        let length = Some(Duration::from_secs(1));
        ages_ms.map(|ms| shape.level(envelope, Duration::from_millis(ms), length).round())
    }

    #[test]
    fn each_waveform_has_its_shape_around_the_offset() {
        let expected = [
            (Waveform::Square, [110.0, 110.0, -90.0, -90.0]),
            (Waveform::Sine, [10.0, 110.0, 10.0, -90.0]),
            (Waveform::Triangle, [110.0, 10.0, -90.0, 10.0]),
            (Waveform::SawUp, [-90.0, -40.0, 10.0, 60.0]),
            (Waveform::SawDown, [110.0, 60.0, 10.0, -40.0]),
        ];
        for (waveform, expected) in expected {
            let period = Duration::from_millis(40);
            let shape = Shape::Periodic { waveform, magnitude: 100, offset: 10, period, phase: 0 };
            assert_eq!(levels(shape, Envelope::default(), [0, 50, 100, 150]), expected);
        }
    }

    #[test]
    fn a_ramp_crosses_zero_and_an_envelope_keeps_the_sign() {
        let ramp = Shape::Ramp { start: -100, end: 300 };
        let flat = Envelope::default();
        assert_eq!(levels(ramp, flat, [0, 250, 500, 1000]), [-100.0, 0.0, 100.0, 300.0]);

        let attack = Duration::from_millis(100);
        let fade = Duration::from_millis(200);
        let envelope = Envelope { attack, attack_level: 0, fade, fade_level: 200 };
        let constant = Shape::Constant { level: -1000 };
        assert_eq!(levels(constant, envelope, [0, 50, 500, 900]), [0.0, -500.0, -1000.0, -600.0]);
    }
}
