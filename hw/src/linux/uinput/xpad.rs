//! A wired Xbox 360 pad as the kernel's xpad driver presents it, which every game knows.

use evdev::{AbsoluteAxisCode as Abs, KeyCode};
use padlink_link::wire::input::{axis, button};

use super::force_feedback::Motors;
use super::layout::{Layout, Source};

const NAME: &str = "Microsoft X-Box 360 pad";

const ID: libc::input_id = libc::input_id {
    bustype: evdev::BusType::BUS_USB.0,
    vendor: 0x045e,
    product: 0x028e,
    version: 0x0114,
};

const BUTTONS: [(KeyCode, usize); 11] = [
    (KeyCode::BTN_SOUTH, button::SOUTH),
    (KeyCode::BTN_EAST, button::EAST),
    // xpad goes by the letters, and the kernel's BTN_X is its BTN_NORTH.
    (KeyCode::BTN_NORTH, button::WEST),
    (KeyCode::BTN_WEST, button::NORTH),
    (KeyCode::BTN_TL, button::LEFT_SHOULDER),
    (KeyCode::BTN_TR, button::RIGHT_SHOULDER),
    (KeyCode::BTN_SELECT, button::BACK),
    (KeyCode::BTN_START, button::START),
    (KeyCode::BTN_MODE, button::GUIDE),
    (KeyCode::BTN_THUMBL, button::LEFT_STICK),
    (KeyCode::BTN_THUMBR, button::RIGHT_STICK),
];

const AXES: [(Abs, Source); 8] = [
    (Abs::ABS_X, Source::Stick(axis::LEFT_X)),
    (Abs::ABS_Y, Source::Stick(axis::LEFT_Y)),
    (Abs::ABS_Z, Source::Trigger(axis::LEFT_TRIGGER)),
    (Abs::ABS_RX, Source::Stick(axis::RIGHT_X)),
    (Abs::ABS_RY, Source::Stick(axis::RIGHT_Y)),
    (Abs::ABS_RZ, Source::Trigger(axis::RIGHT_TRIGGER)),
    (Abs::ABS_HAT0X, Source::HatX(0)),
    (Abs::ABS_HAT0Y, Source::HatY(0)),
];

impl Layout {
    pub(in crate::linux) fn xpad() -> Self {
        let buttons = BUTTONS.map(|(code, index)| (code.0, Source::Button(index)));
        let axes = AXES.map(|(code, source)| (code.0, source));
        let controls = [&buttons[..], &axes].concat();
        Self { name: NAME.into(), id: ID, controls, motors: Motors::Rumble }
    }
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::input::{InputState, hat};

    use super::super::layout::Reporter;
    use super::*;

    fn written(edit: impl FnOnce(&mut InputState)) -> Vec<(u16, u16, i32)> {
        Reporter::new(Layout::xpad()).written(edit)
    }

    #[test]
    fn nothing_is_written_when_nothing_that_xpad_has_changed() {
        assert_eq!(written(|_| ()), []);
        assert_eq!(written(|state| state.buttons.set(button::TOUCHPAD, true)), []);
    }

    #[test]
    fn buttons_have_xpads_codes() {
        let codes = [0x130, 0x131, 0x133, 0x134, 0x136, 0x137, 0x13a, 0x13b, 0x13d, 0x13e, 0x13c];
        for (slot, code) in codes.into_iter().enumerate() {
            assert_eq!(written(|state| state.buttons.set(slot, true)), [(1, code, 1)]);
        }
    }

    #[test]
    fn axes_reach_the_ends_of_xpads_ranges_in_one_report() {
        let events = written(|state| {
            state.axes[..6].copy_from_slice(&[0, 65535, 65535, 32769, 32767, 257]);
            state.povs[0] = Some(hat::DOWN_LEFT);
        });
        let values =
            [(0, -32768), (1, 32767), (2, 255), (3, 1), (4, -1), (5, 1), (16, -1), (17, 1)];
        assert_eq!(events, values.map(|(code, value)| (3, code, value)));
    }

    #[test]
    fn only_changes_are_written() {
        let mut reporter = Reporter::new(Layout::xpad());
        let press = |state: &mut InputState| state.buttons.set(button::SOUTH, true);
        assert_eq!(reporter.written(press), [(1, 0x130, 1)]);
        assert_eq!(reporter.written(press), []);
        assert_eq!(reporter.written(|_| ()), [(1, 0x130, 0)]);
    }
}
