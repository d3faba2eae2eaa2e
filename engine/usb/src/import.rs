//! The exchange with which a host that dials by TCP asks for a device. Transfers follow it on the
//! same stream.

use padlink_core::{Reader, Writer};

use crate::descriptors::CONFIGURATION_VALUE;
use crate::device::Device;
use crate::violation::Violation;

/// The length of the host's request.
pub const REQUEST_BYTES: usize = 40;

const VERSION: u16 = 0x0111;
const IMPORT: u16 = 0x8003;
const IMPORT_REPLY: u16 = 0x0003;
const PATH_BYTES: usize = 256;
const BUS_ID_BYTES: usize = 32;

/// The reply to `request`, if it asks for `bus_id`, which is the name that the host was told to ask
/// for. Only the first 31 bytes of a name count.
pub fn answer(
    request: &[u8; REQUEST_BYTES],
    bus_id: &str,
    device: &Device,
) -> Result<Vec<u8>, Violation> {
    let mut reader = Reader::new("import request", request);
    if reader.u16_be()? != VERSION {
        return Err(reader.invalid("only version 1.1.1 of USB/IP is spoken").into());
    }
    if reader.u16_be()? != IMPORT {
        return Err(reader.invalid("only an import is answered").into());
    }
    let _status = reader.u32_be()?;
    // What follows the name's end is whatever the host had in its buffer.
    let asked_for = reader.rest().split(|&byte| byte == 0).next().unwrap_or_default();
    let bus_id = padded::<BUS_ID_BYTES>(bus_id.as_bytes());
    if padded(asked_for) != bus_id {
        return Err(Violation::UnknownBusId);
    }

    let descriptors = &device.descriptors;
    let (bus_number, device_number) = (1, 1);
    let mut reply = Vec::new();
    let mut writer = Writer::new(&mut reply);
    writer.u16_be(VERSION).u16_be(IMPORT_REPLY).u32_be(0);
    writer.bytes(&padded::<PATH_BYTES>(b"padlink")).bytes(&bus_id);
    writer.u32_be(bus_number).u32_be(device_number).u32_be(descriptors.speed as u32);
    writer.u16_be(descriptors.id.vendor).u16_be(descriptors.id.product).u16_be(descriptors.release);
    writer
        .bytes(&descriptors.class)
        .u8(CONFIGURATION_VALUE)
        .u8(1)
        .u8(descriptors.interfaces.count());
    Ok(reply)
}

/// As much of `text` as fits before a final NUL.
fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| text.get(index).copied().filter(|_| index < N - 1).unwrap_or(0))
}
