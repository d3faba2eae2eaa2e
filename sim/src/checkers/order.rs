//! P3: the states that a consumer shows are an ordered subsequence of the real device's states,
//! apart from releases to the device's rest.
//!
//! Switches, each trigger and the other axes are followed apart, because a consumer may show a press
//! or a pull that it has recovered together with a newer position of the sticks.

use std::collections::{BTreeMap, BTreeSet};

use padlink_link::wire::input::{InputState, axis};

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::DeviceId;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent};

#[derive(Default)]
pub(super) struct Order {
    /// Every state that each real device has had.
    played: BTreeMap<DeviceId, Vec<InputState>>,
    /// For each of [`PARTS`], the earliest index in `played` that matches what was last shown.
    cursors: BTreeMap<(HostId, DeviceId, Output), [usize; PARTS.len()]>,
    /// The hosts at which a device has come or gone since their driver last stalled.
    reseated: BTreeSet<HostId>,
}

/// Where a consumer shows a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Output {
    Event,
    VirtualPad,
}

type Comparison = fn(&InputState, &InputState) -> bool;

pub(super) const PARTS: [(&str, Comparison); 4] = [
    ("buttons", |one, other| (one.buttons, one.povs) == (other.buttons, other.povs)),
    ("axes", |one, other| without_triggers(one) == without_triggers(other)),
    ("left trigger", |one, other| one.axes[axis::LEFT_TRIGGER] == other.axes[axis::LEFT_TRIGGER]),
    ("right trigger", |one, other| {
        one.axes[axis::RIGHT_TRIGGER] == other.axes[axis::RIGHT_TRIGGER]
    }),
];

fn without_triggers(state: &InputState) -> impl PartialEq {
    let mut axes = state.all_axes();
    [axes[axis::LEFT_TRIGGER], axes[axis::RIGHT_TRIGGER]] = [0; 2];
    axes
}

impl Checker for Order {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::InputSet { id, state } if let Some(device) = view.device(id) => {
                self.played.entry(device).or_default().push((**state).clone());
                Ok(())
            }
            TraceEvent::Input { peer, id, state } if !view.is_at_rest(id, state) => {
                let device = view.device(id).filter(|&it| view.owner(it) == view.peer(peer));
                let device = device.ok_or_else(|| (host, format!("invented input on {id}")))?;
                self.follow(view, (host, device, Output::Event), state)
            }
            TraceEvent::PadUpdated(player, state) => {
                let is_late = view.process(host).is_driver_stalled;
                match Vec::from_iter(view.sources(host, *player))[..] {
                    // What waited for a driver may come from a source that has left since.
                    _ if is_late && self.reseated.contains(&host) => Ok(()),
                    [] => {
                        let may_move = view.is_any_rest(state) || view.has_failed_device(host);
                        require!(host, may_move, "moved {player} with no source");
                        Ok(())
                    }
                    [device] => self.follow(view, (host, device, Output::VirtualPad), state),
                    // A sum is judged by `players`.
                    _ => Ok(()),
                }
            }
            TraceEvent::Fault(FaultEvent::DriverStalled(true)) => {
                self.reseated.remove(&host);
                Ok(())
            }
            TraceEvent::Placed { .. } | TraceEvent::DeviceRemoved { .. } => {
                self.reseated.insert(host);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Order {
    /// Moves the cursors up to `shown`, which must be at or after them.
    fn follow(
        &mut self,
        view: &WorldView,
        key: (HostId, DeviceId, Output),
        shown: &InputState,
    ) -> CheckResult {
        let (host, device, output) = key;
        let played = self.played.entry(device).or_default();
        for (cursor, (part, equal)) in self.cursors.entry(key).or_default().iter_mut().zip(PARTS) {
            if equal(shown, &view.rests[device.0]) {
                continue;
            }
            let ahead = played[*cursor..].iter().position(|state| equal(state, shown));
            let how = || {
                if played.iter().any(|state| equal(state, shown)) { "stale" } else { "invented" }
            };
            let id = view.id(device);
            view.count(host, Obligation::StateInOrder);
            require!(host, ahead.is_some(), "showed {} {part} for {id} ({output:?})", how());
            *cursor += ahead.unwrap_or_default();
        }
        Ok(())
    }
}
