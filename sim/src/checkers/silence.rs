//! P4, for input: a silent device goes to its own rest within 500 ms, and offline at 3 s. Only
//! the drift of a padlink's resting stick may stay until then. The rest must be the device's own,
//! because a gamepad's neutral state would hold a wheel's pedals down.

use std::collections::BTreeSet;
use std::time::Duration;

use padlink_link::Placement;
use padlink_link::testing::MessageKind;
use padlink_link::wire::input::{InputState, axis};

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::DeviceId;
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

const NEUTRAL_WITHIN: Duration = millis(500);
/// Three seconds on the slowest clock that a plan has.
const OFFLINE_WITHIN: Duration = millis(3065);
/// 6% of a stick's travel from its centre.
const DRIFT: u16 = 2048;

#[derive(Default)]
pub(super) struct Silence {
    /// The devices that have sent input since they were placed. Only those must go offline.
    has_sent_input: BTreeSet<(HostId, DeviceId)>,
}

impl Checker for Silence {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::Input { id, state, .. } if !view.is_at_rest(id, state) => {
                self.has_sent_input.extend(view.device(id).map(|device| (host, device)));
            }
            TraceEvent::Input { id, .. }
                if let Some(device) = view.device(id)
                    && view.input_silence(host, device) > NEUTRAL_WITHIN / 2 =>
            {
                view.count(host, Obligation::SilenceTimed);
            }
            // A PadForge may have kept the keys of another connection than the one that we kept.
            &TraceEvent::Arrived { from, kind: MessageKind::INPUT, slot, sent }
                if view.is_padlink(from) =>
            {
                let devices = view.streams.between(host, from).map(|(device, _)| device);
                let read = devices.filter(|&device| view.must_read(host, device, slot, sent));
                self.has_sent_input.extend(read.map(|device| (host, device)));
            }
            TraceEvent::Placed { id, placement, .. } if let Some(device) = view.device(id) => {
                let was_timed = self.has_sent_input.remove(&(host, device));
                let is_silent = view.input_silence(host, device) > NEUTRAL_WITHIN;
                if was_timed && is_silent && *placement == Placement::Offline {
                    view.count(host, Obligation::OfflineTimed);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake() {
            for (&device, remote) in &process.remotes {
                let silence = view.input_silence(host, device);
                if silence <= NEUTRAL_WITHIN {
                    continue;
                }
                let id = view.id(device);
                // Another source may be moving the pad, or a stalled driver holding it.
                let is_alone = |&player: &_| view.sources(host, player).count() == 1;
                let player = remote.placement.player().filter(is_alone);
                let player = player.filter(|_| !process.is_driver_stalled);
                let pad = player.and_then(|player| process.pads.get(&player));
                let may_drift = silence <= OFFLINE_WITHIN && view.is_padlink(view.owner(device));
                let rest = &view.rests[device.0];
                let harmless =
                    |state: &InputState| state == rest || (may_drift && only_drifts(state, rest));
                let released = harmless(&remote.state) && pad.is_none_or(harmless);
                require!(host, released, "still holds {id} after {silence:?} of silence");
                let late =
                    silence > OFFLINE_WITHIN && self.has_sent_input.contains(&(host, device));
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
