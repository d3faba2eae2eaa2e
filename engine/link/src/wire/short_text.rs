//! Text that follows a one-byte length, as beacons and assignments carry it.

use padlink_core::{DecodeError, Reader, Writer};

use super::counted;

/// Writes as many whole characters of `text` as fit in `max_bytes`.
pub(super) fn write(writer: &mut Writer, text: &str, max_bytes: usize) {
    let (length, bytes) = counted(&text.as_bytes()[..text.floor_char_boundary(max_bytes)]);
    writer.u8(length).bytes(bytes);
}

/// Reads the bytes of a text. Each message has its own rule for those that are not UTF-8.
pub(super) fn read<'a>(reader: &mut Reader<'a>, max_bytes: usize) -> Result<&'a [u8], DecodeError> {
    let length = reader.u8()?.into();
    if length > max_bytes {
        return Err(reader.invalid("the text is too long"));
    }
    reader.bytes(length)
}
