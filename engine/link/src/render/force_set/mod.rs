//! The forces that an effect asks for, in the units of SDL and the kernel.

mod fit;
#[cfg(test)]
mod tests;

use crate::effects::{Condition, Waveform};
use crate::wire::output::{Centering, FULL_SCALE, Vibration, Wheel, effect_type};

pub use fit::SupportedForces;

const WAVEFORMS: [(u32, Waveform); 5] = [
    (effect_type::SQUARE, Waveform::Square),
    (effect_type::SINE, Waveform::Sine),
    (effect_type::TRIANGLE, Waveform::Triangle),
    (effect_type::SAW_UP, Waveform::SawUp),
    (effect_type::SAW_DOWN, Waveform::SawDown),
];

const CONDITIONS: [(u32, Condition); 4] = [
    (effect_type::SPRING, Condition::Spring),
    (effect_type::DAMPER, Condition::Damper),
    (effect_type::INERTIA, Condition::Inertia),
    (effect_type::FRICTION, Condition::Friction),
];

/// Every force that a wheel or a joystick is to play at once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ForceSet {
    pub(super) forces: Vec<DeviceForce>,
    /// The device's own centring spring. 65535 is full strength.
    pub(super) auto_center: u16,
}

/// One force that plays until it is ended. Full scale is the range of each field's type.
///
/// An [`EffectStore`](super::EffectStore) must translate every variant, so the list is exhaustive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum DeviceForce {
    /// A steady push.
    Constant { level: i16, direction: Direction },
    /// A wave of height `magnitude` around zero.
    Wave { waveform: Waveform, magnitude: i16, period_ms: u16, direction: Direction },
    /// A force that follows the stick or the wheel. The axes are X, then Y.
    Condition { kind: Condition, axes: [ConditionParams; 2], direction: Direction },
}

/// The type of a [`DeviceForce`]. A device can change a playing force only to another of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForceKind {
    /// A steady push.
    Constant,
    /// A wave of this shape.
    Wave(Waveform),
    /// A spring, damper, inertia or friction.
    Condition(Condition),
}

/// Where a force with a positive level comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The right of a wheel.
    Steering,
    /// Any side of a joystick.
    Polar {
        /// Clockwise from north.
        centidegrees: u16,
    },
}

/// A condition along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConditionParams {
    /// How fast the force grows on the positive side, and on the negative.
    pub coefficient: [i16; 2],
    /// The most force on the positive side, and on the negative.
    pub saturation: [u16; 2],
    /// The zone around the centre with no force.
    pub dead_band: u16,
    /// Where the centre is.
    pub center: i16,
}

impl ForceSet {
    pub(super) fn of_vibration(frame: &Vibration, is_wheel: bool) -> Self {
        let gain = f64::from(frame.gain) / 255.0;
        let turns = f64::from(frame.direction % 32768) / 32768.0;
        // A wheel feels only the sideways part of a force.
        let (direction, felt_share) = if is_wheel {
            (Direction::Steering, (turns * std::f64::consts::TAU).sin())
        } else {
            (Direction::Polar { centidegrees: unsigned(turns * 36000.0) }, 1.0)
        };

        let mut forces = Vec::new();
        if let Some(kind) = find(&CONDITIONS, frame.effect_type).filter(|_| frame.condition) {
            let axes = [0, 1].map(|index| {
                let axis = frame.condition_axes.get(index).copied().unwrap_or_default();
                let coefficient = [axis.positive_coefficient, axis.negative_coefficient];
                let saturation = [axis.positive_saturation, axis.negative_saturation];
                ConditionParams::new(coefficient, saturation, gain)
                    .around(axis.offset, axis.dead_band)
            });
            forces.push(DeviceForce::Condition { kind, axes, direction });
        }
        if frame.directional {
            let level = signed(fraction(frame.magnitude) * gain * felt_share * 32767.0);
            forces.push(match find(&WAVEFORMS, frame.effect_type) {
                Some(waveform) => {
                    DeviceForce::wave(waveform, level, frame.period_ms.into(), direction)
                }
                None => DeviceForce::Constant { level, direction },
            });
        }
        Self { forces, auto_center: 0 }
    }

    pub(super) fn of_wheel(frame: &Wheel) -> Self {
        let direction = Direction::Steering;
        let condition = find(&CONDITIONS, frame.effect_type).filter(|_| frame.condition);
        let waveform = find(&WAVEFORMS, frame.effect_type).filter(|_| frame.peak != 0);

        let mut forces = Vec::new();
        let constant = if let Some(kind) = condition {
            let gain = f64::from(frame.condition_gain.clamp(0, 100)) / 100.0;
            let coefficient = [frame.positive_coefficient, frame.negative_coefficient];
            let saturation = [frame.positive_saturation, frame.negative_saturation];
            let axis = ConditionParams::new(coefficient, saturation, gain);
            forces.push(DeviceForce::steering(kind, axis.around(frame.offset, frame.dead_band)));
            frame.directional.then_some(frame.force)
        } else if let Some(waveform) = waveform {
            forces.push(DeviceForce::wave(waveform, frame.peak, frame.period_ms.into(), direction));
            None
        } else {
            (frame.directional || frame.force != 0).then_some(frame.force)
        };
        let centring = signed(fraction(frame.centering.level) * 32767.0);
        if constant.is_some() || centring != 0 {
            let level = constant.unwrap_or(0).saturating_add(centring);
            forces.push(DeviceForce::Constant { level, direction });
        }
        forces.extend(centring_conditions(&frame.centering));
        Self { forces, auto_center: unsigned(frame.auto_center.into()) }
    }

    /// Both sets at once.
    pub(super) fn with(mut self, other: &Self) -> Self {
        self.forces.extend(&other.forces);
        Self { auto_center: self.auto_center.max(other.auto_center), ..self }
    }
}

impl DeviceForce {
    /// Its type, without its parameters.
    pub fn kind(&self) -> ForceKind {
        match *self {
            Self::Constant { .. } => ForceKind::Constant,
            Self::Wave { waveform, .. } => ForceKind::Wave(waveform),
            Self::Condition { kind, .. } => ForceKind::Condition(kind),
        }
    }

    /// Where it comes from.
    pub fn direction(&self) -> Direction {
        let (Self::Constant { direction, .. }
        | Self::Wave { direction, .. }
        | Self::Condition { direction, .. }) = *self;
        direction
    }

    fn wave(waveform: Waveform, magnitude: i16, period_ms: i64, direction: Direction) -> Self {
        // Drivers divide by the period, and the kernel takes 15 bits of it.
        let period_ms = u16::try_from(period_ms.clamp(1, 0x7fff)).unwrap_or(1);
        Self::Wave { waveform, magnitude, period_ms, direction }
    }

    fn steering(kind: Condition, axis: ConditionParams) -> Self {
        Self::Condition {
            kind,
            axes: [axis, ConditionParams::default()],
            direction: Direction::Steering,
        }
    }
}

impl ConditionParams {
    fn new(coefficient: [impl Into<f64>; 2], saturation: [impl Into<f64>; 2], gain: f64) -> Self {
        Self {
            coefficient: coefficient.map(|it| signed(fraction(it) * gain * 32767.0)),
            saturation: saturation.map(|it| unsigned(fraction(it) * gain * 65535.0)),
            ..Self::default()
        }
    }

    fn around(self, offset: i16, dead_band: impl Into<f64>) -> Self {
        let center = signed(fraction(offset) * 32767.0);
        Self { center, dead_band: unsigned(fraction(dead_band) * 65535.0), ..self }
    }
}

fn centring_conditions(centering: &Centering) -> impl Iterator<Item = DeviceForce> {
    let parts = [
        (Condition::Spring, centering.spring_coefficient, centering.spring_saturation),
        (Condition::Damper, centering.damper_coefficient, centering.damper_saturation),
        (Condition::Friction, centering.friction_saturation, centering.friction_saturation),
    ];
    parts.into_iter().filter(|part| part.1 != 0).map(|(kind, coefficient, saturation)| {
        DeviceForce::steering(kind, ConditionParams::new([coefficient; 2], [saturation; 2], 1.0))
    })
}

fn find<T: Copy>(table: &[(u32, T)], effect_type: u32) -> Option<T> {
    table.iter().find(|entry| entry.0 == effect_type).map(|entry| entry.1)
}

/// A value on the wire's scale, from -1 to 1.
fn fraction(value: impl Into<f64>) -> f64 {
    (value.into() / f64::from(FULL_SCALE)).clamp(-1.0, 1.0)
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
fn signed(value: f64) -> i16 {
    value.round() as i16
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
fn unsigned(value: f64) -> u16 {
    value.round() as u16
}
