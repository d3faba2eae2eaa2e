//! A whole run as data: the computers, what their users do, and what goes wrong.

mod draw;
mod named;

use std::fmt;
use std::time::Duration;

use padlink_link::wire::input::{InputState, axis};

pub use named::{SCENARIOS, Scenario};

use crate::host::HostId;
use crate::network::NatKind;
use crate::padforge::Generation;

/// Everything that a run will do. The network's own dice are drawn from `seed` as it goes.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) seed: u64,
    pub(crate) nodes: Vec<NodePlan>,
    pub(crate) devices: Vec<DevicePlan>,
    /// Who should end up linked: the caller, then the callee.
    pub(crate) pairs: Vec<(HostId, HostId)>,
    pub(crate) play: Vec<(Duration, Act)>,
    /// What goes wrong, in order of starting.
    pub faults: Vec<Episode>,
    /// When the last fault has ended, and the nodes must converge.
    pub(crate) calm_at: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct NodePlan {
    pub(crate) name: &'static str,
    /// The PadForge that it runs, or `None` for padlink.
    pub(crate) generation: Option<Generation>,
    pub(crate) beacons: bool,
    pub(crate) consumes: bool,
    /// See [`Setup::portable`](crate::Setup::portable).
    pub(crate) portable: bool,
    /// Either every node has one and its user asks for the internet, or none.
    pub(crate) router: Option<NatKind>,
}

#[derive(Clone, Debug)]
pub(crate) struct DevicePlan {
    pub(crate) id: String,
    pub(crate) owner: HostId,
    /// If not, it is a keyboard.
    pub(crate) gamepad: bool,
    /// Its left stick comes to rest a little off centre, as real ones do.
    pub(crate) drifts: bool,
    /// It is a wheel in place of a gamepad. Its second axis is the throttle.
    pub(crate) wheel: bool,
}

impl DevicePlan {
    /// What a game must see once it has been let go. A wheel's pedals rest at both ends.
    pub(crate) fn rest(&self) -> InputState {
        let mut rest = InputState::default();
        if self.wheel {
            rest.axes[..4].copy_from_slice(&[axis::CENTER, 0, u16::MAX, u16::MAX]);
        }
        rest
    }
}

/// A device, by its place in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DeviceId(pub(crate) usize);

/// Ordinary use. An act is skipped if its computer is off or asleep.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Act {
    /// The callee's user opens pairing, and the caller's asks for it.
    Introduce { caller: HostId, callee: HostId },
    /// Holds exactly these buttons, one to a bit, and this direction of the D-pad.
    Hold { device: DeviceId, buttons: u16, hat: Option<u16> },
    /// Moves the left stick.
    Steer { device: DeviceId, to: [u16; 2] },
    /// Lets go of everything.
    Rest(DeviceId),
    /// A game sets a player's rumble, or with 0 stops it.
    Rumble { host: HostId, player: u8, strength: u16 },
    /// The user lets a peer's keyboards in.
    AllowDesktop { host: HostId, peer: HostId },
}

/// One fault, and when it is in force.
#[derive(Clone, Copy, Debug)]
pub struct Episode {
    /// Its place among the plan's faults before any was left out.
    pub number: usize,
    pub(crate) start: Duration,
    pub(crate) end: Duration,
    pub(crate) mishap: Mishap,
}

/// What can go wrong. Chances are in percent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mishap {
    Network(Weather, u8),
    At(HostId, Trial),
}

/// A fault of the whole network. Its figure is a chance in percent, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weather {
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
    /// Of this many relays, of four.
    RelayOutage,
    /// In tenths of a second, from the fault's start.
    RelayStall,
    DhtOutage,
}

/// A fault at one computer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trial {
    /// Nothing that it sends reaches that host.
    CutOffFrom(HostId),
    Kill,
    PowerCut,
    Quit,
    Sleep,
    /// In parts per million.
    ClockDrift(i32),
    ClockStep(Duration),
    NewAddress,
    /// Its router forgets every mapping.
    RouterRestart,
    Unplug(DeviceId),
    /// Enough devices come and go to use up its links' slots.
    DeviceChurn,
    DiskFull,
    /// Each of its links needs new keys after this many datagrams a device. Its node restarts as
    /// this begins and ends.
    WornCounters(u32),
    /// Likewise, but each link needs new keys at once, and can send only this many datagrams.
    SpentCounters(u32),
    Refusal,
    NobodyAnswers,
    /// It calls that host, whose user has not opened pairing for it.
    CallUninvited(HostId),
    Revoke(HostId),
    /// It shares nothing with that host.
    Withdraw(HostId),
}

impl Plan {
    /// The same plan with only the faults that have these numbers.
    #[must_use]
    pub fn keeping(mut self, numbers: &[usize]) -> Self {
        self.faults.retain(|fault| numbers.contains(&fault.number));
        self
    }

    /// The plan in words, with a mark on the faults whose numbers are in `skipped`.
    pub fn as_played(&self, skipped: &[usize]) -> String {
        let name = |host: HostId| self.nodes[host.0].name;
        let pairs = self.pairs.iter().map(|&(from, to)| format!("{} > {}", name(from), name(to)));
        let (nodes, devices) = (self.nodes.len(), self.devices.len());
        let heading =
            format!("{nodes} nodes, {devices} devices: {}", Vec::from_iter(pairs).join(", "));
        let nodes = self.nodes.iter().map(|node| format!("  {node}"));
        let faults = self.faults.iter().map(|&Episode { number, start, end, mishap }| {
            let [start, end] = [start, end].map(|time| time.as_secs_f64());
            let remark = if skipped.contains(&number) { " (skipped)" } else { "" };
            format!(
                "  fault {number:>2}  {start:7.3} to {end:7.3} s  {}{remark}",
                self.describe(mishap)
            )
        });
        Vec::from_iter([heading].into_iter().chain(nodes).chain(faults)).join("\n")
    }

    pub(crate) fn is_padlink(&self, host: HostId) -> bool {
        self.nodes[host.0].generation.is_none()
    }

    pub(crate) fn is_abroad(&self) -> bool {
        self.nodes[0].router.is_some()
    }

    /// A fault in words, without its times.
    pub(crate) fn describe(&self, mishap: Mishap) -> String {
        let name = |host: HostId| self.nodes[host.0].name;
        let (host, trial) = match mishap {
            Mishap::Network(weather @ (Weather::Delay | Weather::Jitter), span) => {
                return format!("{weather:?} {span} ms");
            }
            Mishap::Network(Weather::RelayOutage, count) => return format!("{count} relays down"),
            Mishap::Network(Weather::RelayStall, tenths) => {
                return format!("Relays stall {tenths}00 ms");
            }
            Mishap::Network(Weather::DhtOutage, _) => return "DHT down".into(),
            Mishap::Network(weather, chance) => return format!("{weather:?} {chance}%"),
            Mishap::At(host, trial) => (name(host), trial),
        };
        match trial {
            Trial::CutOffFrom(peer) => format!("{host}: CutOffFrom {}", name(peer)),
            Trial::CallUninvited(peer) => format!("{host}: CallUninvited {}", name(peer)),
            Trial::Revoke(peer) => format!("{host}: Revoke {}", name(peer)),
            Trial::Withdraw(peer) => format!("{host}: Withdraw from {}", name(peer)),
            Trial::Unplug(device) => format!("{host}: Unplug {}", self.devices[device.0].id),
            _ => format!("{host}: {trial:?}"),
        }
    }
}

impl fmt::Display for NodePlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(generation) = self.generation {
            return write!(out, "{}, a model of PadForge ({generation:?})", self.name);
        }
        let beacons = if self.beacons { ", with beacons" } else { "" };
        let router = self.router.map(|router| format!(", behind {router}")).unwrap_or_default();
        let system = if self.portable { ", as off Linux" } else { "" };
        write!(
            out,
            "{}{system}{beacons}{router}{}",
            self.name,
            if self.consumes { "" } else { ", only shares" }
        )
    }
}
