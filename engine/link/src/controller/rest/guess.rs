//! Tells from one state of a device, and from what kind it is, where each control rests.
//!
//! No driver says which axes have springs. Where the state leaves that open, an axis is taken to
//! have one, since a pedal that is mistaken for a lever would stay down.

use super::{AxisRest, GAMEPAD_AXES, Rest};
use crate::controller::{Description, Gear, MAX_AXES};
use crate::limits::{CENTRE_SLACK, END_SLACK, PEDAL_SLACK};
use crate::models::Fact;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::input::axis::CENTER;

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

/// Where the state comes from, which says how far it can be trusted to be untouched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The owner read it from the device itself.
    Device,
    /// It is the first input that a feed or a program gave the owner. Nothing is taken to stay.
    Feed,
    /// It is the first frame from an owner that tells no rest, and may come in mid-race. Nothing is
    /// taken to stay, and a pedal that may be down is not believed.
    Peer,
}

/// What is known of one device apart from its state.
#[derive(Debug)]
pub(super) struct Guesser {
    basis: Basis,
    gear: Option<Gear>,
    axis_count: usize,
    has_buttons: bool,
    is_gamepad: bool,
    /// Its driver gives it a gamepad's buttons, though their places may be unknown.
    is_like_a_gamepad: bool,
    pedals_rest_high: bool,
    /// The evdev code of each axis, if the device is described.
    codes: Vec<u16>,
    /// Bit `n` says that axis `n` rests at 0.
    rest_mask: u8,
    /// What its axes read before it has sent its first report.
    unreported: [u16; MAX_AXES],
}

impl Guesser {
    pub(super) fn new(device: &DeviceInfo, basis: Basis) -> Self {
        let description = device.description.as_ref();
        let axes = description.map_or(&[][..], Description::axes);
        let unreported = |index: usize| axes.get(index).map_or(CENTER, |axis| axis.to_wire(0));
        Self {
            basis,
            gear: Gear::of(device),
            axis_count: usize::from(device.axis_count()).min(MAX_AXES),
            has_buttons: device.button_count() > 0,
            is_gamepad: device.has_gamepad_layout(),
            is_like_a_gamepad: description.is_some_and(|it| it.buttons().contains(&BTN_SOUTH)),
            pedals_rest_high: device.is(Fact::PedalsRestHigh) && basis != Basis::Feed,
            codes: axes.iter().map(|axis| axis.code).collect(),
            rest_mask: device.rest_mask.unwrap_or(0),
            unreported: std::array::from_fn(unreported),
        }
    }

    /// The rest of the device, if nobody was touching it in `state`.
    pub(super) fn guess(&self, state: &InputState) -> Rest {
        let values = state.all_axes();
        let mut rest = self.guess_each_axis(&values);
        if self.basis == Basis::Peer {
            let half_down = self.half_down_pedals(&rest, &values);
            for (index, value) in self.doubtful_pedals(&rest).into_iter().chain(half_down) {
                rest.axes[index] = AxisRest::Returns(value);
            }
        }
        rest.latched = match self.gear {
            Some(Gear::Shifter) if self.basis == Basis::Device => (0..256).collect(),
            _ => state.buttons.iter().filter(|&button| self.may_latch(button)).collect(),
        };
        rest
    }

    /// The pedals that disagree with their set, each with the safest place for it.
    ///
    /// The pedals of one set nearly always rest at the same end, so a foot may be on the odd one.
    /// Of two that disagree either may be down, and only the middle is sure not to be.
    pub(super) fn doubtful_pedals(&self, rest: &Rest) -> Vec<(usize, u16)> {
        let (pedals, usual) = self.pedal_set(rest);
        let odd = pedals.iter().filter(|&&(index, end)| end != usual && self.told(index).is_none());
        odd.map(|&(index, _)| (index, usual)).collect()
    }

    /// Whether a foot seems to be on one of the pedals in `state`.
    pub(super) fn shows_a_foot(&self, state: &InputState) -> bool {
        !self.doubtful_pedals(&self.guess_each_axis(&state.all_axes())).is_empty()
    }

    /// A wheel's pedals that are part of the way down, each with where the rest of its set is.
    fn half_down_pedals(&self, rest: &Rest, values: &[u16; MAX_AXES]) -> Vec<(usize, u16)> {
        let (_, usual) = self.pedal_set(rest);
        let is_half_down = |&index: &usize| {
            let is_unplaced = rest.axes[index] == AxisRest::Returns(CENTER);
            is_unplaced && !is_centred(values[index]) && self.told(index).is_none()
        };
        let pedals = (0..self.axis_count).filter(|_| self.gear == Some(Gear::Wheel));
        pedals.filter(is_half_down).map(|index| (index, usual)).collect()
    }

    /// The pedals that rest at an end, each with that end, and the end that most of them have. With
    /// no majority, that is the middle.
    fn pedal_set(&self, rest: &Rest) -> (Vec<(usize, u16)>, u16) {
        if self.is_gamepad || !matches!(self.gear, None | Some(Gear::Wheel | Gear::Pedals)) {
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

    /// Whether a button that is found held, and left so, is a switch.
    pub(super) fn may_latch(&self, button: usize) -> bool {
        let is_held_in_play = match self.gear {
            _ if self.is_gamepad => true,
            Some(Gear::Instrument) => true,
            _ => self.axis_count >= 2 && button < FINGER_BUTTONS,
        };
        self.basis == Basis::Device && !is_held_in_play
    }

    /// Whether the axis, if it was found centred, is a stick that a hand may hold over for long.
    pub(super) fn may_be_a_stick(&self, index: usize) -> bool {
        self.is_like_a_gamepad || (index < 2 && self.gear != Some(Gear::Pedals))
    }

    /// Whether every button is a position of one lever.
    pub(super) fn is_shifter(&self) -> bool {
        self.gear == Some(Gear::Shifter)
    }

    /// Whether `values` are only what a driver makes up until a device's first report.
    pub(super) fn may_be_unreported(&self, values: &[u16; MAX_AXES]) -> bool {
        values[..self.axis_count] == self.unreported[..self.axis_count]
    }

    /// Whether the axis is known, or told, to rest at one place whatever it shows.
    fn told(&self, index: usize) -> Option<u16> {
        let is_sprung = match self.gear {
            Some(Gear::Wheel) => index == 0,
            Some(Gear::Flight) => index < 2,
            Some(Gear::Pedals) => false,
            // A real device may be pedals that only claim to have buttons. It shows that by itself.
            _ => index < 2 && self.has_buttons && self.basis != Basis::Device,
        };
        if index >= self.axis_count {
            None
        } else if self.rest_mask.unbounded_shr(index.try_into().unwrap_or(u32::MAX)) & 1 == 1 {
            Some(0)
        } else if is_sprung {
            Some(CENTER)
        } else {
            None
        }
    }

    fn guess_each_axis(&self, values: &[u16; MAX_AXES]) -> Rest {
        let mut rest = Rest::default();
        let first = if self.is_gamepad { GAMEPAD_AXES } else { 0 };
        for index in first..MAX_AXES {
            rest.axes[index] = self.guess_axis(index, values);
        }
        rest
    }

    fn guess_axis(&self, index: usize, values: &[u16; MAX_AXES]) -> AxisRest {
        let value = values[index];
        if let Some(told) = self.told(index) {
            return AxisRest::Returns(told);
        }
        if index < self.axis_count && self.is_lever(index, values) {
            return AxisRest::Stays(value);
        }
        let is_known_pedal = self.pedals_rest_high && (1..=PEDALS_IN_A_SET).contains(&index);
        AxisRest::Returns(match self.basis {
            // A driver can join two pedals into one axis, which then rests in the middle.
            _ if is_centred(value) => CENTER,
            _ if is_known_pedal => u16::MAX,
            // A pedal that has not been calibrated rests some way from its end.
            Basis::Device => nearby_end(value, END_SLACK).unwrap_or(value),
            Basis::Feed | Basis::Peer => nearby_end(value, PEDAL_SLACK).unwrap_or(CENTER),
        })
    }

    fn is_lever(&self, index: usize, values: &[u16; MAX_AXES]) -> bool {
        let (value, code) = (values[index], self.codes.get(index).copied());
        let is_flight_gear = matches!(self.gear, Some(Gear::Flight | Gear::Throttle));
        let has_stick = self.axis_count >= 2 && values[..2].iter().all(|&it| is_centred(it));
        let is_plain_stick = self.gear.is_none() && has_stick && !self.is_like_a_gamepad;
        if self.basis != Basis::Device || self.is_gamepad || !(is_flight_gear || is_plain_stick) {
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

pub(super) fn nearby_end(value: u16, slack: u16) -> Option<u16> {
    [0, u16::MAX].into_iter().find(|end| end.abs_diff(value) <= slack)
}
