//! A keyboard with a bit for each key, so that any number can be held.

use padlink_core::Instant;
use padlink_link::models::UsbId;
use padlink_link::reports::{QueuedReport, ReportQueue};
use padlink_link::wire::BitSet;
use padlink_link::wire::input::InputState;

use crate::descriptors::Serial;
use crate::device::Device;
use crate::feedback::Feedbacks;
use crate::function::Controls;
use crate::hid::{self, Hid, ReportKind};
use crate::report_descriptor::{Collection, Field, ReportDescriptor, append_bits, page};

/// One report, in a collection of its own. Windows takes media keys only from such a one.
struct Section {
    report_id: u8,
    /// The page and usage of its collection.
    application: [u16; 2],
    page: u16,
    /// Runs of keys with consecutive virtual-key codes: the first code, and each key's usage.
    runs: &'static [(usize, &'static [u16])],
}

/// There are no power or sleep keys, on purpose.
#[rustfmt::skip]
const SECTIONS: [Section; 2] = [
    Section { report_id: 1, application: [page::DESKTOP, 0x06], page: page::KEYBOARD, runs: &[
        // The modifiers come first, so that they go down before the other keys of a report.
        (0xA0, &[0xe1, 0xe5, 0xe0, 0xe4, 0xe2, 0xe6]), // Shift, Ctrl and Alt, left and right
        (0x5B, &[0xe3, 0xe7, 0x65]), // The two Windows keys, and Menu
        (0x08, &[0x2a, 0x2b]), // Backspace, Tab
        (0x0D, &[0x28]), // Enter
        (0x13, &[0x48, 0x39, 0x90]), // Pause, Caps Lock, Hangul
        (0x19, &[0x91]), // Hanja
        (0x1B, &[0x29, 0x8a, 0x8b]), // Esc, Henkan, Muhenkan
        (0x20, &[0x2c, 0x4b, 0x4e, 0x4d, 0x4a]), // Space, Page Up and Down, End, Home
        (0x25, &[0x50, 0x52, 0x4f, 0x51]), // Left, up, right, down
        (0x2C, &[0x46, 0x49, 0x4c, 0x75]), // Print Screen, Insert, Delete, Help
        (0x30, &[0x27, 0x1e, 0x1f, 0x20, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26]), // 0 to 9
        (0x3A, &[0x94, 0x92, 0x93, 0x88, 0x8c, 0x89]), // Japanese scripts, comma and Yen
        (0x41, &[0x04, 0x05, 0x06, 0x07, 0x08, 0x09, 0x0a, 0x0b, 0x0c, 0x0d, 0x0e, 0x0f, 0x10,
                 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18, 0x19, 0x1a, 0x1b,
                 0x1c, 0x1d]), // A to Z
        (0x60, &[0x62, 0x59, 0x5a, 0x5b, 0x5c, 0x5d, 0x5e, 0x5f, 0x60, 0x61]), // Keypad 0 to 9
        (0x6A, &[0x55, 0x57, 0x85, 0x56, 0x63, 0x54]), // Keypad * + , - . /
        (0x70, &[0x3a, 0x3b, 0x3c, 0x3d, 0x3e, 0x3f, 0x40, 0x41, 0x42, 0x43, 0x44, 0x45,
                 0x68, 0x69, 0x6a, 0x6b, 0x6c, 0x6d, 0x6e, 0x6f, 0x70, 0x71,
                 0x72, 0x73]), // F1 to F24
        (0x88, &[0x58]), // The keypad's Enter
        (0x90, &[0x53, 0x47, 0x67]), // Num Lock, Scroll Lock, the keypad's =
        (0x97, &[0x79, 0x76, 0x7a, 0x77, 0x7c, 0x74, 0x7d, 0x7e, 0x7b]), // Sun's editing keys
        (0xBA, &[0x33, 0x2e, 0x36, 0x2d, 0x37, 0x38, 0x35, 0x87]), // ; = , - . / ` and Ro
        (0xDB, &[0x2f, 0x31, 0x30, 0x34]), // [ \ ] '
        (0xE2, &[0x64]), // The key beside the left Shift
    ]},
    Section { report_id: 2, application: [page::CONSUMER, 0x01], page: page::CONSUMER, runs: &[
        (0xA6, &[0x224, 0x225, 0x227, 0x226, 0x221, 0x22a, 0x223]), // A browser's keys
        (0xAD, &[0xe2, 0xea, 0xe9]), // Mute, quieter, louder
        (0xB0, &[0xb5, 0xb6, 0xb7, 0xcd]), // Next, previous, stop, play
    ]},
];

impl Device {
    /// A keyboard with media keys. It shows states whose buttons are Windows' virtual-key codes.
    pub fn keyboard(serial: Serial) -> Self {
        hid::device(Keyboard::new(), UsbId::PLAIN_KEYBOARD, "Keyboard".into(), serial)
    }
}

struct Keyboard {
    report_descriptor: Vec<u8>,
    latest: Held,
    waiting: ReportQueue<Held>,
    /// For each section, the keys of its last report. `None` has it reported whatever they are.
    reported: [Option<Held>; SECTIONS.len()],
}

/// The keys that are down, by their virtual-key codes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Held(BitSet<32>);

impl QueuedReport for Held {
    fn has_same_buttons(&self, other: &Self) -> bool {
        self == other
    }
}

impl Section {
    /// Each key's virtual-key code and usage, in the order of the report.
    fn keys(&self) -> impl Iterator<Item = (usize, u16)> {
        self.runs.iter().flat_map(|&(first, usages)| (first..).zip(usages.iter().copied()))
    }

    fn bits(&self, held: Held) -> impl Iterator<Item = bool> {
        self.keys().map(move |(code, _)| held.0.contains(code))
    }

    fn append_report(&self, held: Held, report: &mut Vec<u8>) {
        report.push(self.report_id);
        append_bits(report, self.bits(held));
    }
}

impl Keyboard {
    fn new() -> Self {
        let mut descriptor = ReportDescriptor::new();
        for section in &SECTIONS {
            let [page, usage] = section.application;
            let usages = Vec::from_iter(section.keys().map(|(_, usage)| usage));
            descriptor.open(Collection::Application, page, usage);
            descriptor.report(ReportKind::Input, section.report_id);
            descriptor.fields(section.page, &usages, Field::BIT).pad().close();
        }
        Self {
            report_descriptor: descriptor.finish(),
            latest: Held::default(),
            waiting: ReportQueue::default(),
            reported: [Some(Held::default()); _],
        }
    }
}

impl Controls for Keyboard {
    fn show(&mut self, state: &InputState, _: Instant) {
        self.latest = Held(state.buttons);
        self.waiting.push(self.latest);
    }

    fn next_report(&mut self, _: Instant, report: &mut Vec<u8>) -> bool {
        while let Some(held) = self.waiting.pop() {
            for (section, reported) in SECTIONS.iter().zip(&mut self.reported) {
                if reported.is_none_or(|before| section.bits(held).ne(section.bits(before))) {
                    section.append_report(held, report);
                    *reported = Some(held);
                    // The other section may have changed too.
                    self.waiting.put_back(held);
                    return true;
                }
            }
        }
        false
    }

    fn restate(&mut self) {
        self.reported = [None; _];
        self.waiting.push(self.latest);
    }

    fn skip_to_latest(&mut self) {
        self.waiting.skip_to_latest();
    }
}

impl Hid for Keyboard {
    fn report_descriptor(&self) -> &[u8] {
        &self.report_descriptor
    }

    fn get_report(&mut self, kind: ReportKind, id: u8) -> Option<Vec<u8>> {
        let section = SECTIONS.iter().find(|it| (ReportKind::Input, it.report_id) == (kind, id))?;
        let mut report = Vec::new();
        section.append_report(self.latest, &mut report);
        Some(report)
    }

    /// It has no lights.
    fn set_report(&mut self, _: ReportKind, _: &[u8], _: &mut Feedbacks) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::report_descriptor::parsed::{Parsed, Usage};

    const A: usize = 0x41;
    const LEFT_SHIFT: usize = 0xA0;
    const MUTE: usize = 0xAD;

    fn hold(keyboard: &mut Keyboard, codes: impl IntoIterator<Item = usize>) {
        let mut state = InputState::default();
        state.buttons = codes.into_iter().collect();
        keyboard.show(&state, Instant::default());
    }

    /// The usages that are down in each waiting report.
    fn reports(keyboard: &mut Keyboard) -> Vec<Vec<Usage>> {
        let held = |report: Vec<(Usage, i64)>| {
            report.iter().filter(|it| it.1 == 1).map(|it| it.0).collect()
        };
        Parsed::inputs(keyboard, Instant::default()).into_iter().map(held).collect()
    }

    #[test]
    fn every_key_can_be_down_at_once_and_none_is_power_or_sleep() {
        let mut keyboard = Keyboard::new();
        hold(&mut keyboard, 0..256);
        let usages = reports(&mut keyboard).concat();
        let codes = BTreeSet::from_iter(SECTIONS.iter().flat_map(Section::keys).map(|it| it.0));
        assert_eq!([usages.len(), BTreeSet::from_iter(&usages).len()], [codes.len(); 2]);
        assert!([0x7_0066, 0xc_0030, 0xc_0032].iter().all(|it| !usages.contains(it)));
    }

    #[test]
    fn strokes_wait_in_order_with_shift_before_its_letter() {
        let mut keyboard = Keyboard::new();
        for codes in [&[A, LEFT_SHIFT, MUTE][..], &[MUTE], &[MUTE, 0xFF], &[], &[A]] {
            hold(&mut keyboard, codes.iter().copied());
        }
        let expected = [&[0x7_00e1, 0x7_0004][..], &[0xc_00e2], &[], &[], &[0x7_0004]];
        assert_eq!(reports(&mut keyboard), expected);
    }

    #[test]
    fn a_backlog_that_overflows_or_is_dropped_leaves_no_key_down() {
        for is_dropped in [false, true] {
            let mut keyboard = Keyboard::new();
            hold(&mut keyboard, [MUTE]);
            assert_eq!(reports(&mut keyboard), [[0xc_00e2]]);
            (0..200).for_each(|step| hold(&mut keyboard, (step % 2 == 0).then_some(A)));
            if is_dropped {
                keyboard.skip_to_latest();
            }
            assert_eq!(reports(&mut keyboard).len(), if is_dropped { 1 } else { 33 });
            assert!(keyboard.reported.iter().flatten().all(|held| !held.0.contains(MUTE)));
        }
    }
}
