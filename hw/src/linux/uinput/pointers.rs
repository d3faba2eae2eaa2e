//! A touchpad and a pen tablet. The wire has no sizes, so each has that of a common one.

use evdev::{AbsoluteAxisCode as Abs, EventType, KeyCode as Key, PropType};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{Finger, InputState, axis, button};

use super::layout::{Layout, Source};
use crate::linux::keys::MOUSE_BUTTONS;
use crate::linux::named_inputs::{PEN_BUTTONS, TILT_COUNTS_PER_DEGREE, TOUCHPAD_FINGERS, has_tilt};

const TOUCHPAD_MM: [i32; 2] = [110, 70];
const TABLET_MM: [i32; 2] = [216, 135];
const FULL_RANGE: i32 = 0xffff;
const DEGREES_PER_RADIAN: i32 = 57;

/// The keys by which a touchpad says that one finger is on it, or two, and so on.
const FINGER_COUNTS: [Key; TOUCHPAD_FINGERS as usize] = [
    Key::BTN_TOOL_FINGER,
    Key::BTN_TOOL_DOUBLETAP,
    Key::BTN_TOOL_TRIPLETAP,
    Key::BTN_TOOL_QUADTAP,
    Key::BTN_TOOL_QUINTTAP,
];

/// A part of the first touchpad of a state. A `dimension` is 0 across and 1 down.
#[derive(Clone, Copy)]
pub(super) enum Pointer {
    /// Says which finger the next events are about. The kernel drops it if none follows.
    Slot(u8),
    Contact(u8),
    FingerPosition {
        finger: u8,
        dimension: usize,
    },
    /// Where the first finger that is down is, for programs that follow only one.
    AnyFingerPosition {
        dimension: usize,
    },
    IsTouched,
    HasFingers(usize),
    IsClicked,
    IsToolNear {
        pen: Pen,
        is_eraser: bool,
    },
    PenPosition {
        pen: Pen,
        dimension: usize,
    },
    Pressure {
        is_sensed: bool,
    },
    Tilt {
        dimension: usize,
    },
}

/// Which buttons say where a pen is, if its owner has them.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    in_range: Option<usize>,
    inverted: Option<usize>,
}

impl Layout {
    pub(in crate::linux) fn touchpad(source: &DeviceInfo) -> Self {
        let mut controls = Vec::new();
        for finger in 0..TOUCHPAD_FINGERS {
            controls.extend([
                (Abs::ABS_MT_SLOT.0, Pointer::Slot(finger)),
                (Abs::ABS_MT_TRACKING_ID.0, Pointer::Contact(finger)),
                (Abs::ABS_MT_POSITION_X.0, Pointer::FingerPosition { finger, dimension: 0 }),
                (Abs::ABS_MT_POSITION_Y.0, Pointer::FingerPosition { finger, dimension: 1 }),
            ]);
        }
        controls.extend([
            (Abs::ABS_X.0, Pointer::AnyFingerPosition { dimension: 0 }),
            (Abs::ABS_Y.0, Pointer::AnyFingerPosition { dimension: 1 }),
            (Key::BTN_TOUCH.0, Pointer::IsTouched),
            (Key::BTN_LEFT.0, Pointer::IsClicked),
        ]);
        controls.extend(
            (1..).zip(FINGER_COUNTS).map(|(count, key)| (key.0, Pointer::HasFingers(count))),
        );
        let mut layout = Self::pointer("padlink touchpad", controls);

        let listed = source.supported_buttons.iter().flatten().map(|&index| usize::from(index));
        let other_buttons: Vec<_> =
            listed.filter(|index| (1..MOUSE_BUTTONS.len()).contains(index)).collect();
        if other_buttons.is_empty() {
            layout.properties.push(PropType::BUTTONPAD);
        }
        layout
            .controls
            .extend(other_buttons.into_iter().map(|it| (MOUSE_BUTTONS[it].0, Source::Button(it))));
        layout
    }

    pub(in crate::linux) fn tablet(source: &DeviceInfo) -> Self {
        let button = |key| PEN_BUTTONS.find(source, key);
        let pen =
            Pen { in_range: button(Key::BTN_TOOL_PEN), inverted: button(Key::BTN_TOOL_RUBBER) };
        let mut controls = vec![
            (Abs::ABS_X.0, Pointer::PenPosition { pen, dimension: 0 }),
            (Abs::ABS_Y.0, Pointer::PenPosition { pen, dimension: 1 }),
            (
                Abs::ABS_PRESSURE.0,
                Pointer::Pressure { is_sensed: source.touchpad_pressure != Some(false) },
            ),
            (Key::BTN_TOOL_PEN.0, Pointer::IsToolNear { pen, is_eraser: false }),
            (Key::BTN_TOOL_RUBBER.0, Pointer::IsToolNear { pen, is_eraser: true }),
            (Key::BTN_TOUCH.0, Pointer::IsTouched),
        ];
        if has_tilt(source) {
            controls.push((Abs::ABS_TILT_X.0, Pointer::Tilt { dimension: 0 }));
            controls.push((Abs::ABS_TILT_Y.0, Pointer::Tilt { dimension: 1 }));
        }
        let mut layout = Self::pointer("padlink pen", controls);
        for key in [Key::BTN_STYLUS, Key::BTN_STYLUS2] {
            layout.controls.push((key.0, button(key).map_or(Source::IdleButton, Source::Button)));
        }
        layout
    }

    fn pointer(name: &str, controls: Vec<(u16, Pointer)>) -> Self {
        let controls = controls.into_iter().map(|(code, part)| (code, Source::Pointer(part)));
        Self { properties: vec![PropType::POINTER], ..Self::plain(name, controls.collect()) }
    }
}

impl Pointer {
    pub(super) fn event_type(self) -> EventType {
        if self.range().is_some() { EventType::ABSOLUTE } else { EventType::KEY }
    }

    /// The minimum, maximum and resolution of an absolute axis.
    pub(super) fn range(self) -> Option<(i32, i32, i32)> {
        Some(match self {
            Self::Slot(_) => (0, i32::from(TOUCHPAD_FINGERS) - 1, 0),
            Self::Contact(_) | Self::Pressure { .. } => (0, FULL_RANGE, 0),
            Self::FingerPosition { dimension, .. } | Self::AnyFingerPosition { dimension } => {
                (0, FULL_RANGE, FULL_RANGE / TOUCHPAD_MM[dimension])
            }
            Self::PenPosition { dimension, .. } => {
                (0, FULL_RANGE, FULL_RANGE / TABLET_MM[dimension])
            }
            Self::Tilt { .. } => (-90, 90, DEGREES_PER_RADIAN),
            Self::IsTouched | Self::HasFingers(_) | Self::IsClicked | Self::IsToolNear { .. } => {
                return None;
            }
        })
    }

    /// `None` for the position of something that is not there, which stays as it was.
    pub(super) fn value(self, state: &InputState) -> Option<i32> {
        let touchpad = state.touchpads.first();
        let fingers = touchpad.map_or(&[][..], |touchpad| &touchpad.fingers);
        let mut touching =
            fingers.iter().take(TOUCHPAD_FINGERS.into()).filter(|finger| finger.down);
        let finger_down = |index: u8| fingers.get(usize::from(index)).filter(|finger| finger.down);
        let position =
            |finger: &Finger, dimension: usize| i32::from([finger.x, finger.y][dimension]);
        let is_held = |button: Option<usize>| button.is_some_and(|it| state.buttons.contains(it));
        let is_near = |pen: Pen| is_held(pen.in_range) || finger_down(0).is_some();
        Some(match self {
            Self::Slot(finger) => finger.into(),
            Self::Contact(index) => finger_down(index)
                .map_or(-1, |finger| finger.id.unwrap_or(index.into()).cast_unsigned().into()),
            Self::FingerPosition { finger, dimension } => position(finger_down(finger)?, dimension),
            Self::AnyFingerPosition { dimension } => position(touching.next()?, dimension),
            Self::IsTouched => touching.next().is_some().into(),
            Self::HasFingers(count) => (touching.count() == count).into(),
            // The button is the one that recovery plays back.
            Self::IsClicked if state.own_button_16 => touchpad.is_some_and(|it| it.clicked).into(),
            Self::IsClicked => state.buttons.contains(button::TOUCHPAD).into(),
            Self::IsToolNear { pen, is_eraser } => {
                (is_near(pen) && is_held(pen.inverted) == is_eraser).into()
            }
            Self::PenPosition { pen, dimension } => {
                position(fingers.first().filter(|_| is_near(pen))?, dimension)
            }
            Self::Pressure { is_sensed: true } => {
                finger_down(0).map_or(0, |pen| pen.pressure.into())
            }
            Self::Pressure { is_sensed: false } => finger_down(0).map_or(0, |_| FULL_RANGE),
            Self::Tilt { dimension } => {
                (i32::from(state.axes[dimension]) - i32::from(axis::CENTER))
                    / TILT_COUNTS_PER_DEGREE
            }
        })
    }
}
