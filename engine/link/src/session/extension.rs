//! The messages that only padlinks exchange, and the feature that each needs.

use padlink_core::{DecodeError, Reader, Writer};

use super::Fragment;
use crate::access::Access;
use crate::capabilities::Feature;
use crate::haptics::HapticsBlock;
use crate::wire::output::MAX_SONY_BODY_BYTES;

const GOODBYE: u8 = 1;
const WITHDRAWN: u8 = 2;
const PING: u8 = 3;
const PONG: u8 = 4;
const DIAL_ME: u8 = 5;
const SONY_SUM: u8 = 6;
const OFFER: u8 = 7;
const FRAGMENT: u8 = 8;
const WANTS_MOTION: u8 = 9;
const ACCESS: u8 = 10;
const HAPTICS: u8 = 11;
const PLAYS_HAPTICS: u8 = 12;

/// A message between padlink peers. It is sent to, and taken from, only a peer that has its feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extension<'a> {
    /// The sender is ending the link.
    Goodbye(GoodbyeReason),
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
    /// A digest of the sender's rendezvous secret, and an encoded offer of its addresses.
    Offer([u8; 8], &'a [u8]),
    /// Part of a message that is too long for one datagram.
    Fragment(Fragment<'a>),
    /// For the device in the header's slot: whether the sender has any use for its motion.
    WantsMotion(bool),
    /// For the device in the header's slot: what becomes of its input at the sender.
    Access(Access),
    /// For the device in the header's slot: sound for its speaker and its actuators.
    Haptics(HapticsBlock<'a>),
    /// Whether the sender's device in the header's slot can play such sound.
    PlaysHaptics(bool),
}

/// Why a link is being ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GoodbyeReason {
    /// The sender is exiting.
    Stopping = 0,
    /// The sender no longer trusts the receiver.
    Unpaired = 1,
    /// The sender needs new keys and could not dial.
    Rekeying = 2,
}

impl<'a> Extension<'a> {
    pub(crate) fn feature(&self) -> Feature {
        match self {
            Self::Goodbye(_) => Feature::Goodbye,
            Self::Withdrawn(_) => Feature::Withdrawal,
            Self::Ping(_) | Self::Pong(_) => Feature::Echo,
            Self::DialMe => Feature::DialRequest,
            Self::SonySum(_) => Feature::SonySum,
            Self::Offer(..) => Feature::Traversal,
            Self::Fragment(_) => Feature::Fragments,
            Self::WantsMotion(_) => Feature::MotionChoice,
            Self::Access(_) => Feature::AccessNotices,
            Self::Haptics(_) | Self::PlaysHaptics(_) => Feature::Haptics,
        }
    }

    /// The payload.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        match *self {
            Self::Goodbye(reason) => writer.u8(GOODBYE).u8(reason as u8),
            Self::Withdrawn(id) => writer.u8(WITHDRAWN).bytes(id),
            Self::Ping(token) => writer.u8(PING).u64(token),
            Self::Pong(token) => writer.u8(PONG).u64(token),
            Self::DialMe => writer.u8(DIAL_ME),
            Self::SonySum(body) => writer.u8(SONY_SUM).bytes(body),
            Self::Offer(digest, offer) => writer.u8(OFFER).bytes(&digest).bytes(offer),
            Self::WantsMotion(is_wanted) => writer.u8(WANTS_MOTION).u8(is_wanted.into()),
            Self::Access(access) => writer.u8(ACCESS).u8(access.to_byte()),
            Self::PlaysHaptics(plays) => writer.u8(PLAYS_HAPTICS).u8(plays.into()),
            Self::Haptics(block) => {
                block.write(writer.u8(HAPTICS));
                &mut writer
            }
            Self::Fragment(fragment) => {
                fragment.write(writer.u8(FRAGMENT));
                &mut writer
            }
        };
        bytes
    }

    /// Reads a payload. Extra bytes are left for later versions.
    pub fn decode(payload: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("extension message", payload);
        Ok(match reader.u8()? {
            GOODBYE => Self::Goodbye(match reader.u8()? {
                1 => GoodbyeReason::Unpaired,
                2 => GoodbyeReason::Rekeying,
                _ => GoodbyeReason::Stopping,
            }),
            WITHDRAWN => Self::Withdrawn(reader.rest()),
            PING => Self::Ping(reader.u64()?),
            PONG => Self::Pong(reader.u64()?),
            DIAL_ME => Self::DialMe,
            SONY_SUM if (1..=MAX_SONY_BODY_BYTES).contains(&reader.rest().len()) => {
                Self::SonySum(reader.rest())
            }
            OFFER => Self::Offer(reader.array()?, reader.rest()),
            FRAGMENT => Self::Fragment(Fragment::read(&mut reader)?),
            WANTS_MOTION => Self::WantsMotion(read_yes_or_no(&mut reader)?),
            ACCESS => Self::Access(Access::from_byte(reader.u8()?)),
            HAPTICS => Self::Haptics(HapticsBlock::read(&mut reader)?),
            PLAYS_HAPTICS => Self::PlaysHaptics(read_yes_or_no(&mut reader)?),
            _ => return Err(reader.invalid("unknown kind")),
        })
    }
}

fn read_yes_or_no(reader: &mut Reader<'_>) -> Result<bool, DecodeError> {
    match reader.u8()? {
        0 => Ok(false),
        1 => Ok(true),
        _ => Err(reader.invalid("neither yes nor no")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_message_has_these_bytes() {
        let samples = &mut Vec::new();
        let block = HapticsBlock::pack(5, &[[0, 0, 0, 0, 1, 2, 3, 4]], samples);
        let frames = [
            (Extension::Goodbye(GoodbyeReason::Stopping), "0100"),
            (Extension::Goodbye(GoodbyeReason::Unpaired), "0101"),
            (Extension::Goodbye(GoodbyeReason::Rekeying), "0102"),
            (Extension::Withdrawn(b"pad"), "02706164"),
            (Extension::Ping(0x0201), "030102000000000000"),
            (Extension::Pong(0x0201), "040102000000000000"),
            (Extension::DialMe, "05"),
            (Extension::SonySum(&[0, 4]), "060004"),
            (Extension::Offer([1; 8], &[9]), "07010101010101010109"),
            (Extension::Access(Access::Allowed), "0a00"),
            (Extension::Access(Access::Muted), "0a01"),
            (Extension::Access(Access::Kicked), "0a02"),
            (Extension::Access(Access::NotChosen), "0a03"),
            (Extension::Access(Access::NeedsPermission), "0a04"),
            (Extension::Haptics(block), "0b0500000000000000010201020304"),
            (Extension::PlaysHaptics(true), "0c01"),
        ];
        for (message, expected) in frames {
            let bytes = message.encode();
            assert_eq!(hex::encode(&bytes), expected);
            assert_eq!(Extension::decode(&bytes), Ok(message));
        }
    }
}
