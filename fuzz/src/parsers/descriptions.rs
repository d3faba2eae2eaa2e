//! The descriptions and rests that follow a device list.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use arbitrary::{Result, Unstructured};
use padlink_link::controller::{Axis, Description};
use padlink_link::testing::descriptions::{append, apply, split};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, ListBudget};

use crate::generate::{self, Parts};
use crate::noise;

/// The key codes that make a keyboard or a pointer, by the names in Linux's `input-event-codes.h`.
/// The engine lists what is allowed, and this what is not, so that one slip cannot be in both.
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

/// A whole list with its descriptions: whatever is taken is harmless, and can be sent on.
pub(crate) fn payload(payload: &[u8]) {
    let Ok((records, entries)) = split(payload) else { return };
    assert_eq!(records.len() + entries.len() + 3, payload.len());
    let Ok(DeviceList { mut devices, .. }) = DeviceList::decode(records) else { return };
    apply(entries, &mut devices);
    devices.iter().for_each(judge);
}

pub(crate) fn payload_seeds() -> Vec<Vec<u8>> {
    let seed = |choices: &Vec<u8>| {
        let mut list = DeviceList::default();
        list.devices = controllers(&mut Unstructured::new(choices)).ok()?;
        let mut payload = list.encode(ListBudget::Update);
        append(&list.devices, &mut payload);
        Some(payload)
    };
    noise::seeds().iter().filter_map(seed).collect()
}

/// Three bytes for a joystick's numbers of controls, and then any bytes as its entry.
pub(crate) fn entry(bytes: &[u8]) {
    let Some((&counts, entry)) = bytes.split_first_chunk() else { return };
    let mut device = Parts::default().record(1);
    [device.axes, device.buttons, device.hats] = counts;
    take_among_others(device, &entry[..entry.len().min(u16::MAX.into())]);
}

pub(crate) fn entry_seeds() -> Vec<Vec<u8>> {
    let seed = |choices: &Vec<u8>| {
        let parts = generate::parts(&mut Unstructured::new(choices)).ok()?;
        let device = parts.record(1);
        Some([vec![device.axes, device.buttons, device.hats], unchecked_entry(&parts)].concat())
    };
    noise::seeds().iter().filter_map(seed).collect()
}

/// A well-formed entry with any codes, name and ranges is taken whole or not at all.
pub fn codes(choices: &[u8]) {
    generate::parts(&mut Unstructured::new(choices)).into_iter().for_each(offer);
}

/// As [`codes`], with this one code as a button, as an axis and as half of a hat.
pub fn one_code(code: u16) {
    let named = || Parts { name: b"Stick".into(), ..Parts::default() };
    offer(Parts { buttons: vec![code], ..named() });
    offer(Parts { axes: vec![Axis::new(code, 0, 255)], ..named() });
    offer(Parts { hats: vec![code], ..named() });
}

/// Sound descriptions and rests arrive exactly as they were sent.
pub fn round_trip(choices: &[u8]) {
    let Ok(devices) = controllers(&mut Unstructured::new(choices)) else { return };
    assert_eq!(sent(&devices), devices);
}

fn controllers(source: &mut Unstructured) -> Result<Vec<DeviceInfo>> {
    (0..source.int_in_range(1..=3)?).map(|slot| generate::controller(source, slot)).collect()
}

fn offer(parts: Parts) {
    let taken = take_among_others(parts.record(1), &unchecked_entry(&parts));
    assert_eq!(taken.description, parts.checked());
}

/// Gives `entry` to `device`, between two sound entries that must be taken whatever it holds.
fn take_among_others(device: DeviceInfo, entry: &[u8]) -> DeviceInfo {
    let (name, axes) = (b"Pedal".into(), vec![Axis::new(5, 0, 255)]);
    let sound = Parts { name, axes, buttons: vec![0x120], ..Parts::default() };
    let (sound_entry, mut entries) = (unchecked_entry(&sound), Vec::new());
    for (slot, entry) in [(0, &sound_entry[..]), (device.slot, entry), (2, &sound_entry)] {
        entries.push(slot);
        entries.extend(u16::try_from(entry.len()).expect("an entry fits").to_le_bytes());
        entries.extend(entry);
    }
    let mut devices = [sound.record(0), device, sound.record(2)];
    apply(&entries, &mut devices);
    let [before, device, after] = devices;
    for neighbour in [before, after] {
        let mut expected = sound.record(neighbour.slot);
        expected.description = Some(sound.clone().checked().expect("a pedal is allowed"));
        assert_eq!(neighbour, expected, "another device paid for this entry");
    }
    judge(&device);
    device
}

/// Writes an entry as a peer may that checks nothing.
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

/// What a peer that has the records of `devices` makes of their entries.
fn sent(devices: &[DeviceInfo]) -> Vec<DeviceInfo> {
    let (mut payload, mut received) = (Vec::new(), devices.to_vec());
    append(devices, &mut payload);
    received.iter_mut().for_each(|device| (device.description, device.rest) = (None, None));
    apply(split(&payload).expect("what we append splits").1, &mut received);
    received
}

fn judge(device: &DeviceInfo) {
    let alone = std::slice::from_ref(device);
    assert_eq!(sent(alone), alone);
    let Some(description) = &device.description else { return };
    assert!(!device.has_gamepad_layout(), "a gamepad has codes of its own");
    assert_eq!(
        [description.axes().len(), description.buttons().len()],
        [device.axis_count(), device.button_count()].map(usize::from)
    );
    assert_harmless(description);
}

fn assert_harmless(description: &Description) {
    let (mut keys, mut axes) = (BTreeSet::new(), BTreeSet::new());
    for code in description.buttons() {
        let types = DESKTOP_KEYS.iter().any(|keys| keys.contains(code));
        assert!(!types && keys.insert(code), "the key {code:#x} was taken");
    }
    for code in description.axes().iter().map(|axis| &axis.code).chain(description.hats()) {
        assert!(*code < FIRST_DESKTOP_AXIS && axes.insert(code), "the axis {code:#x} was taken");
    }
    for axis in description.axes() {
        assert!(axis.minimum < axis.maximum, "{axis:?}");
        let ends = [axis.minimum, axis.maximum];
        assert_eq!([0, u16::MAX].map(|value| axis.from_wire(value)), ends);
        assert_eq!(ends.map(|value| axis.to_wire(value)), [0, u16::MAX]);
    }
    let name = String::from_utf8_lossy(description.name());
    assert!(
        !name.is_empty() && !name.contains(|it: char| it.is_control() || it == '"'),
        "{name:?}"
    );
}
