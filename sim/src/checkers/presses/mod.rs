//! P6: between padlinks, every press and release that a frame brings in time is shown, once and in
//! order. None is shown that is over 250 ms late.

mod delay;
mod follower;

use std::collections::BTreeMap;
use std::time::Duration;

use follower::{Follower, Mismatch, Switches};
use padlink_link::testing::MessageKind;
use padlink_link::wire::input::InputState;

use super::{CheckResult, Checker, Obligation, WorldView};
use crate::plan::{DeviceId, DeviceKind, Fault, HostFault, Plan};
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent};

/// A change that first comes in a frame this much younger was in frames that got lost.
const RECOVERED_FROM: Duration = millis(5);

/// Clocks that drift apart far faster than real ones make a consumer see up to this much more delay.
const DRIFT_MARGIN: Duration = millis(30);

pub(super) struct Presses {
    controls: Controls,
    drift_margin: Duration,
    /// By consumer and device.
    followers: BTreeMap<(HostId, DeviceId), Follower>,
}

/// The controls that one checker follows.
#[derive(Clone, Copy)]
pub(super) enum Controls {
    ButtonsAndHats,
    /// A gamepad's trigger on this axis, as a button that is down when it is pulled all the way.
    Trigger(usize),
}

impl Controls {
    fn switches(self, view: &WorldView, device: DeviceId, state: &InputState) -> Switches {
        let Self::Trigger(axis) = self else { return (state.buttons, state.povs) };
        let kind = view.plan.devices[device.0].kind;
        let is_gamepad = matches!(kind, DeviceKind::Gamepad | DeviceKind::DualSense);
        let mut switches = Switches::default();
        switches.0.set(0, is_gamepad && state.axes[axis] == u16::MAX);
        switches
    }

    fn recovery(self) -> Obligation {
        match self {
            Self::ButtonsAndHats => Obligation::PressRecovered,
            Self::Trigger(_) => Obligation::PullRecovered,
        }
    }
}

impl Checker for Presses {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        if !view.is_padlink(host) {
            return Ok(());
        }
        match *event {
            TraceEvent::InputSet { ref id, ref state } if let Some(device) = view.device(id) => {
                self.note_input(view, device, self.controls.switches(view, device, state));
            }
            TraceEvent::Arrived { from, kind: MessageKind::INPUT, slot, sent } => {
                self.note_frame(view, (host, from), slot, sent);
            }
            TraceEvent::Input { ref id, ref state, .. } if let Some(device) = view.device(id) => {
                return self.check_shown(
                    view,
                    (host, device),
                    self.controls.switches(view, device, state),
                );
            }
            TraceEvent::DeviceAdded { ref id, .. } if let Some(device) = view.device(id) => {
                self.followers.entry((host, device)).or_default().delay.restart();
            }
            TraceEvent::Plugged { ref id } => self.note_plugged_in(view, |it| view.id(it) == id),
            TraceEvent::Started => self.note_plugged_in(view, |it| view.owner(it) == host),
            TraceEvent::Fault(FaultEvent::Asleep(_)) => {
                let here = self.followers.iter_mut().filter(|((consumer, _), _)| *consumer == host);
                here.for_each(|(_, follower)| follower.forgive_until(view.now));
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake() {
            for (&device, remote) in &process.remotes {
                let id = view.id(device);
                let shown = self.controls.switches(view, device, &remote.state);
                let follower = self.followers.get(&(host, device));
                let settled_at = view.streams.get(host, device).settled_at;
                if let Some(at) = follower.and_then(|it| it.overdue(view.now, shown, settled_at)) {
                    return Err((host, format!("lost what {id} did at {at:?}")));
                }
            }
        }
        Ok(())
    }
}

impl Presses {
    pub(super) fn new(plan: &Plan, controls: Controls) -> Self {
        let is_drift = |kind| matches!(kind, Fault::Host(_, HostFault::ClockDrift(_)));
        let has_drift = plan.faults.iter().any(|fault| is_drift(fault.kind));
        let drift_margin = if has_drift { DRIFT_MARGIN } else { Duration::ZERO };
        Self { controls, drift_margin, followers: BTreeMap::new() }
    }

    fn note_input(&mut self, view: &WorldView, device: DeviceId, to: Switches) {
        let from = self.controls.switches(view, device, &view.real[device.0]);
        if from == to {
            return;
        }
        for consumer in (0..view.plan.nodes.len()).map(HostId) {
            self.followers.entry((consumer, device)).or_default().note_change(view.now, from, to);
        }
    }

    fn note_plugged_in(&mut self, view: &WorldView, is_plugged_in: impl Fn(DeviceId) -> bool) {
        for (&(_, device), follower) in &mut self.followers {
            if is_plugged_in(device) {
                follower.note_plugged_in(view.now);
            }
        }
    }

    fn note_frame(
        &mut self,
        view: &WorldView,
        (host, owner): (HostId, HostId),
        slot: u8,
        sent: Duration,
    ) {
        if !view.is_padlink(owner) {
            return;
        }
        for (device, stream) in view.streams.between(host, owner) {
            if !stream.may_own(slot) {
                continue;
            }
            let follower = self.followers.entry((host, device)).or_default();
            if sent <= stream.settled_at && stream.newest_sent <= stream.settled_at {
                // The consumer may have refused every frame so far, and so measure from this one.
                follower.delay.restart();
            }
            follower.delay.note_possible_frame(view.now - sent);
            if stream.is_newest(slot, sent) {
                follower.delay.note_frame(view.now, sent);
            }
            let too_old = follower.allow(view.now, sent);
            if !view.must_read(host, device, slot, sent) {
                continue;
            }
            (0..too_old).for_each(|_| view.count(host, Obligation::PressDropped));
            for age in follower.owe(view.now + self.drift_margin, sent, stream.settled_at) {
                view.count(host, Obligation::PressOwed);
                if age >= RECOVERED_FROM {
                    view.count(host, self.controls.recovery());
                }
            }
        }
    }

    fn check_shown(
        &mut self,
        view: &WorldView,
        (host, device): (HostId, DeviceId),
        shown: Switches,
    ) -> CheckResult {
        let Some(remote) = view.process(host).remotes.get(&device) else { return Ok(()) };
        let before = self.controls.switches(view, device, &remote.state);
        if before == shown || !view.is_padlink(view.owner(device)) {
            return Ok(());
        }
        let stream = view.streams.get(host, device);
        let follower = self.followers.entry((host, device)).or_default();
        follower.forgive_until(stream.settled_at);
        let may_be_release = shown == Switches::default() && view.may_release(host, device);
        if !may_be_release {
            view.count(host, Obligation::PressShown);
        }
        let id = view.id(device);
        follower.show(view.now, before, shown, may_be_release).map_err(|mismatch| {
            let detail = match mismatch {
                Mismatch::Unexplained => format!("repeated or made up a press or release of {id}"),
                Mismatch::Skipped(at) => format!("skipped what {id} did at {at:?}"),
                Mismatch::Stale(at) => format!("replayed what {id} did at {at:?}"),
            };
            (host, detail)
        })
    }
}
