//! P4, for input: a silent device goes to its own rest within 500 ms, and offline at 3 s. Only
//! the drift of a padlink's resting stick may stay until then. For a wheel, a gamepad's neutral
//! is pedals held down.

use std::collections::BTreeSet;
use std::time::Duration;

use padlink_link::Placement;
use padlink_link::testing::Kind;
use padlink_link::wire::input::{InputState, axis};

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::plan::DeviceId;
use crate::time::millis;
use crate::trace::Happening;

const NEUTRAL_WITHIN: Duration = millis(500);
/// Three seconds on the slowest clock that a plan has.
const OFFLINE_WITHIN: Duration = millis(3065);
/// 6% of a stick's travel from its centre.
const DRIFT: u16 = 2048;

#[derive(Default)]
pub(super) struct Silence {
    /// A device that has not spoken since it was placed is not yet silent.
    has_spoken: BTreeSet<(HostId, DeviceId)>,
}

impl Checker for Silence {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Input { id, state, .. } if !scene.is_at_rest(id, state) => {
                self.has_spoken.extend(scene.device(id).map(|device| (host, device)));
            }
            Happening::Placed { id, .. } if let Some(device) = scene.device(id) => {
                self.has_spoken.remove(&(host, device));
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, scene: &Scene) -> Verdict {
        for (host, process) in scene.awake() {
            for (&device, remote) in &process.remotes {
                let silence = scene.silence(host, scene.owner(device), Kind::INPUT);
                if silence <= NEUTRAL_WITHIN {
                    continue;
                }
                let (id, player) = (scene.id(device), remote.placement.player());
                let pad = player.and_then(|player| process.pads.get(&player));
                let may_drift = silence <= OFFLINE_WITHIN && scene.is_padlink(scene.owner(device));
                let rest = &scene.rests[device.0];
                let harmless =
                    |state: &InputState| state == rest || (may_drift && only_drifts(state, rest));
                let released = harmless(&remote.state) && pad.is_none_or(harmless);
                require!(host, released, "still holds {id} after {silence:?} of silence");
                let late = silence > OFFLINE_WITHIN && self.has_spoken.contains(&(host, device));
                let offline = remote.placement == Placement::Offline;
                require!(host, offline || !late, "has {id} online after {silence:?} of silence");
            }
        }
        Ok(())
    }
}

fn only_drifts(state: &InputState, rest: &InputState) -> bool {
    let mut steadied = state.clone();
    for stick in [axis::LEFT_X, axis::LEFT_Y] {
        if rest.axes[stick] == axis::CENTER && state.axes[stick].abs_diff(axis::CENTER) <= DRIFT {
            steadied.axes[stick] = axis::CENTER;
        }
    }
    steadied == *rest
}
