//! The one ordered account of a run.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use padlink_link::internet::Code;
use padlink_link::ports::Player;
use padlink_link::testing::Kind;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Demand, Event, Fingerprint, Observer, Path, Placement, Prompt, UnlinkReason};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sha2::{Digest, Sha256};

use crate::host::HostId;
use crate::network::{Conditions, Datagram, Harm, NatKind, Service};
use crate::padforge::Puzzle;
use crate::time::TrueTime;
use crate::trouble::Trouble;

/// Everything that has happened in a world, in order.
#[derive(Clone)]
pub struct Trace {
    time: TrueTime,
    records: Arc<Mutex<Vec<Record>>>,
    last_state: Arc<Mutex<Arc<InputState>>>,
}

/// One entry of a [`Trace`].
#[derive(Clone, Debug)]
pub struct Record {
    /// The true time.
    pub at: Duration,
    /// Where it happened, unless that was on the network at large.
    pub host: Option<HostId>,
    /// What happened.
    pub what: Happening,
}

/// What a [`Record`] tells of. From `Confirm` on, these are a node's [`Event`]s, owned.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Happening {
    /// The scenario broke something, or mended it.
    Fault(Fault),
    /// The user, or a game, did this.
    Deed(Deed),
    /// What the node holds at this moment.
    Census(Census),
    /// The node's process began.
    Started,
    /// The node's process ended in good order.
    Exited,
    /// The node sent this, whatever became of it.
    Sent(Datagram),
    /// The network did this to something that the host sent.
    Harmed(Harm),
    /// A datagram reached the host just as another had sent it, at the time `sent`.
    Arrived { from: HostId, kind: Kind, sent: Duration },
    /// A message reached the host down a connection.
    Streamed { from: HostId },
    /// The node asked for the address of this name.
    LookedUp(String),
    /// The node began a connection to this address.
    Called(SocketAddr),
    /// The node began to join a relay, or a lookup in the DHT.
    Contacted(Service),
    /// The disk now holds these peers.
    Saved { peers: Vec<Fingerprint> },
    /// The real pad with this id was plugged in.
    Plugged { id: String },
    /// A real pad was pulled out.
    Unplugged { id: String },
    /// Someone put a real pad in this state.
    Played { id: String, state: Arc<InputState> },
    /// A real pad was told to play this.
    Actuated { id: String, effect: Box<Effect> },
    /// A virtual pad appeared.
    PadCreated(Player),
    /// A virtual pad changed to this state.
    PadShowed(Player, Arc<InputState>),
    /// A virtual pad disappeared.
    PadDestroyed(Player),
    /// A virtual pad's touchpad may now move the pointer (`true`), or no longer.
    PointerAllowed(Player, bool),
    /// A virtual keyboard or mouse appeared, for the device with this id.
    PeripheralCreated(String),
    /// One held these buttons, and moved by these counts.
    PeripheralShowed(String, Arc<InputState>),
    /// One disappeared.
    PeripheralDestroyed(String),
    /// A PadForge model received something that it did not understand.
    Puzzled(Puzzle),
    /// The person was asked about a code.
    Confirm(Prompt),
    /// The question was taken back.
    ConfirmWithdrawn(Prompt),
    /// The person was shown the code that the peer's user is being asked about.
    AwaitingApproval(Prompt),
    /// A pairing was completed.
    Paired(Fingerprint),
    /// A link came up.
    Linked(Fingerprint),
    /// A link moved to this path.
    PathChanged(Fingerprint, Path),
    /// The person was shown a connection code.
    Code(Code),
    /// A link ended.
    Unlinked(Fingerprint, UnlinkReason),
    /// A peer offers a device.
    DeviceAdded { peer: Fingerprint, id: String },
    /// A peer describes a device anew.
    DeviceChanged { peer: Fingerprint, id: String },
    /// A peer's device is gone.
    DeviceRemoved { peer: Fingerprint, id: String },
    /// A peer's device has a new place.
    Placed { peer: Fingerprint, id: String, placement: Placement },
    /// A peer's device changed state.
    Input { peer: Fingerprint, id: String, state: Arc<InputState> },
    /// A real pad played an effect on behalf of this peer.
    Effect { peer: Fingerprint, id: String, effect: Box<Effect> },
    /// A peer's keyboard or pointer was ignored.
    KeptOut { peer: Fingerprint, id: String },
    /// A real pad was sent sound.
    Audio { id: String, pcm: Vec<u8> },
    /// A real pad's sensor is wanted, or no longer.
    Demand { id: String, demand: Demand, on: bool },
    /// The user was told of a problem.
    Problem(Trouble),
    /// Any other event, in its `Debug` form.
    Other(String),
}

/// Something that a user or a game does, and that changes what a node may do.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    /// The user opened pairing.
    OpenedPairing,
    /// The user asked for a link to this host.
    AskedFor(HostId),
    /// The person said yes (`true`) or no to this code.
    Answered(Prompt, bool),
    /// The user let this host's keyboards and pointers in.
    AllowedDesktop(HostId),
    /// The user stopped trusting this host.
    Revoked(HostId),
    /// The user stopped sharing devices with this host.
    Withdrew(HostId),
    /// The user asked the node to exit.
    Quit,
    /// A game set this player's rumble to this strength.
    Rumbled(Player, u16),
}

/// A count of what a node holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Census {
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

/// Something that a scenario does to the world.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The plan's fault with this number could not happen, as when its computer was off.
    Skipped(usize),
    /// The whole network now behaves like this.
    Conditions(Conditions),
    /// Nothing from this host reaches that one.
    CutOffFrom(HostId),
    /// A cut from this host is mended, or with no host every cut.
    Healed,
    /// The process was killed.
    Killed,
    /// The computer lost power.
    PowerLost,
    /// The computer was suspended (`true`), or resumed.
    Asleep(bool),
    /// The computer has this address in place of its old one.
    MovedTo(IpAddr),
    /// The computer now lets in only answers to what it sent.
    Firewalled,
    /// The computer is now behind such a router, which remembers nothing.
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
    JunkCall(IpAddr, Vec<u8>),
}

impl Trace {
    pub(crate) fn new(time: TrueTime) -> Self {
        Self { time, records: Arc::default(), last_state: Arc::default() }
    }

    /// Every record so far. The world cannot run while this is held.
    pub fn records(&self) -> MappedMutexGuard<'_, [Record]> {
        MutexGuard::map(self.records.lock(), Vec::as_mut_slice)
    }

    /// What `pick` makes of each happening on `host`, with its time.
    pub fn select<T>(
        &self,
        host: HostId,
        mut pick: impl FnMut(&Happening) -> Option<T>,
    ) -> Vec<(Duration, T)> {
        let records = self.records();
        let there = records.iter().filter(|record| record.host == Some(host));
        there.filter_map(|record| Some((record.at, pick(&record.what)?))).collect()
    }

    /// The times at which something that `matches` happened on `host`.
    pub fn times(&self, host: HostId, matches: impl Fn(&Happening) -> bool) -> Vec<Duration> {
        let found = self.select(host, |what| matches(what).then_some(()));
        found.into_iter().map(|(at, ())| at).collect()
    }

    /// A hash of every record, equal only for identical runs.
    pub fn digest(&self) -> [u8; 32] {
        let mut hash = Sha256::new();
        self.records().iter().for_each(|record| hash.update(format!("{record:?}\n")));
        hash.finalize().into()
    }

    pub(crate) fn push(&self, host: Option<HostId>, what: Happening) {
        self.records.lock().push(Record { at: self.time.now(), host, what });
    }
}

impl fmt::Display for Trace {
    /// A line for each record: its time, its host's number, and what happened.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records().iter().try_for_each(|Record { at, host, what }| {
            let host = host.map_or("-".to_owned(), |host| host.0.to_string());
            writeln!(out, "{:.6} {host} {what:?}", at.as_secs_f64())
        })
    }
}

/// Writes to the trace on behalf of one host.
#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) trace: Trace,
    pub(crate) host: HostId,
}

impl Recorder {
    /// A copy of `state` for a record. A state is large, and is recorded at each stage of its
    /// journey, so equal ones share their memory.
    pub(crate) fn keep(&self, state: &InputState) -> Arc<InputState> {
        let mut last = self.trace.last_state.lock();
        if **last != *state {
            *last = Arc::new(state.clone());
        }
        last.clone()
    }

    pub(crate) fn record(&self, what: Happening) {
        self.trace.push(Some(self.host), what);
    }
}

impl Observer for Recorder {
    fn event(&mut self, event: Event<'_>) {
        self.record(match event {
            Event::Confirm(prompt) => Happening::Confirm(prompt.clone()),
            Event::ConfirmWithdrawn(prompt) => Happening::ConfirmWithdrawn(prompt.clone()),
            Event::Paired { peer, .. } => Happening::Paired(peer),
            Event::Linked { peer, .. } => Happening::Linked(peer),
            Event::PathChanged { peer, path, .. } => Happening::PathChanged(peer, path),
            Event::Code(code) => Happening::Code(code.clone()),
            Event::Unlinked { peer, reason } => Happening::Unlinked(peer, reason),
            Event::AwaitingApproval(prompt) => Happening::AwaitingApproval(prompt.clone()),
            Event::DeviceAdded { peer, device } => {
                Happening::DeviceAdded { peer, id: device.id.clone() }
            }
            Event::DeviceChanged { peer, device } => {
                Happening::DeviceChanged { peer, id: device.id.clone() }
            }
            Event::DeviceRemoved { peer, device } => {
                Happening::DeviceRemoved { peer, id: device.id.clone() }
            }
            Event::Effect { peer, device, effect } => {
                Happening::Effect { peer, id: device.id.clone(), effect: Box::new(effect.clone()) }
            }
            Event::KeptOut { peer, device } => Happening::KeptOut { peer, id: device.id.clone() },
            Event::Audio { device, pcm, .. } => {
                Happening::Audio { id: device.id.clone(), pcm: pcm.into() }
            }
            Event::Demand { device, demand, on, .. } => {
                Happening::Demand { id: device.id.clone(), demand, on }
            }
            Event::Placed { peer, device, placement } => {
                Happening::Placed { peer, id: device.id.clone(), placement }
            }
            Event::Input { peer, device, input } => {
                Happening::Input { peer, id: device.id.clone(), state: self.keep(input) }
            }
            Event::Problem(problem) => Happening::Problem(problem.into()),
            other => Happening::Other(format!("{other:?}")),
        });
    }
}
