//! A joystick, wheel, throttle or set of pedals, as its owner describes it.
//!
//! The description comes from a peer, so it chooses only how many of a fixed list of codes are used.
//! None of them makes a desktop take the device for a keyboard or a pointer. SDL numbers controls
//! in the order of their codes, so a game sees each one at the index that the owner has.

use std::ops::Range;

use evdev::{AbsoluteAxisCode as Abs, BusType, KeyCode};
use padlink_link::wire::device_list::DeviceInfo;

use super::force_feedback::Motors;
use super::layout::{Layout, Source};

/// The 32 axes that a frame can hold, on either side of the hats and below multi-touch.
const AXES: [Range<u16>; 2] = [0..Abs::ABS_HAT0X.0, Abs::ABS_HAT3Y.0 + 1..Abs::ABS_MISC.0];

/// The 79 buttons that the kernel gives a real joystick and SDL reads.
const BUTTONS: [Range<u16>; 2] =
    [KeyCode::BTN_TRIGGER.0..KeyCode::BTN_SOUTH.0, KeyCode::BTN_TRIGGER_HAPPY1.0..libc::KEY_MAX];

const MAX_HATS: u8 = 4;

impl Layout {
    pub(in crate::linux) fn joystick(source: &DeviceInfo) -> Self {
        // SDL and udev know a joystick by X and Y, and by two buttons or axes beyond Z. So pedals
        // and button boxes get some that never move.
        let axes = source.axis_count().max(2);
        let buttons = source.button_count().max(2_u8.saturating_sub(axes.saturating_sub(3)));

        let axes = AXES.into_iter().flatten().zip((0..axes.into()).map(Source::Axis));
        let buttons = BUTTONS.into_iter().flatten().zip((0..buttons.into()).map(Source::Button));
        let hats = (0..source.hats.min(MAX_HATS).into())
            .flat_map(|index| [Source::HatX(index), Source::HatY(index)]);
        Self {
            name: plain_name(&source.name),
            id: libc::input_id {
                bustype: BusType::BUS_USB.0,
                vendor: source.vendor_id,
                product: source.product_id,
                version: 0x0111,
            },
            controls: axes.chain((Abs::ABS_HAT0X.0..).zip(hats)).chain(buttons).collect(),
            motors: if source.haptic || source.rumble { Motors::Forces } else { Motors::None },
        }
    }
}

/// The name ends up in the kernel's log, in udev's rules and in games' mapping files.
fn plain_name(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.+()".contains(letter);
    let words = name.split(|letter| !is_plain(letter)).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join(" ");
    match name[..name.floor_char_boundary(libc::UINPUT_MAX_NAME_SIZE - 1)].trim_end() {
        "" => "Joystick".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use evdev::EventType;
    use padlink_link::wire::input::hat;

    use super::super::layout::Reporter;
    use super::*;

    fn layout(axes: u8, buttons: u8, hats: u8) -> Layout {
        let mut source = DeviceInfo::default();
        (source.axes, source.buttons, source.hats) = (axes, buttons, hats);
        Layout::joystick(&source)
    }

    fn codes(layout: &Layout, kind: EventType) -> Vec<u16> {
        layout.controls.iter().filter(|it| it.1.event_type() == kind).map(|it| it.0).collect()
    }

    #[test]
    fn the_largest_claim_gets_only_a_joysticks_codes() {
        let layout = layout(255, 255, 255);
        let buttons: Vec<_> = (0x120..0x130).chain(0x2c0..0x2ff).collect();
        let axes: Vec<_> = (0..0x10).chain(0x18..0x28).chain(0x10..0x18).collect();
        assert_eq!(layout.controls.len(), buttons.len() + axes.len());
        assert_eq!(codes(&layout, EventType::KEY), buttons);
        assert_eq!(codes(&layout, EventType::ABSOLUTE), axes);
    }

    #[test]
    fn counts_are_real_unless_that_would_hide_the_device() {
        let counts = |axes, buttons| {
            let layout = layout(axes, buttons, 0);
            [EventType::ABSOLUTE, EventType::KEY].map(|kind| codes(&layout, kind).len())
        };
        assert_eq!([counts(4, 25), counts(5, 0)], [[4, 25], [5, 0]]);
        assert_eq!([counts(3, 0), counts(0, 32)], [[3, 2], [2, 32]]);
    }

    #[test]
    fn axes_sliders_hats_and_buttons_keep_their_values() {
        let events = Reporter::new(layout(32, 128, 2)).written(|state| {
            (state.axes[0], state.axes[16], state.sliders[7]) = (32769, 65535, 1);
            state.povs[1] = Some(hat::UP_RIGHT);
            state.buttons = [0, 16, 78, 79].into_iter().collect();
        });
        let axes = [(3, 0, 32769), (3, 0x18, 65535), (3, 0x27, 1), (3, 0x12, 1), (3, 0x13, -1)];
        assert_eq!(events, [&axes[..], &[(1, 0x120, 1), (1, 0x2c0, 1), (1, 0x2fe, 1)]].concat());
    }

    #[test]
    fn a_name_is_plain_text_that_fits() {
        assert_eq!(plain_name("G29 Driving Force (PS4)"), "G29 Driving Force (PS4)");
        assert_eq!(plain_name("a\"\nID_INPUT_KEY=1\0\x1b[2J,$x/"), "a ID_INPUT_KEY 1 2J x");
        assert_eq!(plain_name(&"é".repeat(200)), "é".repeat(39));
        assert_eq!(plain_name("\u{202e}\t"), "Joystick");
    }
}
