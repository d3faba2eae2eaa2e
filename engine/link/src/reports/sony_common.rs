//! What the reports of a DualSense and a DualShock 4 have in common.
//!
//! An output report is a set of fields, each with a flag. The pad applies only the fields whose
//! flags are set, and leaves the rest as they were.

use std::ops::Range;

use super::units::{from_8_bits, pack_bits, put, to_8_bits};
use crate::wire::input::{InputState, axis, button, hat};

/// One or more bits in a byte of an output report.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flag {
    pub(super) offset: usize,
    pub(super) mask: u8,
}

/// Some bytes of an output report, and the flag that makes the pad apply them.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) flag: Flag,
    pub(crate) bytes: Range<usize>,
}

/// Where the body of one model's output report keeps each field.
pub(crate) struct OutputLayout {
    pub(crate) length: usize,
    /// The right (high-frequency) motor, then the left.
    pub(crate) motors: Field,
    /// Chooses between a DualSense's two rumble modes. It goes with the motors.
    pub(crate) rumble_mode: Option<Flag>,
    /// Red, green and blue.
    pub(crate) lightbar: Field,
    /// The adaptive triggers. The first byte of each is its mode.
    pub(crate) triggers: &'static [Field],
    pub(crate) others: &'static [Field],
}

impl Flag {
    /// Whether any of its bits is set. A byte that `body` is too short for counts as zero.
    pub(crate) fn is_set(self, body: &[u8]) -> bool {
        byte_at(body, self.offset) & self.mask != 0
    }

    pub(crate) fn set(self, body: &mut [u8]) {
        body[self.offset] |= self.mask;
    }

    pub(super) fn clear(self, body: &mut [u8]) {
        body[self.offset] &= !self.mask;
    }

    fn copy(self, from: &[u8], to: &mut [u8]) {
        self.clear(to);
        to[self.offset] |= byte_at(from, self.offset) & self.mask;
    }
}

impl Field {
    pub(super) const fn new(flag_offset: usize, flag_mask: u8, bytes: Range<usize>) -> Self {
        Self { flag: Flag { offset: flag_offset, mask: flag_mask }, bytes }
    }

    /// Sets its flag, and its first bytes to `value`.
    pub(crate) fn write(&self, body: &mut [u8], value: &[u8]) {
        self.flag.set(body);
        put(body, self.bytes.start, value);
    }

    /// Copies its bytes and its flag from one body to another.
    pub(crate) fn copy(&self, from: &[u8], to: &mut [u8]) {
        self.flag.copy(from, to);
        for offset in self.bytes.clone() {
            to[offset] = byte_at(from, offset);
        }
    }
}

impl OutputLayout {
    /// The body that sets the left and right motors, the lightbar's colour, or both.
    pub(super) fn body(&self, motors: Option<[u16; 2]>, lightbar: Option<[u8; 3]>) -> Vec<u8> {
        let mut body = self.blank();
        if let Some([left, right]) = motors {
            // Rounding up keeps a faint rumble from becoming a stop.
            let narrow = |level: u16| level.div_ceil(257).to_le_bytes()[0];
            self.motors.write(&mut body, &[right, left].map(narrow));
        }
        if let Some(colour) = lightbar {
            self.lightbar.write(&mut body, &colour);
        }
        body
    }

    /// A body that sets nothing yet.
    pub(crate) fn blank(&self) -> Vec<u8> {
        vec![0; self.length]
    }

    pub(crate) fn fields_except_motors(&self) -> impl Iterator<Item = &Field> {
        self.triggers.iter().chain(self.others).chain([&self.lightbar])
    }

    /// Whether `body` starts, changes or stops the motors.
    fn sets_motors(&self, body: &[u8]) -> bool {
        // SDL stops the motors with a report that has no flags at all.
        let has_no_flags = byte_at(body, 0) == 0 && byte_at(body, 1) == 0;
        self.motors.flag.is_set(body) || self.runs_motors(body) || has_no_flags
    }

    /// Whether either motor's level is above zero.
    pub(crate) fn runs_motors(&self, body: &[u8]) -> bool {
        self.motors.bytes.clone().any(|offset| byte_at(body, offset) != 0)
    }

    /// The levels of the left and right motors in 16 bits, if `body` sets them.
    pub(crate) fn motor_levels(&self, body: &[u8]) -> Option<[u16; 2]> {
        let is_set = self.sets_motors(body) || self.rumble_mode.is_some_and(|it| it.is_set(body));
        match body.get(self.motors.bytes.clone()) {
            Some(&[right, left]) if is_set => Some([left, right].map(from_8_bits)),
            _ => None,
        }
    }

    /// Copies each field that `body` sets into `sum`, so that `sum` has the effect of both.
    pub(crate) fn merge(&self, body: &[u8], sum: &mut [u8]) {
        for field in self.fields_except_motors().filter(|field| field.flag.is_set(body)) {
            field.copy(body, sum);
        }
        if self.sets_motors(body) {
            self.copy_motors(body, sum);
            // Among other fields' flags, a stop with no flag of its own would read as no change.
            if !self.runs_motors(body) {
                self.motors.flag.set(sum);
            }
        }
    }

    /// Copies the motors' levels and mode from one body to another.
    pub(crate) fn copy_motors(&self, from: &[u8], to: &mut [u8]) {
        self.motors.copy(from, to);
        if let Some(mode) = self.rumble_mode {
            mode.copy(from, to);
        }
    }

    /// The lightbar's colour, if `body` sets it.
    pub(crate) fn lightbar_colour(&self, body: &[u8]) -> Option<[u8; 3]> {
        if !self.lightbar.flag.is_set(body) {
            return None;
        }
        body.get(self.lightbar.bytes.clone())?.try_into().ok()
    }
}

pub(super) fn byte_at(body: &[u8], offset: usize) -> u8 {
    body.get(offset).copied().unwrap_or(0)
}

/// In the first byte of a touch point, it says that the finger is up.
pub(super) const FINGER_UP: u8 = 0x80;

/// The first 16 bits of an input report's buttons: the D-pad's direction, and then one bit each.
pub(super) fn button_word(state: &InputState) -> u16 {
    const DPAD_CENTRED: u16 = 8;
    const DPAD_BITS: u16 = 4;

    let direction = hat::from_dpad(hat::to_dpad(state.povs[0]));
    let dpad = direction.map_or(DPAD_CENTRED, |angle| angle / hat::UP_RIGHT);
    let held = |button| state.buttons.contains(button);
    let pulled = |trigger: usize| to_8_bits(state.axes[trigger]) > 0;
    let buttons = pack_bits([
        held(button::WEST),
        held(button::SOUTH),
        held(button::EAST),
        held(button::NORTH),
        held(button::LEFT_SHOULDER),
        held(button::RIGHT_SHOULDER),
        pulled(axis::LEFT_TRIGGER),
        pulled(axis::RIGHT_TRIGGER),
        held(button::BACK),
        held(button::START),
        held(button::LEFT_STICK),
        held(button::RIGHT_STICK),
    ]);
    dpad | buttons << DPAD_BITS
}

pub(super) fn is_touchpad_clicked(state: &InputState) -> bool {
    let by_touchpad = state.touchpads.first().is_some_and(|touchpad| touchpad.clicked);
    let by_button = state.buttons.contains(button::TOUCHPAD) && !state.own_button_16;
    by_touchpad || by_button
}

/// Scales a finger's 16-bit position to the range from 0 to `max`.
pub(super) fn touch_coordinate(position: u16, max: u32) -> u32 {
    (u32::from(position) * max + 0x7fff) / 0xffff
}

/// A touch point: seven bits that tell one touch from the next, [`FINGER_UP`], and then 12 bits
/// each of X and Y.
pub(super) fn touch_point(id_and_flag: u8, x: u32, y: u32) -> [u8; 4] {
    (u32::from(id_and_flag) | x << 8 | y << 20).to_le_bytes()
}

/// One axis of a motion sensor.
#[expect(clippy::cast_possible_truncation, reason = "it saturates, as a real sensor does")]
pub(super) fn sensor_bytes(counts: f32) -> [u8; 2] {
    (counts.round() as i16).to_le_bytes()
}
