//! The control socket's messages. Fields may be added here, and never renamed.

use std::num::NonZeroU64;

use padlink_link::map::{MapChange, PadMap};
use padlink_link::ports::Player;
use padlink_link::{Fingerprint, Peer, Prompt, Sas, Sharing};
use serde::{Deserialize, Serialize};

use super::checkup::Findings;
use super::{DeviceEvent, Report};
use crate::home::SettingValues;
use crate::output::{Invitation, PadLink, history};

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
        /// A paired computer's name means that one, even if a stranger nearby has it too.
        #[serde(default)]
        prefer_paired: bool,
        /// With no `guest_for_s`, any that was given before still holds.
        #[serde(default)]
        keep_guest_time: bool,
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
        #[serde(default)]
        if_taken: IfTaken,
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
    /// Reports the map of `who`, after this change.
    Map {
        who: String,
        peer: Option<String>,
        #[serde(default)]
        change: MapChange,
    },
    /// Moves one of our devices, or with no `device` all of them.
    Switch {
        #[serde(default)]
        to: SwitchTo,
        device: Option<String>,
    },
    /// Reports every setting, after changing these for the rest of this run.
    Configure {
        #[serde(default)]
        settings: SettingValues,
    },
    /// Takes up whatever has changed in the settings file.
    Reload,
    Log,
    /// Asks for the link to the pad page. With `renew`, the one before stops working.
    Web {
        #[serde(default)]
        renew: bool,
    },
    /// The same for the control page, which is served from then on.
    Ui {
        #[serde(default)]
        renew: bool,
    },
    Doctor,
    /// Ends the node. It hangs up once it has exited.
    Stop,
}

impl Request {
    /// Whether it changes something that no event of the node's tells of.
    pub(super) fn is_worth_recording(&self) -> bool {
        match self {
            Self::Pair { .. } | Self::ClosePairing | Self::ChangePeer { .. } | Self::Reload => true,
            Self::Mute { .. } | Self::Kick { .. } => true,
            Self::Map { change, .. } => *change != MapChange::default(),
            Self::Configure { settings } => !settings.is_empty(),
            _ => false,
        }
    }
}

/// What to do if another device is that player already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum IfTaken {
    #[default]
    Merge,
    Swap,
    /// Change nothing, and answer with [`Response::Taken`].
    Refuse,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SwitchTo {
    #[default]
    Next,
    Peer(String),
    Here,
    Everyone,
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
    /// This computer reconnects to it by itself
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
        /// The address that is dialled in place of the name, which a paired computer has too.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        dialling: Option<String>,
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
        /// The other devices that feed one of those players too.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        shared_with: Vec<SeatedDevice>,
        /// Those that gave up the player, as they are now.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        swapped_with: Vec<SeatedDevice>,
    },
    Taken {
        by: Vec<SeatedDevice>,
    },
    Identified {
        id: String,
        name: String,
    },
    Mute {
        muted: bool,
        targets: Vec<Target>,
    },
    Kick {
        peer: Fingerprint,
        name: String,
        kicked: bool,
    },
    Map {
        maps: Vec<TargetMap>,
    },
    /// With no `peer`, the devices go to `everyone`, or else to nobody.
    Switched {
        peer: Option<Fingerprint>,
        name: Option<String>,
        everyone: bool,
    },
    Settings {
        settings: SettingValues,
        /// The keys whose values are new.
        changed: Vec<String>,
        /// Those that have changed in the file, and cannot while the node runs.
        awaiting_restart: Vec<String>,
    },
    Log {
        entries: Vec<history::Entry>,
    },
    /// There is no `url` while the pad page is off.
    Web {
        url: Option<String>,
        other_urls: Vec<String>,
        /// Only this computer can open it.
        loopback: bool,
        /// The QR code of `url`, as rows of `0` and `1`.
        qr: Vec<String>,
    },
    Ui {
        url: String,
    },
    Doctor(Findings),
    Stopping,
    Error {
        message: String,
    },
}

impl From<Option<PadLink>> for Response {
    fn from(link: Option<PadLink>) -> Self {
        let Some(link) = link else {
            return Self::Web { url: None, other_urls: vec![], loopback: false, qr: vec![] };
        };
        let qr = link.qr_rows();
        let PadLink { url, other_urls, is_loopback } = link;
        Self::Web { url: Some(url), other_urls, loopback: is_loopback, qr }
    }
}

/// One of a peer's devices, or with no `id` the whole peer.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Target {
    pub(crate) peer: Fingerprint,
    /// For a device, the name of that peer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) owner: Option<String>,
    pub(crate) id: Option<String>,
    pub(crate) name: String,
}

impl Target {
    /// Its name, after its owner's, since friends often have the same pad.
    pub(super) fn full_name(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{owner}'s {}", self.name),
            None => self.name.clone(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TargetMap {
    #[serde(flatten)]
    pub(crate) target: Target,
    pub(crate) map: PadMap,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SeatedDevice {
    pub(crate) peer: Fingerprint,
    /// The name of that peer.
    pub(crate) owner: String,
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) players: Vec<u8>,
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
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        browser: bool,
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
        /// Whom we called, if it is a call of ours that has failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        dialled: Option<String>,
    },
}

impl PairingEvent {
    pub(crate) fn confirm(prompt: &Prompt) -> Self {
        let Prompt { sas, peer, name, is_browser, .. } = prompt.clone();
        Self::Confirm { sas, peer, name, browser: is_browser }
    }
}
