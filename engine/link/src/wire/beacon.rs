//! The broadcast by which a computer announces itself on a LAN.

use padlink_core::{DecodeError, Reader, Writer};
use serde::{Deserialize, Serialize};

use super::short_text;

/// The UDP port that beacons are sent to.
pub const PORT: u16 = 27501;

const MAGIC: &[u8] = b"PFLK";
const VERSION: u8 = 1;
const MAX_TEXT_BYTES: usize = 64;

/// A computer's claim to be nearby. Nothing in it is authenticated, so it is only a hint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Beacon {
    /// The port to dial, at the address that the beacon came from.
    pub link_port: u16,
    /// The fingerprint as received, which may be any text. Send it as 64 upper-case hex digits:
    /// PadForge compares the text.
    pub fingerprint: String,
    /// What the computer calls itself.
    pub name: String,
}

impl Beacon {
    /// The datagram. Each text is cut to 64 bytes, between characters.
    pub fn encode(&self) -> Vec<u8> {
        let mut datagram = Vec::new();
        let writer = &mut Writer::new(&mut datagram);
        writer.bytes(MAGIC).u8(VERSION).u16(self.link_port);
        short_text::write(writer, &self.fingerprint, MAX_TEXT_BYTES);
        short_text::write(writer, &self.name, MAX_TEXT_BYTES);
        datagram
    }

    /// Reads a datagram. Whatever follows the name is ignored.
    pub fn decode(datagram: &[u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new("magic", datagram);
        if reader.bytes(MAGIC.len())? != MAGIC {
            return Err(reader.invalid("a beacon starts with PFLK"));
        }
        if reader.field("version").u8()? != VERSION {
            return Err(reader.invalid("only version 1 is known"));
        }
        let link_port = reader.field("link port").u16()?;
        let fingerprint = short_text::read(reader.field("fingerprint"), MAX_TEXT_BYTES)?;
        let name = short_text::read(reader.field("name"), MAX_TEXT_BYTES)?;
        let ascii = |&byte: &u8| if byte.is_ascii() { char::from(byte) } else { '?' };
        Ok(Self {
            link_port,
            fingerprint: fingerprint.iter().map(ascii).collect(),
            name: String::from_utf8_lossy(name).into_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_cut_between_characters() {
        let beacon = Beacon { name: "客".repeat(100), ..Beacon::default() };
        assert_eq!(Beacon::decode(&beacon.encode()).unwrap().name, "客".repeat(21));
    }
}
