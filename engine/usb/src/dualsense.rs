//! A wired DualSense.

use padlink_core::Instant;
use padlink_link::reports::ReportQueue;
use padlink_link::reports::dualsense::{Address, Bus, INPUT_REPORT_BYTES, Replica};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::descriptors::{Descriptors, Interfaces, Speed};
use crate::device::Device;
use crate::feedback::{Feedback, Feedbacks};
use crate::function::Controls;
use crate::hid::{Hid, HidFunction, ReportKind};
use crate::sound::Sound;

const ENDPOINTS: [u8; 2] = [0x84, 0x03];
const EVERY_4_MS: u8 = 6;

impl Device {
    /// A wired DualSense, or a DualSense Edge if `source` has paddles. With `has_sound` it is also
    /// a sound device, to which games send its haptics.
    pub fn dualsense(source: &DeviceInfo, address: Address, has_sound: bool, now: Instant) -> Self {
        let replica = Replica::new(source, Bus::Usb, address, now);
        let id = replica.usb_id();
        let product = replica.product().into();
        let pad = DualSense {
            report_descriptor: replica.report_descriptor(),
            replica,
            reports: ReportQueue::default(),
            repeat_at: now,
            with_touch: false,
        };

        let mut interfaces = Interfaces::default();
        let sound = has_sound.then(|| Sound::new(&mut interfaces));
        let function = HidFunction::new(pad, &mut interfaces, ENDPOINTS, EVERY_4_MS);
        let descriptors = Descriptors {
            speed: Speed::High,
            class: [0; 3],
            control_packet_bytes: 64,
            id,
            release: 0x0100,
            manufacturer: Replica::MANUFACTURER,
            product,
            // Like a real pad's, its serial number is the address in a feature report.
            serial: None,
            has_marked_configuration: address.is_virtual(),
            attributes: 0xc0,
            interfaces,
        };
        let mut device = Self::new(descriptors, function);
        device.sound = sound;
        device
    }
}

struct DualSense {
    replica: Replica,
    report_descriptor: Vec<u8>,
    reports: ReportQueue<[u8; INPUT_REPORT_BYTES]>,
    repeat_at: Instant,
    with_touch: bool,
}

impl DualSense {
    fn make_report(&mut self, now: Instant) -> [u8; INPUT_REPORT_BYTES] {
        self.repeat_at = now + Replica::REPEAT_AFTER;
        self.replica.next_report(now, self.with_touch)
    }
}

impl Controls for DualSense {
    fn show(&mut self, state: &InputState, now: Instant) {
        self.replica.set_state(state);
        let report = self.make_report(now);
        self.reports.push(report);
    }

    fn next_report(&mut self, now: Instant, report: &mut Vec<u8>) -> bool {
        let is_repeat_due = now >= self.repeat_at;
        let next = self.reports.pop().or_else(|| is_repeat_due.then(|| self.make_report(now)));
        next.map(|bytes| report.extend(bytes)).is_some()
    }

    fn skip_to_latest(&mut self) {
        self.reports.skip_to_latest();
    }

    fn deadline(&self) -> Instant {
        self.repeat_at
    }

    fn allow_touch(&mut self, allowed: bool) {
        if self.with_touch && !allowed {
            // These may hold touches. The next repeat has the same controls without them.
            self.reports.clear();
        }
        self.with_touch = allowed;
    }
}

impl Hid for DualSense {
    fn report_descriptor(&self) -> &[u8] {
        &self.report_descriptor
    }

    fn get_report(&mut self, kind: ReportKind, id: u8) -> Option<Vec<u8>> {
        self.replica.feature_report(id).filter(|_| kind == ReportKind::Feature)
    }

    /// Feature reports pair a pad and flash its firmware, so they go no further.
    fn set_report(&mut self, kind: ReportKind, report: &[u8], feedback: &mut Feedbacks) -> bool {
        if kind == ReportKind::Output {
            feedback.extend(self.replica.effect(report).map(Feedback::Effect));
        }
        true
    }
}
