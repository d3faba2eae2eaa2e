//! A mapping for a wheel, pedals or a stick, made from where its axes rest.
//!
//! Whatever it gets wrong, the gamepad is at rest when the controller is.

use padlink_link::controller::{AxisRest, ControllerKind, Rest};
use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, axis, button};

use super::{Control, Mapping};

/// Where each sprung axis goes, in order.
const STICKS: [usize; 4] = [axis::LEFT_X, axis::LEFT_Y, axis::RIGHT_X, axis::RIGHT_Y];

/// Where the throttle, the brake and the clutch go.
const PEDALS: [Control; 3] = [
    Control::whole_axis(axis::RIGHT_TRIGGER),
    Control::whole_axis(axis::LEFT_TRIGGER),
    Control::Axis { index: axis::RIGHT_Y, from: axis::CENTER, to: u16::MAX },
];

impl Mapping {
    /// For a device that the user calls a gamepad, and that was `found` in this state.
    pub(crate) fn by_first_state(device: &DeviceInfo, found: &InputState) -> Self {
        let mut rest = Rest::of_device(device, found);
        // Many pads say nothing until they are touched, and until then every axis reads 0.
        let count = usize::from(device.axis_count()).min(STICKS.len());
        if ControllerKind::of(device).is_none()
            && found.axes[..count].iter().all(|&value| value == 0)
        {
            rest.axes[..count].fill(AxisRest::Returns(axis::CENTER));
        }
        Self::by_rest(device, &rest)
    }

    pub(crate) fn by_rest(device: &DeviceInfo, rest: &Rest) -> Self {
        let mut mapping = Self::default();
        let mut sprung = Vec::new();
        let mut pedals = Vec::new();
        for (index, rest) in rest.axes.iter().enumerate().take(device.axis_count().into()) {
            let from = match *rest {
                AxisRest::Returns(axis::CENTER) => {
                    sprung.push(index);
                    continue;
                }
                AxisRest::Returns(value) => value,
                // A flight throttle is at its highest value when it is closed.
                _ => u16::MAX,
            };
            let to = if from < axis::CENTER { u16::MAX } else { 0 };
            pedals.push(Control::Axis { index, from, to });
        }
        if device.is(Fact::ClutchFirst) && pedals.len() >= PEDALS.len() {
            pedals[..PEDALS.len()].rotate_left(1);
        }
        // A wheel's other centred axes are the thumb sticks of some rims, and belong on the right.
        let is_wheel = ControllerKind::of(device) == Some(ControllerKind::Wheel);
        let sticks = STICKS.into_iter().filter(|&stick| !(is_wheel && stick == axis::LEFT_Y));
        for (index, stick) in sprung.into_iter().zip(sticks) {
            mapping.bind(Control::whole_axis(index), Control::whole_axis(stick));
        }
        mapping.bindings.extend(pedals.into_iter().zip(PEDALS));

        for index in (0..button::GUIDE).take(device.button_count().into()) {
            mapping.bind(Control::Button(index), Control::Button(index));
        }
        if device.hats > 0 {
            mapping.bind_dpad_to_hat(0);
        }
        mapping
    }
}
