//! The two ways in which the handshake joins byte strings without ambiguity.

use padlink_core::{DecodeError, Reader, Writer};
use sha2::{Digest, Sha256};

/// Each part after its length, as a big-endian `u16`.
pub(crate) fn join(parts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    for part in parts {
        let length = u16::try_from(part.len()).expect("our own fields are short");
        writer.u16_be(length).bytes(part);
    }
    bytes
}

/// Reads one part of what [`join`] made.
pub(crate) fn variable<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let length = reader.u16_be()?;
    reader.bytes(length.into())
}

/// Reads one part that must be `N` bytes long.
pub(crate) fn fixed<const N: usize>(reader: &mut Reader<'_>) -> Result<[u8; N], DecodeError> {
    variable(reader)?.try_into().map_err(|_| reader.invalid("wrong length"))
}

/// SHA-256 over each part after its length, as a little-endian `u32`.
pub(crate) fn hash(parts: &[&[u8]]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        let length = u32::try_from(part.len()).expect("a part is at most one frame");
        hasher.update(length.to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}
