//! The HID class: an interface whose reports are described by a report descriptor.

use padlink_link::models::UsbId;

use crate::descriptors::{Descriptors, IN, Interfaces, Serial, Speed, descriptor};
use crate::device::Device;
use crate::feedback::Feedbacks;
use crate::function::{Controls, Function};
use crate::setup::{Answer, DONE, Setup, kind, request};

const CLASS: [u8; 3] = [3, 0, 0];
const PACKET_BYTES: u8 = 64;

// The types of descriptor.
const HID: u8 = 0x21;
const REPORT: u8 = 0x22;

// The class's requests.
const GET_REPORT: u8 = 1;
const GET_IDLE: u8 = 2;
const SET_REPORT: u8 = 9;
const SET_IDLE: u8 = 10;

/// Which way a report goes, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportKind {
    Input,
    Output,
    Feature,
}

/// One HID device. Each report begins with its id, if the descriptor gives ids.
pub(crate) trait Hid: Controls {
    fn report_descriptor(&self) -> &[u8];

    /// A driver has asked for the report descriptor, so it is starting afresh.
    fn start_over(&mut self) {}

    /// The report that the host asks for, if there is such a one.
    fn get_report(&mut self, kind: ReportKind, id: u8) -> Option<Vec<u8>>;

    /// Takes a report from the host. Returns false to refuse it.
    fn set_report(&mut self, kind: ReportKind, report: &[u8], feedback: &mut Feedbacks) -> bool;
}

pub(crate) struct HidFunction<H> {
    hid: H,
    interface: u8,
    endpoints: [u8; 2],
}

impl<H: Hid> HidFunction<H> {
    /// Adds its interface to `interfaces`. `endpoints` are to the host, and from it.
    pub(crate) fn new(
        hid: H,
        interfaces: &mut Interfaces,
        endpoints: [u8; 2],
        interval: u8,
    ) -> Self {
        let function = Self { hid, interface: interfaces.count(), endpoints };
        interfaces.interface(CLASS, 2, 0).descriptor(HID, &function.hid_descriptor());
        for address in endpoints {
            interfaces.interrupt(address, PACKET_BYTES, interval);
        }
        function
    }

    /// HID 1.11, for no one country, with one report descriptor.
    fn hid_descriptor(&self) -> [u8; 7] {
        let [low, high, ..] = self.hid.report_descriptor().len().to_le_bytes();
        [0x11, 0x01, 0, 1, REPORT, low, high]
    }
}

impl<H: Hid> Function for HidFunction<H> {
    fn controls(&mut self) -> &mut dyn Controls {
        &mut self.hid
    }

    fn endpoints(&self) -> [u8; 2] {
        self.endpoints
    }

    /// A refused report is dropped. A stall would close the endpoint to the reports after it.
    fn write(&mut self, data: &[u8], feedback: &mut Feedbacks) {
        self.hid.set_report(ReportKind::Output, data, feedback);
    }

    fn control(&mut self, setup: Setup, data: &[u8], feedback: &mut Feedbacks) -> Answer {
        if setup.index[0] != self.interface {
            return None;
        }
        let [id, selector] = setup.value;
        match (setup.kind, setup.request, selector) {
            (kind::FROM_INTERFACE, request::GET_DESCRIPTOR, HID) => {
                Some(descriptor(HID, &self.hid_descriptor()))
            }
            (kind::FROM_INTERFACE, request::GET_DESCRIPTOR, REPORT) => {
                self.hid.start_over();
                Some(self.hid.report_descriptor().to_vec())
            }
            (kind::CLASS_FROM_INTERFACE, GET_REPORT, _) => {
                self.hid.get_report(report_kind(selector)?, id)
            }
            (kind::CLASS_TO_INTERFACE, SET_REPORT, _) => {
                self.hid.set_report(report_kind(selector)?, data, feedback).then(Vec::new)
            }
            (kind::CLASS_FROM_INTERFACE, GET_IDLE, _) => Some(vec![0]),
            (kind::CLASS_TO_INTERFACE, SET_IDLE, _) => DONE,
            _ => None,
        }
    }
}

fn report_kind(selector: u8) -> Option<ReportKind> {
    match selector {
        1 => Some(ReportKind::Input),
        2 => Some(ReportKind::Output),
        3 => Some(ReportKind::Feature),
        _ => None,
    }
}

/// A full-speed device that is only `hid`, and is read every millisecond.
pub(crate) fn device(
    hid: impl Hid + 'static,
    id: UsbId,
    product: String,
    serial: Serial,
) -> Device {
    const BUS_POWERED: u8 = 0x80;
    let mut interfaces = Interfaces::default();
    let function = HidFunction::new(hid, &mut interfaces, [IN | 1, 1], 1);
    let descriptors = Descriptors {
        speed: Speed::Full,
        class: [0; 3],
        control_packet_bytes: 64,
        id,
        release: 0x0100,
        manufacturer: "padlink",
        product,
        serial: Some(serial),
        has_marked_configuration: false,
        attributes: BUS_POWERED,
        interfaces,
    };
    Device::new(descriptors, function)
}
