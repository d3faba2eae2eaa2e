//! Device lists and their records.

use std::collections::BTreeSet;

use arbitrary::{Result, Unstructured};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, DeviceObject, device_type};
use padlink_link::wire::input::ANALOG_KEY_CODES;

use super::{maybe, several, text};

/// A list that is small enough that no budget trims it.
pub(crate) fn device_list(source: &mut Unstructured) -> Result<DeviceList> {
    if source.arbitrary()? {
        return Ok(build!(source, DeviceList::default() => devices = several(source, 4, record)?));
    }
    Ok(build!(source, DeviceList::default() =>
        extended = true,
        machine_name = text(source)?.trim().to_owned(),
        devices = several(source, 3, described)?,
    ))
}

/// A device with only the fields that the oldest peers send.
fn record(source: &mut Unstructured) -> Result<DeviceInfo> {
    Ok(build!(source, DeviceInfo::default() =>
        slot, vendor_id, product_id, axes, buttons, hats, rumble, trigger_rumble, gyro, accel,
        touchpad, haptic, online, accel_aux,
        id = text(source)?,
        name = text(source)?,
        device_type = source.arbitrary::<Option<_>>()?.unwrap_or(device_type::GAMEPAD),
    ))
}

fn described(source: &mut Unstructured) -> Result<DeviceInfo> {
    let mut device = build!(source, record(source)? =>
        raw_buttons, nfc_reader, gyro_aux, extra_axes, touchpad_pressure, touchpad_click, raw_axes,
        rest_mask, cap_sense_mask, voice_phrases,
        serial = text(source)?,
        sdl_guid = text(source)?,
        ds3_identity = text(source)?,
        touchpad_fingers = several(source, 3, Unstructured::arbitrary::<u8>)?,
        objects = several(source, 4, object)?,
        analog_key_order = maybe(source, key_order)?,
    );
    // Only a layout that the type does not imply is sent.
    device.gamepad_layout = source.arbitrary::<bool>()?.then_some(!device.has_gamepad_layout());
    device.supported_buttons = index_set(source, device.button_count())?;
    device.supported_axes = index_set(source, device.axis_count())?;
    Ok(device)
}

fn object(source: &mut Unstructured) -> Result<DeviceObject> {
    Ok(build!(source, DeviceObject::default() => index, offset, type_flags,
        name = text(source)?,
        guid = source.arbitrary()?,
    ))
}

fn key_order(source: &mut Unstructured) -> Result<Vec<u16>> {
    let mut codes: Vec<_> = several(source, 8, |source| source.int_in_range(ANALOG_KEY_CODES))?;
    let mut seen = BTreeSet::new();
    codes.retain(|&code| seen.insert(code));
    Ok(codes)
}

/// A set of indexes, but never `count` of them: the encoder omits such a set as complete.
fn index_set(source: &mut Unstructured, count: u8) -> Result<Option<BTreeSet<u16>>> {
    let set = maybe(source, |source| several(source, 4, |source| source.int_in_range(0..=2039)))?;
    Ok(set.filter(|set: &BTreeSet<u16>| set.len() != usize::from(count)))
}
