//! P3: what a consumer shows is an ordered subsequence of what the owner's hands did, plus
//! releases to the device's rest.
//!
//! Switches and axes are followed apart, because a consumer may show a press that it has recovered
//! together with a newer position of the sticks.

use std::collections::BTreeMap;

use padlink_link::wire::input::InputState;

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::plan::DeviceId;
use crate::trace::Happening;

#[derive(Default)]
pub(super) struct Order {
    played: BTreeMap<DeviceId, Vec<InputState>>,
    /// The earliest place in `played` that each part of what was last shown can have come from.
    cursors: BTreeMap<(HostId, DeviceId, Outlet), [usize; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outlet {
    Event,
    VirtualPad,
}

type Alike = fn(&InputState, &InputState) -> bool;

const PARTS: [(&str, Alike); 2] = [
    ("buttons", |one, other| (one.buttons, one.povs) == (other.buttons, other.povs)),
    ("axes", |one, other| (one.axes, one.sliders) == (other.axes, other.sliders)),
];

impl Checker for Order {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Played { id, state } if let Some(device) = scene.device(id) => {
                self.played.entry(device).or_default().push((**state).clone());
                Ok(())
            }
            Happening::Input { peer, id, state } if !scene.is_at_rest(id, state) => {
                let device = scene.device(id).filter(|&it| scene.owner(it) == scene.peer(peer));
                let device = device.ok_or_else(|| (host, format!("invented input on {id}")))?;
                self.follow(scene, (host, device, Outlet::Event), state)
            }
            Happening::PadShowed(player, state) => {
                let Some(device) = scene.source(host, *player) else {
                    require!(host, scene.is_any_rest(state), "moved {player} with no source");
                    return Ok(());
                };
                self.follow(scene, (host, device, Outlet::VirtualPad), state)
            }
            _ => Ok(()),
        }
    }
}

impl Order {
    fn follow(
        &mut self,
        scene: &Scene,
        key: (HostId, DeviceId, Outlet),
        shown: &InputState,
    ) -> Verdict {
        let (host, device, outlet) = key;
        let played = self.played.entry(device).or_default();
        for (cursor, (part, alike)) in self.cursors.entry(key).or_default().iter_mut().zip(PARTS) {
            if alike(shown, &scene.rests[device.0]) {
                continue;
            }
            let ahead = played[*cursor..].iter().position(|state| alike(state, shown));
            let how =
                || if played.iter().any(|it| alike(it, shown)) { "stale" } else { "invented" };
            let id = scene.id(device);
            require!(host, ahead.is_some(), "showed {} {part} for {id} ({outlet:?})", how());
            *cursor += ahead.unwrap_or_default();
        }
        Ok(())
    }
}
