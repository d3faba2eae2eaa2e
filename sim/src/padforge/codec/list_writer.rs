//! Writing a device list.

use std::collections::{BTreeMap, BTreeSet};

use padlink_core::Writer;
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, DeviceObject, device_type};

use super::{Generation, KEY_CODES, count, flags, mask};

/// The budget in the handshake, and toward a peer that reads the records alone.
pub(crate) const SMALL_LIST_BYTES: usize = 3800;
pub(crate) const FULL_LIST_BYTES: usize = 65_477;
const OBJECT_BYTES_PER_DEVICE: usize = 1900;
const SPARSE_BY_PRIORITY: [u8; 6] = [0xEB, 0xEC, 0xED, 0xEE, 0xEA, 0xEF];

pub(crate) fn write_list(generation: Generation, list: &DeviceList, budget: usize) -> Vec<u8> {
    let mut bytes = vec![count(list.devices.len())];
    let out = &mut Writer::new(&mut bytes);
    list.devices.iter().for_each(|device| write_record(generation, out, device));
    if !list.extended {
        return bytes;
    }
    let base = bytes.len() + fixed_sections(generation, list, 0).len();
    let sparse = |budget: usize| sparse_sections(generation, list, budget.saturating_sub(base));
    let object_pool = SMALL_LIST_BYTES.saturating_sub(base + sparse(SMALL_LIST_BYTES).len());
    [bytes, fixed_sections(generation, list, object_pool), sparse(budget)].concat()
}

fn write_record(generation: Generation, out: &mut Writer<'_>, device: &DeviceInfo) {
    write_text(out.u8(device.slot), &device.id);
    write_text(out, &device.name);
    out.u16(device.vendor_id).u16(device.product_id).bytes(&[
        device.axes,
        device.buttons,
        device.hats,
    ]);
    let aux = device.accel_aux && generation >= Generation::V4_0;
    let has = [
        device.rumble,
        device.trigger_rumble,
        device.gyro,
        device.accel,
        device.touchpad,
        device.haptic,
        device.online,
        aux,
    ];
    out.u8(flags(&has)).u16(device.device_type);
}

fn fixed_sections(generation: Generation, list: &DeviceList, mut object_pool: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let out = &mut Writer::new(&mut bytes);
    for marker in (0xE2..=0xE9).filter(|&marker| generation.knows_section(marker)) {
        out.u8(marker);
        let devices = list.devices.iter();
        match marker {
            0xE2 => devices.for_each(|device| write_details(out, device, &mut object_pool)),
            0xE6 => write_text(out, &list.machine_name),
            _ => devices.for_each(|device| write_entry(generation, marker, out, device)),
        }
    }
    bytes
}

fn write_details(out: &mut Writer<'_>, device: &DeviceInfo, object_pool: &mut usize) {
    write_text(out, &device.serial);
    let pads = count(device.touchpad_fingers.len());
    out.u8(pads).bytes(&device.touchpad_fingers[..pads.into()]);
    let mut kept = 0;
    let mut objects = Vec::new();
    for object in device.objects.iter().map(object_bytes) {
        if objects.len() + object.len() > OBJECT_BYTES_PER_DEVICE.min(*object_pool) {
            break;
        }
        objects.extend(object);
        kept += 1;
    }
    *object_pool -= objects.len();
    out.u16(kept).bytes(&objects);
}

fn object_bytes(object: &DeviceObject) -> Vec<u8> {
    let mut bytes = Vec::new();
    let out = &mut Writer::new(&mut bytes);
    write_text(out, &object.name);
    out.u16(object.index).u16(object.offset).u32(object.type_flags).bytes(&object.guid);
    bytes
}

fn write_entry(generation: Generation, marker: u8, out: &mut Writer<'_>, device: &DeviceInfo) {
    let buttons = (device.supported_buttons.as_ref(), device.buttons.max(device.raw_buttons));
    let axes = (device.supported_axes.as_ref(), device.axes.max(device.raw_axes));
    match marker {
        0xE3 => _ = out.u8(device.raw_buttons),
        0xE4 => {
            let [pressure, click] = [device.touchpad_pressure, device.touchpad_click]
                .map(|answer| flags(&[answer.is_some(), answer == Some(true)]));
            let odd_layout =
                device.gamepad_layout == Some(device.device_type != device_type::GAMEPAD);
            let later = pressure << 3 | click << 5 | u8::from(odd_layout) << 7;
            let first = flags(&[device.nfc_reader, device.gyro_aux, device.extra_axes]);
            out.u8(if generation >= Generation::V5_2 { first | later } else { first });
        }
        0xE5 => _ = out.u8(device.raw_axes),
        0xE7 => write_set(out, buttons),
        0xE8 => {
            write_set(out, axes);
            write_text(out, &device.sdl_guid);
        }
        _ => {
            let none = [buttons, axes].map(|(set, n)| n > 0 && set.is_some_and(BTreeSet::is_empty));
            out.u8(flags(&none));
        }
    }
}

/// The sections that fit in `room`, in the order of their markers.
fn sparse_sections(generation: Generation, list: &DeviceList, mut room: usize) -> Vec<u8> {
    let mut kept = BTreeMap::new();
    for marker in SPARSE_BY_PRIORITY.into_iter().filter(|&marker| generation.knows_section(marker))
    {
        let entry = |(at, device)| Some([vec![count(at)], sparse_entry(marker, device)?].concat());
        let entries: Vec<_> = list.devices.iter().enumerate().filter_map(entry).collect();
        let section = [vec![marker, count(entries.len())], entries.concat()].concat();
        if !entries.is_empty() && section.len() <= room {
            room -= section.len();
            kept.insert(marker, section);
        }
    }
    kept.into_values().flatten().collect()
}

fn sparse_entry(marker: u8, device: &DeviceInfo) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let out = &mut Writer::new(&mut bytes);
    match marker {
        0xEA => {
            let mut codes = device.analog_key_order.clone()?;
            let mut seen = BTreeSet::new();
            codes.retain(|code| KEY_CODES.contains(code) && seen.insert(*code));
            out.u16(codes.len().try_into().ok()?);
            for code in codes {
                out.u16(code);
            }
        }
        0xEB => _ = out.u8(device.rest_mask?),
        0xEC if (1..=64).contains(&device.ds3_identity.encode_utf16().count()) => {
            write_text(out, &device.ds3_identity);
        }
        0xED if device.cap_sense_mask != 0 => _ = out.u8(device.cap_sense_mask),
        0xEE if device.voice_phrases => {}
        0xEF if device.link_type as u8 != 0
            || device.firmware.len() + device.revision.len() > 0 =>
        {
            write_text(out.u8(device.link_type as u8), &device.firmware);
            write_text(out, &device.revision);
        }
        _ => return None,
    }
    Some(bytes)
}

fn write_set(out: &mut Writer<'_>, (set, real_count): (Option<&BTreeSet<u16>>, u8)) {
    let members = set.filter(|set| set.len() != usize::from(real_count)).into_iter().flatten();
    let mask = mask(0, members.map(|&index| index.into()));
    out.u8(count(mask.len())).bytes(&mask);
}

fn write_text(out: &mut Writer<'_>, text: &str) {
    let length = text.len().try_into().unwrap_or(u16::MAX);
    out.u16(length).bytes(&text.as_bytes()[..length.into()]);
}
