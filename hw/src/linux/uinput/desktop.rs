//! A keyboard, media keys and a mouse. No name or id in them comes from a peer, so no description can
//! select the quirks that udev and libinput keep for real models.

use evdev::{BusType, KeyCode, RelativeAxisCode as Rel};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::force_feedback::Motors;
use super::layout::{Layout, Source};
use crate::linux::keys;
use crate::linux::named_inputs::MEDIA_KEYS;

impl Layout {
    pub(in crate::linux) fn keyboard() -> Self {
        let keys = keys::keyboard().map(|(key, index)| (key.0, Source::Button(index)));
        // Modifiers have the high codes, and must go down before the keys of the same report.
        let mut controls: Vec<_> = keys.collect();
        controls.reverse();
        Self::plain("padlink keyboard", controls)
    }

    pub(in crate::linux) fn media_keys(source: &DeviceInfo) -> Self {
        let control = |key: KeyCode| Some((key.0, Source::Button(MEDIA_KEYS.find(source, key)?)));
        Self::plain("padlink media keys", MEDIA_KEYS.keys().filter_map(control).collect())
    }

    pub(in crate::linux) fn mouse() -> Self {
        let travel = [
            (Rel::REL_X, Source::Move(0)),
            (Rel::REL_Y, Source::Move(1)),
            (Rel::REL_WHEEL_HI_RES, Source::Scroll(0)),
            (Rel::REL_HWHEEL_HI_RES, Source::Scroll(1)),
            (Rel::REL_WHEEL, Source::Notches(0)),
            (Rel::REL_HWHEEL, Source::Notches(1)),
        ];
        let buttons =
            keys::MOUSE_BUTTONS.map(|key| key.0).into_iter().zip((0..).map(Source::Button));
        let travel = travel.into_iter().map(|(code, source)| (code.0, source));
        Self::plain("padlink mouse", travel.chain(buttons).collect())
    }

    pub(super) fn plain(name: &str, controls: Vec<(u16, Source)>) -> Self {
        let id =
            libc::input_id { bustype: BusType::BUS_VIRTUAL.0, vendor: 0, product: 0, version: 1 };
        Self {
            name: name.into(),
            id,
            controls,
            motors: Motors::None,
            properties: Vec::new(),
            untouched: InputState::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::layout::Reporter;
    use super::*;

    #[test]
    fn shift_goes_down_before_the_letter_of_the_same_report() {
        let events = Reporter::new(Layout::keyboard()).written(|state| {
            state.buttons.set(0x41, true);
            state.buttons.set(0xA0, true);
        });
        assert_eq!(events, [(1, 42, 1), (1, 30, 1)]);
    }

    #[test]
    fn the_same_distance_twice_moves_twice_and_half_notches_add_up() {
        let mut mouse = Reporter::new(Layout::mouse());
        let mut step =
            || mouse.written(|state| (state.mouse_raw, state.mouse_wheel) = ([3, 0], [-60, 0]));
        assert_eq!(step(), [(2, 0, 3), (2, 11, -60)]);
        assert_eq!(step(), [(2, 0, 3), (2, 11, -60), (2, 8, -1)]);
    }

    #[test]
    fn the_largest_scrolls_do_not_overflow() {
        let mut mouse = Reporter::new(Layout::mouse());
        for _ in 0..2 {
            let events = mouse.written(|state| state.mouse_wheel = [i32::MAX, 0]);
            assert_eq!(events[1], (2, 8, i32::MAX / 120));
        }
    }
}
