//! What stands in for a force that a device cannot play.

use std::f64::consts::TAU;
use std::time::Duration;

use crate::effects::{Condition, Waveform};

use super::{CONDITIONS, DeviceForce, Direction, ForceKind, ForceSet, WAVEFORMS, signed};

/// The periods of a pad's low- and high-frequency motors.
const MOTOR_PERIODS_MS: [u16; 2] = [50, 20];

/// The kinds of force that a device plays by itself.
#[derive(Clone, Debug, Default)]
pub struct SupportedForces(Vec<ForceKind>);

impl SupportedForces {
    /// The kinds for which `can_play` is true.
    pub fn matching(can_play: impl Fn(ForceKind) -> bool) -> Self {
        let waves = WAVEFORMS.map(|(_, waveform)| ForceKind::Wave(waveform));
        let conditions = CONDITIONS.map(|(_, kind)| ForceKind::Condition(kind));
        let all = [ForceKind::Constant].into_iter().chain(waves).chain(conditions);
        Self(all.filter(|&kind| can_play(kind)).collect())
    }

    /// Whether it has a constant force. Waves prove nothing: Linux lists them for any device with
    /// motors.
    pub fn can_push(&self) -> bool {
        self.0.contains(&ForceKind::Constant)
    }

    fn lacks(&self, force: &DeviceForce) -> bool {
        !self.0.contains(&force.kind())
    }
}

impl ForceSet {
    /// Rumble for a device that has forces.
    pub(in crate::render) fn of_rumble(levels: [u16; 2]) -> Self {
        let running = levels.into_iter().zip(MOTOR_PERIODS_MS).filter(|&(level, _)| level != 0);
        // A direct-drive wheel can hurt, so the two together get a quarter of its strength.
        let wave = |(level, period_ms): (u16, u16)| {
            let magnitude = (level / 16).cast_signed();
            DeviceForce::wave(Waveform::Sine, magnitude, period_ms.into(), Direction::Steering)
        };
        Self { forces: running.map(wave).collect(), auto_center: 0 }
    }

    /// The low- and high-frequency motors of a device that has no forces.
    pub(in crate::render) fn as_rumble(&self) -> [u16; 2] {
        let mut levels = [0; 2];
        for force in &self.forces {
            let (motor, level) = match *force {
                DeviceForce::Constant { level, .. } => (0, level),
                DeviceForce::Wave { magnitude, period_ms, .. } => {
                    let [slow, fast] = MOTOR_PERIODS_MS;
                    (usize::from(period_ms < slow.midpoint(fast)), magnitude)
                }
                // A condition follows a stick's position, which motors cannot do.
                DeviceForce::Condition { .. } => continue,
            };
            levels[motor] = level.unsigned_abs().saturating_mul(2).max(levels[motor]);
        }
        levels
    }

    /// Whether what [`ForceSet::fit`] gives changes with time.
    pub(in crate::render) fn needs_sampling(&self, supported: &SupportedForces) -> bool {
        self.forces.iter().any(|it| matches!(it, DeviceForce::Wave { .. }) && supported.lacks(it))
    }

    /// What to play at `time`. A wave that the device lacks is sampled into the constant force,
    /// and a spring becomes the device's own centring. Other conditions have no stand-in.
    pub(in crate::render) fn fit(&self, supported: &SupportedForces, time: Duration) -> Self {
        let mut fitted = Self { forces: Vec::new(), auto_center: self.auto_center };
        for force in &self.forces {
            match *force {
                DeviceForce::Constant { level, direction } => fitted.add_constant(level, direction),
                _ if !supported.lacks(force) => fitted.forces.push(*force),
                DeviceForce::Wave { waveform, magnitude, period_ms, direction } => {
                    let phase = (time.as_secs_f64() * 1000.0 / f64::from(period_ms)).fract();
                    fitted.add_constant(
                        signed(f64::from(magnitude) * height(waveform, phase)),
                        direction,
                    );
                }
                DeviceForce::Condition { kind: Condition::Spring, axes: [x, _], .. } => {
                    let stiffness = x.coefficient[0].max(x.coefficient[1]).max(0).cast_unsigned();
                    let limit = x.saturation[0].max(x.saturation[1]);
                    fitted.auto_center = fitted.auto_center.max((stiffness * 2).min(limit));
                }
                DeviceForce::Condition { .. } => {}
            }
        }
        fitted
    }

    /// Many wheels play only one constant force, so matching in one direction are summed.
    fn add_constant(&mut self, more: i16, toward: Direction) {
        let existing = self.forces.iter_mut().find_map(|force| match force {
            DeviceForce::Constant { level, direction } if *direction == toward => Some(level),
            _ => None,
        });
        match existing {
            Some(level) => *level = level.saturating_add(more),
            None => self.forces.push(DeviceForce::Constant { level: more, direction: toward }),
        }
    }
}

/// From -1 to 1, for a `phase` from 0 to 1.
fn height(waveform: Waveform, phase: f64) -> f64 {
    match waveform {
        Waveform::Square => (0.5 - phase).signum(),
        Waveform::Triangle => 4.0 * (phase - 0.5).abs() - 1.0,
        Waveform::SawUp => 2.0 * phase - 1.0,
        Waveform::SawDown => 1.0 - 2.0 * phase,
        _ => (phase * TAU).sin(),
    }
}
