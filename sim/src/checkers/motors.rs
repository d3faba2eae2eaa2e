//! What each real motor was last told, on a padlink or a PadForge, and whether its stop could come.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_link::testing::MessageKind;

use super::view::{ends_process, is_running};
use super::{CheckResult, Obligation, WorldView, require};
use crate::plan::DeviceId;
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

/// A datagram that is this late may be behind the replay window, and so as good as lost.
const OVERTAKEN_AFTER: Duration = millis(100);

#[derive(Default)]
pub(super) struct Motors {
    /// Each motor that has run since it was plugged in.
    motors: BTreeMap<DeviceId, Motor>,
    /// Whose effect last reached each owner.
    last_consumer: BTreeMap<HostId, HostId>,
    /// When a PadForge last sent an effect, if that has not arrived. By consumer, owner and slot.
    missing: BTreeMap<(HostId, HostId, u8), Duration>,
}

enum Motor {
    Still,
    RunningFor(HostId),
    /// It runs on a PadForge, for a consumer that has since lost the device.
    Abandoned,
}

impl Motors {
    pub(super) fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) {
        match event {
            TraceEvent::Sent(datagram)
                if !view.is_padlink(host)
                    && let Some((owner, header)) = view.addressee(datagram)
                    && header.kind == MessageKind::OUTPUT =>
            {
                self.missing.insert((host, owner, header.slot), view.now);
            }
            &TraceEvent::Arrived { from, kind: MessageKind::OUTPUT, slot, sent } => {
                self.last_consumer.insert(host, from);
                if view.now - sent < OVERTAKEN_AFTER {
                    self.missing.retain(|&key, &mut at| (key, at) != ((from, host, slot), sent));
                }
            }
            TraceEvent::Actuated { id, effect } if let Some(device) = view.device(id) => {
                match (is_running(effect), self.last_consumer.get(&host)) {
                    (Some(true), Some(&consumer)) => self.start(view, device, consumer),
                    (Some(false), _) => _ = self.motors.insert(device, Motor::Still),
                    _ => {}
                }
            }
            // A padlink says whose effect it has just played.
            TraceEvent::Effect { peer, id, effect }
                if let Some(device) = view.device(id)
                    && is_running(effect) == Some(true) =>
            {
                self.start(view, device, view.peer(peer));
            }
            TraceEvent::Unplugged { id } if let Some(device) = view.device(id) => {
                self.motors.remove(&device);
            }
            TraceEvent::DeviceRemoved { id, .. } => {
                self.abandon(view, host, |device| view.id(device) == id);
            }
            _ if ends_process(event) => {
                self.motors.retain(|&device, _| view.owner(device) != host);
                self.abandon(view, host, |_| true);
            }
            _ => {}
        }
    }

    /// Once every game has stopped its rumble: no motor runs, unless no stop could reach it.
    pub(super) fn check_still(&self, view: &WorldView) -> CheckResult {
        for (&device, motor) in &self.motors {
            let owner = view.owner(device);
            match *motor {
                Motor::Still if view.is_padlink(owner) => view.tally(Obligation::MotorStill),
                Motor::Still => view.tally(Obligation::PadForgeMotorStill),
                Motor::RunningFor(consumer) => {
                    let excused = self.may_have_lost_stop(view, consumer, owner);
                    let id = view.id(device);
                    require!(owner, excused, "runs the motor of {id}, which no game wants");
                }
                Motor::Abandoned => {}
            }
        }
        Ok(())
    }

    /// A PadForge sends its stop once. What it sends through a relay is not in the trace.
    fn may_have_lost_stop(&self, view: &WorldView, consumer: HostId, owner: HostId) -> bool {
        let is_missing = self.missing.keys().any(|&(from, to, _)| (from, to) == (consumer, owner));
        !view.is_padlink(consumer) && (is_missing || view.plan.uses_internet())
    }

    fn start(&mut self, view: &WorldView, device: DeviceId, consumer: HostId) {
        self.motors.insert(device, Motor::RunningFor(consumer));
        if !view.process(consumer).remotes.contains_key(&device) {
            self.abandon(view, consumer, |it| it == device);
        }
    }

    /// A PadForge does not end a force with its link, and a consumer forgets a device that is gone.
    fn abandon(&mut self, view: &WorldView, consumer: HostId, is_lost: impl Fn(DeviceId) -> bool) {
        for (&device, motor) in &mut self.motors {
            let is_theirs = matches!(*motor, Motor::RunningFor(it) if it == consumer);
            if is_theirs && is_lost(device) && !view.is_padlink(view.owner(device)) {
                *motor = Motor::Abandoned;
            }
        }
    }
}
