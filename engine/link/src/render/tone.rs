//! Haptic tones: real ones on a Switch pad's linear actuators, and rumble anywhere else.

use std::time::Duration;

use crate::limits::HD_RUMBLE_INTERVAL;
use crate::reports::switch;

/// One steady tone. The default is silence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tone {
    pub(super) frequency_hz: f32,
    /// From 0 to 1.
    pub(super) amplitude: f32,
}

impl Tone {
    /// Whether it can be felt. If so, its report must be repeated until another tone replaces it.
    pub fn is_sounding(self) -> bool {
        self.amplitude > 0.0
    }

    /// The low- and high-frequency motors, which stand for the two bands of a Switch actuator.
    #[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
    pub(super) fn as_rumble(self) -> [u16; 2] {
        let high_share = switch::band_position(self.frequency_hz);
        let level = |share: f32| (self.amplitude * (share * 2.0).min(1.0) * 65535.0).round() as u16;
        [level(1.0 - high_share), level(high_share)]
    }
}

/// Makes the HID reports that play tones on one Switch pad.
#[derive(Debug, Default)]
pub struct ToneEncoder {
    sequence: u8,
}

impl ToneEncoder {
    /// The wait after each report, whether the next is a repeat or a new tone.
    pub const INTERVAL: Duration = HD_RUMBLE_INTERVAL;

    /// The next report, with its id.
    pub fn encode(&mut self, tone: Tone) -> Vec<u8> {
        self.sequence = self.sequence.wrapping_add(1);
        switch::rumble(self.sequence, tone.frequency_hz, tone.amplitude)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_rumble_a_low_tone_takes_the_heavy_motor_and_a_high_one_the_light() {
        let rumble = |frequency_hz| Tone { frequency_hz, amplitude: 0.5 }.as_rumble();
        assert_eq!([60.0, 1000.0].map(rumble), [[32768, 0], [0, 32768]]);
        assert!(rumble(226.0).iter().all(|&level| level > 32000));
    }
}
