//! P3, once faults stop: every pair is linked, and every game sees the real pads.

use padlink_link::Placement;
use padlink_link::ports::Player;

use super::{CheckResult, Obligation, WorldView, require};
use crate::plan::DeviceId;
use crate::topology::HostId;

pub(super) fn check(view: &WorldView, pairs: &[(HostId, HostId)]) -> CheckResult {
    for (host, peer) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        let linked = view.process(host).linked.contains(&peer);
        require!(host, linked, "is not linked to {}", view.name(peer));
        for (device, planned) in (0..).map(DeviceId).zip(&view.plan.devices) {
            if planned.owner != peer || !view.plan.nodes[host.0].consumes {
                continue;
            }
            if planned.gamepad {
                check_gamepad(view, host, device)?;
            } else if let Some(keyboard) = view.process(host).remotes.get(&device) {
                let is_right = keyboard.state == view.real[device.0];
                require!(host, is_right, "has the wrong state for {}", planned.id);
            } else {
                // It is kept out.
                continue;
            }
            view.tally(Obligation::DeviceConverged);
        }
    }
    for (host, process) in view.awake() {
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
