//! Reads a device list: a record for each device, and then any sections.

use std::collections::BTreeSet;

use padlink_core::{DecodeError, Reader};

use super::layout::{Section, is_ds3_identity, is_short_text};
use super::{DeviceInfo, DeviceList, DeviceObject, LinkType, device_type};
use crate::wire::bit_set::{members, unpack_byte};
use crate::wire::input::ANALOG_KEY_CODES;

impl DeviceList {
    /// Reads a list. Only a fault in the records refuses it: a malformed section is dropped
    /// together with those after it.
    pub fn decode(payload: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("device count", payload);
        let count = reader.u8()?;
        let devices = (0..count).map(|_| read_record(&mut reader)).collect::<Result<_, _>>()?;
        let extended = reader.rest().starts_with(&[Section::Details.marker()]);
        let list = Self { extended, machine_name: String::new(), devices };
        Ok(if extended { list.with_sections(&mut reader) } else { list })
    }

    /// Each section is read into a copy, so that a malformed one changes nothing.
    fn with_sections(mut self, reader: &mut Reader) -> Self {
        for section in Section::FIXED.into_iter().chain(Section::SPARSE) {
            if !reader.skip_if(&[section.marker()]) {
                continue;
            }
            let mut draft = self.clone();
            match draft.read_section(section, reader) {
                Ok(()) => self = draft,
                // PadForge keeps what it read of this one section, and then undoes every empty set.
                Err(_) if section == Section::EmptySets => return draft.without_empty_sets(),
                Err(_) => break,
            }
        }
        self
    }

    fn read_section(&mut self, section: Section, reader: &mut Reader) -> Result<(), DecodeError> {
        if section == Section::MachineName {
            read_text(reader)?.trim().clone_into(&mut self.machine_name);
            return Ok(());
        }
        if !section.is_sparse() {
            for device in &mut self.devices {
                device.read_entry(section, reader)?;
            }
            return Ok(());
        }
        let mut seen = BTreeSet::new();
        for _ in 0..reader.u8()? {
            let position = usize::from(reader.u8()?);
            if position >= self.devices.len() || !seen.insert(position) {
                return Err(reader.invalid("a repeated or missing device"));
            }
            self.devices[position].read_entry(section, reader)?;
        }
        Ok(())
    }

    fn without_empty_sets(mut self) -> Self {
        for device in &mut self.devices {
            device.supported_buttons.take_if(|set| set.is_empty());
            device.supported_axes.take_if(|set| set.is_empty());
        }
        self
    }
}

fn read_record(reader: &mut Reader) -> Result<DeviceInfo, DecodeError> {
    let mut device = DeviceInfo {
        slot: reader.field("device slot").u8()?,
        id: read_text(reader.field("device id"))?,
        name: read_text(reader.field("device name"))?,
        vendor_id: reader.field("device record").u16()?,
        product_id: reader.u16()?,
        axes: reader.u8()?,
        buttons: reader.u8()?,
        hats: reader.u8()?,
        ..DeviceInfo::default()
    };
    [
        device.rumble,
        device.trigger_rumble,
        device.gyro,
        device.accel,
        device.touchpad,
        device.haptic,
        device.online,
        device.accel_aux,
    ] = unpack_byte(reader.u8()?);
    device.device_type = reader.u16()?;
    Ok(device)
}

impl DeviceInfo {
    fn read_entry(&mut self, section: Section, reader: &mut Reader) -> Result<(), DecodeError> {
        match section {
            Section::Details => {
                self.serial = read_text(reader)?;
                self.touchpad_fingers = read_counted(reader)?.to_vec();
                let count = reader.u16()?;
                self.objects = (0..count).map(|_| read_object(reader)).collect::<Result<_, _>>()?;
            }
            Section::RawButtons => self.raw_buttons = reader.u8()?,
            Section::Capabilities => self.set_capabilities(reader.u8()?),
            Section::RawAxes => self.raw_axes = reader.u8()?,
            Section::MachineName => {}
            Section::SupportedButtons => self.supported_buttons = read_index_set(reader)?,
            Section::SupportedAxes => {
                self.supported_axes = read_index_set(reader)?;
                self.sdl_guid = read_text(reader)?;
            }
            Section::EmptySets => {
                let [no_buttons, no_axes] = unpack_byte(reader.u8()?);
                if no_buttons {
                    self.supported_buttons = Some(BTreeSet::new());
                }
                if no_axes {
                    self.supported_axes = Some(BTreeSet::new());
                }
            }
            Section::AnalogKeyOrder => self.analog_key_order = Some(read_key_order(reader)?),
            Section::RestMask => self.rest_mask = Some(reader.u8()?),
            Section::Ds3Identity => {
                self.ds3_identity = read_text(reader)?;
                if !is_ds3_identity(&self.ds3_identity) {
                    return Err(reader.invalid("an empty or overlong identity"));
                }
            }
            Section::CapSense => self.cap_sense_mask = reader.u8()?,
            Section::VoicePhrases => self.voice_phrases = true,
            Section::Hardware => {
                self.link_type = match reader.u8()? {
                    1 => LinkType::Wired,
                    2 => LinkType::Bluetooth,
                    _ => LinkType::Unstated,
                };
                self.firmware = read_text(reader)?;
                self.revision = read_text(reader)?;
                if !is_short_text(&self.firmware) || !is_short_text(&self.revision) {
                    return Err(reader.invalid("an overlong firmware or revision"));
                }
            }
        }
        Ok(())
    }

    fn set_capabilities(&mut self, flags: u8) {
        [self.nfc_reader, self.gyro_aux, self.extra_axes] = unpack_byte(flags);
        let [.., pressure_stated, pressure, click_stated, click, other_layout] =
            unpack_byte::<8>(flags);
        self.touchpad_pressure = pressure_stated.then_some(pressure);
        self.touchpad_click = click_stated.then_some(click);
        self.gamepad_layout = other_layout.then_some(self.device_type != device_type::GAMEPAD);
    }
}

fn read_object(reader: &mut Reader) -> Result<DeviceObject, DecodeError> {
    Ok(DeviceObject {
        name: read_text(reader)?,
        index: reader.u16()?,
        offset: reader.u16()?,
        type_flags: reader.u32()?,
        guid: reader.array()?,
    })
}

/// An empty mask means that the set is not stated.
fn read_index_set(reader: &mut Reader) -> Result<Option<BTreeSet<u16>>, DecodeError> {
    let mask = read_counted(reader)?;
    Ok((!mask.is_empty()).then(|| members(mask).flat_map(u16::try_from).collect()))
}

fn read_key_order(reader: &mut Reader) -> Result<Vec<u16>, DecodeError> {
    let mut seen = BTreeSet::new();
    let count = reader.u16()?;
    let read_code = |_| match reader.u16()? {
        code if ANALOG_KEY_CODES.contains(&code) && seen.insert(code) => Ok(code),
        _ => Err(reader.invalid("a repeated or unknown key code")),
    };
    (0..count).map(read_code).collect()
}

fn read_counted<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let length = reader.u8()?;
    reader.bytes(length.into())
}

fn read_text(reader: &mut Reader) -> Result<String, DecodeError> {
    let length = reader.u16()?;
    Ok(String::from_utf8_lossy(reader.bytes(length.into())?).into_owned())
}
