//! Writes a device list within its size budget.

use std::collections::{BTreeMap, BTreeSet};

use padlink_core::Writer;

use super::layout::{Section, is_ds3_identity, is_short_text};
use super::{DeviceInfo, DeviceList, DeviceObject, LinkType, ListBudget, device_type};
use crate::wire::bit_set::pack_byte;
use crate::wire::input::ANALOG_KEY_CODES;
use crate::wire::{BitSet, counted};

/// The order in which the sparse sections claim what is left of the budget.
const SPARSE_PRIORITY: [Section; 6] = [
    Section::RestMask,
    Section::Ds3Identity,
    Section::CapSense,
    Section::VoicePhrases,
    Section::AnalogKeyOrder,
    Section::Hardware,
];
const MAX_OBJECT_BYTES_PER_DEVICE: usize = 1900;
const OBJECT_BYTES_BESIDES_NAME: usize = 26;

impl DeviceList {
    /// The list's payload: the records alone, unless it is `extended`.
    ///
    /// Sparse sections and object names are left out as `budget` demands, by PadForge's rules.
    /// Nothing else is, so the caller checks the length of the result.
    pub fn encode(&self, budget: ListBudget) -> Vec<u8> {
        let mut payload = self.fixed_part(0);
        if !self.extended {
            return payload;
        }
        // Objects get the same room under either budget, so names never change between lists.
        let (_, object_pool) = self.sparse_sections(payload.len(), ListBudget::Handshake);
        payload = self.fixed_part(object_pool);
        let (sparse, _) = self.sparse_sections(payload.len(), budget);
        payload.extend(sparse.into_values().flatten());
        payload
    }

    /// The records and the fixed sections, with as many objects as fit in `object_pool` bytes.
    fn fixed_part(&self, mut object_pool: usize) -> Vec<u8> {
        let mut payload = Vec::new();
        let writer = &mut Writer::new(&mut payload);
        let (count, devices) = counted(&self.devices);
        writer.u8(count);
        devices.iter().for_each(|device| device.write_record(writer));
        if !self.extended {
            return payload;
        }
        for section in Section::FIXED {
            writer.u8(section.marker());
            if section == Section::MachineName {
                write_text(writer, &self.machine_name);
            }
            for device in devices {
                device.write_entry(section, writer);
                if section == Section::Details {
                    write_objects(writer, &device.objects, &mut object_pool);
                }
            }
        }
        payload
    }

    /// The sparse sections that fit in `budget` after `base_bytes`, and the room that they leave.
    fn sparse_sections(
        &self,
        base_bytes: usize,
        budget: ListBudget,
    ) -> (BTreeMap<Section, Vec<u8>>, usize) {
        let mut room = budget.bytes().saturating_sub(base_bytes);
        let mut kept = BTreeMap::new();
        for section in SPARSE_PRIORITY {
            if let Some(bytes) = self.sparse_section(section).filter(|bytes| bytes.len() <= room) {
                room -= bytes.len();
                kept.insert(section, bytes);
            }
        }
        (kept, room)
    }

    fn sparse_section(&self, section: Section) -> Option<Vec<u8>> {
        let positioned = (0..u8::MAX).zip(&self.devices);
        let entries: Vec<_> = positioned.filter(|(_, device)| device.has_entry(section)).collect();
        if entries.is_empty() {
            return None;
        }
        let (count, entries) = counted(&entries);
        let mut bytes = vec![section.marker(), count];
        for (position, device) in entries {
            device.write_entry(section, Writer::new(&mut bytes).u8(*position));
        }
        Some(bytes)
    }
}

impl DeviceInfo {
    fn write_record(&self, writer: &mut Writer) {
        writer.u8(self.slot);
        write_text(writer, &self.id);
        write_text(writer, &self.name);
        writer.u16(self.vendor_id).u16(self.product_id);
        writer.u8(self.axes).u8(self.buttons).u8(self.hats);
        writer.u8(pack_byte([
            self.rumble,
            self.trigger_rumble,
            self.gyro,
            self.accel,
            self.touchpad,
            self.haptic,
            self.online,
            self.accel_aux,
        ]));
        writer.u16(self.device_type);
    }

    fn has_entry(&self, section: Section) -> bool {
        match section {
            Section::AnalogKeyOrder => self.analog_key_order.is_some(),
            Section::RestMask => self.rest_mask.is_some(),
            Section::Ds3Identity => is_ds3_identity(&self.ds3_identity),
            Section::CapSense => self.cap_sense_mask != 0,
            Section::VoicePhrases => self.voice_phrases,
            Section::Hardware => self.link_type != LinkType::Unstated || self.versions() != [""; 2],
            _ => true,
        }
    }

    fn write_entry(&self, section: Section, writer: &mut Writer) {
        let buttons = IndexSet::new(self.supported_buttons.as_ref(), self.button_count());
        let axes = IndexSet::new(self.supported_axes.as_ref(), self.axis_count());
        match section {
            Section::Details => {
                write_text(writer, &self.serial);
                write_counted(writer, &self.touchpad_fingers);
            }
            Section::RawButtons => _ = writer.u8(self.raw_buttons),
            Section::Capabilities => _ = writer.u8(self.capabilities()),
            Section::RawAxes => _ = writer.u8(self.raw_axes),
            Section::SupportedButtons => buttons.write(writer),
            Section::SupportedAxes => {
                axes.write(writer);
                write_text(writer, &self.sdl_guid);
            }
            Section::EmptySets => {
                writer.u8(pack_byte([buttons, axes].map(|set| set == IndexSet::Empty)));
            }
            Section::AnalogKeyOrder => {
                write_key_order(writer, self.analog_key_order.as_deref().unwrap_or_default());
            }
            Section::RestMask => _ = writer.u8(self.rest_mask.unwrap_or_default()),
            Section::Ds3Identity => write_text(writer, &self.ds3_identity),
            Section::CapSense => _ = writer.u8(self.cap_sense_mask),
            Section::Hardware => {
                writer.u8(self.link_type as u8);
                self.versions().into_iter().for_each(|version| write_text(writer, version));
            }
            Section::MachineName | Section::VoicePhrases => {}
        }
    }

    /// Its firmware and revision, each left empty if it is too long to send.
    fn versions(&self) -> [&str; 2] {
        [&self.firmware, &self.revision]
            .map(|text| if is_short_text(text) { text.as_str() } else { "" })
    }

    fn capabilities(&self) -> u8 {
        pack_byte([
            self.nfc_reader,
            self.gyro_aux,
            self.extra_axes,
            self.touchpad_pressure.is_some(),
            self.touchpad_pressure == Some(true),
            self.touchpad_click.is_some(),
            self.touchpad_click == Some(true),
            self.has_gamepad_layout() != (self.device_type == device_type::GAMEPAD),
        ])
    }
}

/// How a set of supported buttons or axes is sent.
#[derive(Clone, Copy, PartialEq)]
enum IndexSet<'a> {
    Unstated,
    Empty,
    Members(&'a BTreeSet<u16>),
}

impl<'a> IndexSet<'a> {
    fn new(set: Option<&'a BTreeSet<u16>>, real_count: u8) -> Self {
        // PadForge takes a set as long as the count to be complete, whichever its members are.
        match set.filter(|set| set.len() != real_count.into()) {
            None => Self::Unstated,
            Some(set) if set.is_empty() => Self::Empty,
            Some(set) => Self::Members(set),
        }
    }

    fn write(self, writer: &mut Writer) {
        let mask: BitSet<255> = match self {
            Self::Members(set) => set.iter().copied().map(usize::from).collect(),
            Self::Unstated | Self::Empty => BitSet::default(),
        };
        write_counted(writer, mask.shortest_mask());
    }
}

/// Writes the longest prefix of `objects` that fits, and takes its bytes from `pool`.
fn write_objects(writer: &mut Writer, objects: &[DeviceObject], pool: &mut usize) {
    let room = MAX_OBJECT_BYTES_PER_DEVICE.min(*pool);
    let mut count = 0;
    let mut used = 0;
    for cost in objects.iter().map(|object| OBJECT_BYTES_BESIDES_NAME + object.name.len()) {
        if used + cost > room {
            break;
        }
        count += 1;
        used += cost;
    }
    *pool -= used;

    writer.u16(count);
    for object in &objects[..count.into()] {
        write_text(writer, &object.name);
        writer.u16(object.index).u16(object.offset).u32(object.type_flags);
        writer.bytes(&object.guid);
    }
}

fn write_key_order(writer: &mut Writer, codes: &[u16]) {
    let mut seen = BTreeSet::new();
    let mut codes = codes.to_vec();
    codes.retain(|&code| ANALOG_KEY_CODES.contains(&code) && seen.insert(code));
    writer.u16(codes.len().try_into().expect("there are fewer distinct codes than a u16 counts"));
    for code in codes {
        writer.u16(code);
    }
}

fn write_counted(writer: &mut Writer, bytes: &[u8]) {
    let (count, bytes) = counted(bytes);
    writer.u8(count).bytes(bytes);
}

fn write_text(writer: &mut Writer, text: &str) {
    let length = u16::try_from(text.len()).unwrap_or(u16::MAX);
    writer.u16(length).bytes(&text.as_bytes()[..length.into()]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn received(devices: Vec<DeviceInfo>, budget: ListBudget) -> Vec<DeviceInfo> {
        let list = DeviceList { extended: true, devices, ..DeviceList::default() };
        DeviceList::decode(&list.encode(budget)).unwrap().devices
    }

    #[test]
    fn an_update_has_room_for_key_orders_that_the_handshake_leaves_out() {
        let analog_key_order = Some(ANALOG_KEY_CODES.collect());
        let keyboards = vec![DeviceInfo { analog_key_order, ..DeviceInfo::default() }; 2];
        assert_eq!(received(keyboards.clone(), ListBudget::Update), keyboards);
        assert_eq!(received(keyboards, ListBudget::Handshake), vec![DeviceInfo::default(); 2]);
    }

    #[test]
    fn key_orders_that_fit_an_update_only_without_the_names_are_left_out() {
        let objects = vec![DeviceObject::default(); 5];
        let analog_key_order = Some(ANALOG_KEY_CODES.collect());
        let named = DeviceInfo { objects, ..DeviceInfo::default() };
        let keyboards = vec![DeviceInfo { analog_key_order, ..named.clone() }; 18];
        assert!(received(keyboards, ListBudget::Update) == vec![named; 18]);
    }

    #[test]
    fn devices_past_the_count_byte_are_left_out_of_every_section() {
        let devices = vec![DeviceInfo { rest_mask: Some(1), ..DeviceInfo::default() }; 300];
        assert_eq!(received(devices.clone(), ListBudget::Update), devices[..255]);
    }

    #[test]
    fn the_link_type_comes_last_and_an_overlong_version_is_left_out() {
        let device = DeviceInfo {
            link_type: LinkType::Bluetooth,
            firmware: "2.24".into(),
            revision: "r".repeat(65),
            ..DeviceInfo::default()
        };
        let devices = vec![DeviceInfo::default(), device.clone()];
        let list = DeviceList { extended: true, devices, ..DeviceList::default() };
        assert!(list.encode(ListBudget::Update).ends_with(b"\xef\x01\x01\x02\x04\x002.24\x00\x00"));
        let arrived = received(list.devices, ListBudget::Update).remove(1);
        assert_eq!(arrived, DeviceInfo { revision: String::new(), ..device });
    }
}
