//! P3, for what adds up or is played once: no mouse travels further than it was moved, no sound is
//! played twice or altered, and no colour is made up.

use std::collections::{BTreeMap, BTreeSet};

use padlink_link::wire::output::Effect;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::{DeviceId, GAME_GREEN_AND_BLUE};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

/// Where a DualSense's output report has the lightbar's red, green and blue.
const LIGHTBAR_AT: usize = 44;

#[derive(Default)]
pub(super) struct Amounts {
    moved_counts: BTreeMap<DeviceId, i64>,
    shown_counts: BTreeMap<(HostId, DeviceId), i64>,
    /// Each with its device's id.
    unplayed_sounds: Vec<(String, Vec<u8>)>,
    colours: BTreeSet<[u8; 3]>,
}

impl Checker for Amounts {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::InputSet { id, state } if let Some(device) = view.device(id) => {
                *self.moved_counts.entry(device).or_default() += i64::from(state.mouse_raw[0]);
            }
            TraceEvent::PeripheralUpdated(id, state)
                if let Some(device) = view.device(id)
                    && state.mouse_raw != [0, 0] =>
            {
                let shown = self.shown_counts.entry((host, device)).or_default();
                *shown += state.mouse_raw.iter().map(|it| i64::from(it.abs())).sum::<i64>();
                let moved = self.moved_counts.get(&device).copied().unwrap_or_default();
                view.count(host, Obligation::MouseMove);
                require!(host, *shown <= moved, "moved {id} by {shown} counts, and not {moved}");
            }
            TraceEvent::User(UserAction::PlayedSound(id, pcm)) => {
                self.unplayed_sounds.push((id.clone(), pcm.clone()));
            }
            TraceEvent::Audio { id, pcm } => {
                let sent = self.unplayed_sounds.iter().position(|it| (&it.0, &it.1) == (id, pcm));
                let Some(index) = sent else {
                    return Err((host, format!("played a sound on {id} again, or made it up")));
                };
                self.unplayed_sounds.remove(index);
                view.count(host, Obligation::Sound);
            }
            TraceEvent::User(UserAction::Lit(colour)) => _ = self.colours.insert(*colour),
            TraceEvent::Actuated { id, effect }
                if let Effect::SonyEffect(report) = &**effect
                    && let Some(colour) =
                        report.get(LIGHTBAR_AT..).and_then(<[_]>::first_chunk)
                    && colour[1..] == GAME_GREEN_AND_BLUE =>
            {
                view.count(host, Obligation::Colour);
                require!(host, self.colours.contains(colour), "lit {id} in {colour:?}");
            }
            _ => {}
        }
        Ok(())
    }
}
