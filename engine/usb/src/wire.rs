//! USB/IP's messages for an attached device. Their numbers are big-endian.

use padlink_core::{DecodeError, DecodeErrorKind, Reader, Writer};

use crate::descriptors::{EndpointType, IN, Interfaces};
use crate::limits::{MAX_PACKETS, MAX_TRANSFER_BYTES};
use crate::setup::Setup;
use crate::violation::Violation;

pub(crate) const HEADER_BYTES: usize = 48;
/// Where a reply's header says how many bytes were transferred.
const LENGTH_OFFSET: usize = 24;
const PACKET_ENTRY_BYTES: usize = 16;

// The kinds of message.
pub(crate) const SUBMIT: u32 = 1;
pub(crate) const UNLINK: u32 = 2;
pub(crate) const SUBMIT_REPLY: u32 = 3;
pub(crate) const UNLINK_REPLY: u32 = 4;

/// How a transfer ended. The values are Linux's error numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Done = 0,
    Stalled = -32,
    Cancelled = -104,
}

/// A message from the host. Its reply repeats its sequence number.
pub(crate) enum Command<'a> {
    Submit(Transfer<'a>),
    /// Cancels the transfer numbered `target`.
    Unlink {
        sequence: u32,
        target: u32,
    },
}

pub(crate) struct Transfer<'a> {
    pub(crate) sequence: u32,
    /// With its direction bit.
    pub(crate) endpoint: u8,
    pub(crate) endpoint_type: EndpointType,
    /// How many bytes the host sends, or has room for.
    pub(crate) length: u32,
    pub(crate) setup: Setup,
    pub(crate) data: &'a [u8],
    /// Empty unless the endpoint is isochronous.
    pub(crate) packets: Vec<Packet>,
}

/// One millisecond of an isochronous transfer: a range of the transfer's buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packet {
    pub(crate) offset: u32,
    pub(crate) length: u32,
}

impl<'a> Command<'a> {
    /// The first message in `bytes` and its length, or `None` if it has not all arrived.
    pub(crate) fn read(
        bytes: &'a [u8],
        interfaces: &Interfaces,
    ) -> Result<Option<(Self, usize)>, Violation> {
        let mut reader = Reader::new("header", bytes);
        match Self::read_whole(&mut reader, interfaces) {
            Ok(command) => Ok(Some((command, reader.offset()))),
            Err(Violation::Malformed(DecodeError {
                kind: DecodeErrorKind::Truncated { .. },
                ..
            })) => Ok(None),
            Err(violation) => Err(violation),
        }
    }

    fn read_whole(reader: &mut Reader<'a>, interfaces: &Interfaces) -> Result<Self, Violation> {
        let command = reader.u32_be()?;
        if command != SUBMIT && command != UNLINK {
            return Err(reader.invalid("unknown command").into());
        }
        let sequence = reader.u32_be()?;
        let _device_id = reader.u32_be()?;
        let direction = reader.u32_be()?;
        let endpoint_number = reader.u32_be()?;
        let flags_or_target = reader.u32_be()?;
        let length = reader.u32_be()?;
        let _start_frame = reader.u32_be()?;
        let packet_count = reader.u32_be()?;
        let _interval = reader.u32_be()?;
        let setup = reader.array()?.into();
        if command == UNLINK {
            return Ok(Self::Unlink { sequence, target: flags_or_target });
        }

        let endpoint = match (direction, u8::try_from(endpoint_number)) {
            (0, Ok(number @ ..16)) => number,
            (1, Ok(number @ ..16)) => number | IN,
            _ => return Err(reader.invalid("no such direction or endpoint").into()),
        };
        let endpoint_type =
            interfaces.endpoint_type(endpoint).ok_or(Violation::UnknownEndpoint(endpoint))?;
        if length > MAX_TRANSFER_BYTES {
            return Err(Violation::TooLong(length));
        }
        // For other transfers, Linux gives a count of 0 and Windows one of -1.
        let packet_count = match (endpoint_type, packet_count) {
            (EndpointType::Isochronous, 1..=MAX_PACKETS) => packet_count,
            (EndpointType::Isochronous, _) => return Err(Violation::PacketCount(packet_count)),
            _ => 0,
        };
        let data = reader.bytes(if endpoint & IN == 0 { length as usize } else { 0 })?;
        let packets = read_packets(reader, packet_count, length)?;
        Ok(Self::Submit(Transfer {
            sequence,
            endpoint,
            endpoint_type,
            length,
            setup,
            data,
            packets,
        }))
    }
}

fn read_packets(
    reader: &mut Reader<'_>,
    count: u32,
    length: u32,
) -> Result<Vec<Packet>, DecodeError> {
    let table = reader.bytes(count as usize * PACKET_ENTRY_BYTES)?;
    let mut table = Reader::new("packet table", table);
    let mut packets = Vec::new();
    let mut end_of_previous = 0;
    for _ in 0..count {
        let packet = Packet { offset: table.u32_be()?, length: table.u32_be()? };
        let _results = table.bytes(8)?;
        let end = packet.offset.saturating_add(packet.length);
        if packet.offset < end_of_previous || end > length {
            return Err(table.invalid("a packet overlaps another, or is outside its transfer"));
        }
        end_of_previous = end;
        packets.push(packet);
    }
    Ok(packets)
}

impl Transfer<'_> {
    /// The data of each packet that the host sends.
    pub(crate) fn packet_data(&self) -> impl Iterator<Item = &[u8]> {
        self.packets.iter().map(|it| &self.data[it.offset as usize..][..it.length as usize])
    }
}

/// The replies that the host has yet to be sent.
pub(crate) struct Replies(pub(crate) Vec<u8>);

impl Replies {
    pub(crate) fn unlinked(&mut self, sequence: u32, status: Status) {
        self.header(UNLINK_REPLY, sequence, [(status as i32).cast_unsigned(), 0, 0, 0]);
    }

    /// Ends a transfer with no data. `taken_bytes` is how much of the host's own was used.
    pub(crate) fn ended(&mut self, sequence: u32, status: Status, taken_bytes: u32) {
        self.header(SUBMIT_REPLY, sequence, [(status as i32).cast_unsigned(), taken_bytes, 0, 0]);
    }

    /// Answers with up to `room_bytes` of what `append` adds, unless that returns false.
    pub(crate) fn data(
        &mut self,
        sequence: u32,
        room_bytes: u32,
        append: impl FnOnce(&mut Vec<u8>) -> bool,
    ) -> bool {
        let start = self.0.len();
        self.ended(sequence, Status::Done, 0);
        if !append(&mut self.0) {
            self.0.truncate(start);
            return false;
        }
        let appended = self.0.len() - start - HEADER_BYTES;
        let length = u32::try_from(appended).map_or(room_bytes, |it| it.min(room_bytes));
        self.0.truncate(start + HEADER_BYTES + length as usize);
        self.0[start + LENGTH_OFFSET..][..4].copy_from_slice(&length.to_be_bytes());
        true
    }

    /// Ends an isochronous transfer. One from the host is taken whole. One to the host gets
    /// `silence_bytes` of zeros in each packet, packed together.
    pub(crate) fn packets(
        &mut self,
        sequence: u32,
        start_frame: u32,
        packets: &[Packet],
        silence_bytes: Option<u32>,
    ) {
        let transferred = |packet: &Packet| packet.length.min(silence_bytes.unwrap_or(u32::MAX));
        let total = packets.iter().map(transferred).sum();
        let count = u32::try_from(packets.len()).expect("the count was read as a u32");
        self.header(SUBMIT_REPLY, sequence, [0, total, start_frame, count]);
        if silence_bytes.is_some() {
            self.0.resize(self.0.len() + total as usize, 0);
        }
        let mut writer = Writer::new(&mut self.0);
        for packet in packets {
            writer
                .u32_be(packet.offset)
                .u32_be(packet.length)
                .u32_be(transferred(packet))
                .u32_be(0);
        }
    }

    /// `results` are the status, the length, the start frame and the count of packets.
    fn header(&mut self, command: u32, sequence: u32, results: [u32; 4]) {
        let mut writer = Writer::new(&mut self.0);
        writer.u32_be(command).u32_be(sequence).bytes(&[0; 12]);
        writer.bytes(results.map(u32::to_be_bytes).as_flattened()).bytes(&[0; 12]);
    }
}
