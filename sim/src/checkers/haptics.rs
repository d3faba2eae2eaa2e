//! A game's haptics are played as the game made them: in order, once, and with nothing but silence
//! in place of what was lost.

use std::collections::BTreeMap;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

type Frame = [u8; 8];

#[derive(Default)]
pub(super) struct Haptics {
    /// Each frame that a game has played, with the number of its sound and its place in that.
    frames: BTreeMap<Frame, (usize, usize)>,
    sound_count: usize,
    /// The place of the last frame played, by owner, device id and sound.
    played: BTreeMap<(HostId, String, usize), usize>,
}

impl Checker for Haptics {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::User(UserAction::PlayedHaptics(pcm)) => {
                for (place, &frame) in pcm.as_chunks().0.iter().enumerate() {
                    self.frames.insert(frame, (self.sound_count, place));
                }
                self.sound_count += 1;
            }
            TraceEvent::Haptics { id, pcm } => {
                for frame in pcm.as_chunks().0.iter().filter(|&&frame| frame != Frame::default()) {
                    let Some(&(sound, place)) = self.frames.get(frame) else {
                        return Err((host, format!("played haptics on {id} that no game did")));
                    };
                    let last = self.played.insert((host, id.clone(), sound), place);
                    require!(host, last < Some(place), "played haptics on {id} late, or again");
                }
                view.count(host, Obligation::HapticsBlock);
            }
            // A device that has just been given to a consumer knows nothing of earlier blocks.
            TraceEvent::Consumers { id, .. } => {
                self.played.retain(|(owner, device, _), _| (*owner, device) != (host, id));
            }
            _ => {}
        }
        Ok(())
    }
}
