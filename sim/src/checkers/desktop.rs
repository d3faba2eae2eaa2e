//! P2: a peer's keyboard does not exist for us, and its touchpad moves no pointer, until the user says so.

use std::collections::BTreeSet;

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::trace::{Deed, Happening};

#[derive(Default)]
pub(super) struct Desktop {
    allowed: BTreeSet<(HostId, HostId)>,
}

impl Checker for Desktop {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Deed(Deed::AllowedDesktop(peer)) => _ = self.allowed.insert((host, *peer)),
            Happening::Paired(peer) => _ = self.allowed.remove(&(host, scene.peer(peer))),
            Happening::DeviceAdded { peer, id } | Happening::Input { peer, id, .. } => {
                let gamepad = scene.device(id).is_some_and(|it| scene.plan.devices[it.0].gamepad);
                let allowed = gamepad || self.allowed.contains(&(host, scene.peer(peer)));
                require!(host, allowed, "let in the keyboard {id}");
            }
            Happening::PeripheralCreated(id) if let Some(device) = scene.device(id) => {
                let allowed = self.allowed.contains(&(host, scene.owner(device)));
                require!(host, allowed, "made a virtual keyboard for {id}");
            }
            Happening::PointerAllowed(player, true)
                if let Some(device) = scene.source(host, *player) =>
            {
                let allowed = self.allowed.contains(&(host, scene.owner(device)));
                require!(host, allowed, "let {player} move the pointer");
            }
            _ => {}
        }
        Ok(())
    }
}
