//! Everything that a trace can record.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use padlink_link::internet::Code;
use padlink_link::ports::Player;
use padlink_link::testing::MessageKind;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Access, Demand, Fingerprint, Path, Placement, Prompt, UnlinkReason};

use super::{Anomaly, ProblemKind};
use crate::conditions::{Conditions, Impairment};
use crate::datagram::Datagram;
use crate::topology::{HostId, NatKind, Service};

/// One thing that happened. From `Confirm` on, these are copies of a node's
/// [`Event`](padlink_link::Event)s.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum TraceEvent {
    /// The scenario began or ended a fault.
    Fault(FaultEvent),
    /// The user, or a game, did this.
    User(UserAction),
    /// What the node holds at this moment.
    Snapshot(NodeSnapshot),
    /// The slots of its peers' devices, by id. They have changed since the snapshot before.
    Slots(BTreeMap<String, u8>),
    /// The node's process began.
    Started,
    /// The node's process ended in good order.
    Exited,
    /// The node sent this, whatever became of it.
    Sent(Datagram),
    /// The network did this to something that the host sent.
    Impaired(Impairment),
    /// A sealed datagram reached the host unaltered. `from` sent it at the time `sent`.
    Arrived { from: HostId, kind: MessageKind, slot: u8, sent: Duration },
    /// A handshake message reached the host, over any transport.
    HandshakeArrived { from: HostId },
    /// The node asked for the address of this name.
    LookedUp(String),
    /// The node began a connection to this address.
    Dialed(SocketAddr),
    /// The node began to join a relay, or a lookup in the DHT.
    Contacted(Service),
    /// The disk now holds these peers.
    Saved { peers: Vec<Fingerprint> },
    /// The real pad with this id was plugged in.
    Plugged { id: String },
    /// A real pad was pulled out.
    Unplugged { id: String },
    /// Someone put a real pad in this state.
    InputSet { id: String, state: Arc<InputState> },
    /// A real pad was told to play this.
    Actuated { id: String, effect: Box<Effect> },
    /// A real pad's sound device was given this, which has four channels.
    Haptics { id: String, pcm: Vec<u8> },
    /// A real wheel now pushes with this much of its full torque, which is 32,767.
    Torque { id: String, level: u32 },
    /// The virtual pad that is about to appear is a copy of this device.
    PadCopies(Box<DeviceInfo>),
    /// A virtual pad appeared.
    PadCreated(Player),
    /// A virtual pad changed to this state.
    PadUpdated(Player, Arc<InputState>),
    /// A virtual pad disappeared.
    PadDestroyed(Player),
    /// A virtual pad's touchpad may now move the pointer (`true`), or no longer.
    PointerAllowed(Player, bool),
    /// One of the host's own devices now goes to these peers.
    Consumers { id: String, consumers: Vec<Fingerprint> },
    /// A virtual keyboard or mouse appeared, for the device with this id.
    PeripheralCreated(String),
    /// A virtual keyboard or mouse held these buttons, and moved by these counts.
    PeripheralUpdated(String, Arc<InputState>),
    /// A virtual keyboard or mouse disappeared.
    PeripheralDestroyed(String),
    /// A PadForge model received something that it did not understand.
    Anomaly(Anomaly),
    /// A PadForge model began a dial or an admission, which later ones must wait for.
    AttemptBegan,
    /// Such an attempt ended, in any way.
    AttemptEnded,
    /// The user was asked about a code.
    Confirm(Prompt),
    /// The question was taken back.
    ConfirmWithdrawn(Prompt),
    /// The user was shown the code that the peer's user is being asked about.
    AwaitingApproval(Prompt),
    /// A pairing was completed.
    Paired(Fingerprint),
    /// A link came up.
    Linked(Fingerprint),
    /// The link that has just come up goes through a relay.
    LinkedByRelay(Fingerprint),
    /// A link moved to this path.
    PathChanged(Fingerprint, Path),
    /// The user was shown a connection code.
    Code(Code),
    /// A link ended.
    Unlinked(Fingerprint, UnlinkReason),
    /// A peer offers a device.
    DeviceAdded { peer: Fingerprint, id: String },
    /// A peer changed its description of a device.
    DeviceChanged { peer: Fingerprint, id: String },
    /// A peer's device is gone.
    DeviceRemoved { peer: Fingerprint, id: String },
    /// A peer's device has a new placement.
    Placed { peer: Fingerprint, id: String, placement: Placement },
    /// A peer's device changed state.
    Input { peer: Fingerprint, id: String, state: Arc<InputState> },
    /// A real pad played an effect on behalf of this peer.
    Effect { peer: Fingerprint, id: String, effect: Box<Effect> },
    /// A peer's keyboard or pointer was ignored.
    KeptOut { peer: Fingerprint, id: String },
    /// A consumer has said what it does with one of the host's own devices.
    Access { peer: Fingerprint, id: String, access: Access },
    /// A guest's time was up.
    GuestExpired(Fingerprint),
    /// A real pad was sent sound.
    Audio { id: String, pcm: Vec<u8> },
    /// A real pad's sensor is wanted, or no longer.
    Demand { id: String, demand: Demand, on: bool },
    /// The user was told of a problem.
    Problem(ProblemKind),
    /// Any other event, in its `Debug` form.
    Other(String),
}

/// Something that a user or a game does, and that changes what a node may do.
#[derive(Clone, Debug, PartialEq)]
pub enum UserAction {
    /// The user opened pairing.
    OpenedPairing,
    /// The user asked for a link to this host.
    Dialed(HostId),
    /// The user said yes (`true`) or no to this code.
    Answered(Prompt, bool),
    /// The user let this host's keyboards and pointers in.
    AllowedDesktop(HostId),
    /// The user stopped trusting this host.
    Revoked(HostId),
    /// The user stopped sharing devices with this host.
    Withdrew(HostId),
    /// The user muted the device with this id (`true`), or unmuted it.
    Muted(String, bool),
    /// The user kicked this host (`true`), or let it back.
    Kicked(HostId, bool),
    /// The user made this host a guest, who has this long to stay.
    LimitedStay(HostId, Duration),
    /// The user asked the node to exit.
    Quit,
    /// A game set this player's rumble to this strength.
    Rumbled(Player, u16),
    /// A game set this player's steady force to this level.
    Pushed(Player, i16),
    /// A game set a lightbar to this red, green and blue.
    Lit([u8; 3]),
    /// A program sent this sound to the device with this id.
    PlayedSound(String, Vec<u8>),
    /// A game played this on a pad's sound device.
    PlayedHaptics(Vec<u8>),
    /// The user made the device with this id this player.
    Assigned(String, Player),
    /// With no game running, the user had the device with this id buzz.
    Identified(String),
}

/// A count of what a node holds.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeSnapshot {
    /// The peers that it trusts.
    pub trusted: Vec<Fingerprint>,
    /// Its links, each with whether it takes the peer for a padlink.
    pub links: Vec<(Fingerprint, bool)>,
    /// The player seats that it remembers.
    pub seats: usize,
    /// The connections that it keeps open.
    pub connections: usize,
    /// The timers that it is waiting for.
    pub timers: usize,
}

/// The start or the end of a fault.
#[derive(Clone, Debug, PartialEq)]
pub enum FaultEvent {
    /// The plan's fault with this number could not happen, as when its computer was off.
    Skipped(usize),
    /// The whole network now behaves like this.
    Conditions(Conditions),
    /// Nothing from this host reaches that one.
    Partition(HostId),
    /// A partition from this host has ended. With no host, all partitions have.
    Healed,
    /// The process was killed.
    Killed,
    /// The computer lost power.
    PowerLost,
    /// The computer was suspended (`true`), or resumed.
    Asleep(bool),
    /// The computer has this address in place of its old one.
    MovedTo(IpAddr),
    /// The computer has this address too, and prefers to send from it.
    SecondAddress(IpAddr),
    /// A copy of the computer has started at this address.
    Cloned(IpAddr),
    /// That copy has been switched off.
    CloneRemoved,
    /// The disk has this many more peers, which are switched off.
    AbsentPeers(u16),
    /// Virtual devices now break (`true`), or work again.
    DriverFailing(bool),
    /// Virtual pads now take no input (`true`), or have caught up.
    DriverStalled(bool),
    /// A datagram is now lost unless its IP packet fits this many bytes.
    Mtu(usize),
    /// The computer now accepts only replies to what it sent.
    Firewalled,
    /// The computer is now behind a new router of this kind, with no mappings.
    BehindRouter(NatKind),
    /// This service works (`true`), or is down.
    Service(Service, bool),
    /// The relays hold everything back for this long.
    RelaysStalled(Duration),
    /// Saves now fail (`true`), or work again.
    DiskFull(bool),
    /// The clock now gains this many parts per million.
    ClockDrift(i32),
    /// The clock jumped ahead by this much, and the calendar back.
    ClockStep(Duration),
    /// A datagram that no node sent was put on the network.
    Injected(Datagram),
    /// Something other than a node connected to the host from this address, and wrote this.
    JunkConnection(IpAddr, Vec<u8>),
}
