//! What padlinks add to a device list for a controller that is not a standard gamepad: its
//! [`Description`], as its own driver presents it, and its [`Rest`].

pub(crate) mod codec;
mod codes;
mod rest;

use std::collections::BTreeSet;

pub use codes::{copy_axis_codes, copy_button_codes};
pub(crate) use rest::GAMEPAD_AXES;
pub use rest::{AxisRest, Rest};

use super::input::MAX_AXES;
use crate::limits::MAX_DESCRIBED_NAME_BYTES;

/// What Linux needs, besides the USB ids, to make a copy that games cannot tell from the original.
///
/// [`Description::new`] refuses any code that would make the copy a keyboard or a pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    bus: u16,
    version: u16,
    name: Vec<u8>,
    buttons: Vec<u16>,
    axes: Vec<Axis>,
    hats: Vec<u16>,
}

/// One absolute axis, in its driver's units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Axis {
    /// Its evdev code.
    pub code: u16,
    /// The value that is 0 in a frame.
    pub minimum: i32,
    /// The value that is 65535 in a frame.
    pub maximum: i32,
    /// The dead zone that its driver suggests.
    pub flat: i32,
    /// Units to a millimetre or a radian, or 0.
    pub resolution: i32,
}

/// Why a description is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DescriptionError {
    /// Its bytes are truncated or invalid.
    #[error("it is malformed ({0})")]
    Malformed(#[from] padlink_core::DecodeError),
    /// It has more of something than is allowed.
    #[error("it has {count} {what}, and the limit is {limit}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How many it has.
        count: usize,
        /// How many it may have.
        limit: usize,
    },
    /// A desktop would take a device with this code for a keyboard or a pointer.
    #[error("its {what} {code:#x} is not one that a controller may have")]
    ForbiddenCode {
        /// The kind of control.
        what: &'static str,
        /// Its code.
        code: u16,
    },
    /// Two of its controls have this code.
    #[error("it names the code {0:#x} twice")]
    RepeatedCode(u16),
    /// The kernel would refuse the range of the axis with this code.
    #[error("its axis {0:#x} has an impossible range")]
    ImpossibleRange(u16),
    /// Its name could send escape codes to a terminal, or add a line to what udev reads.
    #[error("its name is empty, or holds a control character or a quotation mark")]
    UnsafeName,
    /// It does not fit the device that it is for.
    #[error("it contradicts the device list: {0}")]
    Contradiction(&'static str),
}

impl Description {
    /// Checks the parts, and makes a description of them.
    ///
    /// `buttons` and `axes` are in the order of a frame. `hats` holds the code of each half of a
    /// hat, and the hat with the lowest codes is a frame's first.
    pub fn new(
        (bus, version): (u16, u16),
        name: Vec<u8>,
        buttons: Vec<u16>,
        axes: Vec<Axis>,
        hats: Vec<u16>,
    ) -> Result<Self, DescriptionError> {
        let description = Self { bus, version, name, buttons, axes, hats };
        description.check_name()?;
        description.check_buttons()?;
        description.check_axes()?;
        Ok(description)
    }

    /// `name` as a description may have it: cut to length, with a space for each unsafe character.
    ///
    /// Bytes that are not UTF-8 stay. Real names have them, and SDL's GUID depends on every byte.
    pub fn safe_name(name: &[u8]) -> Vec<u8> {
        let mut safe = Vec::new();
        for chunk in name.utf8_chunks() {
            let is_unsafe = |letter: char| letter.is_control() || letter == '"';
            safe.extend(chunk.valid().replace(is_unsafe, " ").bytes());
            safe.extend(chunk.invalid());
        }
        safe.truncate(MAX_DESCRIBED_NAME_BYTES);
        if safe.is_empty() { b"Controller".into() } else { safe }
    }

    /// How it is connected, as one of Linux's `BUS_` numbers.
    pub fn bus(&self) -> u16 {
        self.bus
    }

    /// The version that follows its USB ids.
    pub fn version(&self) -> u16 {
        self.version
    }

    /// Its driver's name for it, which need not be UTF-8.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// The code of each of a frame's buttons.
    pub fn buttons(&self) -> &[u16] {
        &self.buttons
    }

    /// Each of a frame's axes, and then its sliders.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The code of each half of a hat. An even code is left and right, an odd one up and down.
    pub fn hats(&self) -> &[u16] {
        &self.hats
    }

    /// Which of a frame's hats has the half with this code.
    pub fn hat_index(&self, code: u16) -> usize {
        let earlier = self.hats.iter().map(|half| half / 2).filter(|&hat| hat < code / 2);
        earlier.collect::<BTreeSet<_>>().len()
    }

    /// How many hats it has.
    pub fn hat_count(&self) -> usize {
        self.hat_index(u16::MAX)
    }

    fn check_name(&self) -> Result<(), DescriptionError> {
        check_count("bytes in its name", self.name.len(), MAX_DESCRIBED_NAME_BYTES)?;
        if self.name != Self::safe_name(&self.name) {
            return Err(DescriptionError::UnsafeName);
        }
        Ok(())
    }

    fn check_buttons(&self) -> Result<(), DescriptionError> {
        let buttons = self.buttons.iter().copied();
        check_allowed("button", buttons.clone(), codes::is_allowed_button)?;
        check_distinct(buttons)
    }

    fn check_axes(&self) -> Result<(), DescriptionError> {
        let axes = self.axes.iter().map(|axis| axis.code);
        let hats = self.hats.iter().copied();
        check_count("axes", self.axes.len(), MAX_AXES)?;
        check_allowed("axis", axes.clone(), codes::is_allowed_axis)?;
        check_allowed("hat", hats.clone(), |code| codes::HATS.contains(&code))?;
        check_distinct(axes.chain(hats))?;
        match self.axes.iter().find(|axis| !axis.has_possible_range()) {
            Some(axis) => Err(DescriptionError::ImpossibleRange(axis.code)),
            None => Ok(()),
        }
    }
}

impl Axis {
    /// An axis with no dead zone and no stated resolution.
    pub fn new(code: u16, minimum: i32, maximum: i32) -> Self {
        Self { code, minimum, maximum, ..Self::default() }
    }

    /// Scales `value` to a frame's 0 to 65535. The middle of a range with an odd number of values
    /// is 32768.
    pub fn to_wire(&self, value: i32) -> u16 {
        let travelled = i64::from(value) - i64::from(self.minimum);
        let scaled = (travelled * 65535 + self.span() / 2) / self.span().max(1);
        u16::try_from(scaled.max(0)).unwrap_or(u16::MAX)
    }

    /// A frame's value in this axis's units. It undoes [`Axis::to_wire`] for up to 65536 values.
    pub fn from_wire(&self, value: u16) -> i32 {
        let travelled = (i64::from(value) * self.span() + 32767) / 65535;
        i32::try_from(i64::from(self.minimum) + travelled).unwrap_or(self.maximum)
    }

    fn span(&self) -> i64 {
        i64::from(self.maximum) - i64::from(self.minimum)
    }

    fn has_possible_range(&self) -> bool {
        let is_span_valid = (1..=i32::MAX.into()).contains(&self.span());
        let is_flat_valid = (0..=self.span()).contains(&self.flat.into());
        is_span_valid && is_flat_valid && self.resolution >= 0
    }
}

fn check_count(what: &'static str, count: usize, limit: usize) -> Result<(), DescriptionError> {
    if count > limit {
        return Err(DescriptionError::TooLarge { what, count, limit });
    }
    Ok(())
}

fn check_allowed(
    what: &'static str,
    mut codes: impl Iterator<Item = u16>,
    is_allowed: fn(u16) -> bool,
) -> Result<(), DescriptionError> {
    match codes.find(|&code| !is_allowed(code)) {
        Some(code) => Err(DescriptionError::ForbiddenCode { what, code }),
        None => Ok(()),
    }
}

fn check_distinct(mut codes: impl Iterator<Item = u16>) -> Result<(), DescriptionError> {
    let mut seen = BTreeSet::new();
    match codes.find(|&code| !seen.insert(code)) {
        Some(code) => Err(DescriptionError::RepeatedCode(code)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(name: &[u8], buttons: &[u16], axes: &[Axis], hats: &[u16]) -> String {
        let made = Description::new((3, 1), name.into(), buttons.into(), axes.into(), hats.into());
        made.unwrap_err().to_string()
    }

    #[test]
    fn nothing_that_a_desktop_would_take_for_a_keyboard_or_pointer_is_allowed() {
        // A, power, left click, pen, finger, touch, stylus, OK, a macro key, and past the last code.
        for code in [30, 116, 0x110, 0x140, 0x145, 0x14a, 0x14b, 0x160, 0x290, 0x300] {
            let expected = format!("its button {code:#x} is not one that a controller may have");
            assert_eq!(refusal(b"Pad", &[code], &[], &[]), expected);
        }
        let touch_x = Axis::new(0x35, 0, 255);
        assert!(refusal(b"Pad", &[], &[touch_x], &[]).starts_with("its axis 0x35 is not"));
        assert!(refusal(b"Pad", &[], &[], &[0x35]).starts_with("its hat 0x35 is not"));
    }

    #[test]
    fn a_description_that_contradicts_itself_is_refused_with_the_cause() {
        assert_eq!(refusal(b"Pad", &[0x120, 0x120], &[], &[]), "it names the code 0x120 twice");
        let on_a_hat = Axis::new(0x10, 0, 9);
        assert_eq!(refusal(b"Pad", &[], &[on_a_hat], &[0x10]), "it names the code 0x10 twice");
        let too_flat = Axis { flat: 10, ..Axis::new(1, 0, 9) };
        for axis in [Axis::new(1, 9, 0), Axis::new(1, i32::MIN, i32::MAX), too_flat] {
            assert_eq!(refusal(b"Pad", &[], &[axis], &[]), "its axis 0x1 has an impossible range");
        }
    }

    #[test]
    fn a_description_that_is_too_large_is_refused_with_the_limit() {
        let axes: Vec<_> = (0..33).map(|code| Axis::new(code, 0, 1)).collect();
        assert_eq!(refusal(b"Pad", &[], &axes, &[]), "it has 33 axes, and the limit is 32");
        let expected = "it has 128 bytes in its name, and the limit is 127";
        assert_eq!(refusal(&[b'a'; 128], &[], &[], &[]), expected);
    }

    #[test]
    fn a_name_keeps_its_odd_bytes_but_cannot_add_a_line_or_drive_a_terminal() {
        assert_eq!(Description::safe_name(b"Base\x90, \xae"), b"Base\x90, \xae");
        assert_eq!(Description::safe_name("a\"\nb\0\x1b\u{9b}".as_bytes()), b"a  b   ");
        for name in [&b""[..], b"a\nID_INPUT_KEY=1"] {
            assert!(refusal(name, &[], &[], &[]).starts_with("its name is empty, or holds"));
        }
    }

    #[test]
    fn every_value_of_a_range_of_up_to_16_bits_survives_a_round_trip() {
        for (minimum, maximum) in [(-1, 1), (1, 255), (-128, 127), (0, 1023), (-32767, 32767)] {
            let axis = Axis::new(0, minimum, maximum);
            assert!((minimum..=maximum).all(|value| axis.from_wire(axis.to_wire(value)) == value));
            assert_eq!([i32::MIN, i32::MAX].map(|value| axis.to_wire(value)), [0, 65535]);
        }
        assert_eq!(Axis::new(0, -32767, 32767).to_wire(0), 32768);
    }

    #[test]
    fn hats_are_numbered_by_their_codes_whichever_halves_they_have() {
        let hats = vec![0x16, 0x17, 0x11];
        let panel = Description::new((3, 1), b"Panel".into(), vec![], vec![], hats).unwrap();
        assert_eq!([0x11, 0x16, 0x17].map(|code| panel.hat_index(code)), [0, 1, 1]);
        assert_eq!(panel.hat_count(), 2);
    }
}
