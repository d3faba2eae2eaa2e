//! How a pen tablet's events become one finger, its buttons and its tilt.

use evdev::{AbsoluteAxisCode as Abs, Device, KeyCode as Key};
use padlink_link::wire::input::{Finger, InputState, Touchpad, axis};

use super::surface::SurfaceAxis;
use crate::linux::named_inputs::{PEN_BUTTONS, TILT_COUNTS_PER_DEGREE};

/// What drivers that count a tilt in degrees give as its resolution.
const DEGREES_PER_RADIAN: i32 = 57;

pub(super) struct PenDecoder {
    x: SurfaceAxis,
    y: SurfaceAxis,
    pressure: Option<SurfaceAxis>,
    tilt: [SurfaceAxis; 2],
    is_tip_near: bool,
    is_eraser_near: bool,
    next_contact: i16,
}

impl PenDecoder {
    /// Also gives `state` its surface.
    pub(super) fn new(device: &Device, state: &mut InputState) -> Self {
        let axis = |code| SurfaceAxis::of(device, code).unwrap_or_default();
        let [x, y] = [Abs::ABS_X, Abs::ABS_Y].map(axis);
        let mut pen = Finger::default();
        // The kernel reports only changes, and a pen may come back where it left.
        [pen.x, pen.y] = [x, y].map(|axis| axis.to_wire(axis.first_value));
        let mut surface = Touchpad::default();
        surface.fingers.push(pen);
        state.touchpads.push(surface);
        Self {
            x,
            y,
            pressure: SurfaceAxis::of(device, Abs::ABS_PRESSURE),
            tilt: [Abs::ABS_TILT_X, Abs::ABS_TILT_Y].map(axis),
            is_tip_near: false,
            is_eraser_near: false,
            next_contact: 0,
        }
    }

    /// Returns whether it is a key that is shared.
    pub(super) fn press(&mut self, key: Key, down: bool, state: &mut InputState) -> bool {
        let mut set =
            |key, down| PEN_BUTTONS.button_of(key).map(|it| state.buttons.set(it, down)).is_some();
        match key {
            Key::BTN_TOUCH => self.touch(&mut state.touchpads[0].fingers[0], down),
            // Linux names one tool at a time, where the wire has a pen that may be inverted.
            Key::BTN_TOOL_RUBBER => {
                self.is_eraser_near = down;
                set(Key::BTN_TOOL_RUBBER, down);
                set(Key::BTN_TOOL_PEN, down || self.is_tip_near);
            }
            Key::BTN_TOOL_PEN
            | Key::BTN_TOOL_BRUSH
            | Key::BTN_TOOL_PENCIL
            | Key::BTN_TOOL_AIRBRUSH => {
                self.is_tip_near = down;
                set(Key::BTN_TOOL_PEN, down || self.is_eraser_near);
            }
            _ => return set(key, down),
        }
        true
    }

    /// Returns whether it is an axis that is shared.
    pub(super) fn slide(&self, axis: Abs, value: i32, state: &mut InputState) -> bool {
        let pen = &mut state.touchpads[0].fingers[0];
        match axis {
            Abs::ABS_X => pen.x = self.x.to_wire(value),
            Abs::ABS_Y => pen.y = self.y.to_wire(value),
            Abs::ABS_PRESSURE => pen.pressure = self.pressure.unwrap_or_default().to_wire(value),
            Abs::ABS_TILT_X => state.axes[0] = tilt_to_wire(self.tilt[0], value),
            Abs::ABS_TILT_Y => state.axes[1] = tilt_to_wire(self.tilt[1], value),
            _ => return false,
        }
        true
    }

    fn touch(&mut self, pen: &mut Finger, down: bool) {
        pen.down = down;
        pen.id = down.then_some(self.next_contact);
        self.next_contact = self.next_contact.checked_add(down.into()).unwrap_or(0);
        if self.pressure.is_none() {
            pen.pressure = if down { u16::MAX } else { 0 };
        }
    }
}

fn tilt_to_wire(tilt: SurfaceAxis, value: i32) -> u16 {
    // A range that is not signed has its upright in the middle.
    let upright = if tilt.minimum < 0 { 0 } else { tilt.minimum.midpoint(tilt.maximum) };
    let resolution = if tilt.resolution > 0 { tilt.resolution } else { DEGREES_PER_RADIAN };
    let lean = i64::from(value) - i64::from(upright);
    let counts =
        lean * i64::from(DEGREES_PER_RADIAN * TILT_COUNTS_PER_DEGREE) / i64::from(resolution);
    u16::try_from((i64::from(axis::CENTER) + counts).max(0)).unwrap_or(u16::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thirty_degrees_are_the_same_in_each_driver_s_units() {
        let degrees = SurfaceAxis { minimum: -64, maximum: 63, resolution: 57, first_value: 0 };
        let unsigned = SurfaceAxis { minimum: 0, maximum: 128, resolution: 0, ..degrees };
        let hundredths = SurfaceAxis { minimum: -9000, maximum: 9000, resolution: 5700, ..degrees };
        for (tilt, value) in [(degrees, 30), (unsigned, 94), (hundredths, 3000)] {
            assert_eq!(tilt_to_wire(tilt, value), 32_768 + 30 * 364);
        }
    }
}
