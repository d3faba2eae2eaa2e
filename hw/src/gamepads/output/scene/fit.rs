//! The nearest thing to a scene that a lesser device can play.

use std::f64::consts::TAU;
use std::time::Duration;

use padlink_link::ports::{Condition, Waveform};

use super::{CONDITIONS, Direction, Force, ForceKind, Scene, WAVEFORMS, signed};

/// The periods of a pad's low- and high-frequency motors.
const MOTOR_PERIODS_MS: [u16; 2] = [50, 20];

/// The kinds of force that a device plays by itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Abilities(Vec<ForceKind>);

impl Abilities {
    pub(crate) fn those(can_play: impl Fn(ForceKind) -> bool) -> Self {
        let waves = WAVEFORMS.map(|(_, waveform)| ForceKind::Wave(waveform));
        let conditions = CONDITIONS.map(|(_, kind)| ForceKind::Condition(kind));
        let all = [ForceKind::Constant].into_iter().chain(waves).chain(conditions);
        Self(all.filter(|&kind| can_play(kind)).collect())
    }

    /// Whether it can push. The kernel gives waves to any device with motors, so they do not tell.
    pub(crate) fn has_forces(&self) -> bool {
        self.0.contains(&ForceKind::Constant)
    }

    fn lacks(&self, force: &Force) -> bool {
        !self.0.contains(&force.kind())
    }
}

impl Scene {
    /// Rumble for a device that has forces.
    pub(crate) fn of_rumble(levels: [u16; 2]) -> Self {
        let running = levels.into_iter().zip(MOTOR_PERIODS_MS).filter(|&(level, _)| level != 0);
        // A direct-drive wheel can hurt, so the two together get a quarter of its strength.
        let wave = |(level, period_ms): (u16, u16)| {
            let magnitude = (level / 16).cast_signed();
            Force::wave(Waveform::Sine, magnitude, period_ms.into(), Direction::Steering)
        };
        Self { forces: running.map(wave).collect(), auto_center: 0 }
    }

    /// The low- and high-frequency motors of a device that has no forces.
    pub(crate) fn as_rumble(&self) -> [u16; 2] {
        let mut levels = [0; 2];
        for force in &self.forces {
            let (motor, level) = match *force {
                Force::Constant { level, .. } => (0, level),
                Force::Wave { magnitude, period_ms, .. } => {
                    let [slow, fast] = MOTOR_PERIODS_MS;
                    (usize::from(period_ms < slow.midpoint(fast)), magnitude)
                }
                // It follows a position that a pad does not have.
                Force::Condition { .. } => continue,
            };
            levels[motor] = level.unsigned_abs().saturating_mul(2).max(levels[motor]);
        }
        levels
    }

    /// Whether what [`Scene::fit`] gives changes with time.
    pub(crate) fn needs_sampling(&self, abilities: &Abilities) -> bool {
        self.forces.iter().any(|it| matches!(it, Force::Wave { .. }) && abilities.lacks(it))
    }

    /// What to play at `time`. A wave that the device lacks is sampled into the constant force,
    /// and a spring becomes the device's own centring. Other conditions have no stand-in.
    pub(crate) fn fit(&self, abilities: &Abilities, time: Duration) -> Self {
        let mut fitted = Self { forces: Vec::new(), auto_center: self.auto_center };
        for force in &self.forces {
            match *force {
                Force::Constant { level, direction } => fitted.push(level, direction),
                _ if !abilities.lacks(force) => fitted.forces.push(*force),
                Force::Wave { waveform, magnitude, period_ms, direction } => {
                    let phase = (time.as_secs_f64() * 1000.0 / f64::from(period_ms)).fract();
                    fitted.push(signed(f64::from(magnitude) * height(waveform, phase)), direction);
                }
                Force::Condition { kind: Condition::Spring, axes: [x, _], .. } => {
                    let stiffness = x.coefficient[0].max(x.coefficient[1]).max(0).cast_unsigned();
                    let limit = x.saturation[0].max(x.saturation[1]);
                    fitted.auto_center = fitted.auto_center.max((stiffness * 2).min(limit));
                }
                Force::Condition { .. } => {}
            }
        }
        fitted
    }

    /// Many wheels play only one constant force, so those in one direction are summed.
    fn push(&mut self, more: i16, toward: Direction) {
        let existing = self.forces.iter_mut().find_map(|force| match force {
            Force::Constant { level, direction } if *direction == toward => Some(level),
            _ => None,
        });
        match existing {
            Some(level) => *level = level.saturating_add(more),
            None => self.forces.push(Force::Constant { level: more, direction: toward }),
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
