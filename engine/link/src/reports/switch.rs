//! The output reports of a Switch pad: HD rumble and player lights.
//!
//! Each of its two actuators plays a low band and a high band at once, each with its own pitch.

/// Where the low band resonates.
pub(crate) const LOW_BAND_HZ: f32 = 160.0;
/// Where the high band resonates.
pub(crate) const HIGH_BAND_HZ: f32 = 320.0;

const SUBCOMMAND_REPORT_ID: u8 = 0x01;
const RUMBLE_REPORT_ID: u8 = 0x10;
const SET_PLAYER_LIGHTS: u8 = 0x30;
/// Over Bluetooth, a subcommand must be padded to this length.
const SUBCOMMAND_REPORT_BYTES: usize = 49;

/// The lights that a Switch shows for players 1 to 8.
const PLAYER_LIGHTS: [u8; 8] = [0x1, 0x3, 0x7, 0xf, 0x9, 0x5, 0xd, 0x6];

/// Plays one tone on both actuators. `amplitude` is from 0 to 1, and `sequence` counts reports.
pub(crate) fn rumble(sequence: u8, frequency_hz: f32, amplitude: f32) -> Vec<u8> {
    let actuator = actuator_bytes(frequency_hz, amplitude);
    [&[RUMBLE_REPORT_ID, sequence & 0x0f][..], &actuator, &actuator].concat()
}

/// Shows a player's number, from 1. 0 turns the lights off.
pub(crate) fn player_lights(number: u8) -> Vec<u8> {
    let index = usize::from(number).checked_sub(1);
    let lights = index.map_or(0, |index| PLAYER_LIGHTS[index % PLAYER_LIGHTS.len()]);
    // Every subcommand comes after a sequence number and the state of both actuators.
    let silence = actuator_bytes(LOW_BAND_HZ, 0.0);
    let mut report =
        [&[SUBCOMMAND_REPORT_ID, 0][..], &silence, &silence, &[SET_PLAYER_LIGHTS, lights]].concat();
    report.resize(SUBCOMMAND_REPORT_BYTES, 0);
    report
}

/// Where a pitch lies between the bands: 0 up to the low one, and 1 from the high one.
pub(crate) fn band_position(frequency_hz: f32) -> f32 {
    (frequency_hz.clamp(LOW_BAND_HZ, HIGH_BAND_HZ) / LOW_BAND_HZ).log2()
}

/// One band's seven bits of pitch and seven of amplitude.
#[derive(Clone, Copy)]
struct Band {
    pitch: u32,
    amplitude: u32,
}

/// Puts the tone on the nearer band, and leaves the other silent.
fn actuator_bytes(frequency_hz: f32, amplitude: f32) -> [u8; 4] {
    const RESONANCE: u32 = 64;
    const SILENT: Band = Band { pitch: RESONANCE, amplitude: 0 };
    const STEPS_PER_OCTAVE: f32 = 32.0;

    let amplitude = amplitude_code(amplitude);
    let tone = |resonance_hz: f32| {
        let steps = STEPS_PER_OCTAVE * (frequency_hz / resonance_hz).log2();
        Band { pitch: round(RESONANCE as f32 + steps).clamp(1, 127), amplitude }
    };
    let [low, high] = if amplitude == 0 {
        [SILENT, SILENT]
    } else if band_position(frequency_hz) < 0.5 {
        [tone(LOW_BAND_HZ), SILENT]
    } else {
        [SILENT, tone(HIGH_BAND_HZ)]
    };
    let high_bits = high.pitch << 2 | high.amplitude << 9;
    let low_bits = low.pitch << 16 | low.amplitude << 23;
    (high_bits | low_bits | 1 << 30).to_le_bytes()
}

/// From 0 to 100, the most that is safe for the actuator. The steps are finer when it is loud.
fn amplitude_code(amplitude: f32) -> u32 {
    let code = match amplitude {
        0.23.. => 32.0 * (amplitude * 8.7).log2(),
        0.1125.. => 16.0 * (amplitude * 17.0).log2(),
        _ => 15.0 + 4.0 * (amplitude / 0.1125).log2(),
    };
    round(code).min(100)
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
fn round(value: f32) -> u32 {
    value.round() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn actuator(frequency_hz: f32, amplitude: f32) -> [u8; 4] {
        let report = rumble(0x13, frequency_hz, amplitude);
        assert_eq!(report[..2], [0x10, 3]);
        assert_eq!(report[2..6], report[6..]);
        report[6..].try_into().unwrap()
    }

    #[test]
    fn a_tone_is_played_on_the_band_that_is_nearer() {
        assert_eq!(actuator(440.0, 0.0), [0x00, 0x01, 0x40, 0x40]);
        assert_eq!(actuator(320.0, 1.0), [0x00, 0xc9, 0x40, 0x40]);
        assert_eq!(actuator(640.0, 0.5), [0x80, 0x89, 0x40, 0x40]);
        assert_eq!(actuator(80.0, 1.0), [0x00, 0x01, 0x20, 0x72]);
        assert_eq!(actuator(160.0, 0.1125), [0x00, 0x01, 0xc0, 0x47]);
    }

    #[test]
    fn what_is_out_of_range_stays_within_the_actuator_s_limits() {
        assert_eq!(actuator(f32::MAX, 9.0), [0xfc, 0xc9, 0x40, 0x40]);
        assert_eq!(actuator(-1.0, 1.0), [0x00, 0x01, 0x01, 0x72]);
    }

    #[test]
    fn the_player_lights_follow_two_silent_actuators() {
        let report = player_lights(2);
        assert_eq!(report[..12], [0x01, 0, 0, 1, 0x40, 0x40, 0, 1, 0x40, 0x40, 0x30, 0x03]);
        assert_eq!(report[12..], [0; 37]);
    }
}
