//! What the users and games of a plan can do.

use serde::{Deserialize, Serialize};

use super::DeviceId;
use crate::topology::HostId;

/// The rest of an [`Action::Light`]'s colour. No player's own colour has them.
pub(crate) const GAME_GREEN_AND_BLUE: [u8; 2] = [0x5a, 0xa5];

/// Something that a user or a game does. It is skipped if its computer is off or asleep, or does
/// not have the device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    /// The callee's user opens pairing, and the caller's user dials the callee.
    Pair { caller: HostId, callee: HostId },
    /// Holds exactly these buttons, one to a bit, and this direction of the D-pad.
    Hold {
        device: DeviceId,
        buttons: u16,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hat: Option<u16>,
    },
    /// Moves the first two axes, which on a gamepad are the left stick.
    MoveStick { device: DeviceId, to: [u16; 2] },
    /// Puts a gamepad's left and right triggers in these positions.
    MoveTriggers { device: DeviceId, to: [u16; 2] },
    /// Moves a mouse to the right.
    MoveMouse { device: DeviceId, counts: u8 },
    /// Lets go of everything.
    Release(DeviceId),
    /// A game sets a player's rumble, or with 0 stops it.
    Rumble { host: HostId, player: u8, strength: u16 },
    /// A game turns a wheel with a steady force, or with 0 stops.
    Push { host: HostId, device: DeviceId, level: i16 },
    /// A game sends a DualSense's player a report that sets a trigger and the lightbar's red.
    Light { host: HostId, device: DeviceId, red: u8 },
    /// A program sends a device one block of sound, whose every byte is `sample`.
    Sound { host: HostId, device: DeviceId, sample: u8 },
    /// A game plays 30 ms of haptics for a device's player, this loud in both actuators.
    Haptics { host: HostId, device: DeviceId, level: i16 },
    /// The user makes a gamepad this player, beside any other gamepad that is.
    Assign { host: HostId, device: DeviceId, player: u8 },
    /// The user lets a peer's keyboards in.
    AllowDesktop { host: HostId, peer: HostId },
    /// The user mutes a peer's device, or unmutes it.
    Mute { host: HostId, device: DeviceId, is_muted: bool },
    /// The user kicks a peer, or lets it back.
    Kick { host: HostId, peer: HostId, is_kicked: bool },
    /// The user makes a peer a guest, who has this long to stay.
    LimitStay { host: HostId, peer: HostId, stay_s: u8 },
}
