//! Estimates where each control rests, from one state of a device and from what kind it is.
//!
//! No driver reports which axes have springs. In doubt an axis is taken to have one, because a
//! pedal that is mistaken for a lever would stay down in a dropout.

use crate::controller::ControllerKind;
use crate::limits::{CENTRE_SLACK, END_SLACK, PEDAL_SLACK};
use crate::models::Fact;
use crate::wire::description::{AxisRest, Description, GAMEPAD_AXES, Rest};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::axis::CENTER;
use crate::wire::input::{InputState, MAX_AXES};

const ABS_Z: u16 = 2;
const ABS_RX: u16 = 3;
const ABS_RY: u16 = 4;
const ABS_RZ: u16 = 5;
const ABS_THROTTLE: u16 = 6;
const ABS_GAS: u16 = 9;
const ABS_BRAKE: u16 = 10;
const BTN_SOUTH: u16 = 0x130;

/// The buttons under the fingers come first on a stick or a wheel, and are never switches.
const FINGER_BUTTONS: usize = 12;
/// Throttle, brake and clutch.
const PEDALS_IN_A_SET: usize = 3;

/// Where a device's states come from, which decides how far the first can be trusted to be at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateSource {
    /// The owner read it from the device itself.
    Device,
    /// A feed or a program gave it to the owner. No control is taken to be a lever or a switch.
    Feed,
    /// It came from an owner that sends no rest, perhaps in the middle of a race. No control is
    /// taken to be a lever or a switch, and a pedal that may be pressed is not taken to be at rest.
    Peer,
}

/// What is known about one device apart from its state, from which its rest is estimated.
#[derive(Debug)]
pub(super) struct RestEstimator {
    source: StateSource,
    kind: Option<ControllerKind>,
    axis_count: usize,
    has_buttons: bool,
    is_gamepad: bool,
    /// Its driver gives it a gamepad's button codes, although no mapping for it may be known.
    is_like_a_gamepad: bool,
    pedals_rest_high: bool,
    /// The evdev code of each axis, if the device is described.
    codes: Vec<u16>,
    /// Bit `n` says that axis `n` rests at 0.
    rest_mask: u8,
    /// The values that the driver gives its axes until the device's first report.
    driver_defaults: [u16; MAX_AXES],
}

impl RestEstimator {
    pub(super) fn new(device: &DeviceInfo, source: StateSource) -> Self {
        let description = device.description.as_ref();
        let axes = description.map_or(&[][..], Description::axes);
        let driver_defaults = |index: usize| axes.get(index).map_or(CENTER, |axis| axis.to_wire(0));
        Self {
            source,
            kind: ControllerKind::of(device),
            axis_count: usize::from(device.axis_count()).min(MAX_AXES),
            has_buttons: device.button_count() > 0,
            is_gamepad: device.has_gamepad_layout(),
            is_like_a_gamepad: description.is_some_and(|it| it.buttons().contains(&BTN_SOUTH)),
            pedals_rest_high: device.is(Fact::PedalsRestHigh) && source != StateSource::Feed,
            codes: axes.iter().map(|axis| axis.code).collect(),
            rest_mask: device.rest_mask.unwrap_or(0),
            driver_defaults: std::array::from_fn(driver_defaults),
        }
    }

    /// The rest of the device, if nobody was touching it in `state`.
    pub(super) fn estimate(&self, state: &InputState) -> Rest {
        let values = state.all_axes();
        let mut rest = self.estimate_axes(&values);
        if self.source == StateSource::Peer {
            let half_down = self.half_down_pedals(&rest, &values);
            for (index, value) in self.suspect_pedals(&rest).into_iter().chain(half_down) {
                rest.axes[index] = AxisRest::Returns(value);
            }
        }
        rest.latched = match self.kind {
            Some(ControllerKind::Shifter) if self.source == StateSource::Device => {
                (0..256).collect()
            }
            _ => state.buttons.iter().filter(|&button| self.may_latch(button)).collect(),
        };
        rest
    }

    /// The pedals that may be pressed, each with the safest value to release it to.
    ///
    /// The pedals of one set nearly always rest at the same end, so one at the other end is
    /// suspect. If there are just two, either may be pressed, and only the middle is sure not to be
    /// full travel.
    pub(super) fn suspect_pedals(&self, rest: &Rest) -> Vec<(usize, u16)> {
        let (pedals, usual) = self.pedal_set(rest);
        let odd =
            pedals.iter().filter(|&&(index, end)| end != usual && self.known_rest(index).is_none());
        odd.map(|&(index, _)| (index, usual)).collect()
    }

    /// Whether one of the pedals seems to be pressed in `state`.
    pub(super) fn has_pressed_pedal(&self, state: &InputState) -> bool {
        !self.suspect_pedals(&self.estimate_axes(&state.all_axes())).is_empty()
    }

    /// A wheel's pedals that are partly pressed, each with the end at which the other pedals rest.
    fn half_down_pedals(&self, rest: &Rest, values: &[u16; MAX_AXES]) -> Vec<(usize, u16)> {
        if self.kind != Some(ControllerKind::Wheel) {
            return Vec::new();
        }
        let (_, usual) = self.pedal_set(rest);
        let is_half_down = |&index: &usize| {
            let is_estimated_centred = rest.axes[index] == AxisRest::Returns(CENTER);
            is_estimated_centred && !is_centred(values[index]) && self.known_rest(index).is_none()
        };
        (0..self.axis_count).filter(is_half_down).map(|index| (index, usual)).collect()
    }

    /// The pedals that rest at an end, each with that end, and the end that most of them have. With
    /// no majority, that is the middle.
    fn pedal_set(&self, rest: &Rest) -> (Vec<(usize, u16)>, u16) {
        if self.is_gamepad
            || !matches!(self.kind, None | Some(ControllerKind::Wheel | ControllerKind::Pedals))
        {
            return (Vec::new(), CENTER);
        }
        let at_an_end = (0..self.axis_count).filter_map(|index| match rest.axes[index] {
            AxisRest::Returns(value) => Some((index, nearby_end(value, PEDAL_SLACK)?)),
            AxisRest::Stays(_) => None,
        });
        let pedals: Vec<_> = at_an_end.take(PEDALS_IN_A_SET).collect();
        let high = pedals.iter().filter(|(_, end)| *end == u16::MAX).count();
        let usual = match (2 * high).cmp(&pedals.len()) {
            std::cmp::Ordering::Less => 0,
            std::cmp::Ordering::Equal => CENTER,
            std::cmp::Ordering::Greater => u16::MAX,
        };
        (pedals, usual)
    }

    /// Whether a button that is found held, and stays so, may be a toggle switch.
    pub(super) fn may_latch(&self, button: usize) -> bool {
        let is_under_a_finger = self.axis_count >= 2 && button < FINGER_BUTTONS;
        let is_held_in_play =
            self.is_gamepad || self.kind == Some(ControllerKind::Instrument) || is_under_a_finger;
        self.source == StateSource::Device && !is_held_in_play
    }

    /// Whether an axis that was found centred may be a stick, which a player can hold deflected for
    /// a long time.
    pub(super) fn may_be_a_stick(&self, index: usize) -> bool {
        self.is_like_a_gamepad || (index < 2 && self.kind != Some(ControllerKind::Pedals))
    }

    /// Whether every button is a position of one lever.
    pub(super) fn is_shifter(&self) -> bool {
        self.kind == Some(ControllerKind::Shifter)
    }

    /// Whether `values` are just the driver's defaults, which it gives until the device's first
    /// report.
    pub(super) fn are_driver_defaults(&self, values: &[u16; MAX_AXES]) -> bool {
        values[..self.axis_count] == self.driver_defaults[..self.axis_count]
    }

    /// The axis's rest, if the owner's mask or the kind of device settles it whatever its value is.
    fn known_rest(&self, index: usize) -> Option<u16> {
        let is_sprung = match self.kind {
            Some(ControllerKind::Wheel) => index == 0,
            Some(ControllerKind::Flight) => index < 2,
            Some(ControllerKind::Pedals) => false,
            // Some pedal sets claim to have buttons. So for a real device, whose first state can be
            // trusted, that state decides.
            _ => index < 2 && self.has_buttons && self.source != StateSource::Device,
        };
        let rests_at_zero = index < 8 && self.rest_mask >> index & 1 == 1;
        if index >= self.axis_count {
            None
        } else if rests_at_zero {
            Some(0)
        } else if is_sprung {
            Some(CENTER)
        } else {
            None
        }
    }

    fn estimate_axes(&self, values: &[u16; MAX_AXES]) -> Rest {
        let mut rest = Rest::default();
        let first = if self.is_gamepad { GAMEPAD_AXES } else { 0 };
        for index in first..MAX_AXES {
            rest.axes[index] = self.estimate_axis(index, values);
        }
        rest
    }

    fn estimate_axis(&self, index: usize, values: &[u16; MAX_AXES]) -> AxisRest {
        let value = values[index];
        if let Some(known) = self.known_rest(index) {
            return AxisRest::Returns(known);
        }
        if index < self.axis_count && self.is_lever(index, values) {
            return AxisRest::Stays(value);
        }
        let is_known_pedal = self.pedals_rest_high && (1..=PEDALS_IN_A_SET).contains(&index);
        AxisRest::Returns(match self.source {
            // A driver can join two pedals into one axis, which then rests in the middle.
            _ if is_centred(value) => CENTER,
            _ if is_known_pedal => u16::MAX,
            // A pedal that has not been calibrated rests some way from its end.
            StateSource::Device => nearby_end(value, END_SLACK).unwrap_or(value),
            StateSource::Feed | StateSource::Peer => {
                nearby_end(value, PEDAL_SLACK).unwrap_or(CENTER)
            }
        })
    }

    /// Whether the axis seems to have no spring, as a throttle has none.
    fn is_lever(&self, index: usize, values: &[u16; MAX_AXES]) -> bool {
        let value = values[index];
        let code = self.codes.get(index).copied();
        let is_flight_gear =
            matches!(self.kind, Some(ControllerKind::Flight | ControllerKind::Throttle));
        let has_stick = self.axis_count >= 2 && values[..2].iter().all(|&it| is_centred(it));
        let is_plain_stick = self.kind.is_none() && has_stick && !self.is_like_a_gamepad;
        if self.source != StateSource::Device
            || self.is_gamepad
            || !(is_flight_gear || is_plain_stick)
        {
            return false;
        }
        let is_at_an_end = nearby_end(value, PEDAL_SLACK).is_some();
        match code {
            Some(ABS_THROTTLE) => true,
            Some(ABS_GAS | ABS_BRAKE) => false,
            // Where RZ is the twist, Z is the throttle.
            Some(ABS_Z) if is_flight_gear && self.codes.contains(&ABS_RZ) => true,
            // Toe brakes and analog triggers, even on flight gear.
            Some(ABS_RX | ABS_RY) if is_at_an_end => false,
            _ if is_at_an_end => is_flight_gear,
            _ => !is_centred(value),
        }
    }
}

pub(super) fn is_centred(value: u16) -> bool {
    value.abs_diff(CENTER) <= CENTRE_SLACK
}

/// The end of the axis's travel that `value` is within `slack` of, if any.
pub(super) fn nearby_end(value: u16, slack: u16) -> Option<u16> {
    [0, u16::MAX].into_iter().find(|end| end.abs_diff(value) <= slack)
}
