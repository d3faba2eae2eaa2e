//! Reads and writes the descriptions and rests that follow a device list between padlinks.
//!
//! They are in the same message as the list, so a consumer never sees a device without them. Each
//! device's entry has its own length, so a refused entry does not affect the others.

use padlink_core::{DecodeError, Reader, Writer};

use super::{Axis, AxisRest, Description, DescriptionError, Rest, check_count};
use crate::limits::MAX_DESCRIPTION_BYTES;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::MAX_AXES;
use crate::wire::{BitSet, split_suffix};

/// The first byte of the entries. It is below 0x80, where PadForge will never put a section of its
/// own.
const MARK: u8 = b'D';

const HAS_REST: u8 = 1;
const HAS_DESCRIPTION: u8 = 2;

const RETURNS: u8 = 0;
const STAYS: u8 = 1;

/// Appends an entry for each of `devices` that has a description or a rest.
pub fn append(devices: &[DeviceInfo], payload: &mut Vec<u8>) {
    let start = payload.len();
    payload.push(MARK);
    for device in devices.iter().filter(|it| it.rest.is_some() || it.description.is_some()) {
        let entry = encode_entry(device);
        let length = u16::try_from(entry.len()).expect("an entry is under two kilobytes");
        Writer::new(payload).u8(device.slot).u16(length).bytes(&entry);
    }
    // Entries that overflow this make the list too large to send, which its sender checks.
    let length = u16::try_from(payload.len() - start).unwrap_or(u16::MAX);
    Writer::new(payload).u16(length);
}

/// Separates a payload into the list and its entries.
pub fn split(payload: &[u8]) -> Result<(&[u8], &[u8]), DecodeError> {
    match split_suffix(payload) {
        Some((list, [MARK, entries @ ..])) => Ok((list, entries)),
        _ => Err(Reader::new("descriptions", payload).invalid("their length or mark is wrong")),
    }
}

/// Stores each entry's description and rest in its device, or else the reason why it is refused.
pub fn apply(entries: &[u8], devices: &mut [DeviceInfo]) {
    let mut reader = Reader::new("descriptions", entries);
    while let Ok(slot) = reader.u8() {
        let entry = reader.u16().and_then(|length| reader.bytes(length.into()));
        let is_truncated = entry.is_err();
        if let Some(device) = devices.iter_mut().find(|device| device.slot == slot) {
            let parsed = entry.map_err(Into::into).and_then(|entry| read_entry(entry, device));
            match parsed {
                Ok((rest, description)) => {
                    device.rest = rest;
                    device.description = description;
                }
                Err(error) => {
                    device.rest = None;
                    device.description = None;
                    device.refusal = Some(error);
                }
            }
        }
        if is_truncated {
            return;
        }
    }
}

fn encode_entry(device: &DeviceInfo) -> Vec<u8> {
    let mut entry = Vec::new();
    let writer = &mut Writer::new(&mut entry);
    let rest_flag = if device.rest.is_some() { HAS_REST } else { 0 };
    let description_flag = if device.description.is_some() { HAS_DESCRIPTION } else { 0 };
    writer.u8(rest_flag | description_flag);
    if let Some(rest) = &device.rest {
        write_rest(writer, rest);
    }
    if let Some(description) = &device.description {
        write_description(writer, description);
    }
    entry
}

/// Flags and bytes that a later version may add are left unread.
fn read_entry(
    entry: &[u8],
    device: &DeviceInfo,
) -> Result<(Option<Rest>, Option<Description>), DescriptionError> {
    check_count("bytes", entry.len(), MAX_DESCRIPTION_BYTES)?;
    if device.rest.is_some() || device.description.is_some() || device.refusal.is_some() {
        return Err(DescriptionError::Contradiction("the device is described twice"));
    }
    let reader = &mut Reader::new("description", entry);
    let flags = reader.u8()?;
    let rest = (flags & HAS_REST != 0).then(|| read_rest(reader)).transpose()?;
    let description =
        (flags & HAS_DESCRIPTION != 0).then(|| read_description(reader)).transpose()?;
    if let Some(description) = &description {
        check_matches_device(description, device)?;
    }
    if rest.as_ref().is_some_and(|rest| device.has_gamepad_layout() && !rest.is_valid_for_gamepad())
    {
        return Err(DescriptionError::Contradiction("a gamepad's controls all spring back"));
    }
    Ok((rest, description))
}

fn check_matches_device(
    description: &Description,
    device: &DeviceInfo,
) -> Result<(), DescriptionError> {
    if device.has_gamepad_layout() {
        return Err(DescriptionError::Contradiction("a gamepad has no codes of its own"));
    }
    let described =
        [description.axes().len(), description.buttons().len(), description.hat_count()];
    if described != [device.axis_count(), device.button_count(), device.hats].map(usize::from) {
        return Err(DescriptionError::Contradiction("the numbers of controls differ"));
    }
    Ok(())
}

/// Trailing axes that return to 0 are left out. That covers all those that the device lacks.
fn write_rest(writer: &mut Writer<'_>, rest: &Rest) {
    let last = rest.axes.iter().rposition(|axis| *axis != AxisRest::Returns(0));
    let count = last.map_or(0, |last| last + 1);
    write_list(writer, &rest.axes[..count], |writer, axis| match axis {
        AxisRest::Returns(value) => _ = writer.u8(RETURNS).u16(value),
        AxisRest::Stays(first_seen) => _ = writer.u8(STAYS).u16(first_seen),
    });
    let latched: Vec<u8> = rest.latched.iter().flat_map(u8::try_from).take(255).collect();
    write_list(writer, &latched, |writer, button| _ = writer.u8(button));
}

fn read_rest(reader: &mut Reader<'_>) -> Result<Rest, DescriptionError> {
    let listed = read_list(reader.field("rest"), |reader| match reader.u8()? {
        RETURNS => reader.u16().map(AxisRest::Returns),
        STAYS => reader.u16().map(AxisRest::Stays),
        _ => Err(reader.invalid("an axis neither returns nor stays")),
    })?;
    check_count("resting axes", listed.len(), MAX_AXES)?;
    let mut axes = [AxisRest::Returns(0); MAX_AXES];
    axes[..listed.len()].copy_from_slice(&listed);
    let latched = read_list(reader.field("latched buttons"), Reader::u8)?;
    Ok(Rest { axes, latched: latched.into_iter().map(usize::from).collect::<BitSet<32>>() })
}

fn write_description(writer: &mut Writer<'_>, description: &Description) {
    writer.u16(description.bus()).u16(description.version());
    write_list(writer, description.name(), |writer, byte| _ = writer.u8(byte));
    write_list(writer, &runs_of(description.buttons()), |writer, (first, count)| {
        writer.u16(first).u8(count);
    });
    write_list(writer, description.axes(), |writer, axis| {
        writer.u16(axis.code).i32(axis.minimum).i32(axis.maximum);
        writer.i32(axis.flat).i32(axis.resolution);
    });
    write_list(writer, description.hats(), |writer, code| _ = writer.u16(code));
}

fn read_description(reader: &mut Reader<'_>) -> Result<Description, DescriptionError> {
    let ids = (reader.field("bus").u16()?, reader.field("version").u16()?);
    let name = read_list(reader.field("name"), Reader::u8)?;
    let runs = read_list(reader.field("buttons"), |reader| Ok((reader.u16()?, reader.u8()?)))?;
    let button_count = runs.iter().map(|&(_, count)| usize::from(count)).sum();
    check_count("buttons", button_count, u8::MAX.into())?;
    let codes_of =
        |(first, count): (u16, u8)| (0..count).map(move |step| first.saturating_add(step.into()));
    let buttons = runs.into_iter().flat_map(codes_of).collect();
    let axes = read_list(reader.field("axes"), |reader| {
        let code = reader.u16()?;
        let minimum = reader.i32()?;
        let maximum = reader.i32()?;
        Ok(Axis { code, minimum, maximum, flat: reader.i32()?, resolution: reader.i32()? })
    })?;
    let hats = read_list(reader.field("hats"), Reader::u16)?;
    Description::new(ids, name, buttons, axes, hats)
}

/// Each run of consecutive codes, as its first code and its length.
fn runs_of(codes: &[u16]) -> Vec<(u16, u8)> {
    let runs = codes.chunk_by(|code, next| code + 1 == *next);
    runs.map(|run| (run[0], short_count(run))).collect()
}

/// Writes a one-byte count, and then each item.
fn write_list<T: Copy>(writer: &mut Writer<'_>, items: &[T], write: impl Fn(&mut Writer<'_>, T)) {
    writer.u8(short_count(items));
    items.iter().for_each(|&item| write(writer, item));
}

fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    read: impl Fn(&mut Reader<'a>) -> Result<T, DecodeError>,
) -> Result<Vec<T>, DecodeError> {
    (0..reader.u8()?).map(|_| read(reader)).collect()
}

fn short_count<T>(items: &[T]) -> u8 {
    u8::try_from(items.len()).expect("a description has no list of more than 255")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::device_list::device_type;

    const PEDAL_ENTRY: &str = "03 01 00ffff 01 02 0300 1101 01 50 01 200103 \
                               01 0500 00000000 ff000000 0f000000 00000000 02 1000 1100";

    /// A pedal with three buttons and a hat, as its record alone has it.
    fn listed(slot: u8) -> DeviceInfo {
        let device_type = device_type::JOYSTICK;
        DeviceInfo { slot, device_type, axes: 1, buttons: 3, hats: 1, ..DeviceInfo::default() }
    }

    fn described(slot: u8) -> DeviceInfo {
        let axes = vec![Axis { flat: 15, ..Axis::new(5, 0, 255) }];
        let buttons = vec![0x120, 0x121, 0x122];
        let hats = vec![0x10, 0x11];
        let description = Description::new((3, 0x111), b"P".into(), buttons, axes, hats).ok();
        let mut rest = Rest { axes: [AxisRest::Returns(0); _], latched: [2].into_iter().collect() };
        rest.axes[0] = AxisRest::Returns(65535);
        DeviceInfo { description, rest: Some(rest), ..listed(slot) }
    }

    fn bytes(text: &str) -> Vec<u8> {
        hex::decode(text.replace(' ', "")).unwrap()
    }

    fn framed(slot: u8, entry: &[u8]) -> Vec<u8> {
        [&[slot][..], &u16::try_from(entry.len()).unwrap().to_le_bytes(), entry].concat()
    }

    /// Why `entry` is refused for `device`. The device after it must be described all the same.
    fn refusal(device: DeviceInfo, entry: &[u8]) -> String {
        let mut devices = [device, listed(9)];
        apply(&[framed(0, entry), framed(9, &bytes(PEDAL_ENTRY))].concat(), &mut devices);
        assert_eq!((&devices[0].description, &devices[0].rest), (&None, &None));
        assert_eq!(devices[1], described(9));
        devices[0].refusal.as_ref().unwrap().to_string()
    }

    #[test]
    fn a_described_device_has_these_bytes_and_a_plain_one_has_none() {
        let mut payload = vec![0xaa];
        append(&[listed(1), described(7)], &mut payload);
        assert_eq!(payload, bytes(&format!("aa 44 07 2900 {PEDAL_ENTRY} 2d00")));

        let (list, entries) = split(&payload).unwrap();
        let mut devices = [listed(1), listed(7)];
        apply(entries, &mut devices);
        assert_eq!((list, devices), (&[0xaa][..], [listed(1), described(7)]));
    }

    #[test]
    fn a_bad_entry_is_refused_for_its_own_device_alone() {
        let entry = bytes(PEDAL_ENTRY);
        let with_key_a = bytes(&PEDAL_ENTRY.replace("200103", "1e0003"));
        assert!(refusal(listed(0), &with_key_a).starts_with("its button 0x1e is not"));
        assert!(refusal(listed(0), &entry[..20]).starts_with("it is malformed"));
        assert_eq!(refusal(listed(0), &[0; 3000]), "it has 3000 bytes, and the limit is 2048");

        let fewer_buttons = DeviceInfo { buttons: 2, ..listed(0) };
        assert!(refusal(fewer_buttons, &entry).ends_with("the numbers of controls differ"));
        let gamepad = DeviceInfo { device_type: device_type::GAMEPAD, ..listed(0) };
        assert!(refusal(gamepad.clone(), &entry).ends_with("no codes of its own"));
        assert!(refusal(gamepad, &bytes("01 01 00ffff 00")).ends_with("all spring back"));
        assert!(refusal(described(0), &entry).ends_with("described twice"));
    }
}
