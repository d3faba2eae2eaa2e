//! Haptic tones: real ones on a Switch pad's linear actuators, and rumble anywhere else.

use std::time::Duration;

use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;

use crate::gamepads::hid::Writer;
use crate::gamepads::report::from_fraction;
use crate::gamepads::worker::Worker;

/// A Switch pad falls silent unless it is told again, and drops its link if told too often.
const HD_RUMBLE_INTERVAL: Duration = Duration::from_millis(30);

/// Where the two bands of a Switch actuator resonate. They stand for the two motors of any pad.
const LOW_BAND_HZ: f32 = 160.0;
const HIGH_BAND_HZ: f32 = 320.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tone {
    pub(super) frequency_hz: f32,
    /// From 0 to 1.
    pub(super) amplitude: f32,
}

impl Tone {
    /// The low- and high-frequency motors, which share the octave between the bands.
    pub(super) fn as_rumble(self) -> [u16; 2] {
        let high = self.highness();
        [1.0 - high, high].map(|share| from_fraction(self.amplitude * (share * 2.0).min(1.0)))
    }

    /// 0 up to the low band, and 1 from the high band.
    fn highness(self) -> f32 {
        (self.frequency_hz.clamp(LOW_BAND_HZ, HIGH_BAND_HZ) / LOW_BAND_HZ).log2()
    }

    /// A Switch pad's rumble report, with the same tone on both sides.
    fn hd_rumble_report(self, sequence: u8) -> [u8; 10] {
        let (silent, level) = (0, amplitude_code(self.amplitude));
        let ((low_hz, low), (high_hz, high)) = match (level, self.highness() < 0.5) {
            (0, _) => ((LOW_BAND_HZ, silent), (HIGH_BAND_HZ, silent)),
            (_, true) => ((self.frequency_hz, level), (HIGH_BAND_HZ, silent)),
            (_, false) => ((LOW_BAND_HZ, silent), (self.frequency_hz, level)),
        };
        // Each band has seven bits of pitch and seven of strength.
        let side = pitch_code(high_hz, HIGH_BAND_HZ) << 2
            | high << 9
            | pitch_code(low_hz, LOW_BAND_HZ) << 16
            | low << 23
            | 1 << 30;
        let [a, b, c, d] = side.to_le_bytes();
        [0x10, sequence & 0x0f, a, b, c, d, a, b, c, d]
    }
}

/// 32 steps to the octave, with the band's resonance at 64.
fn pitch_code(frequency_hz: f32, band_hz: f32) -> u32 {
    whole(64.0 + 32.0 * (frequency_hz / band_hz).log2()).clamp(1, 127)
}

/// From 0 to 100, the most that is safe for the actuator. The steps are finer when it is loud.
fn amplitude_code(amplitude: f32) -> u32 {
    let code = match amplitude {
        0.23.. => 32.0 * (amplitude * 8.7).log2(),
        0.1125.. => 16.0 * (amplitude * 17.0).log2(),
        _ => 15.0 + 4.0 * (amplitude / 0.1125).log2(),
    };
    whole(code).min(100)
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
fn whole(value: f32) -> u32 {
    value.round() as u32
}

/// Plays tones on a Switch pad. SDL fixes the pitch, and passes no effect to a pair of Joy-Cons.
pub(super) struct HdRumble(Worker<Tone>);

impl HdRumble {
    /// Gives `None` for any other pad, and for one that cannot be written to.
    pub(super) fn open(info: &DeviceInfo, hid_paths: &[String]) -> Option<Self> {
        if !info.is(Fact::HdRumble) {
            return None;
        }
        let (writer, mut sequence) = (Writer::open(hid_paths)?, 0_u8);
        Some(Self(Worker::start("tones", move |tone: &Tone| {
            sequence = sequence.wrapping_add(1);
            writer.write(&tone.hd_rumble_report(sequence));
            std::thread::sleep(HD_RUMBLE_INTERVAL);
            (tone.amplitude > 0.0).then_some(Duration::ZERO)
        })))
    }

    pub(super) fn play(&self, tone: Tone) {
        self.0.order(tone);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn side(frequency_hz: f32, amplitude: f32) -> [u8; 4] {
        let report = Tone { frequency_hz, amplitude }.hd_rumble_report(0x13);
        assert_eq!((&report[..2], &report[2..6]), (&[0x10, 3][..], &report[6..]));
        report[6..].try_into().unwrap()
    }

    #[test]
    fn a_tone_is_played_on_the_band_that_is_nearer() {
        assert_eq!(side(440.0, 0.0), [0x00, 0x01, 0x40, 0x40]);
        assert_eq!(side(320.0, 1.0), [0x00, 0xc9, 0x40, 0x40]);
        assert_eq!(side(640.0, 0.5), [0x80, 0x89, 0x40, 0x40]);
        assert_eq!(side(80.0, 1.0), [0x00, 0x01, 0x20, 0x72]);
        assert_eq!(side(160.0, 0.1125), [0x00, 0x01, 0xc0, 0x47]);
    }

    #[test]
    fn what_is_out_of_range_stays_within_the_actuator_s_limits() {
        assert_eq!(side(f32::MAX, 9.0), [0xfc, 0xc9, 0x40, 0x40]);
        assert_eq!(side(-1.0, 1.0), [0x00, 0x01, 0x01, 0x72]);
    }

    #[test]
    fn as_rumble_a_low_tone_takes_the_heavy_motor_and_a_high_one_the_light() {
        let rumble = |frequency_hz| Tone { frequency_hz, amplitude: 0.5 }.as_rumble();
        assert_eq!([60.0, 1000.0].map(rumble), [[32768, 0], [0, 32768]]);
        assert!(rumble(226.0).iter().all(|&level| level > 32000));
    }
}
