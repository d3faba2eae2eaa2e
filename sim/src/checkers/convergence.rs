//! P3, once faults stop: every pair is linked, and every game sees the real pads.
//! A run ends by holding every control and then letting go, so this is half of P10 too.

use padlink_link::Placement;
use padlink_link::ports::Player;
use padlink_link::wire::input::InputState;

use super::{CheckResult, Obligation, WorldView, require};
use crate::plan::{DeviceId, DeviceKind};
use crate::topology::HostId;

pub(super) fn check(view: &WorldView, pairs: &[(HostId, HostId)]) -> CheckResult {
    for (host, peer) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        let linked = view.process(host).linked.contains(&peer);
        require!(host, linked, "is not linked to {}", view.name(peer));
        for (device, planned) in (0..).map(DeviceId).zip(&view.plan.devices) {
            if planned.owner != peer || !view.plan.nodes[host.0].consumes {
                continue;
            }
            if planned.kind.takes_player() {
                check_gamepad(view, host, device)?;
            } else if let Some(keyboard) = view.process(host).remotes.get(&device) {
                let real = &view.real[device.0];
                // A PadForge is sent a mouse's speed in its axes.
                let is_right = match planned.kind {
                    DeviceKind::Mouse if !view.is_padlink(host) => {
                        keyboard.state.buttons == real.buttons
                    }
                    _ => keyboard.state == *real,
                };
                require!(host, is_right, "has the wrong state for {}", planned.id);
                let works = keyboard.placement == Placement::Desktop
                    && view.process(host).peripherals.contains(&device);
                let id = &planned.id;
                require!(host, works || !view.is_padlink(host), "has no virtual device for {id}");
            } else {
                // It is kept out.
                continue;
            }
            view.tally(Obligation::DeviceConverged);
            if view.real[device.0] == planned.with_every_control_held() {
                view.tally(Obligation::EveryControl);
            }
        }
    }
    for (host, process) in view.awake() {
        for (&player, state) in &process.pads {
            let accounted_for = view.sources(host, player).count() > 0 || view.is_any_rest(state);
            require!(host, accounted_for, "holds {player} with no source");
        }
    }
    Ok(())
}

fn check_gamepad(view: &WorldView, host: HostId, device: DeviceId) -> CheckResult {
    let process = view.process(host);
    let id = view.id(device);
    let real = &expected_state(view, host, device);
    if *real != view.real[device.0] {
        view.tally(Obligation::MotionDeclined);
    }
    let remote = process.remotes.get(&device).ok_or_else(|| (host, format!("lacks {id}")))?;
    require!(host, remote.state == *real, "has the wrong state for {id}");
    let shown = match remote.placement {
        // A PadForge model never frees a player, so after device churn there may be none left.
        _ if !view.is_padlink(host) => {
            process.pads.values().any(|pad| pad == real)
                || process.pads.len() == usize::from(Player::COUNT)
        }
        Placement::Seated(player) => {
            let states = view.sources(host, player).map(|it| expected_state(view, host, it));
            process.pads.get(&player).is_some_and(|pad| is_sum(pad, &Vec::from_iter(states)))
        }
        Placement::Waiting => Player::all().all(|player| view.sources(host, player).count() > 0),
        _ => false,
    };
    require!(host, shown, "does not show {id} to the game ({:?})", remote.placement);
    Ok(())
}

/// The real device's state, without any motion that `host` has declined.
fn expected_state(view: &WorldView, host: HostId, device: DeviceId) -> InputState {
    let real = &view.real[device.0];
    let can_decline = view.is_padlink(host) && view.is_padlink(view.owner(device));
    if can_decline && view.plan.nodes[host.0].xbox_pads {
        real.without_motion()
    } else {
        real.clone()
    }
}

/// Whether each of a pad's axes is the largest deflection of its sources'. One source must be shown
/// exactly. The buttons of several are judged by `players`.
fn is_sum(pad: &InputState, sources: &[InputState]) -> bool {
    if let [only] = sources {
        return pad == only;
    }
    let rests = InputState::default().axes;
    (0..rests.len()).all(|axis| {
        let deflection = |state: &InputState| state.axes[axis].abs_diff(rests[axis]);
        sources.iter().map(deflection).max() == Some(deflection(pad))
    })
}
