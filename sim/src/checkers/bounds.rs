//! What a node holds grows with the number of its peers and devices, and never with time.
//! Nor does a peer's text make it grow, and no datagram between padlinks needs fragmenting.

use std::collections::BTreeSet;

use padlink_link::MAX_ID_BYTES;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{FaultEvent, NodeSnapshot, TraceEvent, UserAction};

/// One link, a dial to each of four addresses, as many incoming connections, and eight that are
/// about to close.
const CONNECTIONS_PER_PEER: usize = 1 + 4 + 4 + 8;
/// The timers that a node always has: for its core, saves, beacons, and the simulated user.
const STANDING_TIMERS: usize = 6;
/// The timers for STUN, the DHT, each relay, and the probes for a direct path.
const INTERNET_TIMERS: usize = 12;
const TIMERS_PER_CONNECTION: usize = 2;
/// The documented dials in flight, however many peers are absent.
const MOST_DIALS: usize = 48;
/// What IPv6 guarantees.
const LEAST_MTU_BYTES: usize = 1280;
const MOST_TEXT_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Bounds {
    prompting: BTreeSet<HostId>,
    with_absent_peers: BTreeSet<HostId>,
}

impl Checker for Bounds {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match *event {
            TraceEvent::Confirm(_) => {
                require!(host, self.prompting.insert(host), "has two prompts open");
            }
            TraceEvent::Started
            | TraceEvent::ConfirmWithdrawn(_)
            | TraceEvent::User(UserAction::Answered(..)) => _ = self.prompting.remove(&host),
            TraceEvent::Fault(FaultEvent::AbsentPeers(_)) => {
                _ = self.with_absent_peers.insert(host)
            }
            TraceEvent::Sent(ref datagram)
                if view.addresses.get(&datagram.to.ip()).is_some_and(|&it| view.is_padlink(it)) =>
            {
                let bytes = datagram.packet_bytes();
                view.count(host, Obligation::Packet);
                require!(host, bytes <= LEAST_MTU_BYTES, "sent a packet of {bytes} bytes");
            }
            TraceEvent::DeviceAdded { ref id, .. } => {
                require!(host, id.len() <= MAX_ID_BYTES, "took an id of {} bytes", id.len());
            }
            TraceEvent::PadCopies(ref device) => {
                let bytes = device.name.len().max(device.serial.len());
                require!(host, bytes <= MOST_TEXT_BYTES, "took a name of {bytes} bytes");
            }
            TraceEvent::Snapshot(NodeSnapshot { seats, connections, timers, .. }) => {
                let dials = if self.with_absent_peers.contains(&host) { MOST_DIALS } else { 0 };
                let most_connections = (view.plan.nodes.len() - 1) * CONNECTIONS_PER_PEER + dials;
                let fixed =
                    STANDING_TIMERS + usize::from(view.plan.uses_internet()) * INTERNET_TIMERS;
                let most_timers = fixed + most_connections * TIMERS_PER_CONNECTION;
                view.count(host, Obligation::Snapshot);
                require!(host, connections <= most_connections, "holds {connections} connections");
                require!(host, timers <= most_timers, "waits for {timers} timers");
                require!(host, seats <= view.plan.devices.len(), "remembers {seats} seats");
            }
            _ => {}
        }
        Ok(())
    }
}
