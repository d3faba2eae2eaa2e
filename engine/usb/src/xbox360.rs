//! A wired Xbox 360 pad. Windows and Linux both know it by its ids, and expect a real one's layout.

use padlink_core::Instant;
use padlink_link::models::UsbId;
use padlink_link::reports::{ReportQueue, xbox360};
use padlink_link::wire::input::InputState;

use crate::descriptors::{Descriptors, Interfaces, Serial, Speed};
use crate::device::Device;
use crate::feedback::{Feedback, Feedbacks};
use crate::function::{Controls, Function};
use crate::setup::{Answer, Setup, kind};

const ENDPOINTS: [u8; 2] = [0x81, 0x01];

// Each message begins with its type and its length.
const INPUT: [u8; 2] = [0x00, 20];
const RUMBLE: [u8; 2] = [0x00, 8];
const LIGHT: [u8; 2] = [0x01, 3];

/// The request for a message in which every bit that the pad can use is set.
const GET_CAPABILITIES: u8 = 1;

impl Device {
    /// A wired Xbox 360 pad.
    pub fn xbox360(serial: Serial) -> Self {
        let descriptors = Descriptors {
            speed: Speed::Full,
            class: [0xff; 3],
            control_packet_bytes: 8,
            id: UsbId::XBOX_360,
            release: 0x0114,
            manufacturer: "©Microsoft Corporation",
            product: "Controller".into(),
            serial: Some(serial),
            has_marked_configuration: false,
            attributes: 0xa0,
            interfaces: interfaces(),
        };
        let mut pad = Xbox360::default();
        pad.reports.push(pad.latest);
        Self::new(descriptors, pad)
    }
}

/// Only the first carries anything. The others are for a headset, a keypad and the console's check
/// that a pad is genuine. Each has a descriptor of Microsoft's own.
#[rustfmt::skip]
fn interfaces() -> Interfaces {
    let mut interfaces = Interfaces::default();
    interfaces
        .interface([0xff, 0x5d, 1], 2, 0)
        .descriptor(0x21, &[0, 1, 1, 0x25, 0x81, 20, 0, 0, 0, 0, 0x13, 0x01, 8, 0, 0])
        .interrupt(ENDPOINTS[0], 32, 4)
        .interrupt(ENDPOINTS[1], 32, 8);
    interfaces
        .interface([0xff, 0x5d, 3], 4, 0)
        .descriptor(0x21, &[
            0, 1, 1, 0x01, 0x82, 64, 0x01, 0x02, 32,
            0x16, 0x83, 0, 0, 0, 0, 0, 0,
            0x16, 0x03, 0, 0, 0, 0, 0, 0,
        ])
        .interrupt(0x82, 32, 2)
        .interrupt(0x02, 32, 4)
        .interrupt(0x83, 32, 64)
        .interrupt(0x03, 32, 16);
    interfaces
        .interface([0xff, 0x5d, 2], 1, 0)
        .descriptor(0x21, &[0, 1, 1, 0x22, 0x84, 7, 0])
        .interrupt(0x84, 32, 16);
    interfaces
        .interface([0xff, 0xfd, 0x13], 0, 4)
        .descriptor(0x41, &[0, 1, 1, 3]);
    interfaces
}

#[derive(Default)]
struct Xbox360 {
    latest: xbox360::InputReport,
    reports: ReportQueue<xbox360::InputReport>,
}

impl Controls for Xbox360 {
    fn show(&mut self, state: &InputState, _: Instant) {
        let report = xbox360::InputReport::encode(state);
        if std::mem::replace(&mut self.latest, report) != report {
            self.reports.push(report);
        }
    }

    fn next_report(&mut self, _: Instant, report: &mut Vec<u8>) -> bool {
        self.reports.pop().map(|controls| write_input(controls.to_bytes(), report)).is_some()
    }

    fn skip_to_latest(&mut self) {
        self.reports.skip_to_latest();
    }
}

impl Function for Xbox360 {
    fn controls(&mut self) -> &mut dyn Controls {
        self
    }

    fn endpoints(&self) -> [u8; 2] {
        ENDPOINTS
    }

    fn write(&mut self, data: &[u8], feedback: &mut Feedbacks) {
        match data.split_first_chunk() {
            Some((&RUMBLE, &[_, large_motor, small_motor, ..])) => {
                feedback.push_back(Feedback::Effect(xbox360::rumble(large_motor, small_motor)));
            }
            // Patterns 2 to 5 flash first, and 6 to 9 do not.
            Some((&LIGHT, &[pattern @ 2..=9, ..])) => {
                feedback.push_back(Feedback::RingLight((pattern - 2) % 4));
            }
            _ => {}
        }
    }

    fn control(&mut self, setup: Setup, _: &[u8], _: &mut Feedbacks) -> Answer {
        if (setup.kind, setup.request) != (kind::VENDOR_FROM_INTERFACE, GET_CAPABILITIES) {
            return None;
        }
        match setup.value {
            [0, 0] => Some([&RUMBLE[..], &[0, 0xff, 0xff, 0, 0, 0]].concat()),
            [0, 1] => {
                let mut message = Vec::new();
                let stick = [0xc0, 0xff];
                let bits = [[0xff, 0xf7], [0xff, 0xff], stick, stick, stick, stick];
                write_input(
                    std::array::from_fn(|offset| bits.as_flattened()[offset]),
                    &mut message,
                );
                Some(message)
            }
            _ => None,
        }
    }
}

fn write_input(controls: [u8; 12], message: &mut Vec<u8>) {
    message.extend(INPUT);
    message.extend(controls);
    message.extend([0; 6]);
}
