//! Detects whether someone is playing. Even an untouched pad keeps reporting sensor noise.
//!
//! This is on the input path. It runs after the state has been sent, does not allocate, and only
//! sets a flag that is polled.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::BitSet;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

/// An eighth of an axis's whole range. A worn stick drifts less: XInput's dead zone is this size.
const AXIS_NOISE: u16 = 8192;
/// About 30 degrees a second. Aiming is faster, and a table that is bumped is slower.
const GYRO_NOISE_RAD_PER_S: f32 = 0.5;
/// An optical mouse at rest can creep by a count at a time.
const MOUSE_NOISE_COUNTS: u32 = 1;

/// Whether anyone has been playing with this computer's devices.
#[derive(Clone, Default)]
pub(in crate::daemon) struct Activity(Arc<AtomicBool>);

impl Activity {
    /// Wraps `hub`, so that input which passes through it counts as activity.
    pub(in crate::daemon) fn wrap<H: DeviceHub>(&self, hub: H) -> impl DeviceHub + use<H> {
        ActivityHub { hub, activity: self.clone(), at_last_play: Mutex::default() }
    }

    /// Whether anyone has played since the last call.
    pub(super) fn take_played(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

struct ActivityHub<H> {
    hub: H,
    activity: Activity,
    /// States are compared with this, and not with the one before, so that slow movement adds up.
    at_last_play: Mutex<BTreeMap<DeviceKey, Controls>>,
}

impl<H: DeviceHub> DeviceHub for ActivityHub<H> {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let key = self.hub.plug(info, actuator)?;
        self.at_last_play.lock().insert(key, Controls::of(&InputState::default()));
        Ok(key)
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.hub.input(device, state);
        let mut at_last_play = self.at_last_play.lock();
        let Some(before) = at_last_play.get_mut(&device) else { return };
        let controls = Controls::of(state);
        if controls.have_moved_from(before) || moves_mouse(state) {
            *before = controls;
            self.activity.0.store(true, Ordering::Relaxed);
        }
    }

    fn unplug(&self, device: DeviceKey) {
        self.hub.unplug(device);
        self.at_last_play.lock().remove(&device);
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
            now.iter().zip(before).any(|(now, before)| now.abs_diff(*before) > AXIS_NOISE)
        };
        let mut rates = self.gyro_rad_per_s.iter().zip(before.gyro_rad_per_s);
        self.digital != before.digital
            || moved(&self.axes, &before.axes)
            || moved(&self.sliders, &before.sliders)
            || rates.any(|(now, before)| (now - before).abs() > GYRO_NOISE_RAD_PER_S)
    }
}

fn moves_mouse(state: &InputState) -> bool {
    state.mouse_wheel != [0; 2]
        || state.mouse_raw.iter().any(|counts| counts.unsigned_abs() > MOUSE_NOISE_COUNTS)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const PAD: DeviceKey = DeviceKey(1);

    struct NoNode;

    impl DeviceHub for NoNode {
        fn plug(&self, _: DeviceInfo, _: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
            Ok(PAD)
        }

        fn input(&self, _: DeviceKey, _: &InputState) {}

        fn unplug(&self, _: DeviceKey) {}
    }

    impl Actuator for NoNode {
        fn apply(&mut self, _: &padlink_link::wire::output::Effect) {}
    }

    /// Whether each state of a new pad counts as play.
    fn played<const N: usize>(states: [Value; N]) -> [bool; N] {
        let activity = Activity::default();
        let hub = activity.wrap(NoNode);
        hub.plug(DeviceInfo::default(), Box::new(NoNode)).unwrap();
        states.map(|state| {
            let state = serde_json::from_value(state).unwrap();
            assert_eq!(allocation_counter::measure(|| hub.input(PAD, &state)).count_total, 0);
            activity.take_played()
        })
    }

    #[test]
    fn noise_drift_and_the_battery_are_not_play() {
        let states = [
            json!({"gyro": [0.05, -0.1, 0.02], "accel": [0.1, 9.7, 0.3]}),
            json!({"axes": {"0": 38000, "1": 29000}}),
            json!({"axes": {"0": 28000, "2": 900}}),
            json!({"battery": {"percent": 40, "charging": true}}),
            json!({"mouse_raw": [1, -1]}),
        ];
        assert_eq!(played(states), [false; 5]);
    }

    #[test]
    fn each_kind_of_control_is_play_when_it_changes_and_not_while_it_is_held() {
        for state in [
            json!({"buttons": [3]}),
            json!({"povs": {"0": 9000}}),
            json!({"axes": {"5": 30000}}),
            json!({"sliders": {"0": 30000}}),
            json!({"gyro": [0, -1.0, 0]}),
            json!({"touchpads": [{"fingers": [{"down": true}]}]}),
        ] {
            let states = [state.clone(), state.clone(), json!({})];
            assert_eq!(played(states), [true, false, true], "{state}");
        }
    }

    #[test]
    fn slow_steering_adds_up() {
        let states = [36000, 40000, 44000, 48000].map(|value| json!({"axes": {"0": value}}));
        assert_eq!(played(states), [false, false, true, false]);
    }

    #[test]
    fn a_mouse_that_keeps_its_speed_is_still_moving() {
        let moving = json!({"mouse_raw": [0, -5]});
        let scrolling = json!({"mouse_wheel": [120, 0]});
        assert_eq!(played([moving.clone(), moving, scrolling]), [true; 3]);
    }
}
