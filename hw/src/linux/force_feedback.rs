//! A game's force-feedback requests as rumble, the way the kernel plays them on a real xpad.

use std::time::Duration;

use evdev::FFEffectCode as Code;
use padlink_link::ports::RumbleCommand;

pub(super) const FEATURES: [Code; 6] = [
    Code::FF_RUMBLE,
    Code::FF_PERIODIC,
    Code::FF_SQUARE,
    Code::FF_TRIANGLE,
    Code::FF_SINE,
    Code::FF_GAIN,
];

/// The command for an uploaded effect, unless it is one that the pad does not offer.
pub(super) fn upload(effect: &libc::ff_effect) -> Option<RumbleCommand> {
    // libc declares the union of parameters as an array of words.
    let mut bytes = effect.u.iter().flat_map(|word| word.to_ne_bytes());
    let mut field = || Some(u16::from_ne_bytes([bytes.next()?, bytes.next()?]));
    let (strong, weak) = match Code(effect.type_) {
        Code::FF_RUMBLE => (field()?, field()?),
        Code::FF_PERIODIC => {
            let (_waveform, _period, magnitude) = (field()?, field()?, field()?.cast_signed());
            let level = u32::from(magnitude.unsigned_abs()) * 0xffff / 0x7fff;
            let level = u16::try_from(level).unwrap_or(u16::MAX);
            (level, level)
        }
        _ => return None,
    };
    let millis = |count: u16| Duration::from_millis(count.into());
    Some(RumbleCommand::Upload {
        id: effect_id(effect.id)?,
        strong,
        weak,
        delay: millis(effect.replay.delay),
        length: (effect.replay.length > 0).then(|| millis(effect.replay.length)),
    })
}

pub(super) fn erase(id: u32) -> Option<RumbleCommand> {
    Some(RumbleCommand::Erase { id: effect_id(id)? })
}

/// The command for an `EV_FF` event.
pub(super) fn control(code: u16, value: i32) -> Option<RumbleCommand> {
    if code == Code::FF_GAIN.0 {
        return u16::try_from(value).ok().map(RumbleCommand::Gain);
    }
    Some(RumbleCommand::Play { id: effect_id(code)?, count: u32::try_from(value).unwrap_or(0) })
}

fn effect_id(id: impl TryInto<u8>) -> Option<u8> {
    id.try_into().ok().filter(|&id| id < RumbleCommand::MAX_EFFECTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effect(kind: Code, fields: [u16; 4], length: u16) -> libc::ff_effect {
        let mut effect = libc::ff_effect {
            type_: kind.0,
            id: 3,
            direction: 0,
            trigger: libc::ff_trigger { button: 0, interval: 0 },
            replay: libc::ff_replay { length, delay: 20 },
            u: Default::default(),
        };
        // SAFETY: the union is longer than four fields, and aligned for wider ones.
        unsafe { effect.u.as_mut_ptr().cast::<[u16; 4]>().write(fields) };
        effect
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
        assert_eq!(upload(&timed), uploaded(40000, 5, Some(Duration::from_secs(1))));
        assert_eq!(upload(&effect(Code::FF_RUMBLE, [1, 2, 0, 0], 0)), uploaded(1, 2, None));
    }

    #[test]
    fn a_periodic_effect_drives_both_motors_by_its_magnitude() {
        for (magnitude, level) in
            [(0_i16, 0), (0x4000, 0x8000), (0x7fff, 0xffff), (-0x8000, 0xffff)]
        {
            let fields = [Code::FF_SINE.0, 100, magnitude.cast_unsigned(), 7];
            assert_eq!(upload(&effect(Code::FF_PERIODIC, fields, 0)), uploaded(level, level, None));
        }
    }

    #[test]
    fn events_play_stop_and_scale() {
        assert_eq!(control(15, 2), Some(RumbleCommand::Play { id: 15, count: 2 }));
        assert_eq!(control(0, -1), Some(RumbleCommand::Play { id: 0, count: 0 }));
        assert_eq!(control(0x60, 0xc000), Some(RumbleCommand::Gain(0xc000)));
    }

    #[test]
    fn what_the_pad_does_not_offer_is_no_command() {
        assert_eq!(upload(&effect(Code::FF_SPRING, [1; 4], 0)), None);
        assert_eq!([control(16, 1), control(0x60, 0x1_0000), erase(16)], [None; 3]);
    }
}
