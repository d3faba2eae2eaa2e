//! A wired Xbox 360 pad as the kernel's xpad driver presents it, which every game knows.

use std::ops::RangeInclusive;

use evdev::{AbsoluteAxisCode as Abs, EventType, InputEvent, KeyCode, SynchronizationCode};
use padlink_link::wire::input::{InputState, axis, button, hat};

pub(super) const NAME: &str = "Microsoft X-Box 360 pad";

pub(super) const ID: libc::input_id = libc::input_id {
    bustype: evdev::BusType::BUS_USB.0,
    vendor: 0x045e,
    product: 0x028e,
    version: 0x0114,
};

pub(super) const BUTTONS: [(KeyCode, usize); 11] = [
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

pub(super) const AXES: [(Abs, Axis); 8] = [
    (Abs::ABS_X, Axis::Stick(axis::LEFT_X)),
    (Abs::ABS_Y, Axis::Stick(axis::LEFT_Y)),
    (Abs::ABS_Z, Axis::Trigger(axis::LEFT_TRIGGER)),
    (Abs::ABS_RX, Axis::Stick(axis::RIGHT_X)),
    (Abs::ABS_RY, Axis::Stick(axis::RIGHT_Y)),
    (Abs::ABS_RZ, Axis::Trigger(axis::RIGHT_TRIGGER)),
    (Abs::ABS_HAT0X, Axis::DpadX),
    (Abs::ABS_HAT0Y, Axis::DpadY),
];

/// Where an absolute axis gets its value.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    Stick(usize),
    Trigger(usize),
    DpadX,
    DpadY,
}

impl Axis {
    pub(super) fn range(self) -> RangeInclusive<i32> {
        match self {
            Self::Stick(_) => -32768..=32767,
            Self::Trigger(_) => 0..=255,
            Self::DpadX | Self::DpadY => -1..=1,
        }
    }

    /// The dead zone that xpad suggests to readers.
    pub(super) fn flat(self) -> i32 {
        if matches!(self, Self::Stick(_)) { 128 } else { 0 }
    }

    fn value(self, state: &InputState) -> i32 {
        let [up, right, down, left] = hat::to_dpad(state.povs[0]).map(i32::from);
        match self {
            Self::Stick(index) => i32::from(state.axes[index]) - i32::from(axis::CENTER),
            // Rounded, so that a value which began as 8 bits comes back unchanged.
            Self::Trigger(index) => (i32::from(state.axes[index]) + 128) / 257,
            Self::DpadX => right - left,
            Self::DpadY => down - up,
        }
    }
}

/// The value of each of [`BUTTONS`] and [`AXES`]. The default is neutral.
#[derive(Clone, Copy, Default)]
pub(super) struct Controls {
    buttons: [i32; BUTTONS.len()],
    axes: [i32; AXES.len()],
}

impl From<&InputState> for Controls {
    fn from(state: &InputState) -> Self {
        Self {
            buttons: BUTTONS.map(|(_, slot)| state.buttons.contains(slot).into()),
            axes: AXES.map(|(_, axis)| axis.value(state)),
        }
    }
}

impl Controls {
    pub(super) fn changes_from(&self, shown: &Self) -> Report {
        let sync =
            InputEvent::new(EventType::SYNCHRONIZATION.0, SynchronizationCode::SYN_REPORT.0, 0);
        let mut report = Report { events: [sync; _], changes: 0 };
        for (event, _) in self.events().zip(shown.events()).filter(|(new, old)| new != old) {
            report.events[report.changes] = event;
            report.changes += 1;
        }
        report
    }

    fn events(&self) -> impl Iterator<Item = InputEvent> {
        let keys = BUTTONS.iter().map(|(code, _)| (EventType::KEY, code.0)).zip(self.buttons);
        let axes = AXES.iter().map(|(code, _)| (EventType::ABSOLUTE, code.0)).zip(self.axes);
        keys.chain(axes).map(|((kind, code), value)| InputEvent::new(kind.0, code, value))
    }
}

/// The events for one write.
pub(super) struct Report {
    /// The changes, and then nothing but `SYN_REPORT`.
    events: [InputEvent; BUTTONS.len() + AXES.len() + 1],
    changes: usize,
}

impl Report {
    /// The changes and one `SYN_REPORT`, or nothing if there are none.
    pub(super) fn as_slice(&self) -> &[InputEvent] {
        if self.changes == 0 { &[] } else { &self.events[..=self.changes] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYNC: (u16, u16, i32) = (0, 0, 0);

    /// The type, code and value of each event that takes a pad from neutral to an edited state.
    fn written(edit: impl FnOnce(&mut InputState)) -> Vec<(u16, u16, i32)> {
        let mut state = InputState::default();
        edit(&mut state);
        let report = Controls::from(&state).changes_from(&Controls::default());
        report.as_slice().iter().map(|it| (it.event_type().0, it.code(), it.value())).collect()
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
            assert_eq!(written(|state| state.buttons.set(slot, true)), [(1, code, 1), SYNC]);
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
        assert_eq!(events[..8], values.map(|(code, value)| (3, code, value)));
        assert_eq!(events[8..], [SYNC]);
    }

    #[test]
    fn a_report_holds_a_change_of_every_control() {
        let everything = Controls { buttons: [1; _], axes: [1; _] };
        assert_eq!(Controls::default().changes_from(&everything).as_slice().len(), 20);
    }
}
