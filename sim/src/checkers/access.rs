//! Nothing of a muted device reaches the game, and a kicked peer has no device there at all.
//!
//! That a muted device keeps its pad is for `pads` to judge, and that a kicked peer stays paired
//! for `storage`.

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::TraceEvent;

pub(super) struct Mutes;

pub(super) struct Kicks;

impl Checker for Mutes {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::InputSet { id, .. } if let Some(device) = view.device(id) => {
                for (consumer, process) in view.awake() {
                    if process.muted.contains(&device) && process.remotes.contains_key(&device) {
                        view.count(consumer, Obligation::InputMuted);
                    }
                }
            }
            TraceEvent::Input { id, state, .. } | TraceEvent::PeripheralUpdated(id, state)
                if view.device(id).is_some_and(|it| view.process(host).muted.contains(&it)) =>
            {
                let is_still = view.is_at_rest(id, state) && state.mouse_raw == [0, 0];
                require!(host, is_still, "showed input of {id}, which is muted");
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake().filter(|(_, it)| !it.is_driver_stalled) {
            for &device in &process.muted {
                let Some(remote) = process.remotes.get(&device) else { continue };
                // Another source may be moving the pad.
                let is_alone = |&player: &_| view.sources(host, player).count() == 1;
                let player = remote.placement.player().filter(is_alone);
                let pad = player.and_then(|player| process.pads.get(&player));
                let id = view.id(device);
                let is_at_rest =
                    view.is_at_rest(id, &remote.state) && pad.is_none_or(|it| view.is_any_rest(it));
                require!(host, is_at_rest, "still holds {id}, which is muted");
            }
        }
        Ok(())
    }
}

impl Checker for Kicks {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::InputSet { .. } => {
                for (consumer, process) in view.awake() {
                    if process.kicked.contains(&host) && process.linked.contains(&host) {
                        view.count(consumer, Obligation::InputKeptOut);
                    }
                }
            }
            TraceEvent::DeviceAdded { peer, id } => {
                let is_kicked = view.process(host).kicked.contains(&view.peer(peer));
                require!(host, !is_kicked, "let in {id}, whose owner is kicked");
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake().filter(|(_, it)| !it.kicked.is_empty()) {
            for &device in process.remotes.keys().chain(&process.peripherals) {
                let is_kicked = process.kicked.contains(&view.owner(device));
                require!(host, !is_kicked, "still has {}, whose owner is kicked", view.id(device));
            }
        }
        Ok(())
    }
}
