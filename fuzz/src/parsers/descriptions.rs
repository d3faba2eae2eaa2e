//! The descriptions and rests that follow a device list.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use arbitrary::{Result, Unstructured};
use padlink_link::controller::{Axis, Description};
use padlink_link::testing::descriptions::{append, apply, split};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, ListBudget};

use crate::entropy;
use crate::generate::{self, Parts};

/// The key codes that make a keyboard or a pointer, by the names in Linux's `input-event-codes.h`.
/// The engine lists what is allowed and this lists what is not, so one mistake cannot be in both.
const DESKTOP_KEYS: [RangeInclusive<u16>; 6] = [
    // `KEY_RESERVED` to the last key before `BTN_MISC`.
    0..=0xff,
    // `BTN_MOUSE`, up to `BTN_JOYSTICK`.
    0x110..=0x11f,
    // `BTN_DIGI`: pens, fingers and touch.
    0x140..=0x14f,
    // `KEY_OK`, up to `BTN_DPAD_UP`.
    0x160..=0x21f,
    // `KEY_ALS_TOGGLE`, up to `BTN_TRIGGER_HAPPY`.
    0x230..=0x2bf,
    // Past `KEY_MAX`.
    0x300..=u16::MAX,
];
/// `ABS_RESERVED`, which every multi-touch axis follows.
const FIRST_DESKTOP_AXIS: u16 = 0x2e;

/// A whole list with its descriptions: whatever is accepted is harmless, and can be encoded again.
pub(crate) fn payload(payload: &[u8]) {
    let Ok((records, entries)) = split(payload) else { return };
    assert_eq!(records.len() + entries.len() + 3, payload.len());
    let Ok(DeviceList { mut devices, .. }) = DeviceList::decode(records) else { return };
    apply(entries, &mut devices);
    devices.iter().for_each(check_device);
}

pub(crate) fn payload_seeds() -> Vec<Vec<u8>> {
    let seed = |choices: &Vec<u8>| {
        let mut list = DeviceList::default();
        list.devices = controllers(&mut Unstructured::new(choices)).ok()?;
        let mut payload = list.encode(ListBudget::Update);
        append(&list.devices, &mut payload);
        Some(payload)
    };
    entropy::seeds().iter().filter_map(seed).collect()
}

/// Three bytes for a joystick's numbers of controls, and then any bytes as its entry.
pub(crate) fn entry(bytes: &[u8]) {
    let Some((&counts, entry)) = bytes.split_first_chunk() else { return };
    let mut device = Parts::default().record(1);
    [device.axes, device.buttons, device.hats] = counts;
    apply_among_others(device, &entry[..entry.len().min(u16::MAX.into())]);
}

pub(crate) fn entry_seeds() -> Vec<Vec<u8>> {
    let seed = |choices: &Vec<u8>| {
        let parts = generate::parts(&mut Unstructured::new(choices)).ok()?;
        let device = parts.record(1);
        Some([vec![device.axes, device.buttons, device.hats], unchecked_entry(&parts)].concat())
    };
    entropy::seeds().iter().filter_map(seed).collect()
}

/// A well-formed entry with any codes, name and ranges is accepted whole or not at all.
pub fn codes(choices: &[u8]) {
    generate::parts(&mut Unstructured::new(choices)).into_iter().for_each(check_parts);
}

/// As [`codes`], with this one code as a button, as an axis and as half of a hat.
pub fn one_code(code: u16) {
    let named = || Parts { name: b"Stick".into(), ..Parts::default() };
    check_parts(Parts { buttons: vec![code], ..named() });
    check_parts(Parts { axes: vec![Axis::new(code, 0, 255)], ..named() });
    check_parts(Parts { hats: vec![code], ..named() });
}

/// Valid descriptions and rests arrive exactly as they were sent.
pub fn round_trip(choices: &[u8]) {
    let Ok(devices) = controllers(&mut Unstructured::new(choices)) else { return };
    assert_eq!(after_round_trip(&devices), devices);
}

fn controllers(source: &mut Unstructured) -> Result<Vec<DeviceInfo>> {
    (0..source.int_in_range(1..=3)?).map(|slot| generate::controller(source, slot)).collect()
}

fn check_parts(parts: Parts) {
    let result = apply_among_others(parts.record(1), &unchecked_entry(&parts));
    assert_eq!(result.description, parts.checked());
}

/// Gives `entry` to `device`, between two valid entries that must be accepted whatever it holds.
fn apply_among_others(device: DeviceInfo, entry: &[u8]) -> DeviceInfo {
    let name = b"Pedal".into();
    let axes = vec![Axis::new(5, 0, 255)];
    let valid = Parts { name, axes, buttons: vec![0x120], ..Parts::default() };
    let valid_entry = unchecked_entry(&valid);
    let mut entries = Vec::new();
    for (slot, entry) in [(0, &valid_entry[..]), (device.slot, entry), (2, &valid_entry)] {
        entries.push(slot);
        entries.extend(u16::try_from(entry.len()).expect("an entry fits").to_le_bytes());
        entries.extend(entry);
    }
    let mut devices = [valid.record(0), device, valid.record(2)];
    apply(&entries, &mut devices);
    let [before, device, after] = devices;
    for neighbour in [before, after] {
        let mut expected = valid.record(neighbour.slot);
        expected.description = Some(valid.clone().checked().expect("a pedal is allowed"));
        assert_eq!(neighbour, expected, "this entry changed another device");
    }
    check_device(&device);
    device
}

/// Encodes an entry with no validation, as a hostile peer could.
fn unchecked_entry(Parts { ids, name, buttons, axes, hats }: &Parts) -> Vec<u8> {
    const HAS_DESCRIPTION: u8 = 2;
    let count = |items: usize| u8::try_from(items).expect("a few items");
    let mut entry = vec![HAS_DESCRIPTION];
    entry.extend([ids.0, ids.1].map(u16::to_le_bytes).as_flattened());
    entry.push(count(name.len()));
    entry.extend(name);
    entry.push(count(buttons.len()));
    for code in buttons {
        // A run of one.
        entry.extend(code.to_le_bytes().into_iter().chain([1]));
    }
    entry.push(count(axes.len()));
    for axis in axes {
        entry.extend(axis.code.to_le_bytes());
        let range = [axis.minimum, axis.maximum, axis.flat, axis.resolution];
        entry.extend(range.map(i32::to_le_bytes).as_flattened());
    }
    entry.push(count(hats.len()));
    entry.extend(hats.iter().flat_map(|code| code.to_le_bytes()));
    entry
}

/// `devices` as a peer sees them, after their entries have been encoded and decoded.
fn after_round_trip(devices: &[DeviceInfo]) -> Vec<DeviceInfo> {
    let mut payload = Vec::new();
    let mut received = devices.to_vec();
    append(devices, &mut payload);
    received.iter_mut().for_each(|device| (device.description, device.rest) = (None, None));
    apply(split(&payload).expect("what we append splits").1, &mut received);
    received
}

fn check_device(device: &DeviceInfo) {
    let alone = std::slice::from_ref(device);
    assert_eq!(after_round_trip(alone), alone);
    let Some(description) = &device.description else { return };
    assert!(!device.has_gamepad_layout(), "a gamepad has codes of its own");
    assert_eq!(
        [description.axes().len(), description.buttons().len()],
        [device.axis_count(), device.button_count()].map(usize::from)
    );
    assert_harmless(description);
}

fn assert_harmless(description: &Description) {
    let mut keys = BTreeSet::new();
    let mut axes = BTreeSet::new();
    for code in description.buttons() {
        let is_desktop_key = DESKTOP_KEYS.iter().any(|keys| keys.contains(code));
        assert!(!is_desktop_key && keys.insert(code), "the key {code:#x} was accepted");
    }
    for code in description.axes().iter().map(|axis| &axis.code).chain(description.hats()) {
        assert!(*code < FIRST_DESKTOP_AXIS && axes.insert(code), "the axis {code:#x} was accepted");
    }
    for axis in description.axes() {
        assert!(axis.minimum < axis.maximum, "{axis:?}");
        let ends = [axis.minimum, axis.maximum];
        assert_eq!([0, u16::MAX].map(|value| axis.from_wire(value)), ends);
        assert_eq!(ends.map(|value| axis.to_wire(value)), [0, u16::MAX]);
    }
    let name = String::from_utf8_lossy(description.name());
    assert!(!name.is_empty() && !name.contains(|c: char| c.is_control() || c == '"'), "{name:?}");
}
