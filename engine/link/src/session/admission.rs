//! The control messages that two padlinks exchange between their handshake and their link.

use padlink_core::{DecodeError, Reader};

use crate::limits::FRAGMENT_BYTES;

/// The whole of a heartbeat.
pub(crate) const HEARTBEAT: [u8; 1] = [0];
const LIST_PART: u8 = 1;
const LIST_END: u8 = 2;
const IDENTITY_IN_USE: u8 = 3;

/// One such message. Only the list is sealed: whoever could forge the others could as well close
/// the connection, or hold it up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdmissionMessage<'a> {
    /// The sender is still there, and waits for a person.
    Heartbeat,
    /// Part of the sealed device list, with more to come.
    ListPart(&'a [u8]),
    /// Its last part.
    ListEnd(&'a [u8]),
    /// The sender is linked to another computer that has the receiver's identity.
    IdentityInUse,
}

impl<'a> AdmissionMessage<'a> {
    /// The messages that carry a sealed list. Each fits in a datagram.
    pub fn for_list(sealed: &'a [u8]) -> impl Iterator<Item = Self> {
        let parts = sealed.chunks(FRAGMENT_BYTES);
        let count = parts.len();
        parts.zip(1..).map(
            move |(part, number)| {
                if number == count { Self::ListEnd(part) } else { Self::ListPart(part) }
            },
        )
    }

    /// The message's bytes.
    pub fn encode(&self) -> Vec<u8> {
        match *self {
            Self::Heartbeat => HEARTBEAT.to_vec(),
            Self::ListPart(part) => [&[LIST_PART], part].concat(),
            Self::ListEnd(part) => [&[LIST_END], part].concat(),
            Self::IdentityInUse => vec![IDENTITY_IN_USE],
        }
    }

    /// Reads a message.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("admission message", bytes);
        match reader.u8()? {
            _ if bytes == HEARTBEAT => Ok(Self::Heartbeat),
            LIST_PART => Ok(Self::ListPart(reader.rest())),
            LIST_END => Ok(Self::ListEnd(reader.rest())),
            IDENTITY_IN_USE => Ok(Self::IdentityInUse),
            _ => Err(reader.invalid("unknown kind")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AdmissionMessage::{self, *};

    #[test]
    fn each_message_has_these_bytes() {
        let frames: [(_, &[u8]); 4] = [
            (Heartbeat, &[0]),
            (ListPart(&[9]), &[1, 9]),
            (ListEnd(&[9]), &[2, 9]),
            (IdentityInUse, &[3]),
        ];
        for (message, bytes) in frames {
            assert_eq!(message.encode(), bytes);
            assert_eq!(AdmissionMessage::decode(bytes), Ok(message));
        }
    }
}
