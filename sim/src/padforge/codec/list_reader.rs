//! Reading a device list.

use std::collections::BTreeSet;

use padlink_core::Reader;
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, DeviceObject, device_type};

use super::{Generation, KEY_CODES, Read, ones, read_flags, read_mask};

pub(crate) fn read_list(generation: Generation, from: &mut Reader<'_>) -> Read<DeviceList> {
    let mut list = DeviceList::default();
    list.devices = (0..from.u8()?).map(|_| read_record(generation, from)).collect::<Read<_>>()?;
    list.extended = generation.knows_section(0xE2) && from.rest().starts_with(&[0xE2]);
    if !list.extended {
        return Ok(list);
    }
    for marker in (0xE2..=0xEE).filter(|&marker| generation.knows_section(marker)) {
        let mut section = from.clone();
        if !section.skip_if(&[marker]) {
            continue;
        }
        let mut draft = list.clone();
        if read_section(generation, marker, &mut section, &mut draft).is_ok() {
            (list, *from) = (draft, section);
            continue;
        }
        if marker == 0xE9 {
            // This one is not undone when cut off. It forgets every empty set instead.
            list = draft;
            for it in &mut list.devices {
                it.supported_buttons.take_if(|set| set.is_empty());
                it.supported_axes.take_if(|set| set.is_empty());
            }
        }
        break;
    }
    Ok(list)
}

fn read_record(generation: Generation, from: &mut Reader<'_>) -> Read<DeviceInfo> {
    let mut it = DeviceInfo::default();
    (it.slot, it.id, it.name) = (from.u8()?, read_text(from)?, read_text(from)?);
    (it.vendor_id, it.product_id) = (from.u16()?, from.u16()?);
    [it.axes, it.buttons, it.hats] = from.array()?;
    let has = read_flags(from)?;
    [it.rumble, it.trigger_rumble, it.gyro, it.accel, it.touchpad, it.haptic, it.online, _] = has;
    it.accel_aux = has[7] && generation >= Generation::V4_0;
    it.device_type = from.u16()?;
    Ok(it)
}

fn read_section(
    generation: Generation,
    marker: u8,
    from: &mut Reader<'_>,
    list: &mut DeviceList,
) -> Read<()> {
    match marker {
        0xE6 => read_text(from).map(|name| list.machine_name = name.trim().into()),
        ..0xEA => {
            list.devices.iter_mut().try_for_each(|it| read_entry(generation, marker, from, it))
        }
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
    it: &mut DeviceInfo,
) -> Read<()> {
    match marker {
        0xE2 => {
            (it.serial, it.touchpad_fingers) = (read_text(from)?, read_mask(from)?.into());
            it.objects = (0..from.u16()?).map(|_| read_object(from)).collect::<Read<_>>()?;
        }
        0xE3 => it.raw_buttons = from.u8()?,
        0xE4 => {
            let bits = read_flags(from)?;
            [it.nfc_reader, it.gyro_aux, it.extra_axes, ..] = bits;
            if generation >= Generation::V5_2 {
                it.touchpad_pressure = bits[3].then_some(bits[4]);
                it.touchpad_click = bits[5].then_some(bits[6]);
                it.gamepad_layout = bits[7].then_some(it.device_type != device_type::GAMEPAD);
            }
        }
        0xE5 => it.raw_axes = from.u8()?,
        0xE7 => it.supported_buttons = read_set(from)?,
        0xE8 => (it.supported_axes, it.sdl_guid) = (read_set(from)?, read_text(from)?),
        0xE9 => {
            let sets = [&mut it.supported_buttons, &mut it.supported_axes];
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
            it.analog_key_order = Some(codes);
        }
        0xEB => it.rest_mask = Some(from.u8()?),
        0xEC => {
            it.ds3_identity = read_text(from)?;
            if !(1..=64).contains(&it.ds3_identity.encode_utf16().count()) {
                return Err(from.invalid("a bad identity"));
            }
        }
        0xED => it.cap_sense_mask = from.u8()?,
        _ => it.voice_phrases = true,
    }
    Ok(())
}

fn read_object(from: &mut Reader<'_>) -> Read<DeviceObject> {
    let mut it = DeviceObject::default();
    (it.name, it.index, it.offset) = (read_text(from)?, from.u16()?, from.u16()?);
    (it.type_flags, it.guid) = (from.u32()?, from.array()?);
    Ok(it)
}

fn read_set(from: &mut Reader<'_>) -> Read<Option<BTreeSet<u16>>> {
    let mask = read_mask(from)?;
    Ok((!mask.is_empty()).then(|| ones(mask).flat_map(u16::try_from).collect()))
}

fn read_text(from: &mut Reader<'_>) -> Read<String> {
    let length = from.u16()?;
    Ok(String::from_utf8_lossy(from.bytes(length.into())?).into())
}
