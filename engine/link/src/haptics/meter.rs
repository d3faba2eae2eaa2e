//! Turns the actuators' sound into rumble, for a device that cannot play it.

use padlink_core::Instant;

use super::{actuator_samples, frames};
use crate::limits::{HAPTICS_LAPSE, HAPTICS_NOISE_FLOOR, HAPTICS_WINDOW_FRAMES};

/// The RMS of the loudest sine wave, which runs a motor at full strength.
const FULL_RMS: u64 = 23_170;

/// Measures the RMS of each actuator's channel, one window at a time.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    /// The sums of the squares of the samples so far in this window.
    energy: [u64; 2],
    frame_count: u64,
    /// For the left and right motors, from the last whole window.
    levels: [u16; 2],
    last_push_at: Instant,
}

impl Meter {
    /// Takes more sound. Returns whether the levels have changed.
    pub(crate) fn push(&mut self, now: Instant, pcm: &[u8]) -> bool {
        let before = self.levels;
        self.end_if_lapsed(now);
        self.last_push_at = now;
        for samples in frames(pcm).iter().map(actuator_samples) {
            // The first window starts with the sound, so that a short click is not split in two.
            if samples == [0, 0] && self.frame_count == 0 && self.levels == [0, 0] {
                continue;
            }
            for (energy, sample) in self.energy.iter_mut().zip(samples) {
                *energy += u64::from(sample.unsigned_abs()).pow(2);
            }
            self.frame_count += 1;
            if self.frame_count == HAPTICS_WINDOW_FRAMES {
                self.levels = std::mem::take(&mut self.energy).map(motor_level);
                self.frame_count = 0;
            }
        }
        self.levels != before
    }

    /// Ends the rumble if the game has stopped playing in the middle of a sound.
    pub(crate) fn end_if_lapsed(&mut self, now: Instant) {
        if now >= self.last_push_at + HAPTICS_LAPSE {
            *self = Self::default();
        }
    }

    pub(crate) fn levels(&self) -> [u16; 2] {
        self.levels
    }

    pub(crate) fn deadline(&self) -> Instant {
        if self.levels == [0, 0] { Instant::NEVER } else { self.last_push_at + HAPTICS_LAPSE }
    }
}

/// The level for a window of this energy. It has the 256 steps that motors have, so that a steady
/// sound is not sent as a stream of changes that nobody could feel.
fn motor_level(energy: u64) -> u16 {
    let rms = (energy / HAPTICS_WINDOW_FRAMES).isqrt();
    if rms < HAPTICS_NOISE_FLOOR {
        return 0;
    }
    let step = (rms * 255 + FULL_RMS / 2) / FULL_RMS;
    u16::try_from(step * 257).unwrap_or(u16::MAX)
}

#[cfg(test)]
mod tests {
    use super::super::steady;
    use super::*;
    use crate::pacing::at_ms;

    fn levels_for(samples: [i16; 4]) -> [u16; 2] {
        let mut meter = Meter::default();
        meter.push(at_ms(0), &steady(samples, 960));
        meter.levels()
    }

    #[test]
    fn each_actuator_drives_its_own_motor_and_the_speaker_drives_none() {
        assert_eq!(levels_for([0, 0, 11_585, 0]), [128 * 257, 0]);
        assert_eq!(levels_for([0, 0, 0, i16::MIN]), [0, u16::MAX]);
        assert_eq!(levels_for([i16::MAX, i16::MAX, 0, 0]), [0, 0]);
    }

    #[test]
    fn noise_is_not_felt() {
        assert_eq!(levels_for([0, 0, 327, -328]), [0, 4 * 257]);
    }

    #[test]
    fn the_end_of_an_old_sound_is_not_added_to_a_new_one() {
        let mut meter = Meter::default();
        meter.push(at_ms(0), &steady([0, 0, i16::MAX, 0], 900));
        assert!(!meter.push(at_ms(1000), &steady([0, 0, 1, 0], 960)));
    }
}
