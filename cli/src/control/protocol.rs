//! The control socket's messages. Fields may be added here, and never renamed.

use std::num::NonZeroU64;

use padlink_link::ports::Player;
use padlink_link::{Fingerprint, Peer, Prompt, Sas, Sharing};
use serde::{Deserialize, Serialize};

use super::{DeviceEvent, Report};
use crate::output::Invitation;

/// Peers and devices are named as the user typed them, since only the node can look them up.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub(crate) enum Request {
    Status,
    /// Asks only whether the node is answering.
    Ping,
    /// Opens pairing. [`PairingEvent`] follows until the client hangs up, and it may send answers.
    Pair {
        dial: Option<String>,
        /// Also allows the internet, so that a code follows.
        #[serde(default)]
        internet: bool,
        /// Whoever is approved is unpaired again this many seconds later.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        guest_for_s: Option<NonZeroU64>,
    },
    ClosePairing,
    /// Asks for the [`DeviceEvent`] of every device, until the client hangs up.
    Follow,
    /// Answers the open prompt, if it has this code.
    Answer {
        sas: Sas,
        approve: bool,
    },
    Revoke {
        peer: String,
    },
    ChangePeer {
        peer: String,
        change: PeerChange,
    },
    /// Which player a device is.
    Assignment {
        device: String,
        peer: Option<String>,
    },
    Assign {
        device: String,
        peer: Option<String>,
        player: Option<Player>,
        /// Any further players that it is to feed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        also: Vec<Player>,
    },
    Identify {
        device: Option<String>,
        peer: Option<String>,
    },
    /// `who` is a player's number, a peer or a device.
    Mute {
        who: String,
        peer: Option<String>,
        muted: bool,
    },
    Kick {
        peer: String,
        kicked: bool,
    },
    /// Ends the node. It hangs up once it has exited.
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PeerChange {
    Rename(String),
    Allow(Vec<Permission>),
    Deny(Vec<Permission>),
    ShareAll,
    ShareOnly(Vec<String>),
}

/// Something that a peer has only if the user says so.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Permission {
    /// Its keyboards, pointers and MIDI devices are let in, and not only its game controllers
    #[value(alias = "mouse")]
    Keyboard,
    /// It may choose which player its pads are here
    Assignments,
    /// This computer dials it unasked
    Reconnect,
    /// It is looked for across the internet, even without --internet
    Internet,
}

impl PeerChange {
    pub(crate) fn apply(self, peer: &mut Peer) {
        let mut permit = |permissions: Vec<Permission>, allowed: bool| {
            for permission in permissions {
                match permission {
                    Permission::Keyboard => peer.gamepad_only = !allowed,
                    Permission::Assignments => peer.allow_assignments = allowed,
                    Permission::Reconnect => peer.reconnect = allowed,
                    Permission::Internet => peer.internet = allowed,
                }
            }
        };
        match self {
            Self::Allow(permissions) => permit(permissions, true),
            Self::Deny(permissions) => permit(permissions, false),
            Self::Rename(name) => peer.name = name.trim().to_owned(),
            Self::ShareAll => peer.sharing = Sharing::All,
            Self::ShareOnly(ids) => peer.sharing = Sharing::Only(ids.into_iter().collect()),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "response", rename_all = "snake_case")]
pub(crate) enum Response {
    Status(Box<Report>),
    Pong,
    PairingOpen {
        seconds: u64,
    },
    PairingClosed,
    News(PairingEvent),
    Following,
    Traffic(DeviceEvent),
    Answered,
    /// A peer was changed or revoked. `name` is what it is called now.
    Peer {
        peer: Fingerprint,
        name: String,
    },
    /// `at` names the consumer, if that is not this computer.
    Assignment {
        id: String,
        name: String,
        at: Option<String>,
        players: Vec<u8>,
    },
    Identified {
        id: String,
        name: String,
    },
    Mute {
        muted: bool,
        targets: Vec<MuteTarget>,
    },
    Kick {
        peer: Fingerprint,
        name: String,
        kicked: bool,
    },
    Stopping,
    Error {
        message: String,
    },
}

/// A device that was muted or unmuted, or with no `id` a whole peer.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MuteTarget {
    pub(crate) peer: Fingerprint,
    pub(crate) id: Option<String>,
    pub(crate) name: String,
}

/// The progress of pairing, as sent to `padlink pair`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum PairingEvent {
    Code(Invitation),
    Confirm {
        sas: Sas,
        peer: Fingerprint,
        name: String,
    },
    ConfirmWithdrawn {
        sas: Sas,
        peer: Fingerprint,
    },
    AwaitingApproval {
        sas: Sas,
        peer: Fingerprint,
        name: String,
    },
    /// A newly paired peer is linked, or the one that was `dialled`.
    Linked {
        peer: Fingerprint,
        name: String,
        dialled: Option<String>,
    },
    /// `fatal` unless the node is still trying.
    Failed {
        message: String,
        fatal: bool,
    },
}

impl PairingEvent {
    pub(crate) fn confirm(prompt: &Prompt) -> Self {
        Self::Confirm { sas: prompt.sas.clone(), peer: prompt.peer, name: prompt.name.clone() }
    }
}
