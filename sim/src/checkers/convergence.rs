//! P3, once faults stop: every pair is linked, every game sees the real pads, and no motor runs.

use padlink_link::Placement;
use padlink_link::ports::Player;

use super::{Scene, Verdict, require};
use crate::host::HostId;
use crate::plan::DeviceId;

pub(super) fn check(scene: &Scene) -> Verdict {
    for (host, peer) in scene.plan.pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        let linked = scene.process(host).linked.contains(&peer);
        require!(host, linked, "is not linked to {}", scene.name(peer));
        for (device, it) in (0..).map(DeviceId).zip(&scene.plan.devices) {
            if it.owner == peer && it.gamepad && scene.plan.nodes[host.0].consumes {
                check_gamepad(scene, host, device)?;
            }
        }
    }
    for (host, process) in scene.awake() {
        // PadForge sends a stop once, so a lost one is beyond repair.
        let still = process.rumbling.values().all(|&consumer| !scene.is_padlink(consumer));
        require!(host, still, "has a motor running that no game wants");
        for (&player, state) in &process.pads {
            let accounted_for = scene.source(host, player).is_some() || scene.is_any_rest(state);
            require!(host, accounted_for, "holds {player} with no source");
        }
    }
    Ok(())
}

fn check_gamepad(scene: &Scene, host: HostId, device: DeviceId) -> Verdict {
    let (process, id, real) = (scene.process(host), scene.id(device), &scene.real[device.0]);
    let remote = process.remotes.get(&device).ok_or_else(|| (host, format!("lacks {id}")))?;
    require!(host, remote.state == *real, "is out of step with {id}");
    let shown = match remote.placement {
        // A model never frees a player, so once visitors have had them all, a pad waits for good.
        _ if !scene.is_padlink(host) => {
            process.pads.values().any(|pad| pad == real)
                || process.pads.len() == usize::from(Player::COUNT)
        }
        Placement::Seated(player) => process.pads.get(&player) == Some(real),
        Placement::Waiting => Player::all().all(|player| scene.source(host, player).is_some()),
        _ => false,
    };
    require!(host, shown, "does not show {id} to the game ({:?})", remote.placement);
    Ok(())
}
