//! Reading a device list.

use std::collections::BTreeSet;

use padlink_core::Reader;
use padlink_link::wire::device_list::{
    DeviceInfo, DeviceList, DeviceObject, LinkType, device_type,
};

use super::{Generation, KEY_CODES, Read, ones, read_flags, read_mask};

pub(crate) fn read_list(generation: Generation, from: &mut Reader<'_>) -> Read<DeviceList> {
    let mut list = DeviceList::default();
    list.devices = (0..from.u8()?).map(|_| read_record(generation, from)).collect::<Read<_>>()?;
    list.extended = generation.knows_section(0xE2) && from.rest().starts_with(&[0xE2]);
    if !list.extended {
        return Ok(list);
    }
    for marker in (0xE2..=0xEF).filter(|&marker| generation.knows_section(marker)) {
        let mut section = from.clone();
        if !section.skip_if(&[marker]) {
            continue;
        }
        let mut draft = list.clone();
        if read_section(generation, marker, &mut section, &mut draft).is_ok() {
            list = draft;
            *from = section;
            continue;
        }
        if marker == 0xE9 {
            // PadForge does not undo this section when it is cut short, but forgets every empty
            // set.
            list = draft;
            for device in &mut list.devices {
                device.supported_buttons.take_if(|set| set.is_empty());
                device.supported_axes.take_if(|set| set.is_empty());
            }
        }
        break;
    }
    Ok(list)
}

fn read_record(generation: Generation, from: &mut Reader<'_>) -> Read<DeviceInfo> {
    let mut device = DeviceInfo::default();
    device.slot = from.u8()?;
    device.id = read_text(from)?;
    device.name = read_text(from)?;
    device.vendor_id = from.u16()?;
    device.product_id = from.u16()?;
    [device.axes, device.buttons, device.hats] = from.array()?;
    let has = read_flags(from)?;
    [
        device.rumble,
        device.trigger_rumble,
        device.gyro,
        device.accel,
        device.touchpad,
        device.haptic,
        device.online,
        _,
    ] = has;
    device.accel_aux = has[7] && generation >= Generation::V4_0;
    device.device_type = from.u16()?;
    Ok(device)
}

fn read_section(
    generation: Generation,
    marker: u8,
    from: &mut Reader<'_>,
    list: &mut DeviceList,
) -> Read<()> {
    match marker {
        0xE6 => read_text(from).map(|name| list.machine_name = name.trim().into()),
        ..0xEA => list
            .devices
            .iter_mut()
            .try_for_each(|device| read_entry(generation, marker, from, device)),
        _ => {
            let mut unseen: Vec<_> = list.devices.iter_mut().map(Some).collect();
            (0..from.u8()?).try_for_each(|_| {
                let device = unseen.get_mut(usize::from(from.u8()?)).and_then(Option::take);
                let device = device.ok_or_else(|| from.invalid("a bad position"))?;
                read_entry(generation, marker, from, device)
            })
        }
    }
}

fn read_entry(
    generation: Generation,
    marker: u8,
    from: &mut Reader<'_>,
    device: &mut DeviceInfo,
) -> Read<()> {
    match marker {
        0xE2 => {
            device.serial = read_text(from)?;
            device.touchpad_fingers = read_mask(from)?.into();
            device.objects = (0..from.u16()?).map(|_| read_object(from)).collect::<Read<_>>()?;
        }
        0xE3 => device.raw_buttons = from.u8()?,
        0xE4 => {
            let bits = read_flags(from)?;
            [device.nfc_reader, device.gyro_aux, device.extra_axes, ..] = bits;
            if generation >= Generation::V5_2 {
                device.touchpad_pressure = bits[3].then_some(bits[4]);
                device.touchpad_click = bits[5].then_some(bits[6]);
                device.gamepad_layout =
                    bits[7].then_some(device.device_type != device_type::GAMEPAD);
            }
        }
        0xE5 => device.raw_axes = from.u8()?,
        0xE7 => device.supported_buttons = read_set(from)?,
        0xE8 => {
            device.supported_axes = read_set(from)?;
            device.sdl_guid = read_text(from)?;
        }
        0xE9 => {
            let sets = [&mut device.supported_buttons, &mut device.supported_axes];
            for (set, _) in sets.into_iter().zip(read_flags(from)?).filter(|(_, empty)| *empty) {
                *set = Some(BTreeSet::new());
            }
        }
        0xEA => {
            let codes: Vec<_> = (0..from.u16()?).map(|_| from.u16()).collect::<Read<_>>()?;
            let good: BTreeSet<_> = codes.iter().filter(|code| KEY_CODES.contains(code)).collect();
            if good.len() != codes.len() {
                return Err(from.invalid("a bad key code"));
            }
            device.analog_key_order = Some(codes);
        }
        0xEB => device.rest_mask = Some(from.u8()?),
        0xEC => {
            device.ds3_identity = read_text(from)?;
            if !(1..=64).contains(&device.ds3_identity.encode_utf16().count()) {
                return Err(from.invalid("a bad identity"));
            }
        }
        0xED => device.cap_sense_mask = from.u8()?,
        0xEE => device.voice_phrases = true,
        _ => {
            let known = [LinkType::Unstated, LinkType::Wired, LinkType::Bluetooth];
            device.link_type = known.get(usize::from(from.u8()?)).copied().unwrap_or_default();
            device.firmware = read_text(from)?;
            device.revision = read_text(from)?;
            if [&device.firmware, &device.revision].iter().any(|it| it.encode_utf16().count() > 64)
            {
                return Err(from.invalid("an overlong version"));
            }
        }
    }
    Ok(())
}

fn read_object(from: &mut Reader<'_>) -> Read<DeviceObject> {
    let mut object = DeviceObject::default();
    object.name = read_text(from)?;
    object.index = from.u16()?;
    object.offset = from.u16()?;
    object.type_flags = from.u32()?;
    object.guid = from.array()?;
    Ok(object)
}

fn read_set(from: &mut Reader<'_>) -> Read<Option<BTreeSet<u16>>> {
    let mask = read_mask(from)?;
    Ok((!mask.is_empty()).then(|| ones(mask).flat_map(u16::try_from).collect()))
}

fn read_text(from: &mut Reader<'_>) -> Read<String> {
    let length = from.u16()?;
    Ok(String::from_utf8_lossy(from.bytes(length.into())?).into())
}
