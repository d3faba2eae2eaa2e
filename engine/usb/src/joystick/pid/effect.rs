//! One stored effect, which a host sends in several parts and in any order.

use std::time::Duration;

use padlink_link::ports::{Condition, Envelope, Force, RumbleCommand, Shape, Waveform};
use padlink_link::wire::output::ConditionAxis;

use super::descriptor::FULL_LEVEL;

/// Linux gives a device rumble as a plain sine wave with this period.
const RUMBLE_PERIOD: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub(super) enum EffectType {
    Constant,
    Ramp,
    Periodic(Waveform),
    Condition(Condition),
}

/// What one report says of an effect.
pub(super) enum Parameters {
    Settings(Settings),
    Envelope(Envelope),
    Level(i16),
    /// The start and the end.
    Ramp([i16; 2]),
    Wave(Wave),
    /// For X, which is 0, or for Y.
    Condition(usize, ConditionAxis),
}

/// What effects of every type have.
#[derive(Clone, Copy, Default)]
pub(super) struct Settings {
    /// `None` plays until stopped.
    pub(super) length: Option<Duration>,
    pub(super) delay: Duration,
    /// Up to [`FULL_LEVEL`].
    pub(super) gain: u16,
    /// As in a [`Force`].
    pub(super) direction: u16,
}

/// As in [`Shape::Periodic`].
#[derive(Clone, Copy, Default)]
pub(super) struct Wave {
    pub(super) magnitude: i16,
    pub(super) offset: i16,
    pub(super) phase: u16,
    pub(super) period: Duration,
}

/// The parts that have not come yet are zero, the gain among them, so they exert no force.
pub(super) struct Effect {
    effect_type: EffectType,
    is_from_linux: bool,
    settings: Settings,
    envelope: Envelope,
    level: i16,
    ramp: [i16; 2],
    wave: Wave,
    axes: [ConditionAxis; 2],
}

impl Effect {
    pub(super) fn new(effect_type: EffectType, is_from_linux: bool) -> Self {
        Self {
            effect_type,
            is_from_linux,
            settings: Settings::default(),
            envelope: Envelope::default(),
            level: 0,
            ramp: [0; 2],
            wave: Wave::default(),
            axes: Default::default(),
        }
    }

    pub(super) fn set(&mut self, parameters: Parameters) {
        match parameters {
            Parameters::Settings(settings) => {
                self.settings = settings;
                // Linux before 2025 means no end by 0, where DirectInput means no time at all.
                self.settings.length.take_if(|length| self.is_from_linux && length.is_zero());
            }
            Parameters::Envelope(envelope) => self.envelope = envelope,
            Parameters::Level(level) => self.level = level,
            Parameters::Ramp(ramp) => self.ramp = ramp,
            Parameters::Wave(wave) => self.wave = wave,
            Parameters::Condition(index, axis) => self.axes[index] = axis,
        }
    }

    /// The command that stores it as it is now.
    pub(super) fn upload(&self, id: u8) -> RumbleCommand {
        let Settings { delay, length, .. } = self.settings;
        match self.rumble() {
            Some(level) => RumbleCommand::Upload { id, strong: level, weak: level, delay, length },
            None => RumbleCommand::UploadForce { id, force: self.force(), delay, length },
        }
    }

    /// How long it takes to play `count` times, if it ends.
    pub(super) fn playing_time(&self, count: u32) -> Option<Duration> {
        (self.settings.delay + self.settings.length?).checked_mul(count)
    }

    /// The motors' level, if it is the wave that Linux makes of rumble. As a wave it would shake a
    /// wheel at full torque, and as rumble the engine keeps it to a quarter (P11).
    fn rumble(&self) -> Option<u16> {
        let Wave { magnitude, offset, phase, period } = self.wave;
        let is_sine = matches!(self.effect_type, EffectType::Periodic(Waveform::Sine));
        let is_plain = (offset, phase, self.envelope) == (0, 0, Envelope::default());
        let is_rumble = self.is_from_linux && is_sine && is_plain && period == RUMBLE_PERIOD;
        is_rumble.then(|| self.scaled(magnitude).unsigned_abs() * 2)
    }

    fn force(&self) -> Force {
        let shape = match self.effect_type {
            EffectType::Constant => Shape::Constant { level: self.scaled(self.level) },
            EffectType::Ramp => {
                let [start, end] = self.ramp.map(|level| self.scaled(level));
                Shape::Ramp { start, end }
            }
            EffectType::Periodic(waveform) => {
                let Wave { magnitude, offset, phase, period } = self.wave;
                let [magnitude, offset] = [magnitude, offset].map(|level| self.scaled(level));
                Shape::Periodic { waveform, magnitude, offset, period, phase }
            }
            EffectType::Condition(kind) => {
                return Force::Condition { kind, axes: self.axes.map(|it| self.scaled_axis(it)) };
            }
        };
        let envelope = Envelope {
            attack_level: self.scaled(self.envelope.attack_level),
            fade_level: self.scaled(self.envelope.fade_level),
            ..self.envelope
        };
        Force::Directional { shape, direction: self.settings.direction, envelope }
    }

    fn scaled_axis(&self, mut axis: ConditionAxis) -> ConditionAxis {
        axis.positive_coefficient = self.scaled(axis.positive_coefficient);
        axis.negative_coefficient = self.scaled(axis.negative_coefficient);
        axis.positive_saturation = self.scaled(axis.positive_saturation);
        axis.negative_saturation = self.scaled(axis.negative_saturation);
        axis
    }

    /// `amount` with the effect's gain. It is rounded toward zero, so it never grows (P11).
    fn scaled<T: Into<i64> + TryFrom<i64> + Default>(&self, amount: T) -> T {
        let scaled = amount.into() * i64::from(self.settings.gain) / i64::from(FULL_LEVEL);
        T::try_from(scaled).unwrap_or_default()
    }
}
