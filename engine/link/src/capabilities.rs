//! What a peer offers in its hello, and the one table of what that lets us do with it.

use padlink_core::{DecodeError, Reader, Writer};

use crate::wire::fields;

/// PadForge's own two bytes, which it signs and never reads, and then our mark.
const PREFIX: &[u8] = b"\x01\x00PLNK";

const FORCE_REFRESH: u8 = 1;
const GOODBYE: u8 = 2;
const ECHO: u8 = 3;
const INCARNATION: u8 = 4;
const OWNER_ONLY: u8 = 5;
const RECOVERY: u8 = 6;
const TRAVERSAL: u8 = 7;
const DESCRIPTIONS: u8 = 8;
const FRAGMENTS: u8 = 9;
const ADMISSION: u8 = 10;
const KEY_OVERLAP: u8 = 11;
const TRIGGER_MARKS: u8 = 12;
const MOTION_CHOICE: u8 = 13;
const ACCESS_NOTICES: u8 = 14;
const VERSION: u8 = 15;
const HAPTICS: u8 = 16;

/// The records that one side sends in its hello. The default, none, is PadForge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// As a consumer it repeats every playing force, so that silence means stop.
    pub force_refresh: bool,
    /// It says why it ends a link or takes a device away, and when it needs to be dialled.
    pub goodbye: bool,
    /// It answers pings.
    pub echo: bool,
    /// Tells a restart or a rekey from a simultaneous dial.
    pub incarnation: Option<Incarnation>,
    /// It uses nobody's devices, so none need be sent to it.
    pub owner_only: bool,
    /// Its input frames end in a trailer, and it repeats Sony effects as their sum.
    pub recovery: bool,
    /// Its offers carry its NAT class, and it answers a ping along the route that brought it.
    pub traversal: bool,
    /// Its device lists end in descriptions and rests, and it fits rumble to the real device.
    pub descriptions: bool,
    /// It puts together messages that were too long for one datagram.
    pub fragments: bool,
    /// After the handshake it sends heartbeats, and its device list in parts.
    pub admission: bool,
    /// In a rekey it uses the old keys as well, until it hears the new ones.
    pub key_overlap: bool,
    /// It reads the trigger marks in a trailer.
    pub trigger_marks: bool,
    /// As a consumer it may decline a device's motion, and as an owner it then leaves that out.
    pub motion_choice: bool,
    /// As a consumer it says which devices it mutes or keeps out, and as an owner it reads that.
    pub access_notices: bool,
    /// Which padlink it is, for showing to people.
    pub version: Option<Version>,
    /// As a consumer it sends a game's haptics as sound, and as an owner it says what plays them.
    pub haptics: bool,
}

/// A padlink's major, minor and patch numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(pub [u16; 3]);

impl Version {
    fn ours() -> Self {
        let numbers = [
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ];
        Self(numbers.map(|number| number.parse().unwrap_or(u16::MAX)))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

/// Something that a padlink can do and a PadForge cannot. Ask [`Capabilities::supports`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    /// As a consumer it repeats every playing force, so that silence means stop.
    ForceRefresh,
    /// It says why it ends a link.
    Goodbye,
    /// It says when a device leaves its list on purpose.
    Withdrawal,
    /// It dials when it is asked to, for a rekey.
    DialRequest,
    /// It answers pings.
    Echo,
    /// Its input frames end in a trailer, from which lost presses are recovered.
    InputRecovery,
    /// It repeats Sony effects as one report that sums them up.
    SonySum,
    /// Its offers carry its NAT class, and it answers a ping along the route that brought it.
    Traversal,
    /// Its device lists end in descriptions and rests.
    Descriptions,
    /// It puts together messages that were too long for one datagram.
    Fragments,
    /// After the handshake it sends heartbeats, and its device list in parts.
    AdmissionMessages,
    /// In a rekey it uses the old keys as well, until it hears the new ones.
    KeyOverlap,
    /// It recovers lost trigger pulls from a trailer.
    TriggerMarks,
    /// As an owner it leaves out a device's motion on request.
    MotionChoice,
    /// As a consumer it says which devices it mutes or keeps out, and as an owner it reads that.
    AccessNotices,
    /// As a consumer it sends a game's haptics as sound, and as an owner it says what plays them.
    Haptics,
    /// As an owner it fits rumble to the real device: to a quarter of a wheel's torque, and to the
    /// mode that a DualSense's firmware has.
    FittedRumble,
    /// As an owner it takes forces for a wheel of any model, plays waves by itself, and plays a
    /// condition and a constant force together.
    AnyWheelForces,
    /// As an owner it takes a player number for a device of any model, to tell its user.
    AnyPlayerNumber,
    /// As an owner it repeats a pad that is at rest only every 400 ms.
    SlowRepeatsAtRest,
    /// It sends a datagram as soon as it is linked.
    ImmediateKeepalive,
    /// Of two connections that were dialled at once, it keeps the one that the lower fingerprint
    /// dialled. A PadForge keeps any link that is young.
    CollisionRule,
    /// As an owner it takes a DualShock 4's report whole. A PadForge takes it without its flags.
    DualShock4Flags,
    /// It notices when a channel over datagrams falls silent. A PadForge waits for three minutes.
    NoticesSilence,
}

/// Which run of a node this is, and how often it has asked for new keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incarnation {
    /// Drawn at random when the node starts.
    pub process: u32,
    /// Goes up before each dial for a rekey.
    pub rekeys: u32,
}

impl Capabilities {
    /// All that this version offers. Since that is every extension, whatever a peer lists is on.
    pub(crate) fn ours(incarnation: Incarnation, owner_only: bool) -> Self {
        let incarnation = Some(incarnation);
        Self {
            force_refresh: true,
            goodbye: true,
            echo: true,
            incarnation,
            owner_only,
            recovery: true,
            traversal: true,
            descriptions: true,
            fragments: true,
            admission: true,
            key_overlap: true,
            trigger_marks: true,
            motion_choice: true,
            access_notices: true,
            version: Some(Version::ours()),
            haptics: true,
        }
    }

    /// Whether the two differ in nothing but their incarnation.
    pub(crate) fn has_same_features(&self, other: &Self) -> bool {
        *self == Self { incarnation: self.incarnation, ..*other }
    }

    /// Whether the side that offered these has `feature`.
    pub(crate) fn supports(&self, feature: Feature) -> bool {
        match feature {
            Feature::ForceRefresh => self.force_refresh,
            Feature::Goodbye | Feature::Withdrawal | Feature::DialRequest => self.goodbye,
            Feature::Echo => self.echo,
            Feature::InputRecovery | Feature::SonySum => self.recovery,
            Feature::Traversal => self.traversal,
            Feature::Descriptions | Feature::FittedRumble => self.descriptions,
            Feature::Fragments => self.fragments,
            Feature::AdmissionMessages => self.admission,
            Feature::KeyOverlap => self.key_overlap,
            Feature::TriggerMarks => self.trigger_marks,
            Feature::MotionChoice => self.motion_choice,
            Feature::AccessNotices => self.access_notices,
            Feature::Haptics => self.haptics,
            // Every release of padlink has these, so they have no record of their own.
            Feature::AnyWheelForces
            | Feature::AnyPlayerNumber
            | Feature::SlowRepeatsAtRest
            | Feature::ImmediateKeepalive
            | Feature::CollisionRule
            | Feature::DualShock4Flags
            | Feature::NoticesSilence => self.is_padlink(),
        }
    }

    /// Whether the peer is a padlink. This is for showing to people: decide by a [`Feature`].
    pub(crate) fn is_padlink(&self) -> bool {
        *self != Self::default()
    }

    /// The bytes for a hello.
    pub fn encode(&self) -> Vec<u8> {
        let incarnation = self.incarnation.map(|it| [it.process, it.rekeys].map(u32::to_le_bytes));
        let version = self.version.map(|version| version.0.map(u16::to_le_bytes));
        let flag = |offered: bool| offered.then_some([].as_slice());
        let records = [
            (FORCE_REFRESH, flag(self.force_refresh)),
            (GOODBYE, flag(self.goodbye)),
            (ECHO, flag(self.echo)),
            (INCARNATION, incarnation.as_ref().map(|bytes| bytes.as_flattened())),
            (OWNER_ONLY, flag(self.owner_only)),
            (RECOVERY, flag(self.recovery)),
            (TRAVERSAL, flag(self.traversal)),
            (DESCRIPTIONS, flag(self.descriptions)),
            (FRAGMENTS, flag(self.fragments)),
            (ADMISSION, flag(self.admission)),
            (KEY_OVERLAP, flag(self.key_overlap)),
            (TRIGGER_MARKS, flag(self.trigger_marks)),
            (MOTION_CHOICE, flag(self.motion_choice)),
            (ACCESS_NOTICES, flag(self.access_notices)),
            (VERSION, version.as_ref().map(|bytes| bytes.as_flattened())),
            (HAPTICS, flag(self.haptics)),
        ];
        let mut bytes = PREFIX.to_vec();
        for (id, value) in records {
            if let Some(value) = value {
                Writer::new(&mut bytes).u8(id).bytes(&fields::join(&[value]));
            }
        }
        bytes
    }

    /// Reads a peer's bytes. Anything that is not a well-formed list offers nothing.
    pub fn decode(bytes: &[u8]) -> Self {
        Self::read(&mut Reader::new("capabilities", bytes)).unwrap_or_default()
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut offered = Self::default();
        if reader.bytes(PREFIX.len())?[2..] != PREFIX[2..] {
            return Ok(offered);
        }
        while !reader.rest().is_empty() {
            let id = reader.u8()?;
            let value = fields::variable(reader)?;
            match (id, value) {
                (FORCE_REFRESH, []) => offered.force_refresh = true,
                (GOODBYE, []) => offered.goodbye = true,
                (ECHO, []) => offered.echo = true,
                (INCARNATION, _) => {
                    let mut value = Reader::new("incarnation", value);
                    let process = value.u32()?;
                    let rekeys = value.u32()?;
                    offered.incarnation = Some(Incarnation { process, rekeys });
                }
                (OWNER_ONLY, []) => offered.owner_only = true,
                (RECOVERY, []) => offered.recovery = true,
                (TRAVERSAL, []) => offered.traversal = true,
                (DESCRIPTIONS, []) => offered.descriptions = true,
                (FRAGMENTS, []) => offered.fragments = true,
                (ADMISSION, []) => offered.admission = true,
                (KEY_OVERLAP, []) => offered.key_overlap = true,
                (TRIGGER_MARKS, []) => offered.trigger_marks = true,
                (MOTION_CHOICE, []) => offered.motion_choice = true,
                (ACCESS_NOTICES, []) => offered.access_notices = true,
                (VERSION, _) => {
                    let mut value = Reader::new("version", value);
                    offered.version = Some(Version([value.u16()?, value.u16()?, value.u16()?]));
                }
                (HAPTICS, []) => offered.haptics = true,
                _ => {}
            }
        }
        Ok(offered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_offer_has_these_bytes() {
        let ours =
            Capabilities::ours(Incarnation { process: 0x0403_0201, rekeys: 0x0807_0605 }, true);
        let ours = Capabilities { version: Some(Version([1, 2, 0x0403])), ..ours };
        let bytes = ours.encode();
        assert_eq!(
            hex::encode(&bytes),
            "0100504c4e4b0100000200000300000400080102030405060708050000060000070000080000\
             0900000a00000b00000c00000d00000e00000f0006010002000304100000"
        );
        assert_eq!(Capabilities::decode(&bytes), ours);
    }

    #[test]
    fn unknown_records_are_skipped_and_a_broken_list_offers_nothing() {
        assert!(Capabilities::decode(b"\x01\x00PLNK\x63\x00\x02ab\x02\x00\x00").goodbye);
        let broken: [&[u8]; 4] = [
            b"",
            b"\x01\x00",
            b"\x01\x00XLNK\x02\x00\x00",
            b"\x01\x00PLNK\x02\x00\x00\x63\x00\x09",
        ];
        for bytes in broken {
            assert!(!Capabilities::decode(bytes).is_padlink());
        }
    }
}
