//! A force as a game describes it.

use std::time::Duration;

use crate::wire::output::ConditionAxis;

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
