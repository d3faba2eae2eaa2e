//! Puts SDL's events, one for each control, back together into the pad's reports.

mod layout;
#[cfg(test)]
mod tests;

use std::mem;

use padlink_link::wire::BitSet;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{Finger, InputState, Touchpad, button, hat};
use sdl3_sys::gamepad::{SDL_GamepadAxis as Axis, SDL_GamepadButton as Button};
use sdl3_sys::power::SDL_PowerState as Power;
use sdl3_sys::sensor::SDL_SensorType as Sensor;

use layout::DPAD;
pub(super) use layout::{AXES, BUTTONS, SENSORS, describe_gamepad};

/// One control's new value, in SDL's terms. A gamepad has raw controls as well as named ones.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    Axis(Axis, i16),
    Button(Button, bool),
    RawAxis(u8, i16),
    RawButton(u8, bool),
    /// A hat, and its bits for up, right, down and left.
    RawHat(u8, u8),
    Touch(Touch),
    /// Whether a thumb is on the left stick, and on the right one.
    StickTouch([bool; 2]),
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

/// One finger slot of one touchpad. The measures are from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Touch {
    pub(super) pad: u8,
    pub(super) finger: u8,
    pub(super) down: bool,
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) pressure: f32,
}

/// The report that is being put together. SDL gives the events of one report one timestamp.
pub(super) struct Reports {
    state: InputState,
    is_gamepad: bool,
    /// The raw buttons of a gamepad that have no named place.
    extra_buttons: BitSet<32>,
    dpad: [bool; 4],
    /// The id of each touchpad's next contact.
    next_contact: Vec<i16>,
    timestamp_ns: u64,
    /// The buttons and sensors that this report has changed. A second change starts a new report.
    spent: Vec<OncePerReport>,
    unsent: bool,
}

/// Something that a report does at most once.
#[derive(PartialEq)]
enum OncePerReport {
    Button(Button),
    RawButton(u8),
    RawHat(u8),
    Contact { pad: u8, finger: u8 },
    Sample(Sensor),
}

impl Reports {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let mut state = InputState::default();
        let is_gamepad = info.has_gamepad_layout();
        if !is_gamepad {
            // PadForge sends 0, and not the centre, for the axes that a joystick lacks.
            state.axes.fill(0);
        }
        for &fingers in &info.touchpad_fingers {
            let mut touchpad = Touchpad::default();
            touchpad.fingers.resize(fingers.into(), Finger::default());
            state.touchpads.push(touchpad);
        }
        let mut extra_buttons = BitSet::default();
        let supported = info.supported_buttons.iter().flatten().map(|&slot| usize::from(slot));
        supported.filter(|&slot| slot >= BUTTONS.len()).for_each(|it| extra_buttons.set(it, true));
        Self {
            next_contact: vec![0; state.touchpads.len()],
            state,
            is_gamepad,
            extra_buttons,
            dpad: [false; 4],
            timestamp_ns: 0,
            spent: Vec::with_capacity(BUTTONS.len()),
            unsent: false,
        }
    }

    pub(super) fn state(&self) -> &InputState {
        &self.state
    }

    /// Adds `change`. If it belongs to a new report, the one before goes to `send` first.
    pub(super) fn add(
        &mut self,
        timestamp_ns: u64,
        change: Change,
        send: impl FnOnce(&InputState),
    ) {
        if !self.has_place_for(change) {
            return;
        }
        // A coarse clock can give two reports one timestamp, and that must not hide a press. A
        // Switch pad puts three samples in each report, and each is a state of its own.
        let once_per_report = self.once_per_report(change);
        let repeats = once_per_report
            .as_ref()
            .is_some_and(|once_per_report| self.spent.contains(once_per_report));
        if timestamp_ns != self.timestamp_ns || repeats {
            self.flush(send);
        }
        self.timestamp_ns = timestamp_ns;
        self.spent.extend(once_per_report);
        self.amend(change);
    }

    /// Makes `change` part of the current report.
    pub(super) fn amend(&mut self, change: Change) {
        if !self.has_place_for(change) {
            return;
        }
        match change {
            Change::Axis(axis, value) => {
                if let Some(index) = AXES.iter().position(|&known| known == axis) {
                    self.state.axes[index] = wire_axis(axis, value);
                }
            }
            Change::Button(button, down) => self.press(button, down),
            Change::RawAxis(index, value) => {
                let place =
                    self.state.axes.iter_mut().chain(&mut self.state.sliders).nth(index.into());
                if place.is_none_or(|it| mem::replace(it, centred(value)) == centred(value)) {
                    return;
                }
            }
            Change::RawButton(index, down) => self.state.buttons.set(index.into(), down),
            Change::RawHat(index, bits) => {
                self.state.povs[usize::from(index)] =
                    hat::from_dpad([1, 2, 4, 8].map(|bit| bits & bit != 0));
            }
            Change::Touch(touch) => self.touch(touch),
            Change::StickTouch(sticks) => {
                let touched = (0..sticks.len()).filter(|&stick| sticks[stick]).collect();
                if mem::replace(&mut self.state.cap_sense, touched) == touched {
                    return;
                }
            }
            Change::Motion { sensor, data, sensor_ns } => self.sample(sensor, data, sensor_ns),
            Change::Battery { power, percent } => {
                self.state.battery.percent = u8::try_from(percent.min(100)).ok();
                self.state.battery.charging = matches!(power, Power::CHARGING | Power::CHARGED);
            }
        }
        self.unsent = true;
    }

    /// Ends the current report, and gives it to `send` unless it is empty.
    pub(super) fn flush(&mut self, send: impl FnOnce(&InputState)) {
        self.spent.clear();
        if mem::take(&mut self.unsent) {
            send(&self.state);
        }
    }

    fn has_place_for(&self, change: Change) -> bool {
        match change {
            Change::RawAxis(index, _) => {
                !self.is_gamepad || (AXES.len()..self.state.axes.len()).contains(&index.into())
            }
            Change::RawButton(index, _) => {
                !self.is_gamepad || self.extra_buttons.contains(index.into())
            }
            Change::RawHat(index, _) => {
                !self.is_gamepad && usize::from(index) < self.state.povs.len()
            }
            Change::Touch(touch) => self.finger(touch).is_some(),
            Change::Motion { sensor, data, .. } => {
                SENSORS.contains(&sensor) && data.iter().all(|value| value.is_finite())
            }
            Change::Axis(..)
            | Change::Button(..)
            | Change::StickTouch(_)
            | Change::Battery { .. } => true,
        }
    }

    fn once_per_report(&self, change: Change) -> Option<OncePerReport> {
        match change {
            Change::Button(button, _) => Some(OncePerReport::Button(button)),
            Change::RawButton(index, _) => Some(OncePerReport::RawButton(index)),
            Change::RawHat(index, _) => Some(OncePerReport::RawHat(index)),
            Change::Touch(touch @ Touch { pad, finger, down, .. }) => {
                (self.finger(touch)?.down != down).then_some(OncePerReport::Contact { pad, finger })
            }
            Change::Motion { sensor, .. } => Some(OncePerReport::Sample(sensor)),
            Change::Axis(..)
            | Change::RawAxis(..)
            | Change::StickTouch(_)
            | Change::Battery { .. } => None,
        }
    }

    fn press(&mut self, button: Button, down: bool) {
        if let Some(slot) = BUTTONS.iter().position(|&known| known == button) {
            self.state.buttons.set(slot, down);
            let pad = slot.checked_sub(button::TOUCHPAD);
            if let Some(touchpad) = pad.and_then(|pad| self.state.touchpads.get_mut(pad)) {
                touchpad.clicked = down;
            }
        } else if let Some(direction) = DPAD.iter().position(|&known| known == button) {
            self.dpad[direction] = down;
            self.state.povs[0] = hat::from_dpad(self.dpad);
        }
    }

    fn finger(&self, touch: Touch) -> Option<&Finger> {
        self.state.touchpads.get(usize::from(touch.pad))?.fingers.get(usize::from(touch.finger))
    }

    fn touch(&mut self, touch: Touch) {
        let pad = usize::from(touch.pad);
        let finger = &mut self.state.touchpads[pad].fingers[usize::from(touch.finger)];
        let next = &mut self.next_contact[pad];
        let new_contact = || mem::replace(next, next.checked_add(1).unwrap_or(0));
        finger.id = touch.down.then(|| finger.id.unwrap_or_else(new_contact));
        finger.down = touch.down;
        [finger.x, finger.y, finger.pressure] =
            [touch.x, touch.y, touch.pressure].map(from_fraction);
    }

    fn sample(&mut self, sensor: Sensor, data: [f32; 3], sensor_ns: u64) {
        let state = &mut self.state;
        match sensor {
            Sensor::GYRO => (state.gyro, state.sensor_us) = (Some(data), Some(sensor_ns / 1000)),
            Sensor::ACCEL => (state.accel, state.sensor_us) = (Some(data), Some(sensor_ns / 1000)),
            // The left Joy-Con has a clock of its own, for which the wire has no place.
            Sensor::GYRO_L => state.gyro_aux = Some(data),
            _ => state.accel_aux = Some(data),
        }
    }
}

/// From 0 to 1, as 16 bits.
#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
pub(super) fn from_fraction(fraction: f32) -> u16 {
    (fraction * 65535.0).round() as u16
}

fn centred(value: i16) -> u16 {
    value.cast_unsigned().wrapping_add(32768)
}

fn wire_axis(axis: Axis, value: i16) -> u16 {
    if !matches!(axis, Axis::LEFT_TRIGGER | Axis::RIGHT_TRIGGER) {
        return centred(value);
    }
    let pulled = u32::try_from(value).unwrap_or(0);
    u16::try_from(pulled * 65535 / 32767).unwrap_or(u16::MAX)
}
