use padlink_core::{DecodeError, Reader, Writer};

use crate::wire::output::MAX_SONY_BODY_BYTES;

const GOODBYE: u8 = 1;
const WITHDRAWN: u8 = 2;
const PING: u8 = 3;
const PONG: u8 = 4;
const DIAL_ME: u8 = 5;
const SONY_SUM: u8 = 6;
const OFFER: u8 = 7;

/// A message between padlink peers, sent only to one that offered its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Private<'a> {
    /// The sender is ending the link.
    Goodbye(Farewell),
    /// The device with this id left the list on purpose, so it is not worth waiting for.
    Withdrawn(&'a [u8]),
    /// Asks for this number back.
    Ping(u64),
    /// Answers a ping.
    Pong(u64),
    /// The sender needs new keys, and its own dial is not getting through.
    DialMe,
    /// For the device in the header's slot: one report with the effect of all Sony reports so far.
    SonySum(&'a [u8]),
    /// A digest of the secret that the sender keeps for the pair, and then where it may be reached.
    Offer([u8; 8], &'a [u8]),
}

/// Why a link is being ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Farewell {
    /// The sender is exiting.
    Stopping = 0,
    /// The sender no longer trusts the receiver.
    Unpaired = 1,
    /// The sender needs new keys and could not dial.
    Rekeying = 2,
}

impl<'a> Private<'a> {
    /// The payload.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        match *self {
            Self::Goodbye(farewell) => writer.u8(GOODBYE).u8(farewell as u8),
            Self::Withdrawn(id) => writer.u8(WITHDRAWN).bytes(id),
            Self::Ping(token) => writer.u8(PING).u64(token),
            Self::Pong(token) => writer.u8(PONG).u64(token),
            Self::DialMe => writer.u8(DIAL_ME),
            Self::SonySum(body) => writer.u8(SONY_SUM).bytes(body),
            Self::Offer(digest, offer) => writer.u8(OFFER).bytes(&digest).bytes(offer),
        };
        bytes
    }

    /// Reads a payload. Extra bytes are left for later versions.
    pub fn decode(payload: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("private message", payload);
        Ok(match reader.u8()? {
            GOODBYE => Self::Goodbye(match reader.u8()? {
                1 => Farewell::Unpaired,
                2 => Farewell::Rekeying,
                _ => Farewell::Stopping,
            }),
            WITHDRAWN => Self::Withdrawn(reader.rest()),
            PING => Self::Ping(reader.u64()?),
            PONG => Self::Pong(reader.u64()?),
            DIAL_ME => Self::DialMe,
            SONY_SUM if (1..=MAX_SONY_BODY_BYTES).contains(&reader.rest().len()) => {
                Self::SonySum(reader.rest())
            }
            OFFER => Self::Offer(reader.array()?, reader.rest()),
            _ => return Err(reader.invalid("unknown kind")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_message_has_these_bytes() {
        let frames = [
            (Private::Goodbye(Farewell::Stopping), "0100"),
            (Private::Goodbye(Farewell::Unpaired), "0101"),
            (Private::Goodbye(Farewell::Rekeying), "0102"),
            (Private::Withdrawn(b"pad"), "02706164"),
            (Private::Ping(0x0201), "030102000000000000"),
            (Private::Pong(0x0201), "040102000000000000"),
            (Private::DialMe, "05"),
            (Private::SonySum(&[0, 4]), "060004"),
            (Private::Offer([1; 8], &[9]), "07010101010101010109"),
        ];
        for (message, expected) in frames {
            let bytes = message.encode();
            assert_eq!(hex::encode(&bytes), expected);
            assert_eq!(Private::decode(&bytes), Ok(message));
        }
    }
}
