//! What a device has, and how a state becomes its events.

use evdev::{EventType, InputEvent, PropType, SynchronizationCode};
use padlink_link::controller::Axis;
use padlink_link::wire::input::{Finger, InputState, axis, hat};

use super::force_feedback::Motors;
use super::pointers::Pointer;
use crate::linux::keys::WHEEL_NOTCH;
use padlink_link::reports::to_8_bits;

/// Everything that the kernel is told about a device.
pub(in crate::linux) struct Layout {
    /// It need not be UTF-8.
    pub(super) name: Vec<u8>,
    pub(super) id: libc::input_id,
    /// Each event code, and where its value comes from. Changes are reported in this order.
    pub(super) controls: Vec<(u16, Source)>,
    pub(super) motors: Motors,
    pub(super) properties: Vec<PropType>,
    /// What it shows from the moment that it exists.
    pub(super) untouched: InputState,
}

impl Layout {
    pub(super) fn codes(&self, kind: EventType) -> Vec<u16> {
        let controls = self.controls.iter().filter(|(_, source)| source.event_type() == kind);
        controls.map(|&(code, _)| code).collect()
    }

    pub(in crate::linux) fn button_count(&self) -> usize {
        self.codes(EventType::KEY).len()
    }
}

/// A part of an [`InputState`].
#[derive(Clone, Copy)]
pub(super) enum Source {
    Button(usize),
    /// An axis as a signed number.
    Stick(usize),
    /// An axis in 8 bits.
    Trigger(usize),
    /// An axis as it is. The sliders follow on from the axes.
    Axis(usize),
    /// An axis in the units of the real device.
    Scaled(usize, Axis),
    /// Where the first finger is across a touchpad, or the middle if it is not touched.
    TouchX(usize),
    TouchY(usize),
    /// These two are there only so that the device is taken for a joystick.
    IdleButton,
    IdleAxis,
    HatX(usize),
    HatY(usize),
    /// How far a mouse has moved.
    Move(usize),
    /// How far a mouse's wheel has turned.
    Scroll(usize),
    /// The same in whole notches, which older programs read.
    Notches(usize),
    /// A part of a touchpad or a pen.
    Pointer(Pointer),
}

impl Source {
    pub(super) fn event_type(self) -> EventType {
        match self {
            Self::Button(_) | Self::IdleButton => EventType::KEY,
            Self::Move(_) | Self::Scroll(_) | Self::Notches(_) => EventType::RELATIVE,
            Self::Pointer(part) => part.event_type(),
            _ => EventType::ABSOLUTE,
        }
    }

    /// The range of an absolute axis, and its value in `state`.
    pub(super) fn absinfo(self, state: &InputState) -> Option<libc::input_absinfo> {
        let (minimum, maximum, resolution) = match self {
            Self::Stick(_) => (-32768, 32767, 0),
            Self::Trigger(_) => (0, 255, 0),
            Self::Axis(_) | Self::TouchX(_) | Self::TouchY(_) | Self::IdleAxis => (0, 65535, 0),
            Self::Scaled(_, axis) => (axis.minimum, axis.maximum, axis.resolution),
            Self::HatX(_) | Self::HatY(_) => (-1, 1, 0),
            Self::Pointer(part) => part.range()?,
            _ => return None,
        };
        let flat = match self {
            // The dead zone is the one that xpad suggests to readers.
            Self::Stick(_) => 128,
            Self::Scaled(_, axis) => axis.flat,
            _ => 0,
        };
        // With fuzz the kernel would smooth small moves, and the game would not end up with the
        // value that the owner has.
        Some(libc::input_absinfo {
            value: self.value(state),
            minimum,
            maximum,
            fuzz: 0,
            flat,
            resolution,
        })
    }

    fn value(self, state: &InputState) -> i32 {
        let dpad = |index: usize| hat::to_dpad(state.povs[index]).map(i32::from);
        let touch = |index: usize, along: fn(&Finger) -> u16| {
            let finger = state.touchpads.get(index).and_then(|pad| pad.fingers.first());
            finger.filter(|finger| finger.down).map_or(axis::CENTER, along).into()
        };
        let any_axis = |index: usize| match index.checked_sub(state.axes.len()) {
            Some(slider) => state.sliders[slider],
            None => state.axes[index],
        };
        match self {
            Self::Button(index) => state.buttons.contains(index).into(),
            Self::Stick(index) => i32::from(state.axes[index]) - i32::from(axis::CENTER),
            Self::Trigger(index) => to_8_bits(state.axes[index]).into(),
            Self::Axis(index) => any_axis(index).into(),
            Self::Scaled(index, axis) => axis.from_wire(any_axis(index)),
            Self::TouchX(index) => touch(index, |finger| finger.x),
            Self::TouchY(index) => touch(index, |finger| finger.y),
            Self::IdleButton => 0,
            Self::IdleAxis => axis::CENTER.into(),
            Self::HatX(index) => {
                let [_, right, _, left] = dpad(index);
                right - left
            }
            Self::HatY(index) => {
                let [up, _, down, _] = dpad(index);
                down - up
            }
            Self::Move(dimension) => state.mouse_raw[dimension],
            Self::Scroll(dimension) | Self::Notches(dimension) => state.mouse_wheel[dimension],
            Self::Pointer(part) => part.value(state).unwrap_or(0),
        }
    }

    /// The value to report for `state`, if any. `memory` lasts from one state to the next.
    fn advance(self, state: &InputState, memory: &mut i32) -> Option<i32> {
        let value = self.value(state);
        let distance = match self {
            Self::Pointer(Pointer::Slot(_)) => return Some(value),
            Self::Pointer(part) if part.value(state).is_none() => return None,
            Self::Move(_) | Self::Scroll(_) => value,
            Self::Notches(_) => {
                let turned = memory.saturating_add(value);
                *memory = turned % WHEEL_NOTCH;
                turned / WHEEL_NOTCH
            }
            _ => return (std::mem::replace(memory, value) != value).then_some(value),
        };
        (distance != 0).then_some(distance)
    }
}

/// Turns a series of states into events, without allocating.
pub(super) struct Reporter {
    controls: Vec<(u16, Source, i32)>,
    events: Vec<InputEvent>,
}

impl Reporter {
    pub(super) fn new(layout: Layout) -> Self {
        let events = Vec::with_capacity(layout.controls.len() + 1);
        let at_rest =
            |(code, source): (u16, Source)| (code, source, source.value(&layout.untouched));
        Self { controls: layout.controls.into_iter().map(at_rest).collect(), events }
    }

    /// The changes since the last state and one `SYN_REPORT`, or nothing if there are none.
    pub(super) fn events_for(&mut self, state: &InputState) -> &[InputEvent] {
        self.events.clear();
        for (code, source, memory) in &mut self.controls {
            if let Some(value) = source.advance(state, memory) {
                self.events.push(InputEvent::new(source.event_type().0, *code, value));
            }
        }
        if !self.events.is_empty() {
            let kind = EventType::SYNCHRONIZATION;
            let code = SynchronizationCode::SYN_REPORT;
            self.events.push(InputEvent::new(kind.0, code.0, 0));
        }
        &self.events
    }

    /// The type, code and value of each event for an edited neutral state, less the `SYN_REPORT`.
    #[cfg(test)]
    pub(super) fn written(&mut self, edit: impl FnOnce(&mut InputState)) -> Vec<(u16, u16, i32)> {
        let mut state = InputState::default();
        edit(&mut state);
        let events = self.events_for(&state).iter();
        let mut events: Vec<_> =
            events.map(|it| (it.event_type().0, it.code(), it.value())).collect();
        assert!(events.pop().is_none_or(|last| last == (0, 0, 0) && !events.is_empty()));
        events
    }
}
