//! What a node tells whoever runs it.

mod owned;
mod stream;

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

pub use owned::{OwnedEvent, OwnedProblem};
pub(crate) use stream::EventSender;
pub use stream::Events;

use crate::access::Access;
use crate::controller::DescriptionError;
use crate::discovery::{Destination, Nearby};
use crate::effects::Demand;
use crate::handshake::{HandshakeError, Sas};
use crate::player::{Placement, Player};
use crate::recipient::Recipient;
use crate::route::Path;
use crate::session::GoodbyeReason;
use crate::signalling::Code;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::Effect;

/// Receives a node's events, in order. [`Events`] gives the same as a stream.
pub trait Observer: Send {
    /// Called after the node has released its lock, so it may call the node.
    ///
    /// It usually runs on the thread that caused the event, which may be on the input path, so it
    /// should return at once. Events that other threads cause meanwhile are delivered afterwards.
    fn event(&mut self, event: Event<'_>);
}

/// Something that happened. Names, ids and descriptions of devices are a peer's own text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Event<'a> {
    /// A stranger wants to pair. Ask whether it shows the same six digits, and pass the answer to
    /// [`Node::answer`](crate::Node::answer). Only one prompt is open at a time.
    Confirm(&'a Prompt),
    /// The open prompt no longer needs an answer.
    ConfirmWithdrawn(&'a Prompt),
    /// We accept this peer, and its user is being asked about these six digits.
    AwaitingApproval(&'a Prompt),
    /// Both people approved, and the pairing is saved.
    Paired { peer: Fingerprint, name: &'a str },
    /// A link is up. `round_trip` is the handshake's.
    Linked { peer: Fingerprint, name: &'a str, path: Path, round_trip: Duration },
    /// A link has moved to or from the relay. Nothing else about it changes.
    PathChanged { peer: Fingerprint, path: Path, round_trip: Duration },
    /// This computer's code: its first, or a new one because of expiry or a move.
    Code(&'a Code),
    /// What was given to [`Node::connect`](crate::Node::connect) is this peer, and is linked.
    Reached { destination: &'a Destination, peer: Fingerprint, name: &'a str },
    /// Our devices' input is now reaching this consumer.
    Serving { peer: Fingerprint },
    /// The link has ended.
    Unlinked { peer: Fingerprint, reason: UnlinkReason },
    /// A peer offers a device.
    DeviceAdded { peer: Fingerprint, device: &'a DeviceInfo },
    /// A peer has changed what it says about one of its devices.
    DeviceChanged { peer: Fingerprint, device: &'a DeviceInfo },
    /// A gamepad-only peer offers a keyboard or pointer, which is ignored.
    KeptOut { peer: Fingerprint, device: &'a DeviceInfo },
    /// A peer's device is gone.
    DeviceRemoved { peer: Fingerprint, device: &'a DeviceInfo },
    /// A peer's device has moved to another player, or to none.
    Placed { peer: Fingerprint, device: &'a DeviceInfo, placement: Placement },
    /// A peer's device changed state, or fell silent and had its controls released.
    Input { peer: Fingerprint, device: &'a DeviceInfo, input: &'a InputState },
    /// One of our devices played an effect for `peer`, or a stop on its behalf.
    Effect { peer: Fingerprint, device: &'a DeviceInfo, effect: &'a Effect },
    /// One of our devices was sent sound: 48 kHz stereo, as little-endian `i16`.
    Audio { peer: Fingerprint, device: &'a DeviceInfo, pcm: &'a [u8] },
    /// A sensor of one of our devices is wanted, or has not been for 10 seconds.
    Demand { peer: Fingerprint, device: &'a DeviceInfo, demand: Demand, on: bool },
    /// A computer's beacon has been heard for the first time in a while.
    Nearby(&'a Nearby),
    /// Something went wrong that the user should hear of. The node carries on.
    Problem(Problem<'a>),
    /// One of our devices is now used by these linked peers. One that has muted it or keeps it out
    /// does not count. There are none once it is unplugged.
    ConsumersChanged { device: &'a DeviceInfo, consumers: &'a [Fingerprint] },
    /// A consumer has muted one of our devices, keeps it out, or has let it back.
    AccessChanged { peer: Fingerprint, device: &'a DeviceInfo, access: Access },
    /// A guest's time is up, and it is no longer paired.
    GuestExpired { peer: Fingerprint, name: &'a str },
    /// Nobody is this player, so an idle pad was made for it, to give a later player its right
    /// number in games. See [`Config::stand_ins`](crate::Config::stand_ins).
    StandIn(Player),
    /// One of our devices now goes to this recipient, by [`Node::switch`](crate::Node::switch) or
    /// its chord.
    Switched { device: &'a DeviceInfo, to: Recipient },
    /// One of our devices played a game's haptics: 48 kHz, four channels of little-endian `i16`.
    Haptics { peer: Fingerprint, device: &'a DeviceInfo, pcm: &'a [u8] },
    /// A browser has been let in. Its [`Event::Linked`] comes next.
    BrowserArrived { peer: Fingerprint },
    /// A pad of the browser `peer` is now one of our own devices, as this node only shares.
    BrowserPadShared { peer: Fingerprint, device: &'a DeviceInfo },
    /// That pad's page has given its state, which may be the same as before.
    BrowserPadInput { peer: Fingerprint, device: &'a DeviceInfo, input: &'a InputState },
    /// That pad is no longer shared.
    BrowserPadGone { peer: Fingerprint, device: &'a DeviceInfo },
}

/// Six digits for two people to compare.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    /// The key that the peer proved.
    pub peer: Fingerprint,
    /// A hint at which computer that is. Only the digits prove it.
    pub name: String,
    /// The six digits.
    pub sas: Sas,
    /// It is a browser that has opened the pad page, and not a computer.
    pub is_browser: bool,
}

/// Why a link ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UnlinkReason {
    /// We are exiting.
    Stopping,
    /// The peer said that it is exiting.
    Goodbye,
    /// The peer's connection closed without a word.
    Closed,
    /// Nothing arrived for 15 seconds.
    Timeout,
    /// The peer connected afresh.
    Replaced,
    /// New keys are needed, and a new link will follow.
    Rekey,
    /// We stopped trusting the peer.
    Revoked,
    /// The peer stopped trusting us.
    Unpaired,
}

impl From<GoodbyeReason> for UnlinkReason {
    /// Why a link ends when its peer says this goodbye.
    fn from(goodbye: GoodbyeReason) -> Self {
        match goodbye {
            GoodbyeReason::Stopping => Self::Goodbye,
            GoodbyeReason::Unpaired => Self::Unpaired,
            GoodbyeReason::Rekeying => Self::Rekey,
        }
    }
}

/// Something that the user may have to put right.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Problem<'a> {
    /// A dial failed. Each kind of failure is reported once, though the node may be `retrying`.
    DialFailed { name: &'a str, paired: bool, retrying: bool, error: &'a ConnectError },
    /// A stranger that called us was asked about, and did not become a peer.
    PairingFailed { name: &'a str, error: &'a ConnectError },
    /// A stranger called while pairing was closed.
    PairingClosed { name: &'a str },
    /// Callers keep learning the six digits and hanging up, as someone hunting for a match would.
    /// One that comes through a relay has no `address`.
    HandshakesAbandoned { address: Option<SocketAddr> },
    /// The handshake worked over TCP, but no datagram has come.
    NoDatagrams { peer: Fingerprint, name: &'a str },
    /// Both ends only share.
    NobodyConsumes { peer: Fingerprint },
    /// Our device list no longer fits what the peer can read, so it keeps the last one.
    ListTooLarge { peer: Fingerprint },
    /// It fits again.
    ListFits { peer: Fingerprint },
    /// A change to the pairings holds for this run but is not stored yet.
    SaveFailed { error: &'a io::Error },
    /// Beacons cannot be sent, so other computers must be given this one's address.
    BeaconFailed { error: &'a io::Error },
    /// A virtual pad could not be made, or broke. It is made again until it works.
    PadFailed { player: Player, reason: &'a str },
    /// A peer's description of one device is not allowed. The device is used without it, as a
    /// PadForge's device would be.
    DescriptionRefused { peer: Fingerprint, device: &'a DeviceInfo, error: &'a DescriptionError },
    /// A second computer has the identity of a peer that is linked, and was turned away. One that
    /// comes through a relay has no `address`.
    SharedIdentity { peer: Fingerprint, name: &'a str, address: Option<SocketAddr> },
    /// A peer offers a device whose id is longer than [`MAX_ID_BYTES`](crate::MAX_ID_BYTES). Such
    /// devices are ignored.
    IdTooLong { peer: Fingerprint },
    /// The virtual keyboard or mouse for a peer's device could not be made, or broke.
    DesktopDeviceFailed { peer: Fingerprint, device: &'a DeviceInfo, reason: &'a str },
    /// A relay says that we send more than it allows. From now on, movement is sent through it less
    /// often, and sound not at all.
    RelayRateLimited { relay: &'a str },
    /// A device has taken a pad that was made ahead, and that was not made with its motion sensors
    /// or touchpad in mind. The game keeps that pad.
    PadMadeAhead { player: Player, device: &'a DeviceInfo },
}

/// Why a connection did not become a link.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// No address is known for the name.
    #[error("no computer by that name was found")]
    NotFound,
    /// The connection was refused or timed out.
    #[error("{0}")]
    Unreachable(io::Error),
    /// The peer was called across the internet, and has not answered.
    #[error("nobody answers")]
    NobodyAnswers,
    /// As [`ConnectError::NobodyAnswers`], but the likely cause is at our end.
    #[error("no relay can be reached, and no direct path was found")]
    NoRelay,
    /// The code's hour is over, by this computer's clock.
    #[error("the code has expired")]
    CodeExpired,
    /// A code was given to a node that has no [`Internet`](crate::internet::Internet).
    #[error("a code needs the internet, which this build cannot use")]
    NoInternet,
    /// What answered does not speak Remote Link, or not honestly.
    #[error("the handshake failed: {0}")]
    Handshake(#[from] HandshakeError),
    /// Someone other than the paired peer, or the code's maker, answered.
    #[error("a different computer answered, with fingerprint {}", .0.short())]
    WrongIdentity(Fingerprint),
    /// The peer hung up instead of accepting us.
    #[error("it did not accept this computer")]
    TurnedAway,
    /// Our user said no.
    #[error("the six digits were not confirmed here")]
    Declined,
    /// Nobody answered a prompt in time.
    #[error("nobody confirmed the six digits in time")]
    Unanswered,
    /// The peer is a stranger, and pairing is not open to it.
    #[error("pairing is closed")]
    PairingClosed,
    /// Another connection with the same peer won.
    #[error("another connection took its place")]
    Superseded,
    /// Both approved, but the pairing could not be stored.
    #[error("the pairing could not be saved: {0}")]
    NotSaved(io::Error),
    /// The peer is linked to another computer that has our identity.
    #[error("it is linked to another computer that has the same identity as this one")]
    IdentityInUse,
    /// Several computers have the name. Each is given by its address if it is nearby, and otherwise
    /// by its short fingerprint.
    #[error("several computers have that name: {}", .0.join(", "))]
    Namesakes(Vec<String>),
}
