//! A DualSense's input and output reports, in their wired form. Bluetooth wraps the same bodies.

use padlink_link::wire::input::{Battery, Finger, InputState, axis, button, hat};

use super::bluetooth;
use super::model::{Bus, Model};
use crate::GRAVITY_M_S2;
use crate::scale::to_8_bits;

pub(super) const INPUT_BYTES: usize = 64;
pub(super) const OUTPUT_BODY_BYTES: usize = 47;
pub(super) const COUNTS_PER_DEGREE_PER_S: i16 = 16;
pub(super) const COUNTS_PER_G: i16 = 8192;

const INPUT_ID: u8 = 0x01;
const OUTPUT_ID: u8 = 0x02;

// Offsets in the input report.
const AXES: usize = 1;
pub(super) const COUNTER: usize = 7;
const BUTTONS: usize = 8;
const SEQUENCE: usize = 12;
const GYRO: usize = 16;
const ACCEL: usize = 22;
const SENSOR_TIME: usize = 28;
const FINGERS: usize = 33;
const BATTERY: usize = 53;
const CONNECTION: usize = 54;

const AXIS_ORDER: [usize; 6] = [
    axis::LEFT_X,
    axis::LEFT_Y,
    axis::RIGHT_X,
    axis::RIGHT_Y,
    axis::LEFT_TRIGGER,
    axis::RIGHT_TRIGGER,
];

// Bits of the word at `BUTTONS`. The model has the rest.
const TRIGGER_BITS: [(usize, u32); 2] = [(axis::LEFT_TRIGGER, 10), (axis::RIGHT_TRIGGER, 11)];
const CLICK_BIT: u32 = 17;
const DPAD_CENTERED: u16 = 8;

const TICKS_PER_US: u64 = 3;
/// A real pad plays a light show as it connects by Bluetooth, and SDL holds back a game's colours
/// until the pad's clock has passed this. Ours has no show, so its clock starts here.
const LIGHT_SHOW_US: u64 = 3_400_000;

/// What SDL divides positions by.
const TOUCHPAD_SIZE: [u32; 2] = [1920, 1070];
const LIFTED: u8 = 0x80;

const CHARGING: u8 = 0x10;
const CHARGED: u8 = 0x2a;
const ON_USB: u8 = 0x08;

/// The pad's latest input report.
pub(super) struct Report {
    bytes: [u8; INPUT_BYTES],
    sequence: u32,
    model: Model,
    clock_start_us: u64,
}

impl Report {
    /// A pad at rest.
    pub(super) fn new(model: Model, bus: Bus) -> Self {
        let (connection, clock_start_us) = match bus {
            Bus::Usb => (ON_USB, 0),
            Bus::Bluetooth => (0, LIGHT_SHOW_US),
        };
        let mut report = Self { bytes: [0; _], sequence: 0, model, clock_start_us };
        report.bytes[0] = INPUT_ID;
        (report.bytes[BATTERY], report.bytes[CONNECTION]) = (CHARGED, connection);
        report.set(&InputState::default());
        report
    }

    pub(super) fn set(&mut self, state: &InputState) {
        let bytes = &mut self.bytes;
        put(bytes, AXES, &AXIS_ORDER.map(|index| to_8_bits(state.axes[index])));
        put(bytes, BUTTONS, &buttons(self.model, state).to_le_bytes());

        let gyro = state.gyro.unwrap_or_default().map(f32::to_degrees);
        put(bytes, GYRO, counts(gyro, COUNTS_PER_DEGREE_PER_S).as_flattened());
        // With no sensor, the pad lies on a table. Zero would be free fall.
        let accel = state.accel.map_or([0.0, 1.0, 0.0], |accel| accel.map(|it| it / GRAVITY_M_S2));
        put(bytes, ACCEL, counts(accel, COUNTS_PER_G).as_flattened());

        let fingers = state.touchpads.first().map_or(&[][..], |pad| &pad.fingers);
        let contacts = [0, 1].map(|slot| contact(fingers.get(usize::from(slot)), slot));
        put(bytes, FINGERS, contacts.as_flattened());
        // A pad that has gone silent is neutral, which says nothing of its battery.
        bytes[BATTERY] = battery(state.battery).unwrap_or(bytes[BATTERY]);
    }

    /// The report to send now. Without `with_touch`, nothing touches or clicks the touchpad.
    pub(super) fn next(&mut self, time_us: u64, with_touch: bool) -> [u8; INPUT_BYTES] {
        self.sequence = self.sequence.wrapping_add(1);
        let (mut bytes, sequence) = (self.bytes, self.sequence.to_le_bytes());
        bytes[COUNTER] = sequence[0];
        put(&mut bytes, SEQUENCE, &sequence);
        let ticks = time_us.wrapping_add(self.clock_start_us).wrapping_mul(TICKS_PER_US);
        put(&mut bytes, SENSOR_TIME, &ticks.to_le_bytes()[..4]);
        if !with_touch {
            put(&mut bytes, FINGERS, [contact(None, 0); 2].as_flattened());
            bytes[BUTTONS + CLICK_BIT as usize / 8] &= !(1 << (CLICK_BIT % 8));
        }
        bytes
    }
}

/// The body of an output report, if it is one for the real pad. The kernel's are padded.
pub(super) fn effect_body(bus: Bus, report: &[u8]) -> Option<Vec<u8>> {
    let body = match bus {
        Bus::Usb => report.strip_prefix(&[OUTPUT_ID]).filter(|body| !body.is_empty()),
        Bus::Bluetooth => bluetooth::output_body(report),
    };
    let mut body = body?.to_vec();
    body.resize(OUTPUT_BODY_BYTES, 0);
    // The driver greets a pad by fading its lightbar out, as the owner's driver has already done.
    let is_greeting = [body[0], body[1], body[38]] == [0, 0, 0x02];
    (!is_greeting).then_some(body)
}

fn put(bytes: &mut [u8], at: usize, field: &[u8]) {
    bytes[at..][..field.len()].copy_from_slice(field);
}

fn buttons(model: Model, state: &InputState) -> u32 {
    let direction = hat::from_dpad(hat::to_dpad(state.povs[0]));
    let dpad = direction.map_or(DPAD_CENTERED, |angle| angle / hat::UP_RIGHT);
    let clicked = state.touchpads.first().is_some_and(|pad| pad.clicked)
        || state.buttons.contains(button::TOUCHPAD) && !state.own_button_16;
    let held = model.button_bits().map(|(index, bit)| (state.buttons.contains(index), bit));
    let pulled = TRIGGER_BITS.map(|(index, bit)| (to_8_bits(state.axes[index]) > 0, bit));
    let bits = held.chain(pulled).chain([(clicked, CLICK_BIT)]);
    bits.fold(dpad.into(), |word, (is_set, bit)| word | u32::from(is_set) << bit)
}

#[expect(clippy::cast_possible_truncation, reason = "it saturates, as a real sensor does")]
fn counts(values: [f32; 3], per_unit: i16) -> [[u8; 2]; 3] {
    values.map(|value| ((value * f32::from(per_unit)).round() as i16).to_le_bytes())
}

/// Seven bits that tell one touch from the next, and 12 bits each of X and Y.
fn contact(finger: Option<&Finger>, slot: u8) -> [u8; 4] {
    let Some(finger) = finger else { return [LIFTED, 0, 0, 0] };
    let id = finger.id.map_or(slot, |id| id.to_le_bytes()[0] & !LIFTED);
    let scale = |position: u16, size: u32| (u32::from(position) * size + 0x7fff) / 0xffff;
    let [width, height] = TOUCHPAD_SIZE;
    let (x, y) = (scale(finger.x, width).min(width - 1), scale(finger.y, height));
    (u32::from(if finger.down { id } else { id | LIFTED }) | x << 8 | y << 20).to_le_bytes()
}

/// The charge in tenths, under what it is doing.
fn battery(battery: Battery) -> Option<u8> {
    Some(match (battery.percent?.min(100), battery.charging) {
        (100, true) => CHARGED,
        (percent, true) => CHARGING | (percent / 10),
        (percent, false) => percent / 10,
    })
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::input::Touchpad;

    use super::*;

    fn wired() -> Report {
        Report::new(Model::Standard, Bus::Usb)
    }

    fn report_of(edit: impl FnOnce(&mut InputState)) -> Report {
        let (mut report, mut state) = (wired(), InputState::default());
        edit(&mut state);
        report.set(&state);
        report
    }

    fn bytes_of(edit: impl FnOnce(&mut InputState)) -> [u8; INPUT_BYTES] {
        report_of(edit).next(0, true)
    }

    #[test]
    fn a_neutral_pad_lies_flat_and_counts_its_reports() {
        let mut report = wired();
        report.next(0, true);
        let expected = "01 80808080 0000 02 08000000 02000000 000000000000 000000200000 b80b0000 00 \
                        80000000 80000000 000000000000000000000000 2a 08 000000000000000000";
        assert_eq!(hex::encode(report.next(1000, true)), expected.replace(' ', ""));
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
            for (model, byte) in [(Model::Edge, bit), (Model::Standard, 0)] {
                let mut report = Report::new(model, Bus::Usb);
                report.set(&state);
                assert_eq!(report.next(0, true)[10], byte, "{model:?}, button {paddle}");
            }
        }
    }

    #[test]
    fn on_bluetooth_it_has_no_cable_and_is_past_its_light_show() {
        let bytes = Report::new(Model::Standard, Bus::Bluetooth).next(0, true);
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
    fn motion_is_in_the_calibrations_units_and_saturates() {
        let bytes = bytes_of(|state| {
            state.gyro = Some([90_f32.to_radians(), -1_f32.to_radians(), 1e9]);
            state.accel = Some([-GRAVITY_M_S2, GRAVITY_M_S2 / 2.0, -1e9]);
        });
        let expected = [1440, -16, 32767, -8192, 4096, -32768].map(i16::to_le_bytes);
        assert_eq!(&bytes[16..28], expected.as_flattened());
    }

    #[test]
    fn touches_and_the_click_are_sent_only_when_that_is_safe() {
        let mut report = report_of(|state| {
            let (mut pad, mut finger) = (Touchpad::default(), Finger::default());
            (finger.down, finger.id, finger.x, finger.y) = (true, Some(0x185), 65535, 32768);
            (pad.clicked, pad.fingers) = (true, [finger, Finger::default()].into_iter().collect());
            state.touchpads.push(pad);
        });
        let bytes = report.next(0, true);
        assert_eq!((bytes[10], hex::encode(&bytes[33..41])), (0x02, "057f772181000000".into()));
        assert_eq!(report.next(0, false)[16..], wired().next(0, true)[16..]);
        assert_eq!(report.next(0, false)[10], 0);
    }

    #[test]
    fn the_battery_is_in_tenths_and_outlasts_a_neutral_state() {
        for (percent, charging, byte) in [(75, false, 0x07), (5, true, 0x10), (100, true, 0x2a)] {
            let mut report = report_of(|state| {
                (state.battery.percent, state.battery.charging) = (Some(percent), charging);
            });
            report.set(&InputState::default());
            assert_eq!(report.next(0, true)[53], byte);
        }
    }

    #[test]
    fn an_output_report_of_any_length_becomes_47_bytes() {
        let effect_body = |report: &[u8]| effect_body(Bus::Usb, report);
        let mut report = [7; 63];
        report[0] = 2;
        assert_eq!(effect_body(&report), Some(vec![7; 47]));
        assert_eq!(effect_body(&[2, 0]), Some(vec![0; 47]));
        assert_eq!([&[][..], &[2], &[0x31, 1]].map(effect_body), [None, None, None]);

        let mut greeting = [0; 63];
        (greeting[0], greeting[39], greeting[42]) = (2, 2, 2);
        assert_eq!(effect_body(&greeting), None);
    }
}
