//! A game's force-feedback requests, as commands for the node.

use std::time::Duration;

use evdev::FFEffectCode as Code;
use padlink_link::ports::{Condition, Envelope, Force, RumbleCommand, Shape, Waveform};
use padlink_link::wire::output::{ConditionAxis, FULL_SCALE};

/// What a device offers to play.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motors {
    None,
    /// Rumble, and waves played as rumble, the way the kernel does for a real xpad.
    Rumble,
    /// Rumble and every force.
    Forces,
}

const RUMBLE: [Code; 6] = [
    Code::FF_RUMBLE,
    Code::FF_PERIODIC,
    Code::FF_SQUARE,
    Code::FF_TRIANGLE,
    Code::FF_SINE,
    Code::FF_GAIN,
];

const FORCES: [Code; 9] = [
    Code::FF_CONSTANT,
    Code::FF_RAMP,
    Code::FF_SAW_UP,
    Code::FF_SAW_DOWN,
    Code::FF_SPRING,
    Code::FF_DAMPER,
    Code::FF_INERTIA,
    Code::FF_FRICTION,
    Code::FF_AUTOCENTER,
];

/// The union of parameters in an `ff_effect`, as far as it is 16-bit fields.
type Fields = [u16; 12];

impl Motors {
    pub(super) fn features(self) -> Vec<Code> {
        match self {
            Self::None => Vec::new(),
            Self::Rumble => RUMBLE.into(),
            Self::Forces => [&RUMBLE[..], &FORCES].concat(),
        }
    }
}

/// The command for an uploaded effect, unless it is one that `motors` do not offer.
pub(super) fn upload(effect: &libc::ff_effect, motors: Motors) -> Option<RumbleCommand> {
    // libc declares the union as an array of words.
    let mut bytes = effect.u.iter().flat_map(|word| word.to_ne_bytes());
    let mut byte = || bytes.next().unwrap_or(0);
    let fields: Fields = std::array::from_fn(|_| u16::from_ne_bytes([byte(), byte()]));

    let id = effect_id(effect.id)?;
    let delay = millis(effect.replay.delay);
    let length = (effect.replay.length > 0).then(|| millis(effect.replay.length));
    let rumble = |strong, weak| RumbleCommand::Upload { id, strong, weak, delay, length };
    match (Code(effect.type_), motors) {
        (Code::FF_RUMBLE, _) => Some(rumble(fields[0], fields[1])),
        (Code::FF_PERIODIC, Motors::Rumble) => {
            let level = u32::from(fields[2].cast_signed().unsigned_abs()) * 0xffff / 0x7fff;
            let level = u16::try_from(level).unwrap_or(u16::MAX);
            Some(rumble(level, level))
        }
        (kind, Motors::Forces) => {
            let force = force(kind, effect.direction, &fields)?;
            Some(RumbleCommand::UploadForce { id, force, delay, length })
        }
        _ => None,
    }
}

fn force(kind: Code, direction: u16, fields: &Fields) -> Option<Force> {
    let signed = fields.map(u16::cast_signed);
    let directional = |shape, envelope_at: usize| {
        let envelope = Envelope {
            attack: millis(fields[envelope_at]),
            attack_level: fields[envelope_at + 1].min(0x7fff),
            fade: millis(fields[envelope_at + 2]),
            fade_level: fields[envelope_at + 3].min(0x7fff),
        };
        Force::Directional { shape, direction, envelope }
    };
    let condition =
        |kind| Force::Condition { kind, axes: [0, 6].map(|at| condition_axis(&fields[at..])) };
    Some(match kind {
        Code::FF_CONSTANT => directional(Shape::Constant { level: signed[0] }, 1),
        Code::FF_RAMP => directional(Shape::Ramp { start: signed[0], end: signed[1] }, 2),
        Code::FF_PERIODIC => {
            let waveform = waveform(Code(fields[0]))?;
            let period = millis(fields[1]);
            let magnitude = signed[2];
            let offset = signed[3];
            let phase = fields[4];
            directional(Shape::Periodic { waveform, magnitude, offset, period, phase }, 5)
        }
        Code::FF_SPRING => condition(Condition::Spring),
        Code::FF_DAMPER => condition(Condition::Damper),
        Code::FF_INERTIA => condition(Condition::Inertia),
        Code::FF_FRICTION => condition(Condition::Friction),
        _ => return None,
    })
}

fn waveform(code: Code) -> Option<Waveform> {
    Some(match code {
        Code::FF_SQUARE => Waveform::Square,
        Code::FF_SINE => Waveform::Sine,
        Code::FF_TRIANGLE => Waveform::Triangle,
        Code::FF_SAW_UP => Waveform::SawUp,
        Code::FF_SAW_DOWN => Waveform::SawDown,
        _ => return None,
    })
}

/// The kernel's conditions use the whole of each field's range.
fn condition_axis(fields: &[u16]) -> ConditionAxis {
    let unsigned = |at: usize| (u32::from(fields[at]) * u32::from(FULL_SCALE) + 0x7fff) / 0xffff;
    let signed = |at: usize| {
        let scaled = i32::from(fields[at].cast_signed()) * i32::from(FULL_SCALE);
        i16::try_from((scaled + scaled.signum() * 0x3fff) / 0x7fff).expect("it is within ±10000")
    };
    let mut axis = ConditionAxis::default();
    axis.positive_saturation = unsigned(0);
    axis.negative_saturation = unsigned(1);
    axis.positive_coefficient = signed(2);
    axis.negative_coefficient = signed(3);
    axis.dead_band = unsigned(4);
    axis.offset = signed(5);
    axis
}

fn millis(count: u16) -> Duration {
    Duration::from_millis(count.into())
}

pub(super) fn erase(id: u32) -> Option<RumbleCommand> {
    Some(RumbleCommand::Erase { id: effect_id(id)? })
}

/// The command for an `EV_FF` event.
pub(super) fn control(code: u16, value: i32) -> Option<RumbleCommand> {
    match Code(code) {
        Code::FF_GAIN => u16::try_from(value).ok().map(RumbleCommand::Gain),
        Code::FF_AUTOCENTER => u16::try_from(value).ok().map(RumbleCommand::AutoCenter),
        _ => {
            Some(RumbleCommand::Play { id: effect_id(code)?, count: value.try_into().unwrap_or(0) })
        }
    }
}

fn effect_id(id: impl TryInto<u8>) -> Option<u8> {
    id.try_into().ok().filter(|&id| id < RumbleCommand::MAX_EFFECTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effect<const N: usize>(kind: Code, fields: [u16; N], length: u16) -> libc::ff_effect {
        let mut effect = libc::ff_effect {
            type_: kind.0,
            id: 3,
            direction: 0x4000,
            trigger: libc::ff_trigger { button: 0, interval: 0 },
            replay: libc::ff_replay { length, delay: 20 },
            u: Default::default(),
        };
        // SAFETY: the union holds the twelve fields of the longest effect, and aligned for wider
        // ones.
        unsafe { effect.u.as_mut_ptr().cast::<[u16; N]>().write(fields) };
        effect
    }

    fn on_a_pad(effect: &libc::ff_effect) -> Option<RumbleCommand> {
        upload(effect, Motors::Rumble)
    }

    fn on_a_wheel<const N: usize>(kind: Code, fields: [u16; N]) -> Option<Force> {
        match upload(&effect(kind, fields, 0), Motors::Forces)? {
            RumbleCommand::UploadForce { id: 3, force, length: None, .. } => Some(force),
            other => panic!("{other:?}"),
        }
    }

    fn uploaded(strong: u16, weak: u16, length: Option<Duration>) -> Option<RumbleCommand> {
        Some(RumbleCommand::Upload {
            id: 3,
            strong,
            weak,
            delay: Duration::from_millis(20),
            length,
        })
    }

    #[test]
    fn rumble_keeps_its_strengths_and_times() {
        let timed = effect(Code::FF_RUMBLE, [40000, 5, 0, 0], 1000);
        assert_eq!(on_a_pad(&timed), uploaded(40000, 5, Some(Duration::from_secs(1))));
        assert_eq!(on_a_pad(&effect(Code::FF_RUMBLE, [1, 2, 0, 0], 0)), uploaded(1, 2, None));
    }

    #[test]
    fn a_periodic_effect_drives_both_motors_by_its_magnitude() {
        for (magnitude, level) in
            [(0_i16, 0), (0x4000, 0x8000), (0x7fff, 0xffff), (-0x8000, 0xffff)]
        {
            let fields = [Code::FF_SINE.0, 100, magnitude.cast_unsigned(), 7];
            assert_eq!(
                on_a_pad(&effect(Code::FF_PERIODIC, fields, 0)),
                uploaded(level, level, None)
            );
        }
    }

    #[test]
    fn directional_forces_keep_their_shape_direction_and_envelope() {
        let envelope =
            Envelope { attack: millis(1), attack_level: 2, fade: millis(3), fade_level: 0x7fff };
        let force = |shape| Some(Force::Directional { shape, direction: 0x4000, envelope });
        let constant = on_a_wheel(Code::FF_CONSTANT, [0x8000, 1, 2, 3, 0xffff]);
        assert_eq!(constant, force(Shape::Constant { level: -32768 }));
        let ramp = on_a_wheel(Code::FF_RAMP, [0xffff, 9, 1, 2, 3, 0x7fff]);
        assert_eq!(ramp, force(Shape::Ramp { start: -1, end: 9 }));
        let wave = on_a_wheel(Code::FF_PERIODIC, [Code::FF_SAW_UP.0, 50, 6, 7, 8, 1, 2, 3, 0x7fff]);
        let waveform = Waveform::SawUp;
        let period = millis(50);
        assert_eq!(
            wave,
            force(Shape::Periodic { waveform, magnitude: 6, offset: 7, period, phase: 8 })
        );
        assert_eq!(on_a_wheel(Code::FF_PERIODIC, [Code::FF_CUSTOM.0]), None);
    }

    #[test]
    fn conditions_are_scaled_to_ten_thousand() {
        let fields = [0xffff, 0x8000, 0x7fff, 0x8000, 0x1000, 0xc000, 0, 0, 0, 0, 0, 0x2000];
        let [mut x, mut y] = [ConditionAxis::default(); 2];
        x.positive_saturation = 10000;
        x.negative_saturation = 5000;
        x.positive_coefficient = 10000;
        x.negative_coefficient = -10000;
        x.dead_band = 625;
        x.offset = -5000;
        y.offset = 2500;
        let damper = Force::Condition { kind: Condition::Damper, axes: [x, y] };
        assert_eq!(on_a_wheel(Code::FF_DAMPER, fields), Some(damper));
    }

    #[test]
    fn events_play_stop_and_scale() {
        assert_eq!(control(15, 2), Some(RumbleCommand::Play { id: 15, count: 2 }));
        assert_eq!(control(0, -1), Some(RumbleCommand::Play { id: 0, count: 0 }));
        assert_eq!(control(0x60, 0xc000), Some(RumbleCommand::Gain(0xc000)));
        assert_eq!(control(0x61, 0x4000), Some(RumbleCommand::AutoCenter(0x4000)));
    }

    #[test]
    fn what_the_pad_does_not_offer_is_no_command() {
        assert_eq!(on_a_pad(&effect(Code::FF_SPRING, [1; 4], 0)), None);
        assert_eq!([control(16, 1), control(0x60, 0x1_0000), erase(16)], [None; 3]);
    }
}
