//! What the owner, the consumer and admission all need to know about devices.

mod activity;
mod mouse;
mod offer;
mod play;
mod usage;

use std::collections::BTreeSet;

use padlink_core::{DecodeError, Reader};

pub(crate) use activity::{has_other_edge, is_at_rest, is_flicker};
pub(crate) use mouse::{Integrator, Spreader};
pub(crate) use offer::DeviceOffer;
pub(crate) use play::PlayDetector;
pub(crate) use usage::{DeviceUsage, has_own_rest};

use crate::limits::{MAX_DEVICE_TEXT_BYTES, MAX_NAME_CHARS};
use crate::wire::description::codec;
use crate::wire::device_list::{DeviceInfo, DeviceList};

/// What the sender of a list calls itself, if it says.
pub(crate) fn host_name(list: &DeviceList) -> Option<String> {
    let name: String = list.machine_name.chars().take(MAX_NAME_CHARS).collect();
    Some(name).filter(|name| !name.is_empty())
}

/// Decodes a peer's list, and holds it to the rules that the codec leaves to the link.
///
/// It `is_described` if the peer offered descriptions.
pub(crate) fn decode_list(payload: &[u8], is_described: bool) -> Result<DeviceList, DecodeError> {
    let (records, entries) = if is_described { codec::split(payload)? } else { (payload, &[][..]) };
    let mut list = DeviceList::decode(records)?;
    codec::apply(entries, &mut list.devices);
    list.devices.iter_mut().for_each(shorten_texts);
    let mut slots = BTreeSet::new();
    let mut ids = BTreeSet::new();
    let distinct = list.devices.iter().all(|device| {
        !device.id.is_empty() && slots.insert(device.slot) && ids.insert(device.id.as_str())
    });
    if distinct {
        return Ok(list);
    }
    Err(Reader::new("device list", payload).invalid("an id is empty, or a slot or id repeats"))
}

/// The id is left alone, since a shorter one would name another device.
fn shorten_texts(device: &mut DeviceInfo) {
    let input_names = device.objects.iter_mut().map(|object| &mut object.name);
    let others = [&mut device.name, &mut device.serial, &mut device.sdl_guid];
    for text in input_names.chain(others) {
        text.truncate(text.floor_char_boundary(MAX_DEVICE_TEXT_BYTES));
    }
}
