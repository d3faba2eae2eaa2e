//! The faults that a plan can have.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::DeviceId;
use super::file::milliseconds;
use crate::topology::HostId;

/// One fault, and when it is in force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScheduledFault {
    /// Its index in the full plan. It stays the same when other faults are left out.
    pub number: usize,
    #[serde(rename = "start_ms", with = "milliseconds")]
    pub(crate) start: Duration,
    #[serde(rename = "end_ms", with = "milliseconds")]
    pub(crate) end: Duration,
    pub(crate) kind: Fault,
}

/// Something that goes wrong for a time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Fault {
    /// With its severity, whose unit depends on the fault.
    Network(NetworkFault, u8),
    Host(HostId, HostFault),
}

/// A fault of the whole network. Its severity is a chance in percent, unless stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum NetworkFault {
    Loss,
    BurstLoss,
    /// In milliseconds.
    Delay,
    /// In milliseconds.
    Jitter,
    Reordering,
    Duplication,
    Corruption,
    Replay,
    Splicing,
    Downgrade,
    /// The severity is how many of the four relays are down.
    RelayOutage,
    /// In tenths of a second, from the fault's start.
    RelayStall,
    DhtOutage,
}

/// A fault at one computer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum HostFault {
    /// Nothing that it sends reaches that host.
    Partition(HostId),
    Kill,
    PowerCut,
    Quit,
    Sleep,
    /// In parts per million.
    ClockDrift(i32),
    ClockStep(#[serde(with = "milliseconds")] Duration),
    NewAddress,
    /// Its router forgets every mapping.
    RouterRestart,
    Unplug(DeviceId),
    /// Enough devices come and go to use up its links' slots.
    DeviceChurn,
    DiskFull,
    /// Each of its links needs new keys after this many datagrams for each device. Its node
    /// restarts when this fault begins and when it ends.
    CountersNearRekey(u32),
    /// Likewise, but each link needs new keys at once, and can send only this many datagrams.
    CountersNearEnd(u32),
    /// Its user says no to every pairing prompt.
    Refusal,
    /// Its user ignores every pairing prompt.
    UserAway,
    /// It dials that host, whose user has not opened pairing for it.
    DialUninvited(HostId),
    Revoke(HostId),
    /// It shares nothing with that host.
    Withdraw(HostId),
}
