//! A wired Xbox pad as the kernel's xpad driver presents it, which every game knows.
//!
//! Spare controls have codes that are numbered after the usual ones, so those keep their numbers.

use std::ops::RangeInclusive;

use evdev::{AbsoluteAxisCode as Abs, KeyCode};
use padlink_link::models::UsbId;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, axis, button};

use super::force_feedback::Motors;
use super::joystick::untouched;
use super::layout::{Layout, Source};
use crate::spares::{PADDLES, Spares};

const NAME: &str = "Microsoft X-Box 360 pad";

const ID: libc::input_id = libc::input_id {
    bustype: evdev::BusType::BUS_USB.0,
    vendor: UsbId::XBOX_360.vendor,
    product: UsbId::XBOX_360.product,
    version: 0x0114,
};

/// A program that goes by USB ids expects paddles only on a model that has them.
const ELITE_NAME: &str = "Microsoft X-Box One Elite 2 pad";
const ELITE_ID: libc::input_id =
    libc::input_id { product: UsbId::XBOX_ELITE_2.product, version: 0x0511, ..ID };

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

/// SDL maps paddles only if all four codes are there.
const PADDLE_CODES: [(KeyCode, usize); 4] = [
    (KeyCode::BTN_TRIGGER_HAPPY5, button::RIGHT_PADDLE1),
    (KeyCode::BTN_TRIGGER_HAPPY6, button::RIGHT_PADDLE2),
    (KeyCode::BTN_TRIGGER_HAPPY7, button::LEFT_PADDLE1),
    (KeyCode::BTN_TRIGGER_HAPPY8, button::LEFT_PADDLE2),
];

/// xpad's code for Share, and the only one that SDL maps as such. libinput still sees a gamepad.
const SHARE: KeyCode = KeyCode::KEY_RECORD;

/// SDL gives these no meaning, and games get them by their numbers.
const SPARE_BUTTON_CODES: RangeInclusive<u16> = KeyCode::BTN_TRIGGER_HAPPY9.0..=libc::KEY_MAX - 1;
/// All from the hats to multi-touch. The last six have no meaning at all, and are used first.
const SPARE_AXIS_CODES: RangeInclusive<u16> = Abs::ABS_PRESSURE.0..=0x2d;
const MAX_TOUCHPADS: usize = 2;

impl Layout {
    pub(in crate::linux) fn xpad() -> Self {
        let buttons = BUTTONS.map(|(code, index)| (code.0, Source::Button(index)));
        let axes = AXES.map(|(code, source)| (code.0, source));
        let controls = [&buttons[..], &axes].concat();
        let untouched = InputState::default();
        Self {
            name: NAME.into(),
            id: ID,
            controls,
            motors: Motors::Rumble,
            properties: Vec::new(),
            untouched,
        }
    }

    /// It is the plain pad, if `source` has no spare controls.
    pub(in crate::linux) fn xpad_with_spares(source: &DeviceInfo) -> Self {
        let mut layout = Self::xpad();
        let spares = Spares::of(source);
        layout.untouched = untouched(source);
        if spares.buttons.iter().any(|index| PADDLES.contains(index)) {
            layout.name = ELITE_NAME.into();
            layout.id = ELITE_ID;
            layout
                .controls
                .extend(PADDLE_CODES.map(|(code, index)| (code.0, Source::Button(index))));
        }
        if spares.buttons.contains(&button::MISC1) {
            layout.controls.push((SHARE.0, Source::Button(button::MISC1)));
        }
        let others = spares.buttons.iter().copied().filter(|&index| !has_own_code(index));
        layout.controls.extend(SPARE_BUTTON_CODES.zip(others.map(Source::Button)));

        let touches = (0..spares.touchpads.min(MAX_TOUCHPADS))
            .flat_map(|index| [Source::TouchX(index), Source::TouchY(index)]);
        let axes: Vec<_> = touches.chain(spares.axes.into_iter().map(Source::Axis)).collect();
        // They start at `ABS_MISC`, or earlier if they would otherwise run into multi-touch.
        let latest_start = SPARE_AXIS_CODES.rev().take(axes.len()).min();
        let first = latest_start.map_or(Abs::ABS_MISC.0, |code| code.min(Abs::ABS_MISC.0));
        layout.controls.extend((first..).zip(axes));
        layout
    }

    pub(in crate::linux) fn add_to_name(&mut self, suffix: &str) {
        self.name.extend(suffix.bytes());
    }

    /// Those for which [`Layout::xpad_with_spares`] has no room.
    pub(in crate::linux) fn spares_beyond_xbox(spares: Spares) -> Spares {
        let others = spares.buttons.into_iter().filter(|&index| !has_own_code(index));
        Spares {
            buttons: others.skip(SPARE_BUTTON_CODES.len()).collect(),
            axes: Vec::new(),
            touchpads: spares.touchpads.saturating_sub(MAX_TOUCHPADS),
            has_motion_sensors: spares.has_motion_sensors,
        }
    }
}

fn has_own_code(spare_button: usize) -> bool {
    spare_button == button::MISC1 || PADDLES.contains(&spare_button)
}

#[cfg(test)]
mod tests {
    use evdev::EventType;
    use padlink_link::wire::input::{Finger, Touchpad, hat};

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

    fn with_spares(buttons: u16, axes: u16, touchpads: usize) -> (Layout, Spares) {
        let mut source = DeviceInfo::default();
        source.supported_buttons = Some((0..buttons).collect());
        source.supported_axes = Some((0..axes).collect());
        source.touchpad_fingers = vec![1; touchpads];
        (Layout::xpad_with_spares(&source), Layout::spares_beyond_xbox(Spares::of(&source)))
    }

    #[test]
    fn only_paddles_make_it_an_elite() {
        let model = |buttons| {
            let (layout, _) = with_spares(buttons, 6, 0);
            (layout.id.product, layout.button_count())
        };
        assert_eq!([model(11), model(12), model(14)], [(0x028e, 11), (0x028e, 12), (0x0b00, 16)]);
    }

    #[test]
    fn a_deck_s_grips_quick_access_and_trackpads_all_have_a_place() {
        let (layout, missing) = with_spares(18, 6, 2);
        assert_eq!(missing, Spares::default());
        let events = Reporter::new(layout).written(|state| {
            state.buttons =
                [button::MISC1, button::LEFT_PADDLE1, button::MISC2].into_iter().collect();
            let mut touchpad = Touchpad::default();
            let mut finger = Finger::default();
            finger.x = 7;
            finger.y = 9;
            touchpad.fingers.push(finger);
            state.touchpads.extend([touchpad.clone(), touchpad]);
            state.touchpads[1].fingers[0].down = true;
        });
        assert_eq!(events, [(1, 0x2c6, 1), (1, 167, 1), (1, 0x2c9, 1), (3, 0x2a, 7), (3, 0x2b, 9)]);
    }

    #[test]
    fn the_largest_claim_stays_clear_of_keys_and_multi_touch() {
        let (layout, missing) = with_spares(2000, 2000, 200);
        let keys = layout.codes(EventType::KEY);
        let axes = layout.codes(EventType::ABSOLUTE);
        assert_eq!(keys[16..], Vec::from_iter(0x2c8..0x2ff));
        assert_eq!(axes[8..], Vec::from_iter(0x18..0x2e));
        assert_eq!(missing.words(), ["185 spare buttons", "198 touchpads"]);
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
