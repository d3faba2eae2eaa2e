//! P4, the other way round: a control that is held is not released while its frames keep arriving,
//! however late they are.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_link::testing::MessageKind;

use super::order::PARTS;
use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::DeviceId;
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

/// What a consumer shows is never this much older than its newest frame.
const LONGEST_LAG: Duration = millis(300);

#[derive(Default)]
pub(super) struct Holds {
    /// For each of [`PARTS`] that is away from its rest, since when.
    held_since: BTreeMap<DeviceId, [Option<Duration>; PARTS.len()]>,
}

impl Checker for Holds {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::InputSet { id, state } if let Some(device) = view.device(id) => {
                let parts = self.held_since.entry(device).or_default().iter_mut().zip(PARTS);
                for (since, (_, equal)) in parts {
                    let is_held = !equal(state, &view.rests[device.0]);
                    *since = is_held.then(|| since.unwrap_or(view.now));
                }
            }
            &TraceEvent::Arrived { from, kind: MessageKind::INPUT, slot, sent } => {
                for (device, _) in view.streams.between(host, from) {
                    if view.must_read(host, device, slot, sent) && self.is_held(view, host, device)
                    {
                        view.count(host, Obligation::HoldKept);
                    }
                }
            }
            TraceEvent::Input { id, state, .. }
                if let Some(device) = view.device(id)
                    && view.is_release(host, device, state) =>
            {
                let may_rest = view.may_release(host, device) || !self.is_held(view, host, device);
                require!(host, may_rest, "released {id} while its frames arrived");
            }
            _ => {}
        }
        Ok(())
    }
}

impl Holds {
    /// Whether something is held in every state that `host` may be showing.
    fn is_held(&self, view: &WorldView, host: HostId, device: DeviceId) -> bool {
        let newest_sent = view.streams.get(host, device).newest_sent_before(view.now);
        let mut held = self.held_since.get(&device).into_iter().flatten().flatten();
        held.any(|&since| since + LONGEST_LAG < newest_sent)
    }
}
