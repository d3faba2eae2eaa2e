//! Puts SDL's events, one for each control, back together into the pad's reports.

use padlink_link::wire::BitSet;
use padlink_link::wire::input::{InputState, hat};
use sdl3_sys::gamepad::{SDL_GamepadAxis as Axis, SDL_GamepadButton as Button};
use sdl3_sys::power::SDL_PowerState as Power;
use sdl3_sys::sensor::SDL_SensorType as Sensor;

/// SDL's axes in the order of the wire.
pub(super) const AXES: [Axis; 6] =
    [Axis::LEFTX, Axis::LEFTY, Axis::LEFT_TRIGGER, Axis::RIGHTX, Axis::RIGHTY, Axis::RIGHT_TRIGGER];

/// SDL's buttons in the order of the wire.
pub(super) const BUTTONS: [Button; 22] = [
    Button::SOUTH,
    Button::EAST,
    Button::WEST,
    Button::NORTH,
    Button::LEFT_SHOULDER,
    Button::RIGHT_SHOULDER,
    Button::BACK,
    Button::START,
    Button::LEFT_STICK,
    Button::RIGHT_STICK,
    Button::GUIDE,
    Button::MISC1,
    Button::RIGHT_PADDLE1,
    Button::LEFT_PADDLE1,
    Button::RIGHT_PADDLE2,
    Button::LEFT_PADDLE2,
    Button::TOUCHPAD,
    Button::MISC2,
    Button::MISC3,
    Button::MISC4,
    Button::MISC5,
    Button::MISC6,
];

pub(super) const SENSORS: [Sensor; 2] = [Sensor::GYRO, Sensor::ACCEL];

const DPAD: [Button; 4] =
    [Button::DPAD_UP, Button::DPAD_RIGHT, Button::DPAD_DOWN, Button::DPAD_LEFT];

/// One control's new value, in SDL's terms.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Axis(Axis, i16),
    Button(Button, bool),
    Battery {
        power: Power,
        percent: i32,
    },
    /// A sample, and its time on the pad's own clock.
    Motion {
        sensor: Sensor,
        data: [f32; 3],
        sensor_ns: u64,
    },
}

/// The report that is being put together. SDL gives the events of one report one timestamp.
#[derive(Default)]
pub(super) struct Reports {
    state: InputState,
    dpad: [bool; 4],
    timestamp_ns: u64,
    /// The buttons that this report has changed, by SDL's numbers.
    toggled: BitSet<4>,
    /// This report has a motion sample already.
    sampled: bool,
    unsent: bool,
}

impl Reports {
    /// Adds `change`. If it belongs to a new report, the one before goes to `send` first.
    pub(super) fn add(
        &mut self,
        timestamp_ns: u64,
        change: Change,
        send: impl FnOnce(&InputState),
    ) {
        let button = match change {
            Change::Button(button, _) => usize::try_from(button.0).ok(),
            _ => None,
        };
        // A coarse clock can give two reports one timestamp, and that must not hide a press.
        let repeats = button.is_some_and(|button| self.toggled.contains(button));
        // A Switch pad puts three samples in each report, and each is a state of its own.
        let next_sample = matches!(change, Change::Motion { sensor_ns, .. }
            if self.sampled && self.state.sensor_us != Some(sensor_ns / 1000));
        if timestamp_ns != self.timestamp_ns || repeats || next_sample {
            self.flush(send);
        }
        self.timestamp_ns = timestamp_ns;
        if let Some(button) = button {
            self.toggled.set(button, true);
        }
        self.amend(change);
    }

    /// Makes `change` part of the current report.
    pub(super) fn amend(&mut self, change: Change) {
        self.unsent = true;
        match change {
            Change::Axis(axis, value) => {
                if let Some(index) = AXES.iter().position(|&known| known == axis) {
                    self.state.axes[index] = wire_axis(axis, value);
                }
            }
            Change::Button(button, down) => {
                if let Some(slot) = BUTTONS.iter().position(|&known| known == button) {
                    self.state.buttons.set(slot, down);
                } else if let Some(direction) = DPAD.iter().position(|&known| known == button) {
                    self.dpad[direction] = down;
                    self.state.povs[0] = hat::from_dpad(self.dpad);
                }
            }
            Change::Motion { sensor, data, sensor_ns } => {
                let is_gyro = sensor == Sensor::GYRO;
                *if is_gyro { &mut self.state.gyro } else { &mut self.state.accel } = Some(data);
                (self.state.sensor_us, self.sampled) = (Some(sensor_ns / 1000), true);
            }
            Change::Battery { power, percent } => {
                self.state.battery.percent = u8::try_from(percent.min(100)).ok();
                self.state.battery.charging = matches!(power, Power::CHARGING | Power::CHARGED);
            }
        }
    }

    /// Ends the current report, and gives it to `send` unless it is empty.
    pub(super) fn flush(&mut self, send: impl FnOnce(&InputState)) {
        if std::mem::take(&mut self.unsent) {
            (self.toggled, self.sampled) = (BitSet::default(), false);
            send(&self.state);
        }
    }
}

fn wire_axis(axis: Axis, value: i16) -> u16 {
    if !matches!(axis, Axis::LEFT_TRIGGER | Axis::RIGHT_TRIGGER) {
        return value.cast_unsigned().wrapping_add(32768);
    }
    let pulled = u32::try_from(value).unwrap_or(0);
    u16::try_from(pulled * 65535 / 32767).unwrap_or(u16::MAX)
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::input::{axis, button};

    use super::*;

    /// What is sent for one pump's timestamped changes.
    fn sent(changes: &[(u64, Change)]) -> Vec<InputState> {
        let (mut reports, mut states) = (Reports::default(), Vec::new());
        for &(timestamp_ns, change) in changes {
            reports.add(timestamp_ns, change, |state| states.push(state.clone()));
        }
        reports.flush(|state| states.push(state.clone()));
        states
    }

    #[test]
    fn a_report_is_sent_whole() {
        let states = sent(&[
            (1, Change::Button(Button::DPAD_UP, true)),
            (1, Change::Button(Button::DPAD_LEFT, true)),
            (1, Change::Button(Button::TOUCHPAD, true)),
            (1, Change::Axis(Axis::RIGHTY, -32768)),
        ]);
        let mut expected = InputState::default();
        expected.povs[0] = Some(hat::UP_LEFT);
        expected.buttons.set(button::TOUCHPAD, true);
        expected.axes[axis::RIGHT_Y] = 0;
        assert_eq!(states, [expected]);
        assert_eq!(sent(&[]), []);
    }

    #[test]
    fn a_tap_within_one_pump_is_a_press_and_a_release() {
        for released_at in [1, 2] {
            let south = |down| Change::Button(Button::SOUTH, down);
            let states = sent(&[(1, south(true)), (released_at, south(false))]);
            let held: Vec<_> = states.iter().map(|it| it.buttons.contains(button::SOUTH)).collect();
            assert_eq!(held, [true, false]);
        }
    }

    #[test]
    fn a_trigger_pull_within_one_pump_is_kept() {
        let trigger = |value| Change::Axis(Axis::LEFT_TRIGGER, value);
        let states = sent(&[(1, trigger(32767)), (2, trigger(0))]);
        let pulls: Vec<_> = states.iter().map(|state| state.axes[axis::LEFT_TRIGGER]).collect();
        assert_eq!(pulls, [65535, 0]);
    }

    #[test]
    fn each_motion_sample_is_one_state_with_the_pad_s_own_time() {
        let sample = |sensor, sensor_ns| (1, Change::Motion { sensor, data: [1.0; 3], sensor_ns });
        let samples = [5_000_000, 10_000_000].map(|ns| SENSORS.map(|sensor| sample(sensor, ns)));
        let states = sent(samples.as_flattened());
        let seen: Vec<_> = states.iter().map(|it| (it.sensor_us, it.gyro.and(it.accel))).collect();
        assert_eq!(seen, [(Some(5000), Some([1.0; 3])), (Some(10_000), Some([1.0; 3]))]);
    }

    #[test]
    fn axes_are_scaled_as_padforge_scales_them() {
        assert_eq!([-32768, 0, 32767].map(|it| wire_axis(Axis::LEFTX, it)), [0, 32768, 65535]);
        let pulls = [-1, 0, 16384, 32767].map(|it| wire_axis(Axis::RIGHT_TRIGGER, it));
        assert_eq!(pulls, [0, 0, 32768, 65535]);
    }

    #[test]
    fn every_sdl_button_has_one_place() {
        let mut numbers: Vec<_> = BUTTONS.iter().chain(&DPAD).map(|button| button.0).collect();
        numbers.sort_unstable();
        assert_eq!(numbers, (0..Button::COUNT.0).collect::<Vec<_>>());
    }

    #[test]
    fn the_battery_is_known_or_not() {
        let battery = |power, percent| {
            let battery = sent(&[(1, Change::Battery { power, percent })])[0].battery;
            (battery.percent, battery.charging)
        };
        assert_eq!(battery(Power::ON_BATTERY, 35), (Some(35), false));
        assert_eq!(battery(Power::CHARGED, 100), (Some(100), true));
        assert_eq!(battery(Power::UNKNOWN, -1), (None, false));
    }
}
