//! A rekey stops no direction that still works, even if the other is cut in the middle of it.
//!
//! No frame can be told from another device's during a rekey, so `holds` is blind then. But where
//! packets are lost only to a partition, any frame from an owner shows that all of its frames arrive.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::testing::MessageKind;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::{DeviceId, Fault, HostFault, Plan};
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

/// A held control is repeated five times in this time.
const LONGEST_GAP: Duration = millis(100);

pub(super) struct Rekeys {
    is_lossless: bool,
    /// Since when input has arrived with no gap, by consumer and owner.
    flowing_since: BTreeMap<(HostId, HostId), Duration>,
    /// When each device's state last changed.
    changed_at: BTreeMap<DeviceId, Duration>,
    unplugged: BTreeSet<DeviceId>,
}

impl Rekeys {
    pub(super) fn new(plan: &Plan) -> Self {
        use HostFault::{DeviceChurn, Firewall, Partition, SecondAddress};
        let is_all_or_nothing = |kind| {
            matches!(kind, Fault::Host(_, DeviceChurn | Firewall | Partition(_) | SecondAddress))
        };
        let is_lossless =
            plan.faults.iter().all(|it| it.kind.is_mild() || is_all_or_nothing(it.kind));
        let (flowing_since, changed_at, unplugged) = Default::default();
        Self { is_lossless, flowing_since, changed_at, unplugged }
    }

    /// Whether the device has been held still, and its frames have arrived, for a while.
    fn is_surely_heard(&self, view: &WorldView, host: HostId, device: DeviceId) -> bool {
        let owner = view.owner(device);
        let has_lasted =
            |since: Option<&Duration>| since.is_some_and(|&at| view.now - at > 3 * LONGEST_GAP);
        view.is_padlink(owner)
            && view.admits(host, device)
            && view.process(owner).linked.contains(&host)
            && !self.unplugged.contains(&device)
            && view.real[device.0].axes[1] != view.rests[device.0].axes[1]
            && has_lasted(self.changed_at.get(&device))
            && has_lasted(self.flowing_since.get(&(host, owner)))
            && view.silence(host, owner, MessageKind::INPUT) <= LONGEST_GAP
    }
}

impl Checker for Rekeys {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            _ if !self.is_lossless => {}
            &TraceEvent::Arrived { from, kind: MessageKind::INPUT, .. }
                if view.silence(host, from, MessageKind::INPUT) > LONGEST_GAP =>
            {
                self.flowing_since.insert((host, from), view.now);
            }
            TraceEvent::InputSet { id, .. } if let Some(device) = view.device(id) => {
                self.changed_at.insert(device, view.now);
            }
            // It may be removed a moment after it is back, so it is not followed any further.
            TraceEvent::Unplugged { id } => self.unplugged.extend(view.device(id)),
            &TraceEvent::HandshakeArrived { from } => {
                let mut devices = view.process(host).remotes.keys();
                if devices.any(|&it| view.owner(it) == from && self.is_surely_heard(view, host, it))
                {
                    view.count(host, Obligation::RekeyInPlay);
                }
            }
            TraceEvent::Input { id, state, .. }
                if let Some(device) = view.device(id)
                    && view.is_release(host, device, state) =>
            {
                let is_heard = self.is_surely_heard(view, host, device);
                require!(host, !is_heard, "released {id} while its owner's frames arrived");
            }
            _ => {}
        }
        Ok(())
    }
}
