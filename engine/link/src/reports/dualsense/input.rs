//! The input report: sticks, buttons, motion, touches and battery.

use crate::reports::QueuedReport;
use crate::reports::sony_common::{
    FINGER_UP, button_word, is_touchpad_clicked, sensor_bytes, touch_coordinate, touch_point,
};
use crate::reports::units::{GRAVITY_M_S2, put, to_8_bits};
use crate::wire::input::{Battery, Finger, InputState, axis, button};

/// The length of the input report over USB, with its id.
pub const INPUT_REPORT_BYTES: usize = 64;
/// The gyro's scale, which the pad's calibration must state.
pub const COUNTS_PER_DEGREE_PER_S: i16 = 16;
/// The accelerometer's scale, which the pad's calibration must state.
pub const COUNTS_PER_G: i16 = 8192;

const REPORT_ID: u8 = 0x01;

/// Where each field begins.
mod offset {
    pub(super) const AXES: usize = 1;
    pub(super) const COUNTER: usize = 7;
    pub(super) const BUTTONS: usize = 8;
    pub(super) const SPECIAL_BUTTONS: usize = 10;
    pub(super) const SEQUENCE: usize = 12;
    pub(super) const GYRO: usize = 16;
    pub(super) const ACCEL: usize = 22;
    pub(super) const SENSOR_TIME: usize = 28;
    pub(super) const FINGERS: usize = 33;
    pub(super) const BATTERY: usize = 53;
    pub(super) const CONNECTION: usize = 54;
}

const AXIS_ORDER: [usize; 6] = [
    axis::LEFT_X,
    axis::LEFT_Y,
    axis::RIGHT_X,
    axis::RIGHT_Y,
    axis::LEFT_TRIGGER,
    axis::RIGHT_TRIGGER,
];

// The bits of the byte at `SPECIAL_BUTTONS`, each with its button on the wire.
const TOUCHPAD_CLICK: u8 = 0x02;
const GUIDE_AND_MUTE: [(usize, u8); 2] = [(button::GUIDE, 0x01), (button::MISC1, 0x04)];
/// An Edge has two paddles. SDL takes its two function buttons for a second pair.
const PADDLES: [(usize, u8); 4] = [
    (button::LEFT_PADDLE2, 0x10),
    (button::RIGHT_PADDLE2, 0x20),
    (button::LEFT_PADDLE1, 0x40),
    (button::RIGHT_PADDLE1, 0x80),
];

const TICKS_PER_US: u64 = 3;
/// A real pad plays a light show as it connects by Bluetooth, and SDL holds back a game's colours
/// until the pad's clock has passed this. Ours has no show, so its clock starts here.
const LIGHT_SHOW_US: u64 = 3_400_000;

// What SDL divides touch positions by.
const TOUCHPAD_WIDTH: u32 = 1920;
const TOUCHPAD_HEIGHT: u32 = 1070;

const CHARGING: u8 = 0x10;
const CHARGED: u8 = 0x2a;
const ON_USB: u8 = 0x08;

/// Makes the input reports of one virtual DualSense. It never allocates.
#[derive(Debug)]
pub struct InputEncoder {
    /// The latest state, without the counters and the time.
    report: [u8; INPUT_REPORT_BYTES],
    sequence: u32,
    paddles: &'static [(usize, u8)],
    clock_start_us: u64,
}

impl InputEncoder {
    /// A DualSense on USB, at rest.
    pub fn standard() -> Self {
        let mut encoder = Self { report: [0; _], sequence: 0, paddles: &[], clock_start_us: 0 };
        encoder.report[0] = REPORT_ID;
        encoder.report[offset::BATTERY] = CHARGED;
        encoder.report[offset::CONNECTION] = ON_USB;
        encoder.set_state(&InputState::default());
        encoder
    }

    /// A DualSense Edge on USB, at rest.
    pub fn edge() -> Self {
        Self { paddles: &PADDLES, ..Self::standard() }
    }

    /// The same pad with no cable. The reports still need Bluetooth's header and checksum.
    #[must_use]
    pub fn over_bluetooth(mut self) -> Self {
        self.report[offset::CONNECTION] = 0;
        self.clock_start_us = LIGHT_SHOW_US;
        self
    }

    /// Whether the report has a place for the wire's button at `index`.
    pub fn has_button(&self, index: usize) -> bool {
        let is_paddle = self.paddles.iter().any(|&(paddle, _)| paddle == index);
        index <= button::MISC1 || index == button::TOUCHPAD || is_paddle
    }

    /// Sets what the following reports say.
    pub fn set_state(&mut self, state: &InputState) {
        self.report[offset::SPECIAL_BUTTONS] = self.special_buttons(state);
        let report = &mut self.report;
        put(report, offset::AXES, &AXIS_ORDER.map(|index| to_8_bits(state.axes[index])));
        put(report, offset::BUTTONS, &button_word(state).to_le_bytes());

        let degrees_per_s = state.gyro.unwrap_or_default().map(f32::to_degrees);
        put(report, offset::GYRO, counts(degrees_per_s, COUNTS_PER_DEGREE_PER_S).as_flattened());
        // With no sensor, the pad lies on a table. Zero would be free fall.
        let accel_g =
            state.accel.map_or([0.0, 1.0, 0.0], |accel| accel.map(|it| it / GRAVITY_M_S2));
        put(report, offset::ACCEL, counts(accel_g, COUNTS_PER_G).as_flattened());

        let fingers = state.touchpads.first().map_or(&[][..], |touchpad| &touchpad.fingers);
        let points = [0, 1].map(|index| finger_point(fingers.get(usize::from(index)), index));
        put(report, offset::FINGERS, points.as_flattened());

        // A source that has gone silent is shown as neutral, which says nothing of its battery.
        if let Some(battery) = battery_byte(state.battery) {
            report[offset::BATTERY] = battery;
        }
    }

    /// The report to send at `time_us` on the sensors' clock. Without `with_touch`, nothing touches
    /// or clicks the touchpad.
    pub fn next_report(&mut self, time_us: u64, with_touch: bool) -> [u8; INPUT_REPORT_BYTES] {
        self.sequence = self.sequence.wrapping_add(1);
        let mut report = self.report;
        report[offset::COUNTER] = self.counter();
        put(&mut report, offset::SEQUENCE, &self.sequence.to_le_bytes());
        let ticks = time_us.wrapping_add(self.clock_start_us).wrapping_mul(TICKS_PER_US);
        put(&mut report, offset::SENSOR_TIME, &ticks.to_le_bytes()[..4]);
        if !with_touch {
            put(&mut report, offset::FINGERS, [finger_point(None, 0); 2].as_flattened());
            report[offset::SPECIAL_BUTTONS] &= !TOUCHPAD_CLICK;
        }
        report
    }

    /// The number of the latest report. It wraps.
    pub fn counter(&self) -> u8 {
        self.sequence.to_le_bytes()[0]
    }

    fn special_buttons(&self, state: &InputState) -> u8 {
        let click = if is_touchpad_clicked(state) { TOUCHPAD_CLICK } else { 0 };
        let buttons = GUIDE_AND_MUTE.iter().chain(self.paddles);
        let held = buttons.filter(|(index, _)| state.buttons.contains(*index));
        held.fold(click, |byte, (_, bit)| byte | bit)
    }
}

/// An input report in its USB form.
impl QueuedReport for [u8; INPUT_REPORT_BYTES] {
    /// A trigger counts as a button that is down whenever it is pulled at all, and so does a finger.
    fn has_same_buttons(&self, other: &Self) -> bool {
        let switches = |report: &Self| {
            let pulled = [4, 5].map(|trigger| report[offset::AXES + trigger] > 0);
            let contacts = [0, 4].map(|finger| report[offset::FINGERS + finger]);
            (pulled, contacts)
        };
        let buttons = offset::BUTTONS..=offset::SPECIAL_BUTTONS;
        self[buttons.clone()] == other[buttons] && switches(self) == switches(other)
    }
}

fn counts(reading: [f32; 3], counts_per_unit: i16) -> [[u8; 2]; 3] {
    reading.map(|value| sensor_bytes(value * f32::from(counts_per_unit)))
}

/// A finger with no id of its own is known by its `index`.
fn finger_point(finger: Option<&Finger>, index: u8) -> [u8; 4] {
    let Some(finger) = finger else { return touch_point(FINGER_UP, 0, 0) };
    let id = finger.id.map_or(index, |id| id.to_le_bytes()[0] & !FINGER_UP);
    let x = touch_coordinate(finger.x, TOUCHPAD_WIDTH).min(TOUCHPAD_WIDTH - 1);
    let y = touch_coordinate(finger.y, TOUCHPAD_HEIGHT);
    touch_point(if finger.down { id } else { id | FINGER_UP }, x, y)
}

/// The low four bits are the charge in tenths, and the high four say whether it is charging.
fn battery_byte(battery: Battery) -> Option<u8> {
    Some(match (battery.percent?.min(100), battery.charging) {
        (100, true) => CHARGED,
        (percent, true) => CHARGING | (percent / 10),
        (percent, false) => percent / 10,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::input::{Touchpad, hat};

    fn encoder_of(edit: impl FnOnce(&mut InputState)) -> InputEncoder {
        let mut encoder = InputEncoder::standard();
        let mut state = InputState::default();
        edit(&mut state);
        encoder.set_state(&state);
        encoder
    }

    fn bytes_of(edit: impl FnOnce(&mut InputState)) -> [u8; INPUT_REPORT_BYTES] {
        encoder_of(edit).next_report(0, true)
    }

    #[test]
    fn a_neutral_pad_lies_flat_and_counts_its_reports() {
        let mut encoder = InputEncoder::standard();
        encoder.next_report(0, true);
        let expected = "01 80808080 0000 02 08000000 02000000 000000000000 000000200000 b80b0000 00 \
                        80000000 80000000 000000000000000000000000 2a 08 000000000000000000";
        assert_eq!(hex::encode(encoder.next_report(1000, true)), expected.replace(' ', ""));
    }

    #[test]
    fn each_button_has_its_bit() {
        let bits = [5, 6, 4, 7, 8, 9, 12, 13, 14, 15, 16, 18].into_iter().enumerate();
        for (index, bit) in bits.chain([(button::TOUCHPAD, 17)]) {
            let bytes = bytes_of(|state| state.buttons.set(index, true));
            assert_eq!(bytes[8..12], (8_u32 | 1 << bit).to_le_bytes(), "button {index}");
        }
    }

    #[test]
    fn only_an_edge_has_bits_for_paddles() {
        for (paddle, bit) in [(12, 0x80), (13, 0x40), (14, 0x20), (15, 0x10)] {
            let mut state = InputState::default();
            state.buttons.set(paddle, true);
            for (mut encoder, byte) in [(InputEncoder::edge(), bit), (InputEncoder::standard(), 0)]
            {
                encoder.set_state(&state);
                assert_eq!(encoder.next_report(0, true)[10], byte, "button {paddle}");
            }
        }
    }

    #[test]
    fn on_bluetooth_it_has_no_cable_and_is_past_its_light_show() {
        let bytes = InputEncoder::standard().over_bluetooth().next_report(0, true);
        assert_eq!((&bytes[28..32], bytes[54]), (&10_200_000_u32.to_le_bytes()[..], 0));
    }

    #[test]
    fn axes_come_back_as_the_bytes_that_they_were() {
        let bytes = bytes_of(|state| {
            state.axes[..6].copy_from_slice(&[0, 65535, 257, 127 * 257, 200 * 257, 128]);
            state.povs[0] = Some(hat::UP_LEFT);
        });
        assert_eq!(bytes[1..10], [0, 255, 127, 200, 1, 0, 1, 7, 0x04]);
    }

    #[test]
    fn motion_is_in_the_calibration_s_units_and_saturates() {
        let bytes = bytes_of(|state| {
            state.gyro = Some([90_f32.to_radians(), -1_f32.to_radians(), 1e9]);
            state.accel = Some([-GRAVITY_M_S2, GRAVITY_M_S2 / 2.0, -1e9]);
        });
        let expected = [1440, -16, 32767, -8192, 4096, -32768].map(i16::to_le_bytes);
        assert_eq!(&bytes[16..28], expected.as_flattened());
    }

    #[test]
    fn touches_and_the_click_are_sent_only_when_that_is_safe() {
        let mut encoder = encoder_of(|state| {
            let finger = Finger { down: true, id: Some(0x185), x: 65535, y: 32768, pressure: 0 };
            let fingers = [finger, Finger::default()].into_iter().collect();
            state.touchpads.push(Touchpad { clicked: true, fingers });
        });
        let bytes = encoder.next_report(0, true);
        assert_eq!((bytes[10], hex::encode(&bytes[33..41])), (0x02, "057f772181000000".into()));
        assert_eq!(
            encoder.next_report(0, false)[16..],
            InputEncoder::standard().next_report(0, true)[16..]
        );
        assert_eq!(encoder.next_report(0, false)[10], 0);
    }

    #[test]
    fn the_battery_is_in_tenths_and_outlasts_a_neutral_state() {
        for (percent, charging, byte) in [(75, false, 0x07), (5, true, 0x10), (100, true, 0x2a)] {
            let mut encoder = encoder_of(|state| {
                state.battery = Battery { percent: Some(percent), charging };
            });
            encoder.set_state(&InputState::default());
            assert_eq!(encoder.next_report(0, true)[53], byte);
        }
    }
}
