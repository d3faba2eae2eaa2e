//! The input report: sticks, buttons, motion, touches and battery.

use crate::reports::queue::QueuedReport;
use crate::reports::sony_common::{
    FINGER_UP, button_word, is_touchpad_clicked, sensor_bytes, touch_coordinate, touch_point,
};
use crate::reports::units::{GRAVITY_M_S2, put, to_8_bits};
use crate::wire::input::{Battery, Finger, InputState, axis, button};

const BODY_BYTES: usize = 63;

/// Where each field begins in the body.
mod offset {
    pub(super) const STICKS: usize = 0;
    pub(super) const BUTTONS: usize = 4;
    /// The low two bits are the PS button and the touchpad's click. The rest count the reports.
    pub(super) const SPECIAL_BUTTONS: usize = 6;
    pub(super) const TRIGGERS: usize = 7;
    pub(super) const SENSOR_TIME: usize = 9;
    pub(super) const GYRO: usize = 12;
    pub(super) const ACCEL: usize = 18;
    pub(super) const BATTERY: usize = 29;
    pub(super) const TOUCH_SAMPLES: usize = 32;
    pub(super) const FINGERS: [usize; 2] = [34, 38];
    /// The fingers of two earlier samples, which are never sent.
    pub(super) const EARLIER_FINGERS: [usize; 4] = [43, 47, 52, 56];
}

const LYING_FLAT: [f32; 3] = [0.0, GRAVITY_M_S2, 0.0];
const TOUCHPAD_MAX_X: u32 = 1919;
const TOUCHPAD_MAX_Y: u32 = 941;

/// ViGEmBus gives games the calibration of one real pad, and they correct every reading by it. So
/// our readings must have that pad's errors.
struct Calibration {
    counts_per_unit: [f32; 3],
    counts_at_zero: [f32; 3],
}

/// Its unit is a degree a second.
const GYRO: Calibration =
    Calibration { counts_per_unit: [16.367, 16.455, 16.469], counts_at_zero: [1.0, 0.0, 0.0] };
/// Its unit is 1 g.
const ACCEL: Calibration = Calibration {
    counts_per_unit: [8104.5, 8074.0, 7994.0],
    counts_at_zero: [-297.0, -42.0, -512.0],
};

/// One input report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputReport([u8; BODY_BYTES]);

/// Makes the input reports of one virtual DualShock 4, with the sensor calibration that ViGEmBus
/// states. It never allocates.
#[derive(Debug, Default)]
pub struct InputEncoder {
    report_count: u8,
    touch_count: u8,
    touches: [Option<Touch>; 2],
}

/// One finger's contact with the touchpad, from down to up.
#[derive(Clone, Copy, Debug)]
struct Touch {
    /// Its id on the wire.
    source_id: Option<i16>,
    /// Its id in reports.
    number: u8,
}

impl InputReport {
    /// The body of report 1.
    pub fn to_bytes(self) -> [u8; BODY_BYTES] {
        self.0
    }
}

impl QueuedReport for InputReport {
    fn has_same_buttons(&self, other: &Self) -> bool {
        let same = |offset: usize, mask: u8| self.0[offset] & mask == other.0[offset] & mask;
        same(offset::BUTTONS, 0xff)
            && same(offset::BUTTONS + 1, 0xff)
            && same(offset::SPECIAL_BUTTONS, 0b11)
            && offset::FINGERS.into_iter().all(|touch_id| same(touch_id, 0xff))
    }
}

impl InputEncoder {
    /// The next report. `now_us` stands in for the sensors' clock if `state` has none.
    pub fn encode(&mut self, state: &InputState, now_us: u64) -> InputReport {
        let mut body = [0; BODY_BYTES];
        let narrowed = |index: usize| to_8_bits(state.axes[index]);
        let sticks = [axis::LEFT_X, axis::LEFT_Y, axis::RIGHT_X, axis::RIGHT_Y];
        put(&mut body, offset::STICKS, &sticks.map(narrowed));
        put(&mut body, offset::TRIGGERS, &[axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(narrowed));

        put(&mut body, offset::BUTTONS, &button_word(state).to_le_bytes());
        let guide = u8::from(state.buttons.contains(button::GUIDE));
        let click = u8::from(is_touchpad_clicked(state));
        body[offset::SPECIAL_BUTTONS] = self.report_count << 2 | click << 1 | guide;

        // The clock ticks every 16/3 µs, and wraps.
        let ticks = state.sensor_us.unwrap_or(now_us).wrapping_mul(3) / 16;
        put(&mut body, offset::SENSOR_TIME, &ticks.to_le_bytes()[..2]);
        let degrees_per_s = state.gyro.unwrap_or_default().map(f32::to_degrees);
        put(&mut body, offset::GYRO, GYRO.counts(degrees_per_s).as_flattened());
        let accel_g = state.accel.unwrap_or(LYING_FLAT).map(|m_per_s2| m_per_s2 / GRAVITY_M_S2);
        put(&mut body, offset::ACCEL, ACCEL.counts(accel_g).as_flattened());

        body[offset::BATTERY] = battery_byte(state.battery);

        put(&mut body, offset::TOUCH_SAMPLES, &[1, self.report_count]);
        let fingers = state.touchpads.first().map_or(&[][..], |touchpad| &touchpad.fingers);
        for (index, offset) in offset::FINGERS.into_iter().enumerate() {
            let finger = fingers.get(index).filter(|finger| finger.down);
            put(&mut body, offset, &self.finger_point(index, finger));
        }
        for offset in offset::EARLIER_FINGERS {
            body[offset] = FINGER_UP;
        }

        self.report_count = self.report_count.wrapping_add(1);
        InputReport(body)
    }

    fn finger_point(&mut self, index: usize, finger: Option<&Finger>) -> [u8; 4] {
        let earlier = self.touches[index].take();
        let Some(finger) = finger else { return touch_point(FINGER_UP, 0, 0) };
        let touch = earlier.filter(|touch| touch.source_id == finger.id).unwrap_or_else(|| {
            self.touch_count = (self.touch_count + 1) % FINGER_UP;
            Touch { source_id: finger.id, number: self.touch_count }
        });
        self.touches[index] = Some(touch);
        let x = touch_coordinate(finger.x, TOUCHPAD_MAX_X);
        let y = touch_coordinate(finger.y, TOUCHPAD_MAX_Y);
        touch_point(touch.number, x, y)
    }
}

impl Calibration {
    fn counts(&self, reading: [f32; 3]) -> [[u8; 2]; 3] {
        std::array::from_fn(|axis| {
            sensor_bytes(reading[axis] * self.counts_per_unit[axis] + self.counts_at_zero[axis])
        })
    }
}

/// The low four bits are the charge in tenths, and the next says that the cable is in.
fn battery_byte(battery: Battery) -> u8 {
    const CABLE: u8 = 0x10;
    const CHARGED: u8 = 11;
    match (battery.percent, battery.charging) {
        (None, _) | (Some(100..), true) => CABLE | CHARGED,
        (Some(percent), true) => CABLE | (percent / 10),
        (Some(percent), false) => percent.min(100) / 10,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::input::{Touchpad, hat};

    fn first_report(change: impl FnOnce(&mut InputState)) -> [u8; 63] {
        let mut state = InputState::default();
        change(&mut state);
        InputEncoder::default().encode(&state, 0).to_bytes()
    }

    fn touching(id: i16, x: u16, y: u16) -> InputState {
        let finger = Finger { down: true, id: Some(id), x, y, pressure: 0 };
        let mut state = InputState::default();
        let mut touchpad = Touchpad::default();
        touchpad.fingers.extend([Finger::default(), finger]);
        state.touchpads.push(touchpad);
        state
    }

    #[test]
    fn neutral_is_a_charged_pad_that_lies_flat_and_untouched() {
        let expected = "80808080 080000 0000 0000 00 010000000000 d7fe601f00fe 0000000000 1b 0000 \
                        01 008000000080000000 008000000080000000 008000000080000000 000000";
        assert_eq!(hex::encode(first_report(|_| {})), expected.replace(' ', ""));
    }

    #[test]
    fn each_control_has_its_place() {
        let buttons =
            [0x28, 0x48, 0x18, 0x88, 0x108, 0x208, 0x1008, 0x2008, 0x4008, 0x8008, 0x1_0008];
        for (button, word) in buttons.into_iter().enumerate().chain([(button::TOUCHPAD, 0x2_0008)])
        {
            let report = first_report(|state| state.buttons.set(button, true));
            assert_eq!(report[4..7], u32::to_le_bytes(word)[..3], "button {button}");
        }
        let report = first_report(|state| {
            state.axes[..6].copy_from_slice(&[0, 0x1111, 0, 0x3333, 0xffff, 0x0101]);
            state.povs[0] = Some(hat::DOWN_LEFT);
        });
        assert_eq!(hex::encode(&report[..9]), "001133ff0508000001");
    }

    #[test]
    fn motion_is_in_the_sensors_units_and_saturates() {
        let report = first_report(|state| {
            state.sensor_us = Some(4000);
            state.gyro = Some([1_f32.to_radians(), -100_f32.to_radians(), 1000.0]);
            state.accel = Some([-GRAVITY_M_S2, f32::NAN, GRAVITY_M_S2 / 2.0]);
        });
        let word = |at: usize| i16::from_le_bytes([report[at], report[at + 1]]);
        assert_eq!([9, 12, 14, 16, 18, 20, 22].map(word), [750, 17, -1646, 32767, -8402, 0, 3485]);
    }

    #[test]
    fn a_game_that_applies_the_driver_s_calibration_reads_the_true_motion() {
        // The driver's feature report 2. The pairs are each axis's counts at either end of a test.
        let gyro_bias = [1.0, 0.0, 0.0];
        let gyro_ends = [(8839.0, -8837.0), (8882.0, -8889.0), (8893.0, -8893.0)];
        let gyro_test_degrees_per_s = 540.0;
        let accel_ends = [(7807.0, -8402.0), (8032.0, -8116.0), (7482.0, -8506.0)];

        let degrees_per_s = [300.0, -700.0, 1500.0_f32];
        let accel_g = [0.0, 1.0, -2.0];
        let report = first_report(|state| {
            state.gyro = Some(degrees_per_s.map(f32::to_radians));
            state.accel = Some(accel_g.map(|g| g * GRAVITY_M_S2));
        });
        let word = |at: usize| f32::from(i16::from_le_bytes([report[at], report[at + 1]]));
        for axis in 0..3 {
            let (plus, minus) = gyro_ends[axis];
            let counts = word(offset::GYRO + 2 * axis) - gyro_bias[axis];
            let turn = counts * 2.0 * gyro_test_degrees_per_s / (plus - minus);
            assert!((turn - degrees_per_s[axis]).abs() < 0.1, "{turn} degrees a second");

            let (plus, minus) = accel_ends[axis];
            let g = (word(offset::ACCEL + 2 * axis) - (plus + minus) / 2.0) * 2.0 / (plus - minus);
            assert!((g - accel_g[axis]).abs() < 0.001, "{g} g");
        }
    }

    #[test]
    fn a_touch_keeps_its_number_until_the_next_begins() {
        let mut encoder = InputEncoder::default();
        let states = [
            touching(7, 0, 0),
            touching(7, 65535, 65535),
            touching(8, 0, 0),
            InputState::default(),
        ];
        let fingers =
            states.map(|state| hex::encode(&encoder.encode(&state, 0).to_bytes()[34..42]));
        assert_eq!(
            fingers,
            ["8000000001000000", "80000000017fd73a", "8000000002000000", "8000000080000000"]
        );
    }

    #[test]
    fn the_battery_gives_its_charge_and_cable() {
        for (percent, charging, byte) in
            [(55, false, 0x05), (55, true, 0x15), (100, true, 0x1b), (255, false, 0x0a)]
        {
            let report = first_report(|state| {
                state.battery = Battery { percent: Some(percent), charging };
            });
            assert_eq!(report[29], byte, "{percent}%");
        }
    }
}
