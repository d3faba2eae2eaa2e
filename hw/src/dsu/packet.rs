//! The DSU protocol, version 1001, as bytes.

use padlink_link::wire::input::{Battery, Finger, InputState, axis, button, hat};
use smallvec::SmallVec;

use crate::mapping::Mapping;
use padlink_link::reports::GRAVITY_M_S2;

pub(super) const SLOTS: usize = 4;

const VERSION: u16 = 1001;
const HEADER_BYTES: usize = 16;
const CHECKSUM: std::ops::Range<usize> = 8..12;
const ASK_VERSION: u32 = 0x10_0000;
const ASK_INFO: u32 = 0x10_0001;
const ASK_DATA: u32 = 0x10_0002;
/// A DualShock 4's touchpad, which is what clients expect.
const TOUCHPAD_SIZE: [u32; 2] = [1920, 942];

pub(super) type Packet = SmallVec<[u8; 100]>;

/// What a client wants. Each flag is a slot.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Request {
    Version,
    Info([bool; SLOTS]),
    Data([bool; SLOTS]),
    /// Data from whatever pads there are.
    AllData,
}

/// What is in one slot.
#[derive(Default)]
pub(super) struct Pad {
    pub(super) has_gyro: bool,
    /// Present if its source has a gamepad's controls, but is shared unmapped.
    pub(super) mapping: Option<Mapping>,
    pub(super) state: InputState,
    pub(super) timestamp_us: u64,
}

impl Request {
    /// `None` for anything that is not a valid request.
    pub(super) fn decode(datagram: &[u8]) -> Option<Self> {
        let [b'D', b'S', b'U', b'C', _, _, low, high, ..] = *datagram else { return None };
        let packet = datagram.get(..HEADER_BYTES + usize::from(u16::from_le_bytes([low, high])))?;
        if packet[CHECKSUM] != checksum(packet) {
            return None;
        }
        let (kind, body) = packet[HEADER_BYTES..].split_first_chunk()?;
        let slots = |wanted: &dyn Fn(u8) -> bool| [0, 1, 2, 3].map(wanted);
        match (u32::from_le_bytes(*kind), body) {
            (ASK_VERSION, _) => Some(Self::Version),
            (ASK_INFO, [count, 0, 0, 0, asked @ ..]) => {
                let asked = asked.get(..usize::from(*count))?;
                Some(Self::Info(slots(&|slot| asked.contains(&slot))))
            }
            (ASK_DATA, [0, _, ..]) => Some(Self::AllData),
            (ASK_DATA, [by, asked, address @ ..]) => Some(Self::Data(slots(&|slot| {
                (by & 1 != 0 && *asked == slot) || (by & 2 != 0 && address.starts_with(&mac(slot)))
            }))),
            _ => None,
        }
    }
}

pub(super) fn version() -> Packet {
    seal(ASK_VERSION, |body| body.extend(VERSION.to_le_bytes()))
}

pub(super) fn info(slot: u8, pad: Option<&Pad>) -> Packet {
    seal(ASK_INFO, |body| {
        describe(body, slot, pad);
        body.push(0);
    })
}

/// An empty slot has a neutral state, for clients that do not look whether it is connected.
pub(super) fn data(slot: u8, pad: Option<&Pad>, number: u32) -> Packet {
    let Pad { state, timestamp_us, .. } = match pad {
        Some(pad) => pad,
        None => &Pad::default(),
    };
    let held = |index| state.buttons.contains(index);
    let [up, right, down, left] = hat::to_dpad(state.povs[0]);
    let [left_x, left_y, l2, right_x, right_y, r2] =
        std::array::from_fn(|index| state.axes[axis::LEFT_X + index].to_be_bytes()[0]);
    let [west, south, east, north] =
        [button::WEST, button::SOUTH, button::EAST, button::NORTH].map(held);
    let [r1, l1] = [button::RIGHT_SHOULDER, button::LEFT_SHOULDER].map(held);
    let [options, r3, l3, share] =
        [button::START, button::RIGHT_STICK, button::LEFT_STICK, button::BACK].map(held);
    let bits =
        |high_first: [bool; 8]| high_first.iter().fold(0, |byte, &on| byte << 1 | u8::from(on));

    seal(ASK_DATA, |body| {
        describe(body, slot, pad);
        body.push(pad.is_some().into());
        body.extend(number.to_le_bytes());
        body.push(bits([left, down, right, up, options, r3, l3, share]));
        body.push(bits([west, south, east, north, r1, l1, r2 > 0, l2 > 0]));
        body.extend([button::GUIDE, button::TOUCHPAD].map(held).map(u8::from));
        body.extend([left_x, !left_y, right_x, !right_y]);
        let pressures = [left, down, right, up, west, south, east, north, r1, l1];
        body.extend(pressures.map(|on| u8::from(on) * u8::MAX));
        body.extend([r2, l2]);
        for index in 0..2 {
            let finger = state.touchpads.first().and_then(|pad| pad.fingers.get(index));
            touch(body, finger.copied().unwrap_or_default());
        }
        body.extend(timestamp_us.to_le_bytes());
        // DSU's axes point left, down and away, and its yaw and roll turn clockwise.
        let accel = state.accel.unwrap_or_default().map(|m_s2| -m_s2 / GRAVITY_M_S2);
        let [pitch, yaw, roll] = state.gyro.unwrap_or_default().map(f32::to_degrees);
        body.extend(
            [accel, [pitch, -yaw, -roll]].as_flattened().iter().flat_map(|it| it.to_le_bytes()),
        );
    })
}

fn touch(body: &mut Packet, finger: Finger) {
    body.extend([finger.down.into(), finger.id.unwrap_or(0).to_le_bytes()[0]]);
    for (position, size) in [finger.x, finger.y].into_iter().zip(TOUCHPAD_SIZE) {
        body.extend_from_slice(&((u32::from(position) * size) >> 16).to_le_bytes()[..2]);
    }
}

fn describe(body: &mut Packet, slot: u8, pad: Option<&Pad>) {
    const CONNECTED: u8 = 2;
    const USB: u8 = 1;
    body.push(slot);
    let Some(pad) = pad else { return body.extend([0; 10]) };
    body.extend([CONNECTED, 1 + u8::from(pad.has_gyro), USB]);
    body.extend(mac(slot));
    body.push(match pad.state.battery {
        Battery { charging: true, percent: Some(100), .. } => 0xef,
        Battery { charging: true, .. } => 0xee,
        Battery { percent, .. } => percent.map_or(0, |percent| 1 + percent.min(99) / 20),
    });
}

fn mac(slot: u8) -> [u8; 6] {
    [0x72, 0x70, 0x6c, 0, 0, slot + 1]
}

fn seal(kind: u32, write_body: impl FnOnce(&mut Packet)) -> Packet {
    let mut packet = Packet::from_slice(b"DSUS");
    packet.extend(VERSION.to_le_bytes());
    packet.extend([0; 6]);
    // Clients notice a restart by this id.
    packet.extend(std::process::id().to_le_bytes());
    packet.extend(kind.to_le_bytes());
    write_body(&mut packet);
    packet[6] = (packet.len() - HEADER_BYTES).to_le_bytes()[0];
    let checksum = checksum(&packet);
    packet[CHECKSUM].copy_from_slice(&checksum);
    packet
}

fn checksum(packet: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    for part in [&packet[..CHECKSUM.start], &[0; 4], &packet[CHECKSUM.end..]] {
        crc.update(part);
    }
    crc.finalize().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(kind: u32, body: &[u8]) -> Packet {
        let mut packet = seal(kind, |packet| packet.extend_from_slice(body));
        packet[3] = b'C';
        let checksum = checksum(&packet);
        packet[CHECKSUM].copy_from_slice(&checksum);
        packet
    }

    #[test]
    fn data_is_asked_for_by_slot_by_address_or_all_at_once() {
        let slots = |body: &[u8]| Request::decode(&request(ASK_DATA, body));
        assert_eq!(slots(&[0; 8]), Some(Request::AllData));
        assert_eq!(
            slots(&[1, 2, 0, 0, 0, 0, 0, 0]),
            Some(Request::Data([false, false, true, false]))
        );
        let by_address = [[2, 0].as_slice(), &mac(1)].concat();
        assert_eq!(slots(&by_address), Some(Request::Data([false, true, false, false])));
    }

    #[test]
    fn a_cut_or_damaged_request_is_ignored() {
        let whole = request(ASK_INFO, &[2, 0, 0, 0, 3, 200]);
        assert_eq!(Request::decode(&whole), Some(Request::Info([false, false, false, true])));
        for index in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[index] ^= 1;
            assert_eq!([&damaged[..], &whole[..index]].map(Request::decode), [None, None]);
        }
        assert_eq!(Request::decode(&request(ASK_INFO, &[9, 0, 0, 0, 1])), None);
    }
}
