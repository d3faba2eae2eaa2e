//! Writes one host's events to the trace.

use std::sync::Arc;
use std::time::Duration;

use padlink_link::wire::input::InputState;
use padlink_link::{Event, Observer, Path};

use super::{Trace, TraceEvent};
use crate::topology::HostId;

/// Writes to the trace on behalf of one host.
#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) trace: Trace,
    pub(crate) host: HostId,
}

impl Recorder {
    /// A copy of `state` for a record. A state is large, and is recorded at several points on
    /// its way to the game, so equal ones share their memory.
    pub(crate) fn share(&self, state: &InputState) -> Arc<InputState> {
        let mut last = self.trace.last_state.lock();
        if **last != *state {
            *last = Arc::new(state.clone());
        }
        last.clone()
    }

    pub(crate) fn now(&self) -> Duration {
        self.trace.time.now()
    }

    pub(crate) fn record(&self, event: TraceEvent) {
        self.trace.push(Some(self.host), event);
    }
}

impl Observer for Recorder {
    fn event(&mut self, event: Event<'_>) {
        self.record(match event {
            Event::Confirm(prompt) => TraceEvent::Confirm(prompt.clone()),
            Event::ConfirmWithdrawn(prompt) => TraceEvent::ConfirmWithdrawn(prompt.clone()),
            Event::Paired { peer, .. } => TraceEvent::Paired(peer),
            Event::Linked { peer, path: Path::Relay, .. } => {
                self.record(TraceEvent::Linked(peer));
                TraceEvent::LinkedByRelay(peer)
            }
            Event::Linked { peer, .. } => TraceEvent::Linked(peer),
            Event::PathChanged { peer, path, .. } => TraceEvent::PathChanged(peer, path),
            Event::Code(code) => TraceEvent::Code(code.clone()),
            Event::Unlinked { peer, reason } => TraceEvent::Unlinked(peer, reason),
            Event::AwaitingApproval(prompt) => TraceEvent::AwaitingApproval(prompt.clone()),
            Event::DeviceAdded { peer, device } => {
                TraceEvent::DeviceAdded { peer, id: device.id.clone() }
            }
            Event::DeviceChanged { peer, device } => {
                TraceEvent::DeviceChanged { peer, id: device.id.clone() }
            }
            Event::DeviceRemoved { peer, device } => {
                TraceEvent::DeviceRemoved { peer, id: device.id.clone() }
            }
            Event::Effect { peer, device, effect } => {
                TraceEvent::Effect { peer, id: device.id.clone(), effect: Box::new(effect.clone()) }
            }
            Event::KeptOut { peer, device } => TraceEvent::KeptOut { peer, id: device.id.clone() },
            Event::Audio { device, pcm, .. } => {
                TraceEvent::Audio { id: device.id.clone(), pcm: pcm.into() }
            }
            // The pad has recorded them.
            Event::Haptics { .. } => return,
            // Its consumers record it.
            Event::BrowserPadInput { .. } => return,
            Event::Demand { device, demand, on, .. } => {
                TraceEvent::Demand { id: device.id.clone(), demand, on }
            }
            Event::Placed { peer, device, placement } => {
                TraceEvent::Placed { peer, id: device.id.clone(), placement }
            }
            Event::Input { peer, device, input } => {
                TraceEvent::Input { peer, id: device.id.clone(), state: self.share(input) }
            }
            Event::ConsumersChanged { device, consumers } => {
                TraceEvent::Consumers { id: device.id.clone(), consumers: consumers.to_vec() }
            }
            Event::AccessChanged { peer, device, access } => {
                TraceEvent::Access { peer, id: device.id.clone(), access }
            }
            Event::GuestExpired { peer, .. } => TraceEvent::GuestExpired(peer),
            Event::Problem(problem) => TraceEvent::Problem(problem.into()),
            other => TraceEvent::Other(format!("{other:?}")),
        });
    }
}
