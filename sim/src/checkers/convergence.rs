//! P3, once faults stop: every pair is linked, every game sees the real pads, and no motor runs.

use padlink_link::Placement;
use padlink_link::ports::Player;

use super::{CheckResult, WorldView, require};
use crate::plan::DeviceId;
use crate::topology::HostId;

pub(super) fn check(view: &WorldView) -> CheckResult {
    for (host, peer) in view.plan.pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        let linked = view.process(host).linked.contains(&peer);
        require!(host, linked, "is not linked to {}", view.name(peer));
        for (device, planned) in (0..).map(DeviceId).zip(&view.plan.devices) {
            if planned.owner == peer && planned.gamepad && view.plan.nodes[host.0].consumes {
                check_gamepad(view, host, device)?;
            }
        }
    }
    for (host, process) in view.awake() {
        // PadForge sends a stop once, so a motor whose stop was lost may still run.
        let stopped = process.rumbling.values().all(|&consumer| !view.is_padlink(consumer));
        require!(host, stopped, "has a motor running that no game wants");
        for (&player, state) in &process.pads {
            let accounted_for = view.source(host, player).is_some() || view.is_any_rest(state);
            require!(host, accounted_for, "holds {player} with no source");
        }
    }
    Ok(())
}

fn check_gamepad(view: &WorldView, host: HostId, device: DeviceId) -> CheckResult {
    let process = view.process(host);
    let id = view.id(device);
    let real = &view.real[device.0];
    let remote = process.remotes.get(&device).ok_or_else(|| (host, format!("lacks {id}")))?;
    require!(host, remote.state == *real, "has the wrong state for {id}");
    let shown = match remote.placement {
        // A PadForge model never frees a player, so after device churn there may be none left.
        _ if !view.is_padlink(host) => {
            process.pads.values().any(|pad| pad == real)
                || process.pads.len() == usize::from(Player::COUNT)
        }
        Placement::Seated(player) => process.pads.get(&player) == Some(real),
        Placement::Waiting => Player::all().all(|player| view.source(host, player).is_some()),
        _ => false,
    };
    require!(host, shown, "does not show {id} to the game ({:?})", remote.placement);
    Ok(())
}
