//! How a touchpad's events become fingers.

use evdev::{AbsoluteAxisCode as Abs, Device, KeyCode as Key};
use padlink_link::wire::input::{Finger, InputState, Touchpad, button};

use super::surface::SurfaceAxis;
use crate::linux::keys::MOUSE_BUTTONS;
use crate::linux::named_inputs::TOUCHPAD_FINGERS;

/// The kind of contact that Linux reports for a hand that rests on the pad.
const PALM: i32 = 2;

pub(super) struct TouchpadDecoder {
    x: SurfaceAxis,
    y: SurfaceAxis,
    /// The finger that the next events are about. There is none for a pad that tracks only one.
    slot: Option<i32>,
    next_contact: i16,
}

impl TouchpadDecoder {
    /// Also gives `state` its touchpad.
    pub(super) fn new(device: &Device, state: &mut InputState) -> Self {
        let mut touchpad = Touchpad::default();
        touchpad.fingers.resize(TOUCHPAD_FINGERS.into(), Finger::default());
        state.touchpads.push(touchpad);

        let slot = SurfaceAxis::of(device, Abs::ABS_MT_SLOT).map(|slot| slot.first_value);
        let [x, y] = position_codes(slot.is_some())
            .map(|code| SurfaceAxis::of(device, code).unwrap_or_default());
        Self { x, y, slot, next_contact: 0 }
    }

    /// Returns whether it is a key that is shared.
    pub(super) fn press(&mut self, key: Key, down: bool, state: &mut InputState) -> bool {
        match key {
            Key::BTN_TOUCH if self.slot.is_none() => {
                self.touch(&mut state.touchpads[0].fingers[0], down)
            }
            Key::BTN_LEFT => {
                state.touchpads[0].clicked = down;
                state.buttons.set(button::TOUCHPAD, down);
            }
            // A pad with buttons of its own numbers the others as a mouse does.
            _ => match MOUSE_BUTTONS.iter().position(|button| *button == key) {
                Some(button) => state.buttons.set(button, down),
                None => return false,
            },
        }
        true
    }

    /// Returns whether it changed a finger.
    pub(super) fn slide(&mut self, axis: Abs, value: i32, state: &mut InputState) -> bool {
        if axis == Abs::ABS_MT_SLOT {
            self.slot = Some(value);
            return false;
        }
        let index = usize::try_from(self.slot.unwrap_or(0)).unwrap_or(usize::MAX);
        let Some(finger) = state.touchpads[0].fingers.get_mut(index) else { return false };
        let [x, y] = position_codes(self.slot.is_some());
        match axis {
            Abs::ABS_MT_TRACKING_ID => self.touch(finger, value >= 0),
            Abs::ABS_MT_TOOL_TYPE if value == PALM => self.touch(finger, false),
            _ if axis == x => finger.x = self.x.to_wire(value),
            _ if axis == y => finger.y = self.y.to_wire(value),
            _ => return false,
        }
        true
    }

    fn touch(&mut self, finger: &mut Finger, down: bool) {
        finger.down = down;
        finger.id = down.then_some(self.next_contact);
        finger.pressure = if down { u16::MAX } else { 0 };
        self.next_contact = self.next_contact.checked_add(down.into()).unwrap_or(0);
    }
}

fn position_codes(has_slots: bool) -> [Abs; 2] {
    if has_slots {
        [Abs::ABS_MT_POSITION_X, Abs::ABS_MT_POSITION_Y]
    } else {
        [Abs::ABS_X, Abs::ABS_Y]
    }
}
