//! P2: a peer's keyboard is ignored, and its touchpad moves no pointer, until the user allows it.

use std::collections::BTreeSet;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

#[derive(Default)]
pub(super) struct Desktop {
    /// Each host, with a peer whose keyboards and pointers it has allowed.
    allowed: BTreeSet<(HostId, HostId)>,
}

impl Checker for Desktop {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::User(UserAction::AllowedDesktop(peer)) => {
                _ = self.allowed.insert((host, *peer))
            }
            TraceEvent::Paired(peer) => _ = self.allowed.remove(&(host, view.peer(peer))),
            TraceEvent::DeviceAdded { peer, id } | TraceEvent::Input { peer, id, .. } => {
                let gamepad = view.device(id).is_some_and(|it| view.plan.devices[it.0].gamepad);
                if gamepad {
                    return Ok(());
                }
                view.count(host, Obligation::DesktopAllowed);
                let allowed = self.allowed.contains(&(host, view.peer(peer)));
                require!(host, allowed, "let in the keyboard {id}");
            }
            TraceEvent::PeripheralCreated(id) if let Some(device) = view.device(id) => {
                let allowed = self.allowed.contains(&(host, view.owner(device)));
                require!(host, allowed, "made a virtual keyboard for {id}");
            }
            TraceEvent::KeptOut { .. } => view.count(host, Obligation::DesktopKeptOut),
            TraceEvent::PointerAllowed(player, true) => {
                view.count(host, Obligation::DesktopAllowed);
                let owner = view.source(host, *player).map(|device| view.owner(device));
                let allowed = owner.is_some_and(|owner| self.allowed.contains(&(host, owner)));
                require!(host, allowed, "let {player} move the pointer");
            }
            _ => {}
        }
        Ok(())
    }
}
