//! Detects whether someone is playing. Even an untouched pad keeps reporting noise.

use crate::limits::{MOUSE_CREEP_COUNTS, PLAY_AXIS_MOVE, PLAY_TURN_RAD_PER_S};
use crate::wire::BitSet;
use crate::wire::input::InputState;

/// Follows the states of one device.
pub(crate) struct PlayDetector {
    /// States are compared with this, and not with the one before, so that slow movement adds up.
    at_last_play: Controls,
}

impl PlayDetector {
    pub(crate) fn new(untouched: &InputState) -> Self {
        Self { at_last_play: Controls::of(untouched) }
    }

    /// Takes the next state, and returns whether a person has caused it.
    pub(crate) fn observe(&mut self, state: &InputState) -> bool {
        let controls = Controls::of(state);
        let is_play = controls.have_moved_from(&self.at_last_play) || moves_mouse(state);
        if is_play {
            self.at_last_play = controls;
        }
        is_play
    }
}

/// The parts of a state that change only when someone uses the device.
struct Controls {
    digital: DigitalControls,
    axes: [u16; 24],
    sliders: [u16; 8],
    gyro_rad_per_s: [f32; 3],
}

/// The controls that have no noise.
#[derive(PartialEq)]
struct DigitalControls {
    buttons: BitSet<32>,
    hats: [Option<u16>; 4],
    fingers_down: usize,
    analog_keys_down: usize,
    midi_notes: Option<BitSet<16>>,
}

impl Controls {
    fn of(state: &InputState) -> Self {
        let fingers = state.touchpads.iter().flat_map(|touchpad| &touchpad.fingers);
        let digital = DigitalControls {
            buttons: state.buttons,
            hats: state.povs,
            fingers_down: fingers.filter(|finger| finger.down).count(),
            analog_keys_down: state.analog_keys.len(),
            midi_notes: state.midi.as_ref().map(|midi| midi.notes),
        };
        let gyro_rad_per_s = state.gyro.unwrap_or_default();
        Self { digital, axes: state.axes, sliders: state.sliders, gyro_rad_per_s }
    }

    fn have_moved_from(&self, before: &Self) -> bool {
        let moved = |now: &[u16], before: &[u16]| {
            now.iter().zip(before).any(|(now, before)| now.abs_diff(*before) > PLAY_AXIS_MOVE)
        };
        let mut rates = self.gyro_rad_per_s.iter().zip(before.gyro_rad_per_s);
        self.digital != before.digital
            || moved(&self.axes, &before.axes)
            || moved(&self.sliders, &before.sliders)
            || rates.any(|(now, before)| (now - before).abs() > PLAY_TURN_RAD_PER_S)
    }
}

fn moves_mouse(state: &InputState) -> bool {
    state.mouse_wheel != [0; 2]
        || state.mouse_raw.iter().any(|counts| counts.unsigned_abs() > MOUSE_CREEP_COUNTS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::input::{Finger, Touchpad};

    type Change = fn(&mut InputState);

    /// Whether each state of a new pad counts as play. Each is a change to the neutral one.
    fn played<const N: usize>(changes: [Change; N]) -> [bool; N] {
        let mut detector = PlayDetector::new(&InputState::default());
        changes.map(|change| {
            let mut state = InputState::default();
            change(&mut state);
            detector.observe(&state)
        })
    }

    #[test]
    fn noise_drift_and_the_battery_are_not_play() {
        let changes: [Change; _] = [
            |it| (it.gyro, it.accel) = (Some([0.05, -0.1, 0.02]), Some([0.1, 9.7, 0.3])),
            |it| it.axes[..3].copy_from_slice(&[38_000, 29_000, 900]),
            |it| it.battery.percent = Some(40),
            |it| it.mouse_raw = [1, -1],
        ];
        assert_eq!(played(changes), [false; 4]);
    }

    #[test]
    fn each_kind_of_control_is_play_when_it_changes_and_not_while_it_is_held() {
        let changes: [Change; _] = [
            |it| it.buttons.set(3, true),
            |it| it.povs[0] = Some(9000),
            |it| it.axes[5] = 30_000,
            |it| it.sliders[0] = 30_000,
            |it| it.gyro = Some([0.0, -1.0, 0.0]),
            |it| {
                let fingers = [Finger { down: true, ..Finger::default() }].into_iter().collect();
                it.touchpads.push(Touchpad { fingers, ..Touchpad::default() });
            },
        ];
        for change in changes {
            assert_eq!(played([change, change, |_| ()]), [true, false, true]);
        }
    }

    #[test]
    fn slow_steering_adds_up() {
        let changes: [Change; _] = [
            |it| it.axes[0] = 36_000,
            |it| it.axes[0] = 40_000,
            |it| it.axes[0] = 44_000,
            |it| it.axes[0] = 48_000,
        ];
        assert_eq!(played(changes), [false, false, true, false]);
    }

    #[test]
    fn a_mouse_that_keeps_its_speed_is_still_moving() {
        let moving: Change = |it| it.mouse_raw = [0, -5];
        assert_eq!(played([moving, moving, |it| it.mouse_wheel = [120, 0]]), [true; 3]);
    }
}
