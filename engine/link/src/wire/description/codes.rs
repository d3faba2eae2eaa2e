//! The evdev codes that the copy of a peer's controller may have.
//!
//! udev classifies a device as a keyboard or a pointer by its codes, and libinput and the console
//! follow. So these lists are what keeps a gamepad-only peer away from the desktop. They leave out
//! every keyboard key, mouse button, pen and touch button, and multi-touch axis.

use std::ops::RangeInclusive;

use crate::wire::input::MAX_AXES;

/// Button codes, in the order in which SDL and the kernel's joystick interface number them.
const BUTTONS: [RangeInclusive<u16>; 6] = [
    // Those of joysticks and gamepads.
    0x120..=0x13f,
    // The two gear buttons, and unnamed codes up to the keys of remote controls.
    0x150..=0x15f,
    // The D-pad, the grips, and unnamed codes up to the keys of laptops.
    0x220..=0x22f,
    // The kernel's own overflow for joysticks, from `BTN_TRIGGER_HAPPY`.
    0x2c0..=0x2fe,
    // `BTN_0` and on, which are numbered after all higher codes.
    0x100..=0x10f,
    // `KEY_MAX`, which SDL does not read at all.
    0x2ff..=0x2ff,
];

/// Every axis below multi-touch.
const AXES: RangeInclusive<u16> = 0..=0x2d;

/// Four hats, each an X and then a Y. An analog axis can have one of these codes too.
pub(super) const HATS: RangeInclusive<u16> = 0x10..=0x17;

/// SDL takes any device that has this button for a gamepad.
const BTN_SOUTH: u16 = 0x130;
/// `BTN_TRIGGER_HAPPY9`. SDL gives no meaning to it, or to any code after it.
const FIRST_SPARE_BUTTON: u16 = 0x2c8;
/// `ABS_MISC`.
const FIRST_SPARE_AXIS: u16 = 0x28;

pub(super) fn is_allowed_button(code: u16) -> bool {
    BUTTONS.iter().any(|range| range.contains(&code))
}

pub(super) fn is_allowed_axis(code: u16) -> bool {
    AXES.contains(&code)
}

/// The codes for a copy of the buttons that have the codes `real`, in SDL's order.
///
/// A code that a copy may not have is replaced so that every button keeps its number in games.
/// There is room for 142 buttons, and the result leaves out any beyond.
pub fn copy_button_codes(real: &[u16]) -> Vec<u16> {
    let is_usable = |code: &u16| *code != BTN_SOUTH || real.contains(code);
    let usable: Vec<_> = BUTTONS.into_iter().flatten().filter(is_usable).collect();
    // SDL would miss a button that was moved to the very last code.
    let last_is_needed = real.last() == usable.last();
    let usable = &usable[..usable.len() - usize::from(!last_is_needed)];
    keep_order(real, usable, FIRST_SPARE_BUTTON)
}

/// As [`copy_button_codes`], for axes that are not hats. There is room for as many as a frame has.
pub fn copy_axis_codes(real: &[u16]) -> Vec<u16> {
    let real = &real[..real.len().min(MAX_AXES)];
    let is_usable = |code: &u16| !HATS.contains(code) || real.contains(code);
    let usable: Vec<_> = AXES.filter(is_usable).collect();
    keep_order(real, &usable, FIRST_SPARE_AXIS)
}

/// Picks a code from `usable` for each code in `real`, keeping their order.
///
/// The real code is kept if it is usable and leaves room for the codes after it. An unusable one is
/// replaced by the free code that is nearest to `spare`.
fn keep_order(real: &[u16], usable: &[u16], spare: u16) -> Vec<u16> {
    let position_of = |code: u16| usable.iter().position(|&it| it == code);
    let real = &real[..real.len().min(usable.len())];
    let mut picked = Vec::new();
    let mut earliest = 0;
    for (index, &code) in real.iter().enumerate() {
        let latest = usable.len() - (real.len() - index);
        let wanted = position_of(code).or(position_of(spare)).unwrap_or(earliest);
        let position = wanted.clamp(earliest, latest);
        picked.push(usable[position]);
        earliest = position + 1;
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joystick_keeps_its_own_codes() {
        let buttons: Vec<_> = (0x120..0x130).chain(0x2c0..=0x2ff).collect();
        assert_eq!(copy_button_codes(&buttons), buttons);
        assert_eq!(copy_axis_codes(&[0, 1, 5, 0x12, 0x28]), [0, 1, 5, 0x12, 0x28]);
    }

    #[test]
    fn a_pad_s_back_and_home_keys_become_buttons_after_its_others() {
        assert_eq!(copy_button_codes(&[0x130, 0x13e, 158, 172]), [0x130, 0x13e, 0x2c8, 0x2c9]);
    }

    #[test]
    fn a_wheel_whose_128_buttons_run_into_keyboard_codes_keeps_their_order() {
        let real: Vec<_> = (0x120..0x130).chain(0x270..0x2e0).collect();
        let copy = copy_button_codes(&real);
        assert_eq!((copy.len(), &copy[..16]), (128, &real[..16]));
        assert!(copy.iter().all(|&code| is_allowed_button(code)));
        assert!(!copy.contains(&BTN_SOUTH) && !copy.contains(&0x2ff));
        assert!(copy.is_sorted_by_key(|&code| (code < 0x120, code)));
    }

    #[test]
    fn controls_past_the_room_are_left_out() {
        assert_eq!(copy_button_codes(&[1; 255]).len(), 142);
        let axes = copy_axis_codes(&Vec::from_iter((0..0x10).chain(0x28..0x3f)));
        assert_eq!((axes.len(), axes[15], axes[31]), (32, 0x0f, 0x2d));
    }
}
