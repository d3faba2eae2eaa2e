//! P2: a peer's keyboard is ignored, and its touchpad moves no pointer, until the user allows it.

use std::collections::BTreeSet;

use padlink_link::MAX_ID_BYTES;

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
                // A PadForge's pad with too long an id is for `bounds` to judge.
                if view.device(id).map_or(id.len() > MAX_ID_BYTES, |it| view.takes_player(it)) {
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
                let is_allowed = |device| self.allowed.contains(&(host, view.owner(device)));
                let is_fed =
                    view.sources(host, *player).count() > 0 || view.has_failed_device(host);
                let allowed = is_fed && view.sources(host, *player).all(is_allowed);
                require!(host, allowed, "let {player} move the pointer");
            }
            _ => {}
        }
        Ok(())
    }
}
