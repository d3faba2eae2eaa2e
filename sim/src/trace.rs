//! The one ordered account of a run.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Demand, Event, Fingerprint, Observer, Placement, Prompt, UnlinkReason};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sha2::{Digest, Sha256};

use crate::host::HostId;
use crate::network::{Conditions, Datagram};
use crate::padforge::Puzzle;
use crate::time::TrueTime;
use crate::trouble::Trouble;

/// Everything that has happened in a world, in order.
#[derive(Clone)]
pub struct Trace {
    time: TrueTime,
    records: Arc<Mutex<Vec<Record>>>,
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
    /// The node's process began.
    Started,
    /// The node's process ended in good order.
    Exited,
    /// The node sent this, whatever became of it.
    Sent(Datagram),
    /// The disk now holds these peers.
    Saved { peers: Vec<Fingerprint> },
    /// The real pad with this id was plugged in.
    Plugged { id: String },
    /// A real pad was pulled out.
    Unplugged { id: String },
    /// Someone put a real pad in this state.
    Played { id: String, state: Box<InputState> },
    /// A real pad was told to play this.
    Actuated { id: String, effect: Box<Effect> },
    /// A virtual pad appeared.
    PadCreated(Player),
    /// A virtual pad changed to this state.
    PadShowed(Player, Box<InputState>),
    /// A virtual pad disappeared.
    PadDestroyed(Player),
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
    Input { peer: Fingerprint, id: String, state: Box<InputState> },
    /// A real pad was sent sound.
    Audio { id: String, pcm: Vec<u8> },
    /// A real pad's sensor is wanted, or no longer.
    Demand { id: String, demand: Demand, on: bool },
    /// The user was told of a problem.
    Problem(Trouble),
    /// Any other event, in its `Debug` form.
    Other(String),
}

/// Something that a scenario does to the world.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The whole network now behaves like this.
    Conditions(Conditions),
    /// Nothing from this host reaches that one.
    CutOffFrom(HostId),
    /// Every cut is mended.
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
    /// Saves now fail (`true`), or work again.
    DiskFull(bool),
    /// The clock now gains this many parts per million.
    ClockDrift(i32),
    /// A datagram that no node sent was put on the network.
    Injected(Datagram),
    /// Something other than a node connected to the host from this address, and wrote this.
    JunkCall(IpAddr, Vec<u8>),
}

impl Trace {
    pub(crate) fn new(time: TrueTime) -> Self {
        Self { time, records: Arc::default() }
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

/// Writes to the trace on behalf of one host.
#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) trace: Trace,
    pub(crate) host: HostId,
}

impl Recorder {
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
                Happening::Input { peer, id: device.id.clone(), state: Box::new(input.clone()) }
            }
            Event::Problem(problem) => Happening::Problem(problem.into()),
            other => Happening::Other(format!("{other:?}")),
        });
    }
}
