//! The output report: motors, adaptive triggers, lights and sound settings.

use crate::reports::sony_common::{Field, Flag, OutputLayout, byte_at};

/// The id that comes before the body over USB.
pub const OUTPUT_REPORT_ID: u8 = 0x02;
/// The length of the output report without its id.
pub const OUTPUT_BODY_BYTES: usize = 47;

/// The three bytes that hold flags.
pub(in crate::reports) const FLAG_OFFSETS: [usize; 3] = [0, 1, 38];

const HEADPHONE_VOLUME: Field = Field::new(0, 0x10, 4..5);
const SPEAKER_VOLUME: Field = Field::new(0, 0x20, 5..6);
const MICROPHONE_VOLUME: Field = Field::new(0, 0x40, 6..7);
const AUDIO_ROUTING: Field = Field::new(0, 0x80, 7..8);
const MUTE_LIGHT: Field = Field::new(1, 0x01, 8..9);
const POWER_SAVING: Field = Field::new(1, 0x02, 9..10);
const PLAYER_LIGHTS: Field = Field::new(1, 0x10, 43..44);
const MOTOR_POWER: Field = Field::new(1, 0x40, 36..37);
const AUDIO_CONTROL: Field = Field::new(1, 0x80, 37..38);
const LIGHT_BRIGHTNESS: Field = Field::new(38, 0x01, 42..43);
const LIGHTBAR_FADE: Field = Field::new(38, 0x02, 41..42);

/// The rumble mode that every firmware has. It is one of the two bits of the motors' flag.
const LEGACY_RUMBLE: Flag = Flag { offset: 0, mask: 0x01 };
/// The mode of firmware since 2022. At the same levels it is as strong as an Xbox pad, and half as
/// strong as the legacy mode.
const IMPROVED_RUMBLE: Flag = Flag { offset: 38, mask: 0x04 };
const FIRST_FIRMWARE_WITH_IMPROVED_RUMBLE: u16 = 0x0224;

pub(in crate::reports) static OUTPUT_LAYOUT: OutputLayout = OutputLayout {
    length: OUTPUT_BODY_BYTES,
    motors: Field::new(0, 0x03, 2..4),
    rumble_mode: Some(IMPROVED_RUMBLE),
    lightbar: Field::new(1, 0x04, 44..47),
    triggers: &[Field::new(0, 0x04, 10..21), Field::new(0, 0x08, 21..32)],
    others: &[
        HEADPHONE_VOLUME,
        SPEAKER_VOLUME,
        MICROPHONE_VOLUME,
        AUDIO_ROUTING,
        MUTE_LIGHT,
        POWER_SAVING,
        PLAYER_LIGHTS,
        MOTOR_POWER,
        AUDIO_CONTROL,
        LIGHT_BRIGHTNESS,
        LIGHTBAR_FADE,
    ],
};

/// What an adaptive trigger does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TriggerMode {
    /// It resists with a steady force.
    Resist = 0x01,
    /// It moves freely.
    Off = 0x05,
}

/// The body that puts both triggers in `mode`, with this force over their whole travel.
pub fn adaptive_triggers(mode: TriggerMode, force: u8) -> Vec<u8> {
    const FROM_THE_TOP: u8 = 0;

    let mut body = OUTPUT_LAYOUT.blank();
    for trigger in OUTPUT_LAYOUT.triggers {
        trigger.write(&mut body, &[mode as u8, FROM_THE_TOP, force]);
    }
    body
}

/// The body that turns the speaker on. Until it gets this, a pad plays sound only through its
/// headphone jack.
pub fn route_audio_to_speaker() -> Vec<u8> {
    const VOLUME: u8 = 100;
    const RIGHT_CHANNEL_TO_SPEAKER: u8 = 0x30;

    let mut body = OUTPUT_LAYOUT.blank();
    SPEAKER_VOLUME.write(&mut body, &[VOLUME]);
    AUDIO_ROUTING.write(&mut body, &[RIGHT_CHANNEL_TO_SPEAKER]);
    body
}

/// Whether `body` only fades the lightbar out, as Linux's driver does to each pad that it finds.
pub fn is_lightbar_reset(body: &[u8]) -> bool {
    FLAG_OFFSETS.map(|offset| byte_at(body, offset)) == [0, 0, LIGHTBAR_FADE.flag.mask]
}

/// Whether a trigger whose first byte is `mode` resists or vibrates. 0 was never set.
pub(crate) fn is_trigger_active(mode: u8) -> bool {
    mode != 0 && mode != TriggerMode::Off as u8
}

/// A `firmware` of 0 is unknown. As in SDL, such a pad is taken to be up to date.
pub(crate) fn has_improved_rumble(firmware: u16) -> bool {
    firmware == 0 || firmware >= FIRST_FIRMWARE_WITH_IMPROVED_RUMBLE
}

/// The body that runs the left and right motors as strongly as an Xbox pad's, in the improved mode
/// or the legacy one, and sets the lightbar if there is a `colour`.
pub(crate) fn rumble(levels: [u16; 2], colour: Option<[u8; 3]>, is_improved: bool) -> Vec<u8> {
    if !is_improved {
        // SDL halves the levels in the same way.
        return OUTPUT_LAYOUT.body(Some(levels.map(|level| level.div_ceil(2))), colour);
    }
    let mut body = OUTPUT_LAYOUT.body(Some(levels), colour);
    LEGACY_RUMBLE.clear(&mut body);
    IMPROVED_RUMBLE.set(&mut body);
    body
}

/// Changes a body that asks for the improved mode to the legacy one, at the same strength.
pub(crate) fn select_legacy_rumble(body: &mut [u8]) {
    if !IMPROVED_RUMBLE.is_set(body) {
        return;
    }
    IMPROVED_RUMBLE.clear(body);
    LEGACY_RUMBLE.set(body);
    for level in &mut body[OUTPUT_LAYOUT.motors.bytes.clone()] {
        *level /= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reports::padded_body;

    #[test]
    fn the_speaker_report_sets_the_volume_and_the_routing() {
        assert_eq!(route_audio_to_speaker(), padded_body(47, &[0xa0, 0, 0, 0, 0, 100, 0, 0x30]));
    }

    #[test]
    fn both_triggers_get_the_mode_and_the_force() {
        let mut expected = padded_body(47, &[0x0c]);
        expected[10..13].copy_from_slice(&[1, 0, 200]);
        expected[21..24].copy_from_slice(&[1, 0, 200]);
        assert_eq!(adaptive_triggers(TriggerMode::Resist, 200), expected);
    }

    #[test]
    fn every_field_has_its_flag_in_one_of_the_flag_bytes() {
        let mut fields = OUTPUT_LAYOUT.fields_except_motors();
        assert!(fields.all(|field| FLAG_OFFSETS.contains(&field.flag.offset)));
    }
}
