//! Which controls a joystick has, and its input report.
//!
//! A peer chooses only how many there are. Every usage comes from the lists here, and the buttons
//! are in a Joystick collection. Linux numbers those from `BTN_TRIGGER` and then from
//! `BTN_TRIGGER_HAPPY`, and drops those past its last code. In any other collection they would run
//! on into the codes of mice, pens and keyboards.

use std::ops::Range;

use padlink_core::Writer;
use padlink_link::reports::QueuedReport;
use padlink_link::wire::BitSet;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, MAX_AXES, axis, hat};

use super::interface::{JoystickInterface, MAX_HATS};
use crate::hid::ReportKind;
use crate::report_descriptor::{
    Collection, Field, Meaning, ReportDescriptor, Unit, append_bits, page,
};

pub(super) const INPUT_ID: u8 = 1;

/// The usages of the axes, in order. No two are the same, since Linux would drop the second.
#[rustfmt::skip]
const AXES: [(u16, &[u16]); 4] = [
    // X, Y, Z, their rotations, Slider and Dial, which are all that DirectInput has. Then Wheel.
    (page::DESKTOP, &[0x30, 0x31, 0x32, 0x33, 0x34, 0x35, 0x36, 0x37, 0x38]),
    // Accelerator and Brake.
    (page::SIMULATION, &[0xc4, 0xc5]),
    // The vectors. The first is `ABS_MISC`, and the last axis that Linux has a code for.
    (page::DESKTOP, &[0x40, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46]),
    // Controls of aircraft, cars, tanks and submarines, from Aileron to Ballast.
    (page::SIMULATION, &[0xb0, 0xb1, 0xb2, 0xb5, 0xb6, 0xb8, 0xb9, 0xbf,
                         0xc3, 0xc6, 0xc7, 0xc9, 0xca, 0xcc]),
];

/// The first usages of [`AXES`] that every system shows. Their evdev codes are their places there.
const COMMON_AXES: usize = 8;
/// Systems know a joystick by X, Y and a pair of buttons, and forces act along X and Y. So pedals
/// and button boxes are given what they lack.
const FEWEST: usize = 2;

const MULTI_AXIS_CONTROLLER: u16 = 0x08;
const HAT_SWITCH: u16 = 0x39;
/// A hat counts eighths of a turn, clockwise from up.
const HAT: Field =
    Field::new(8, 0, 7).standing_for(0, 315).in_unit(Unit::DEGREES).meaning(Meaning::Optional);
const HAT_CENTRED: u8 = 8;

pub(super) struct Layout {
    interface: JoystickInterface,
    /// How many axes, buttons and hats are the source's own.
    axes: usize,
    buttons: usize,
    hats: usize,
    hats_as_buttons: Range<usize>,
    /// For each axis of the report, its place in [`AXES`].
    places: Vec<usize>,
}

/// Where the controls are, at one moment.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Positions {
    axes: [u16; MAX_AXES],
    /// Each is one of the eight directions.
    hats: [Option<u16>; MAX_HATS],
    buttons: BitSet<32>,
}

impl Positions {
    pub(super) fn of(state: &InputState) -> Self {
        let hats = state.povs.map(|angle| hat::from_dpad(hat::to_dpad(angle)));
        Self { axes: state.all_axes(), hats, buttons: state.buttons }
    }
}

impl QueuedReport for Positions {
    fn has_same_buttons(&self, other: &Self) -> bool {
        (self.hats, self.buttons) == (other.hats, other.buttons)
    }
}

impl Layout {
    pub(super) fn of(source: &DeviceInfo, interface: JoystickInterface) -> Self {
        let axes = usize::from(source.axis_count()).min(MAX_AXES);
        let in_order = || (0..axes.max(FEWEST)).collect();
        Self {
            interface,
            axes,
            buttons: source.button_count().into(),
            hats: usize::from(source.hats).min(MAX_HATS),
            hats_as_buttons: interface.hats_as_buttons(source),
            places: own_places(source).filter(|it| it.len() == axes).unwrap_or_else(in_order),
        }
    }

    pub(super) fn describe(&self, descriptor: &mut ReportDescriptor) {
        let buttons = self.button_bits(&Positions::of(&InputState::default())).count();
        descriptor.report(ReportKind::Input, INPUT_ID);
        descriptor.buttons(buttons.try_into().expect("hats add none beyond the 79th"));
        for _ in 0..self.hats {
            descriptor.fields(page::DESKTOP, &[HAT_SWITCH], HAT);
        }
        if self.interface == JoystickInterface::Evdev {
            // Linux drops each move of under 1/512 of the travel, and smooths larger ones, on any
            // axis whose nearest application is Joystick. That is two degrees of a wheel. The
            // report's first field decides which device it belongs to, so this makes no second one.
            descriptor.open(Collection::Application, page::DESKTOP, MULTI_AXIS_CONTROLLER);
            self.describe_axes(descriptor);
            descriptor.close();
        } else {
            self.describe_axes(descriptor);
        }
    }

    pub(super) fn append_report(&self, positions: &Positions, report: &mut Vec<u8>) {
        report.push(INPUT_ID);
        append_bits(report, self.button_bits(positions));
        let mut writer = Writer::new(report);
        for &angle in &positions.hats[..self.hats] {
            writer.u8(angle
                .and_then(|it| (it / hat::UP_RIGHT).try_into().ok())
                .unwrap_or(HAT_CENTRED));
        }
        for index in 0..self.places.len() {
            writer.u16(if index < self.axes { positions.axes[index] } else { axis::CENTER });
        }
    }

    fn describe_axes(&self, descriptor: &mut ReportDescriptor) {
        let usages =
            AXES.iter().flat_map(|&(page, usages)| usages.iter().map(move |&it| (page, it)));
        for (_, (page, usage)) in usages.enumerate().filter(|(at, _)| self.places.contains(at)) {
            descriptor.fields(page, &[usage], Field::new(16, 0, u16::MAX.into()));
        }
    }

    fn button_bits(&self, positions: &Positions) -> impl Iterator<Item = bool> {
        let own = (0..self.buttons).map(|index| positions.buttons.contains(index));
        let of_hats =
            self.hats_as_buttons.clone().flat_map(|index| hat::to_dpad(positions.hats[index]));
        let lacking =
            if self.hats_as_buttons.is_empty() { FEWEST.saturating_sub(self.buttons) } else { 0 };
        own.chain(of_hats).chain(std::iter::repeat_n(false, lacking))
    }
}

/// The places that the real device's axes have, so that a twist grip is still Rz to a game that
/// expects that. They are used only if that hides none and keeps their order.
fn own_places(source: &DeviceInfo) -> Option<Vec<usize>> {
    let axes = source.description.as_ref()?.axes();
    let places = Vec::from_iter(axes.iter().map(|axis| usize::from(axis.code)));
    let are_common = places.iter().all(|&place| place < COMMON_AXES);
    (places.starts_with(&[0, 1]) && places.is_sorted() && are_common).then_some(places)
}
