//! The owner's side of recovery: the recent history from which each frame's trailer is written.

use std::collections::VecDeque;

use super::digital::{DigitalState, Transition};
use super::motion::RotationIntegrator;
use super::trailer::Trailer;
use super::triggers::{TriggerJournal, TriggerMark};
use crate::limits::{BACKLOG, MAX_TRANSITIONS};
use crate::wire::input::InputState;

/// What the owner remembers of one device's recent past.
#[derive(Debug)]
pub(crate) struct Journal {
    /// Each with the timestamp of the frame that first showed it, newest first.
    transitions: VecDeque<(u64, Transition)>,
    /// Only a gamepad has one.
    triggers: Option<TriggerJournal>,
    rotation: RotationIntegrator,
    /// The trailer's epoch and running totals, without its transitions.
    totals: Trailer<'static>,
}

/// What one consumer's trailers hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrailerReader {
    /// When it got the device. What came before is not its to see.
    pub(crate) since_us: u64,
    pub(crate) reads_trigger_marks: bool,
    pub(crate) takes_motion: bool,
}

impl Journal {
    pub(crate) fn new(epoch: u8, has_triggers: bool) -> Self {
        let mut totals = Trailer::default();
        totals.epoch = epoch;
        Self {
            transitions: VecDeque::with_capacity(MAX_TRANSITIONS),
            triggers: has_triggers.then(TriggerJournal::new),
            rotation: RotationIntegrator::default(),
            totals,
        }
    }

    /// Records that the frame with this timestamp goes from `old` to `new`. Returns whether a
    /// button, a hat or a trigger was pressed or released.
    pub(crate) fn record(&mut self, timestamp_us: u64, old: &InputState, new: &InputState) -> bool {
        for (total, counts) in self.totals.travel.iter_mut().zip(new.mouse_travel()) {
            *total = total.wrapping_add(counts);
        }
        self.totals.turn = self.rotation.record(new);

        let has_switched =
            self.record_transitions(timestamp_us, DigitalState::of(old), DigitalState::of(new));
        let Some(triggers) = &mut self.triggers else { return has_switched };
        let last_press_us = self.transitions.front().map_or(0, |&(at_us, _)| at_us);
        triggers.record(timestamp_us, last_press_us, new) || has_switched
    }

    fn record_transitions(
        &mut self,
        timestamp_us: u64,
        old: DigitalState,
        new: DigitalState,
    ) -> bool {
        if old == new {
            return false;
        }
        let mut evicted_us = None;
        old.transitions_to(&new, |transition| {
            if self.transitions.len() == MAX_TRANSITIONS {
                evicted_us = self.transitions.pop_back().map(|(at_us, _)| at_us);
            }
            self.transitions.push_front((timestamp_us, transition));
        });
        // The transitions of one frame are evicted together. Undoing only some of them would give
        // a state that the device never had.
        while self.transitions.pop_back_if(|(at_us, _)| Some(*at_us) == evicted_us).is_some() {}
        true
    }

    /// Whether a frame sent now would still carry a transition or a trigger mark.
    pub(crate) fn has_recent_transition(&self, timestamp_us: u64) -> bool {
        recent(&self.transitions, timestamp_us, 0).next().is_some()
            || self.recent_marks(timestamp_us, 0).next().is_some()
    }

    /// Ends the frame with this timestamp with its trailer.
    pub(crate) fn append_trailer(
        &self,
        timestamp_us: u64,
        reader: TrailerReader,
        frame: &mut Vec<u8>,
    ) {
        let mut trailer = self.totals.clone();
        trailer.is_motion_withheld = !reader.takes_motion;
        trailer.turn.take_if(|_| !reader.takes_motion);
        let transitions = recent(&self.transitions, timestamp_us, reader.since_us);
        let marks = self.recent_marks(timestamp_us, reader.since_us);
        trailer.append(transitions, marks.take_while(|_| reader.reads_trigger_marks), frame);
    }

    fn recent_marks(
        &self,
        timestamp_us: u64,
        since_us: u64,
    ) -> impl Iterator<Item = (u32, TriggerMark)> {
        self.triggers.iter().flat_map(move |it| recent(it.marks(), timestamp_us, since_us))
    }
}

/// The entries after `since_us` that are young enough to send, each with its age.
fn recent<T: Copy>(
    entries: &VecDeque<(u64, T)>,
    timestamp_us: u64,
    since_us: u64,
) -> impl Iterator<Item = (u32, T)> {
    entries.iter().map_while(move |&(at_us, entry)| {
        let age_us = u32::try_from(timestamp_us.saturating_sub(at_us)).ok()?;
        let is_recent = u128::from(age_us) <= BACKLOG.as_micros();
        (at_us > since_us && is_recent).then_some((age_us, entry))
    })
}
