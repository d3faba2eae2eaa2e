//! The forces that a frame asks for, in the units of SDL and the kernel.

mod fit;
#[cfg(test)]
mod tests;

use padlink_link::ports::{Condition, Waveform};
use padlink_link::wire::output::{Centering, FULL_SCALE, Vibration, Wheel, effect_type};

pub(crate) use fit::Abilities;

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

/// Everything that a wheel or a joystick is to play at once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Scene {
    pub(super) forces: Vec<Force>,
    /// The device's own centring spring. 65535 is full strength.
    pub(super) auto_center: u16,
}

/// One endless force. Full scale is the range of each field's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Force {
    Constant { level: i16, direction: Direction },
    Wave { waveform: Waveform, magnitude: i16, period_ms: u16, direction: Direction },
    Condition { kind: Condition, axes: [Resistance; 2], direction: Direction },
}

/// A device can change a playing force only for another of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ForceKind {
    Constant,
    Wave(Waveform),
    Condition(Condition),
}

/// Where a positive level comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// The right of a wheel.
    Steering,
    /// Clockwise from north.
    Polar { centidegrees: u16 },
}

/// A condition along one axis. Each pair is the positive side, then the negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Resistance {
    pub(crate) coefficient: [i16; 2],
    pub(crate) saturation: [u16; 2],
    pub(crate) dead_band: u16,
    pub(crate) center: i16,
}

impl Scene {
    pub(super) fn of_vibration(it: &Vibration, is_wheel: bool) -> Self {
        let (mut forces, gain) = (Vec::new(), f64::from(it.gain) / 255.0);
        let turns = f64::from(it.direction % 32768) / 32768.0;
        let (direction, projection) = match is_wheel {
            true => (Direction::Steering, (turns * std::f64::consts::TAU).sin()),
            false => (Direction::Polar { centidegrees: unsigned(turns * 36000.0) }, 1.0),
        };
        if let Some(kind) = find(&CONDITIONS, it.effect_type).filter(|_| it.condition) {
            let axes = [0, 1].map(|index| {
                let axis = it.condition_axes.get(index).copied().unwrap_or_default();
                let coefficient = [axis.positive_coefficient, axis.negative_coefficient];
                let saturation = [axis.positive_saturation, axis.negative_saturation];
                Resistance::new(coefficient, saturation, gain).around(axis.offset, axis.dead_band)
            });
            forces.push(Force::Condition { kind, axes, direction });
        }
        if it.directional {
            let level = signed(fraction(it.magnitude) * gain * projection * 32767.0);
            forces.push(match find(&WAVEFORMS, it.effect_type) {
                Some(waveform) => Force::wave(waveform, level, it.period_ms.into(), direction),
                None => Force::Constant { level, direction },
            });
        }
        Self { forces, auto_center: 0 }
    }

    pub(super) fn of_wheel(it: &Wheel) -> Self {
        let (mut forces, direction) = (Vec::new(), Direction::Steering);
        let condition = find(&CONDITIONS, it.effect_type).filter(|_| it.condition);
        let waveform = find(&WAVEFORMS, it.effect_type).filter(|_| it.peak != 0);
        let push = if let Some(kind) = condition {
            let gain = f64::from(it.condition_gain.clamp(0, 100)) / 100.0;
            let coefficient = [it.positive_coefficient, it.negative_coefficient];
            let saturation = [it.positive_saturation, it.negative_saturation];
            let axis = Resistance::new(coefficient, saturation, gain);
            forces.push(Force::steering(kind, axis.around(it.offset, it.dead_band)));
            it.directional.then_some(it.force)
        } else if let Some(waveform) = waveform {
            forces.push(Force::wave(waveform, it.peak, it.period_ms.into(), direction));
            None
        } else {
            (it.directional || it.force != 0).then_some(it.force)
        };
        let centring = signed(fraction(it.centering.level) * 32767.0);
        if push.is_some() || centring != 0 {
            let level = push.unwrap_or(0).saturating_add(centring);
            forces.push(Force::Constant { level, direction });
        }
        forces.extend(centring_conditions(&it.centering));
        Self { forces, auto_center: unsigned(it.auto_center.into()) }
    }

    /// Both scenes at once.
    pub(super) fn with(mut self, other: &Self) -> Self {
        self.forces.extend(&other.forces);
        Self { auto_center: self.auto_center.max(other.auto_center), ..self }
    }
}

impl Force {
    pub(crate) fn kind(&self) -> ForceKind {
        match *self {
            Self::Constant { .. } => ForceKind::Constant,
            Self::Wave { waveform, .. } => ForceKind::Wave(waveform),
            Self::Condition { kind, .. } => ForceKind::Condition(kind),
        }
    }

    pub(crate) fn direction(&self) -> Direction {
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

    fn steering(kind: Condition, axis: Resistance) -> Self {
        Self::Condition {
            kind,
            axes: [axis, Resistance::default()],
            direction: Direction::Steering,
        }
    }
}

impl Resistance {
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

fn centring_conditions(it: &Centering) -> impl Iterator<Item = Force> {
    let parts = [
        (Condition::Spring, it.spring_coefficient, it.spring_saturation),
        (Condition::Damper, it.damper_coefficient, it.damper_saturation),
        (Condition::Friction, it.friction_saturation, it.friction_saturation),
    ];
    parts.into_iter().filter(|part| part.1 != 0).map(|(kind, coefficient, saturation)| {
        Force::steering(kind, Resistance::new([coefficient; 2], [saturation; 2], 1.0))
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
