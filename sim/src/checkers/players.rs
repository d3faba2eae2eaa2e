//! What a consumer says of its players is true. A device that is shown as a player has a virtual
//! pad, and that pad holds just the buttons of the devices that feed it.

use padlink_link::wire::BitSet;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::TraceEvent;

pub(super) struct Players;

impl Checker for Players {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        if let TraceEvent::PadUpdated(player, _) = event
            && view.sources(host, *player).count() > 1
        {
            view.count(host, Obligation::Merge);
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake() {
            for (&device, remote) in &process.remotes {
                let Some(player) = remote.placement.player() else { continue };
                let id = view.id(device);
                let Some(pad) = process.pads.get(&player) else {
                    return Err((host, format!("shows {id} as {player}, which has no pad")));
                };
                let mut held = BitSet::default();
                view.sources(host, player)
                    .for_each(|it| held |= process.remotes[&it].state.buttons);
                let is_shared = view.sources(host, player).count() > 1;
                let is_right = pad.buttons == held && (is_shared || pad.povs == remote.state.povs);
                require!(host, is_right || process.is_driver_stalled, "kept {id} from {player}");
            }
        }
        Ok(())
    }
}
