//! The kernel's uhid interface: packed structs, written and read one at a time.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};

use evdev::BusType;
use padlink_link::reports::dualsense::Bus;
use padlink_link::reports::dualsense::bluetooth;

use crate::Error;
use crate::linux::{OpenError, open_driver};

const START: u32 = 2;
const STOP: u32 = 3;
const OUTPUT: u32 = 6;
const GET_REPORT: u32 = 9;
const GET_REPORT_REPLY: u32 = 10;
const CREATE2: u32 = 11;
const INPUT2: u32 = 12;
const SET_REPORT: u32 = 13;
const SET_REPORT_REPLY: u32 = 14;

const FEATURE_REPORT: u8 = 0;
const OUTPUT_REPORT: u8 = 1;

const EVENT_BYTES: usize = 4380;
const DATA_BYTES: usize = 4096;
const INPUT_HEADER_BYTES: usize = 6;
const LONGEST_INPUT_BYTES: usize = bluetooth::REPORT_BYTES;

/// An open `/dev/uhid`, with one device behind it.
pub(super) struct Uhid(File);

pub(super) struct Description<'a> {
    pub(super) name: &'a str,
    pub(super) phys: &'a str,
    pub(super) uniq: &'a str,
    pub(super) bus: Bus,
    pub(super) vendor_id: u16,
    pub(super) product_id: u16,
    pub(super) descriptor: &'a [u8],
}

/// What a driver or a game did. One with a `request_id` waits for its answer.
#[derive(Debug, PartialEq)]
pub(super) enum Request {
    /// A driver took the device or let it go.
    DriverChanged {
        has_driver: bool,
    },
    Output(Vec<u8>),
    /// `feature` is the report's id, if it is a feature report.
    Get {
        request_id: [u8; 4],
        feature: Option<u8>,
    },
    /// `output` is the report, if it is an output report.
    Set {
        request_id: [u8; 4],
        output: Option<Vec<u8>>,
    },
}

pub(in crate::linux) fn open() -> Result<File, Error> {
    open_driver("/dev/uhid").map_err(|refusal| match refusal {
        OpenError::Missing => Error::UhidMissing,
        OpenError::Denied => Error::UhidDenied,
        OpenError::Other(error) => Error::Uhid(error),
    })
}

impl Uhid {
    pub(super) fn create(device: &Description<'_>) -> Result<Self, Error> {
        let mut texts = Vec::new();
        for (text, room) in [(device.name, 128), (device.phys, 64), (device.uniq, 64)] {
            texts.extend(text.bytes().chain(std::iter::repeat(0)).take(room));
        }
        // The versions are a real pad's. SDL's mappings for the evdev node depend on them.
        let (bus, version) = match device.bus {
            Bus::Usb => (BusType::BUS_USB, 0x0111),
            Bus::Bluetooth => (BusType::BUS_BLUETOOTH, 0x0100),
        };
        let country = 0;
        let ids = [device.vendor_id.into(), device.product_id.into(), version, country];
        let ids = ids.map(u32::to_ne_bytes);
        let bus = bus.0.to_ne_bytes();
        let size = size_field(device.descriptor);

        let uhid = Self(open()?);
        let fields = [&texts[..], &size, &bus, ids.as_flattened(), device.descriptor];
        uhid.send(CREATE2, &fields).map_err(Error::Uhid)?;
        Ok(uhid)
    }

    /// Neither allocates nor blocks.
    pub(super) fn input(&self, report: &[u8]) -> io::Result<()> {
        let mut room = [0; INPUT_HEADER_BYTES + LONGEST_INPUT_BYTES];
        let event = &mut room[..INPUT_HEADER_BYTES + report.len()];
        event[..4].copy_from_slice(&INPUT2.to_ne_bytes());
        event[4..INPUT_HEADER_BYTES].copy_from_slice(&size_field(report));
        event[INPUT_HEADER_BYTES..].copy_from_slice(report);
        (&self.0).write_all(event)
    }

    pub(super) fn read(&self) -> io::Result<Option<Request>> {
        let mut event = [0; EVENT_BYTES];
        match (&self.0).read(&mut event) {
            Ok(_) => Ok(parse(&event)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// With no `report`, the request fails.
    pub(super) fn answer_get(&self, request_id: [u8; 4], report: Option<&[u8]>) -> io::Result<()> {
        let failed = u16::from(report.is_none());
        let report = report.unwrap_or_default();
        self.send(
            GET_REPORT_REPLY,
            &[&request_id, &failed.to_ne_bytes(), &size_field(report), report],
        )
    }

    pub(super) fn answer_set(&self, request_id: [u8; 4]) -> io::Result<()> {
        self.send(SET_REPORT_REPLY, &[&request_id, &0_u16.to_ne_bytes()])
    }

    fn send(&self, kind: u32, fields: &[&[u8]]) -> io::Result<()> {
        (&self.0).write_all(&[&kind.to_ne_bytes(), &fields.concat()[..]].concat())
    }
}

impl AsFd for Uhid {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

fn size_field(data: &[u8]) -> [u8; 2] {
    u16::try_from(data.len()).expect("our reports and descriptor are short").to_ne_bytes()
}

fn parse(event: &[u8; EVENT_BYTES]) -> Option<Request> {
    let (kind, body) = event.split_first_chunk()?;
    let data = |at: usize, size_at: usize| {
        let size = u16::from_ne_bytes([body[size_at], body[size_at + 1]]);
        body[at..][..DATA_BYTES.min(size.into())].to_vec()
    };
    let request_id = *body.first_chunk()?;
    let id = body[4];
    let report_kind = body[5];
    match u32::from_ne_bytes(*kind) {
        START => Some(Request::DriverChanged { has_driver: true }),
        STOP => Some(Request::DriverChanged { has_driver: false }),
        OUTPUT => Some(Request::Output(data(0, DATA_BYTES))),
        GET_REPORT => Some(Request::Get {
            request_id,
            feature: (report_kind == FEATURE_REPORT).then_some(id),
        }),
        SET_REPORT => Some(Request::Set {
            request_id,
            output: (report_kind == OUTPUT_REPORT).then(|| data(8, 6)),
        }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(kind: u32, fields: &[&[u8]]) -> Option<Request> {
        let mut event = [&kind.to_ne_bytes(), &fields.concat()[..]].concat();
        event.resize(EVENT_BYTES, 0);
        parse(&event.try_into().unwrap())
    }

    #[test]
    fn only_an_output_report_that_is_set_is_kept() {
        let request_id = [9, 0, 0, 1];
        let set = |kind| {
            parsed(SET_REPORT, &[&request_id, &[2, kind], &3_u16.to_ne_bytes(), &[2, 7, 8, 9]])
        };
        assert_eq!(
            set(OUTPUT_REPORT),
            Some(Request::Set { request_id, output: Some(vec![2, 7, 8]) })
        );
        assert_eq!(set(FEATURE_REPORT), Some(Request::Set { request_id, output: None }));
    }
}
