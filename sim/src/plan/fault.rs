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
    /// A longer delay, in tens of milliseconds.
    DelayStep,
    /// From now on, a datagram is lost unless its IP packet fits this many tens of bytes.
    Mtu,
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
    /// Its process does not run, while datagrams wait in its socket.
    Stall,
    /// In parts per million.
    ClockDrift(i32),
    ClockStep(#[serde(with = "milliseconds")] Duration),
    NewAddress,
    /// From now on it has another address too, which its system prefers to send from.
    SecondAddress,
    /// From now on it lets in only the replies to what it has sent.
    Firewall,
    /// Its Wi-Fi radio dozes after this long with no traffic.
    PowerSaving(#[serde(with = "milliseconds")] Duration),
    /// A second computer runs with a copy of its identity and pairings.
    Clone,
    /// It restarts, paired with this many more computers that are all switched off.
    AbsentPeers(u16),
    /// It restarts, with that host's fingerprint for its name.
    Impersonate(HostId),
    /// It shares a pad whose id is far too long. Only a PadForge will.
    LongId,
    /// Its virtual devices break, and no new one can be made.
    FailingDriver,
    /// Its virtual pads take no input, which has to wait in their queues.
    SlowDriver,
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

impl Fault {
    /// Whether nothing ends it, so that the nodes must converge in spite of it.
    pub(crate) fn is_lasting(self) -> bool {
        use HostFault::{AbsentPeers, Firewall, Impersonate, SecondAddress};
        matches!(
            self,
            Self::Network(NetworkFault::Mtu, _)
                | Self::Host(_, SecondAddress | Firewall | AbsentPeers(_) | Impersonate(_))
        )
    }

    /// Whether every link between padlinks must carry on through it, with nothing lost or delayed.
    pub(crate) fn is_mild(self) -> bool {
        use HostFault::{Clone, DiskFull, FailingDriver, LongId, SlowDriver, Unplug};
        matches!(
            self,
            Self::Network(NetworkFault::Duplication | NetworkFault::Mtu, _)
                | Self::Host(_, Clone | DiskFull | FailingDriver | LongId | SlowDriver | Unplug(_))
        )
    }
}
