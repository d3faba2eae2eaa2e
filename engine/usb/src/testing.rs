//! The host's side of the wire, for tests, the simulator and the fuzzers. It is unstable.
//!
//! It is written apart from the server's codec, so that the two check each other.

use std::collections::BTreeMap;

use padlink_core::Writer;

/// A stall's status.
pub const STALLED: i32 = -32;
/// The status of an unlink whose transfer was still waiting.
pub const CANCELLED: i32 = -104;

/// Whose habits a host has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// vhci-hcd.
    Linux,
    /// usbip-win2.
    Windows,
}

/// Something that a host can ask. An endpoint's address has its direction bit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Request {
    /// A control transfer, with any `data` that follows its `setup`.
    Control { setup: [u8; 8], data: Vec<u8> },
    /// An interrupt transfer to the host.
    Read { endpoint: u8, room_bytes: u16 },
    /// An interrupt transfer from the host.
    Write { endpoint: u8, data: Vec<u8> },
    /// Sound from the host, in packets of `packet_bytes`.
    Play { endpoint: u8, data: Vec<u8>, packet_bytes: u16 },
    /// Sound to the host, with room for `packet_bytes` in each of its `packets`.
    Record { endpoint: u8, packets: u16, packet_bytes: u16 },
    /// Cancels the transfer numbered `target`.
    Unlink { target: u32 },
}

/// The server's reply to a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// The request's number.
    pub sequence: u32,
    /// What was asked.
    pub request: Request,
    /// 0, [`STALLED`] or [`CANCELLED`].
    pub status: i32,
    /// What the device sent.
    pub data: Vec<u8>,
}

/// Numbers requests, and checks each reply as the strictest real host does.
pub struct Host {
    system: System,
    last_sequence: u32,
    unanswered: BTreeMap<u32, Request>,
    received: Vec<u8>,
}

/// A request's direction bit and endpoint, its buffer's length, and its packets' ranges.
struct Shape {
    endpoint: u8,
    length: usize,
    packets: Vec<[usize; 2]>,
}

impl Request {
    /// A control transfer that reads.
    pub fn get(setup: [u8; 6], length: u16) -> Self {
        let [kind, request, value_low, value_high, index_low, index_high] = setup;
        let [low, high] = length.to_le_bytes();
        let setup = [kind, request, value_low, value_high, index_low, index_high, low, high];
        Self::Control { setup, data: Vec::new() }
    }

    /// A control transfer that writes.
    pub fn set(setup: [u8; 6], data: &[u8]) -> Self {
        let length = u16::try_from(data.len()).expect("a control transfer is short");
        let Self::Control { setup, .. } = Self::get(setup, length) else { unreachable!() };
        Self::Control { setup, data: data.into() }
    }

    fn shape(&self) -> Shape {
        let whole = |endpoint, length| Shape { endpoint, length, packets: Vec::new() };
        let in_packets = |endpoint, length: usize, packet_bytes: u16| {
            let size = usize::from(packet_bytes);
            let packets = (0..length).step_by(size).map(|at| [at, size.min(length - at)]).collect();
            Shape { endpoint, length, packets }
        };
        match *self {
            Self::Control { setup: [0x80..=0xff, .., low, high], .. } => {
                whole(0x80, u16::from_le_bytes([low, high]).into())
            }
            Self::Control { ref data, .. } => whole(0, data.len()),
            Self::Read { endpoint, room_bytes } => whole(endpoint, room_bytes.into()),
            Self::Write { endpoint, ref data } => whole(endpoint, data.len()),
            Self::Play { endpoint, ref data, packet_bytes } => {
                in_packets(endpoint, data.len(), packet_bytes)
            }
            Self::Record { endpoint, packets, packet_bytes } => {
                in_packets(endpoint, usize::from(packets) * usize::from(packet_bytes), packet_bytes)
            }
            Self::Unlink { .. } => whole(0, 0),
        }
    }
}

impl Host {
    /// A host that has asked nothing yet.
    pub fn new(system: System) -> Self {
        Self { system, last_sequence: 0, unanswered: BTreeMap::new(), received: Vec::new() }
    }

    /// The request's number, and its bytes.
    pub fn send(&mut self, request: Request) -> (u32, Vec<u8>) {
        self.last_sequence += 1;
        let Shape { endpoint, length, packets } = request.shape();
        let word = |number: usize| u32::try_from(number).expect("a transfer is under 4 GB");
        let count = match (packets.len(), self.system) {
            (0, System::Windows) => u32::MAX,
            (count, _) => word(count),
        };
        let (command, target) = match request {
            Request::Unlink { target } => (2, target),
            _ => (1, 0),
        };
        let (setup, data) = match &request {
            Request::Control { setup, data } if endpoint == 0 => (*setup, &data[..]),
            Request::Control { setup, .. } => (*setup, &[][..]),
            Request::Write { data, .. } | Request::Play { data, .. } => ([0; 8], &data[..]),
            _ => ([0; 8], &[][..]),
        };

        let (direction, number) = ((endpoint >> 7).into(), (endpoint & 0x7f).into());
        let route = [command, self.last_sequence, 0x0001_0001, direction, number];
        let transfer = [target, word(length), 0, count, 0];
        let mut bytes =
            Vec::from_iter(route.into_iter().chain(transfer).flat_map(u32::to_be_bytes));
        let mut writer = Writer::new(&mut bytes);
        writer.bytes(&setup).bytes(data);
        for [offset, length] in packets {
            writer.u32_be(word(offset)).u32_be(word(length)).u64(0);
        }
        self.unanswered.insert(self.last_sequence, request);
        (self.last_sequence, bytes)
    }

    /// The requests that have had neither a reply nor a cancellation.
    pub fn unanswered(&self) -> &BTreeMap<u32, Request> {
        &self.unanswered
    }

    /// Takes bytes from the server, cut anywhere. An error says what a real host would not accept.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<Vec<Reply>, String> {
        self.received.extend(bytes);
        let mut replies = Vec::new();
        while let Some(reply) = self.next_reply()? {
            replies.push(reply);
        }
        Ok(replies)
    }

    fn next_reply(&mut self) -> Result<Option<Reply>, String> {
        let Some((header, rest)) = self.received.split_first_chunk::<48>() else { return Ok(None) };
        let [command, sequence, _, _, _, status, length, _, count, errors, ..] =
            words::<12>(header);
        let request = self.unanswered.get(&sequence).cloned();
        let request = request.ok_or(format!("a reply to {sequence}, which is not waiting"))?;
        let shape = request.shape();
        let (length, status) = (length as usize, status.cast_signed());
        let is_unlink = matches!(request, Request::Unlink { .. });
        let check = |holds: bool, fault: &str| match holds {
            true => Ok(()),
            false => Err(format!("the reply to {sequence} {fault}")),
        };
        check(command == if is_unlink { 4 } else { 3 }, "is of the wrong kind")?;
        check(length <= shape.length, "overflows its buffer")?;
        check(count as usize == shape.packets.len() && errors == 0, "miscounts its packets")?;

        let data_bytes = if shape.endpoint & 0x80 == 0 { 0 } else { length };
        let Some(body) = rest.get(..data_bytes + 16 * shape.packets.len()) else { return Ok(None) };
        let (data, table) = body.split_at(data_bytes);
        let table = Vec::from_iter(table.chunks(16).map(|it| words::<4>(it).map(|it| it as usize)));
        let ranges = table.iter().map(|&[offset, length, ..]| [offset, length]);
        check(ranges.eq(shape.packets.iter().copied()), "moves its packets")?;
        let total: usize = table.iter().map(|entry| entry[2]).sum();
        check(table.is_empty() || total == length, "has packets that do not add up")?;
        if let Request::Unlink { target } = request {
            let was_waiting = target < sequence && self.unanswered.remove(&target).is_some();
            check(was_waiting == (status == CANCELLED), "is wrong about what it cancelled")?;
        }

        let reply = Reply { sequence, request, status, data: data.to_vec() };
        self.received.drain(..48 + body.len());
        self.unanswered.remove(&sequence);
        Ok(Some(reply))
    }
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|index| u32::from_be_bytes(bytes.as_chunks().0[index]))
}
