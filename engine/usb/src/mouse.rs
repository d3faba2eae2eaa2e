//! A mouse with five buttons and two wheels.

use std::collections::VecDeque;

use padlink_core::{Instant, Writer};
use padlink_link::models::UsbId;
use padlink_link::wire::input::InputState;

use crate::descriptors::Serial;
use crate::device::Device;
use crate::feedback::Feedbacks;
use crate::function::Controls;
use crate::hid::{self, Hid, ReportKind};
use crate::limits::MAX_MOUSE_STEPS;
use crate::report_descriptor::{Collection, Field, Meaning, ReportDescriptor, append_bits, page};

const INPUT_ID: u8 = 1;
/// The feature report with which a host asks for fractions of a notch.
const RESOLUTION_ID: u8 = 2;

/// For each of HID's buttons, its number in a state, where the middle comes before the right.
const BUTTONS: [usize; 5] = [0, 2, 1, 3, 4];
/// What a state counts for one notch of a wheel.
const NOTCH: i32 = 120;
/// The longest distance in one report.
const MAX_TRAVEL: i16 = i16::MAX;

impl Device {
    /// A mouse. It shows the first five buttons of a state, its `mouse_raw` and its `mouse_wheel`.
    pub fn mouse(serial: Serial) -> Self {
        hid::device(Mouse::new(), UsbId::PLAIN_MOUSE, "Mouse".into(), serial)
    }
}

struct Mouse {
    report_descriptor: Vec<u8>,
    /// What has not been reported. Only the last may lack a click.
    steps: VecDeque<Step>,
    latest_buttons: Buttons,
    reported_buttons: Buttons,
    must_restate: bool,
    /// For each wheel, whether the host counts it as a state does, and not in whole notches.
    is_fine: [bool; 2],
    /// How far each wheel has turned beyond what was reported.
    fractions: [i32; 2],
}

type Buttons = [bool; BUTTONS.len()];

/// A movement, and the buttons at its end.
#[derive(Default)]
struct Step {
    /// Right, down, and the vertical and horizontal wheels.
    travel: [i32; 4],
    buttons: Buttons,
    /// A button changes at its end, so later movement must not be added to it.
    has_click: bool,
}

impl Step {
    fn add(&mut self, travel: [i32; 4]) {
        for (total, distance) in self.travel.iter_mut().zip(travel) {
            *total = total.saturating_add(distance);
        }
    }
}

impl Mouse {
    fn new() -> Self {
        Self {
            report_descriptor: report_descriptor(),
            steps: VecDeque::with_capacity(MAX_MOUSE_STEPS),
            latest_buttons: Buttons::default(),
            reported_buttons: Buttons::default(),
            must_restate: false,
            is_fine: [false; 2],
            fractions: [0; 2],
        }
    }

    /// Takes as much of the oldest step as fits in a report.
    fn take(&mut self) -> Option<(Buttons, [i16; 4])> {
        let step = self.steps.front_mut()?;
        let [right, down, vertical, horizontal] = step.travel.each_mut().map(|left| {
            let part = (*left).clamp((-MAX_TRAVEL).into(), MAX_TRAVEL.into());
            *left -= part;
            part
        });
        // A click belongs at the end of its movement.
        let finished = self.steps.pop_front_if(|step| step.travel == [0; 4]);
        let buttons = finished.map_or(self.reported_buttons, |step| step.buttons);
        let travel = [right, down, self.count_turn(0, vertical), self.count_turn(1, horizontal)];
        Some((buttons, travel.map(|part| i16::try_from(part).expect("it was clamped"))))
    }

    /// A wheel's turn in the host's units.
    fn count_turn(&mut self, wheel: usize, turn: i32) -> i32 {
        if self.is_fine[wheel] {
            return turn;
        }
        let total = self.fractions[wheel] + turn;
        self.fractions[wheel] = total % NOTCH;
        total / NOTCH
    }
}

impl Controls for Mouse {
    fn show(&mut self, state: &InputState, _: Instant) {
        let buttons = BUTTONS.map(|index| state.buttons.contains(index));
        let has_click = buttons != self.latest_buttons;
        self.latest_buttons = buttons;

        let mut step = self.steps.pop_back_if(|last| !last.has_click).unwrap_or_default();
        let [right, down] = state.mouse_raw;
        let [vertical, horizontal] = state.mouse_wheel;
        step.add([right, down, vertical, horizontal]);
        if self.steps.len() == MAX_MOUSE_STEPS
            && let Some(oldest) = self.steps.pop_front()
        {
            self.steps[0].add(oldest.travel);
        }
        self.steps.push_back(Step { buttons, has_click, ..step });
    }

    fn next_report(&mut self, _: Instant, report: &mut Vec<u8>) -> bool {
        while let Some((buttons, travel)) = self.take() {
            if (buttons, travel) != (self.reported_buttons, [0; 4]) {
                self.reported_buttons = buttons;
                append_report(buttons, travel, report);
                return true;
            }
        }
        let must_restate = std::mem::take(&mut self.must_restate);
        if must_restate {
            append_report(self.reported_buttons, [0; 4], report);
        }
        must_restate
    }

    fn restate(&mut self) {
        self.must_restate = true;
    }

    fn skip_to_latest(&mut self) {
        self.steps.clear();
        self.steps.push_back(Step {
            buttons: self.latest_buttons,
            has_click: true,
            travel: [0; 4],
        });
    }
}

impl Hid for Mouse {
    fn report_descriptor(&self) -> &[u8] {
        &self.report_descriptor
    }

    fn get_report(&mut self, kind: ReportKind, id: u8) -> Option<Vec<u8>> {
        let mut report = Vec::new();
        match (kind, id) {
            (ReportKind::Input, INPUT_ID) => {
                append_report(self.latest_buttons, [0; 4], &mut report)
            }
            (ReportKind::Feature, RESOLUTION_ID) => {
                report.push(RESOLUTION_ID);
                report.extend(self.is_fine.map(u8::from));
            }
            _ => return None,
        }
        Some(report)
    }

    fn set_report(&mut self, kind: ReportKind, report: &[u8], _: &mut Feedbacks) -> bool {
        let (ReportKind::Feature, &[RESOLUTION_ID, vertical, horizontal, ..]) = (kind, report)
        else {
            return false;
        };
        self.is_fine = [vertical != 0, horizontal != 0];
        true
    }
}

fn append_report(buttons: Buttons, travel: [i16; 4], report: &mut Vec<u8>) {
    report.push(INPUT_ID);
    append_bits(report, buttons);
    for distance in travel {
        Writer::new(report).i16(distance);
    }
}

fn report_descriptor() -> Vec<u8> {
    const POINTER: u16 = 0x01;
    const MOUSE: u16 = 0x02;
    const X_AND_Y: [u16; 2] = [0x30, 0x31];
    const WHEEL: u16 = 0x38;
    const RESOLUTION_MULTIPLIER: u16 = 0x48;
    const PAN: u16 = 0x238;
    let travel = Field::new(16, (-MAX_TRAVEL).into(), MAX_TRAVEL.into()).meaning(Meaning::Relative);
    let steps_per_notch = Field::new(8, 0, 1).standing_for(1, NOTCH);

    let mut descriptor = ReportDescriptor::new();
    descriptor.open(Collection::Application, page::DESKTOP, MOUSE);
    descriptor.open(Collection::Physical, page::DESKTOP, POINTER);
    descriptor.report(ReportKind::Input, INPUT_ID).buttons(5);
    descriptor.fields(page::DESKTOP, &X_AND_Y, travel);
    for (wheel_page, wheel) in [(page::DESKTOP, WHEEL), (page::CONSUMER, PAN)] {
        // A multiplier applies to the controls of its own logical collection.
        descriptor.open(Collection::Logical, page::DESKTOP, MOUSE);
        descriptor.report(ReportKind::Feature, RESOLUTION_ID);
        descriptor.fields(page::DESKTOP, &[RESOLUTION_MULTIPLIER], steps_per_notch);
        descriptor.report(ReportKind::Input, INPUT_ID);
        descriptor.fields(wheel_page, &[wheel], travel).close();
    }
    descriptor.close().close();
    descriptor.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report_descriptor::parsed::{Parsed, Usage};

    const LEFT: Usage = 0x9_0001;
    const X: Usage = 0x1_0030;
    const Y: Usage = 0x1_0031;
    const WHEEL: Usage = 0x1_0038;
    const PAN: Usage = 0xc_0238;

    fn show(mouse: &mut Mouse, buttons: &[usize], [right, down, vertical, horizontal]: [i32; 4]) {
        let mut state = InputState::default();
        state.buttons = buttons.iter().copied().collect();
        state.mouse_raw = [right, down];
        state.mouse_wheel = [vertical, horizontal];
        mouse.show(&state, Instant::default());
    }

    /// What is not zero in each waiting report.
    fn reports(mouse: &mut Mouse) -> Vec<Vec<(Usage, i64)>> {
        let mut reports = Parsed::inputs(mouse, Instant::default());
        reports.iter_mut().for_each(|report| report.retain(|&(_, value)| value != 0));
        reports
    }

    #[test]
    fn the_middle_and_right_buttons_change_places() {
        let mut mouse = Mouse::new();
        (0..6).for_each(|button| show(&mut mouse, &[button], [0; 4]));
        let pressed = [0x9_0001, 0x9_0003, 0x9_0002, 0x9_0004, 0x9_0005].map(|usage| (usage, 1));
        assert_eq!(reports(&mut mouse).concat(), pressed);
    }

    #[test]
    fn a_slow_host_gets_all_the_movement_and_each_click_in_its_place() {
        let mut mouse = Mouse::new();
        show(&mut mouse, &[], [3, 0, 0, 0]);
        show(&mut mouse, &[], [4, -40_000, 0, 0]);
        show(&mut mouse, &[0], [0; 4]);
        show(&mut mouse, &[0], [10, 0, 0, 0]);
        show(&mut mouse, &[], [1, 0, 0, 0]);
        show(&mut mouse, &[], [0; 4]);
        let expected = [&[(X, 7), (Y, -32767)][..], &[(LEFT, 1), (Y, -7233)], &[(X, 11)]];
        assert_eq!(reports(&mut mouse), expected);
    }

    #[test]
    fn too_many_clicks_lose_no_movement_and_do_not_allocate() {
        let mut mouse = Mouse::new();
        let counted = allocation_counter::measure(|| {
            (0..1000).for_each(|step| show(&mut mouse, &[0][..step % 2], [1, 0, 0, 0]));
        });
        assert_eq!(counted.count_total, 0);
        let moved = reports(&mut mouse).concat().into_iter().filter(|&(usage, _)| usage == X);
        assert_eq!(moved.map(|(_, distance)| distance).sum::<i64>(), 1000);
    }

    #[test]
    fn fractions_of_a_notch_add_up_unless_the_host_asks_for_them() {
        let mut mouse = Mouse::new();
        let turn = |mouse: &mut Mouse| {
            show(mouse, &[], [0, 0, -50, 130]);
            reports(mouse).concat()
        };
        let whole = [&[(PAN, 1)][..], &[(PAN, 1)], &[(WHEEL, -1), (PAN, 1)]];
        assert_eq!([(); 3].map(|()| turn(&mut mouse)), whole);

        let feature = (ReportKind::Feature, RESOLUTION_ID);
        let fine = Parsed::new(&mouse.report_descriptor).write(feature, &[(0x1_0048, 1)]);
        assert!(!mouse.set_report(feature.0, &fine[..2], &mut Feedbacks::new()));
        assert!(mouse.set_report(feature.0, &fine, &mut Feedbacks::new()));
        assert_eq!(mouse.get_report(feature.0, feature.1), Some(fine));
        assert_eq!(turn(&mut mouse), [(WHEEL, -50), (PAN, 130)]);
    }

    #[test]
    fn what_nobody_read_is_not_replayed() {
        let mut mouse = Mouse::new();
        show(&mut mouse, &[1], [i32::MAX, i32::MIN, i32::MAX, 0]);
        show(&mut mouse, &[0], [i32::MAX, i32::MIN, 0, 0]);
        mouse.skip_to_latest();
        assert_eq!(reports(&mut mouse), [[(LEFT, 1)]]);
    }
}
