//! When either end of a link moves, or both do, input that was flowing is back within 3 s.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::{DeviceId, Fault, HostFault, Plan};
use crate::time::seconds;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent};

const BACK_WITHIN: Duration = seconds(3);

pub(super) struct Moves {
    /// The promise holds only if nothing else keeps packets from arriving.
    is_calm: bool,
    /// When the move was, by the consumer and the device that have not heard each other since.
    awaited: BTreeMap<(HostId, DeviceId), Duration>,
}

impl Moves {
    pub(super) fn new(plan: &Plan) -> Self {
        let is_calm = plan.faults.iter().all(|fault| {
            fault.kind.is_mild() || matches!(fault.kind, Fault::Host(_, HostFault::NewAddress))
        });
        Self { is_calm, awaited: BTreeMap::new() }
    }
}

impl Checker for Moves {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::Fault(FaultEvent::MovedTo(_)) if self.is_calm => {
                for (consumer, process) in view.awake() {
                    for (&device, remote) in &process.remotes {
                        let ends = [consumer, view.owner(device)];
                        let has_beacons = ends.iter().all(|end| view.plan.nodes[end.0].beacons);
                        let is_held = remote.state != view.rests[device.0];
                        if ends.contains(&host) && has_beacons && is_held {
                            self.awaited.insert((consumer, device), view.now);
                        }
                    }
                }
            }
            // A device that is still held follows within 20 ms.
            &TraceEvent::Arrived { from, sent, .. } => {
                self.awaited.retain(|&(consumer, device), &mut moved_at| {
                    let is_back = (consumer, view.owner(device)) == (host, from) && sent > moved_at;
                    if is_back {
                        view.count(host, Obligation::MoveFollowed);
                    }
                    !is_back
                });
            }
            TraceEvent::Unplugged { id } => {
                self.awaited.retain(|&(_, device), _| view.id(device) != id);
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (&(host, device), &moved_at) in &self.awaited {
            let timely = view.now - moved_at <= BACK_WITHIN;
            require!(host, timely, "has not heard {} since the move", view.id(device));
        }
        Ok(())
    }
}
