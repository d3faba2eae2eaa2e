//! A wired DualShock 4's input report, and its output report for motors and lightbar.

use padlink_link::wire::input::{Battery, Finger, InputState, axis, button, hat};
use padlink_link::wire::output::Effect;

use super::bits;
use crate::GRAVITY_M_S2;
use crate::scale::to_8_bits;

/// Input report 1, without its id.
pub(super) type Report = [u8; 63];

/// Where each field begins.
mod at {
    pub(super) const STICKS: usize = 0;
    pub(super) const BUTTONS: usize = 4;
    /// The PS button and the touchpad's click, under a count of the reports.
    pub(super) const SPECIAL: usize = 6;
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
const TOUCHPAD_LAST_POINT: [u32; 2] = [1919, 941];
const FINGER_UP: u8 = 0x80;
const DPAD_CENTRED: u16 = 8;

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

/// The counters that run from one report to the next.
#[derive(Default)]
pub(super) struct Encoder {
    reports: u8,
    touches: u8,
    contacts: [Option<Contact>; 2],
}

/// One touch, from down to up.
#[derive(Clone, Copy)]
struct Contact {
    source_id: Option<i16>,
    number: u8,
}

impl Encoder {
    pub(super) fn report(&mut self, state: &InputState, now_us: u64) -> Report {
        let mut report = [0; _];
        let mut put = |at: usize, bytes: &[u8]| report[at..][..bytes.len()].copy_from_slice(bytes);
        let narrowed = |index: usize| to_8_bits(state.axes[index]);
        let triggers = [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(narrowed);
        let touchpad = state.touchpads.first();
        let clicked = touchpad.is_some_and(|touchpad| touchpad.clicked)
            || state.buttons.contains(button::TOUCHPAD) && !state.own_button_16;
        let guide = state.buttons.contains(button::GUIDE);
        // The clock ticks every 16/3 µs, and wraps.
        let ticks = state.sensor_us.unwrap_or(now_us).wrapping_mul(3) / 16;
        let degrees_per_s = state.gyro.unwrap_or_default().map(f32::to_degrees);
        let accel_g = state.accel.unwrap_or(LYING_FLAT).map(|m_per_s2| m_per_s2 / GRAVITY_M_S2);

        put(at::STICKS, &[axis::LEFT_X, axis::LEFT_Y, axis::RIGHT_X, axis::RIGHT_Y].map(narrowed));
        put(at::BUTTONS, &buttons(state, triggers).to_le_bytes());
        put(at::SPECIAL, &[self.reports << 2 | u8::from(clicked) << 1 | u8::from(guide)]);
        put(at::TRIGGERS, &triggers);
        put(at::SENSOR_TIME, &ticks.to_le_bytes()[..2]);
        put(at::GYRO, GYRO.counts(degrees_per_s).as_flattened());
        put(at::ACCEL, ACCEL.counts(accel_g).as_flattened());
        put(at::BATTERY, &[battery(state.battery)]);
        put(at::TOUCH_SAMPLES, &[1, self.reports]);
        for (index, at) in at::FINGERS.into_iter().enumerate() {
            let finger = touchpad.and_then(|touchpad| touchpad.fingers.get(index));
            put(at, &self.finger(index, finger.filter(|finger| finger.down)));
        }
        at::EARLIER_FINGERS.into_iter().for_each(|at| put(at, &[FINGER_UP]));
        self.reports = self.reports.wrapping_add(1);
        report
    }

    /// The touch's number, and then 12 bits each of X and Y.
    fn finger(&mut self, index: usize, finger: Option<&Finger>) -> [u8; 4] {
        let earlier = self.contacts[index].take();
        let Some(finger) = finger else { return [FINGER_UP, 0, 0, 0] };
        let contact = earlier.filter(|it| it.source_id == finger.id).unwrap_or_else(|| {
            self.touches = (self.touches + 1) % FINGER_UP;
            Contact { source_id: finger.id, number: self.touches }
        });
        self.contacts[index] = Some(contact);
        let scale = |position, last| (u32::from(position) * last + 32767) / 65535;
        let (x, y) =
            (scale(finger.x, TOUCHPAD_LAST_POINT[0]), scale(finger.y, TOUCHPAD_LAST_POINT[1]));
        (u32::from(contact.number) | x << 8 | y << 20).to_le_bytes()
    }
}

/// The buttons, and which touches are down.
pub(super) fn switches(report: &Report) -> impl Eq {
    let buttons = [report[at::BUTTONS], report[at::BUTTONS + 1], report[at::SPECIAL] & 0b11];
    (buttons, at::FINGERS.map(|at| report[at]))
}

fn buttons(state: &InputState, triggers: [u8; 2]) -> u16 {
    let held = |button| state.buttons.contains(button);
    let direction = hat::from_dpad(hat::to_dpad(state.povs[0]));
    let dpad = direction.map_or(DPAD_CENTRED, |angle| angle / hat::UP_RIGHT);
    dpad | bits([
        false,
        false,
        false,
        false,
        held(button::WEST),
        held(button::SOUTH),
        held(button::EAST),
        held(button::NORTH),
        held(button::LEFT_SHOULDER),
        held(button::RIGHT_SHOULDER),
        triggers[0] > 0,
        triggers[1] > 0,
        held(button::BACK),
        held(button::START),
        held(button::LEFT_STICK),
        held(button::RIGHT_STICK),
    ])
}

impl Calibration {
    #[expect(clippy::cast_possible_truncation, reason = "it saturates, as a real sensor does")]
    fn counts(&self, reading: [f32; 3]) -> [[u8; 2]; 3] {
        std::array::from_fn(|axis| {
            let counts = reading[axis] * self.counts_per_unit[axis] + self.counts_at_zero[axis];
            (counts.round() as i16).to_le_bytes()
        })
    }
}

/// The charge in tenths, under a flag for the cable.
fn battery(battery: Battery) -> u8 {
    const CABLE: u8 = 0x10;
    const CHARGED: u8 = 11;
    match (battery.percent, battery.charging) {
        (None, _) | (Some(100..), true) => CABLE | CHARGED,
        (Some(percent), true) => CABLE | (percent / 10),
        (Some(percent), false) => percent.min(100) / 10,
    }
}

/// Turns what games write to one pad into effects.
#[derive(Default)]
pub(super) struct Output {
    has_been_lit: bool,
}

impl Output {
    /// The driver reports black for a game that only rumbles. That must not put the light out.
    pub(super) fn effect(&mut self, large_motor: u8, small_motor: u8, colour: [u8; 3]) -> Effect {
        const SETS_MOTORS: u8 = 0x01;
        const SETS_LIGHTBAR: u8 = 0x02;
        self.has_been_lit |= colour != [0; 3];
        let mut body = vec![0; 31];
        body[0] = if self.has_been_lit { SETS_MOTORS | SETS_LIGHTBAR } else { SETS_MOTORS };
        body[3..5].copy_from_slice(&[small_motor, large_motor]);
        body[5..8].copy_from_slice(&colour);
        Effect::SonyEffect(body)
    }
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::input::Touchpad;

    use super::*;

    fn first_report(change: impl FnOnce(&mut InputState)) -> Report {
        let mut state = InputState::default();
        change(&mut state);
        Encoder::default().report(&state, 0)
    }

    fn touching(id: i16, x: u16, y: u16) -> InputState {
        let (mut state, mut touchpad, mut finger): (InputState, Touchpad, Finger) =
            Default::default();
        (finger.down, finger.id, finger.x, finger.y) = (true, Some(id), x, y);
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
    fn a_game_that_applies_the_drivers_calibration_reads_the_true_motion() {
        // The driver's feature report 2. The pairs are each axis's counts at either end of a test.
        let gyro_bias = [1.0, 0.0, 0.0];
        let gyro_ends = [(8839.0, -8837.0), (8882.0, -8889.0), (8893.0, -8893.0)];
        let gyro_test_degrees_per_s = 540.0;
        let accel_ends = [(7807.0, -8402.0), (8032.0, -8116.0), (7482.0, -8506.0)];

        let (degrees_per_s, accel_g) = ([300.0, -700.0, 1500.0_f32], [0.0, 1.0, -2.0]);
        let report = first_report(|state| {
            state.gyro = Some(degrees_per_s.map(f32::to_radians));
            state.accel = Some(accel_g.map(|g| g * GRAVITY_M_S2));
        });
        let word = |at: usize| f32::from(i16::from_le_bytes([report[at], report[at + 1]]));
        for axis in 0..3 {
            let (plus, minus) = gyro_ends[axis];
            let counts = word(at::GYRO + 2 * axis) - gyro_bias[axis];
            let turn = counts * 2.0 * gyro_test_degrees_per_s / (plus - minus);
            assert!((turn - degrees_per_s[axis]).abs() < 0.1, "{turn} degrees a second");

            let (plus, minus) = accel_ends[axis];
            let g = (word(at::ACCEL + 2 * axis) - (plus + minus) / 2.0) * 2.0 / (plus - minus);
            assert!((g - accel_g[axis]).abs() < 0.001, "{g} g");
        }
    }

    #[test]
    fn a_touch_keeps_its_number_until_the_next_begins() {
        let mut encoder = Encoder::default();
        let states = [
            touching(7, 0, 0),
            touching(7, 65535, 65535),
            touching(8, 0, 0),
            InputState::default(),
        ];
        let fingers = states.map(|state| hex::encode(&encoder.report(&state, 0)[34..42]));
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
                (state.battery.percent, state.battery.charging) = (Some(percent), charging);
            });
            assert_eq!(report[29], byte, "{percent}%");
        }
    }

    #[test]
    fn the_lightbar_is_left_alone_until_a_game_lights_it() {
        let body = |start: [u8; 8]| Effect::SonyEffect([&start[..], &[0; 23]].concat());
        let mut output = Output::default();
        assert_eq!(output.effect(200, 100, [0; 3]), body([1, 0, 0, 100, 200, 0, 0, 0]));
        assert_eq!(output.effect(0, 0, [1, 2, 3]), body([3, 0, 0, 0, 0, 1, 2, 3]));
        assert_eq!(output.effect(0, 0, [0; 3]), body([3, 0, 0, 0, 0, 0, 0, 0]));
    }
}
