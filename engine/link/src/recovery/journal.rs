//! The owner's side of recovery: the recent history from which each frame's trailer is written.

use std::collections::VecDeque;

use super::digital::{DigitalState, Transition};
use super::motion::RotationIntegrator;
use super::trailer::Trailer;
use crate::limits::{BACKLOG, MAX_TRANSITIONS};
use crate::wire::input::InputState;

/// What the owner remembers of one device's recent past.
#[derive(Debug)]
pub(crate) struct Journal {
    /// Each with the timestamp of the frame that first showed it, newest first.
    transitions: VecDeque<(u64, Transition)>,
    rotation: RotationIntegrator,
    /// The trailer's epoch and running totals, without its transitions.
    totals: Trailer<'static>,
}

impl Journal {
    pub(crate) fn new(epoch: u8) -> Self {
        let mut totals = Trailer::default();
        totals.epoch = epoch;
        Self {
            transitions: VecDeque::with_capacity(MAX_TRANSITIONS),
            rotation: RotationIntegrator::default(),
            totals,
        }
    }

    /// Records that the frame with this timestamp goes from `old` to `new`. Returns whether a
    /// button or a hat changed.
    pub(crate) fn record(&mut self, timestamp_us: u64, old: &InputState, new: &InputState) -> bool {
        for (total, counts) in self.totals.travel.iter_mut().zip(new.mouse_travel()) {
            *total = total.wrapping_add(counts);
        }
        self.totals.turn = self.rotation.record(new);

        let old = DigitalState::of(old);
        let new = DigitalState::of(new);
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

    /// Whether a frame sent now would still carry a transition.
    pub(crate) fn has_recent_transition(&self, timestamp_us: u64) -> bool {
        self.recent(timestamp_us, 0).next().is_some()
    }

    /// Ends a frame with its trailer, for a peer that has had the device since `since_us`.
    pub(crate) fn append_trailer(&self, timestamp_us: u64, since_us: u64, frame: &mut Vec<u8>) {
        self.totals.append(self.recent(timestamp_us, since_us), frame);
    }

    /// The transitions after `since_us` that are young enough to send, each with its age.
    fn recent(&self, timestamp_us: u64, since_us: u64) -> impl Iterator<Item = (u32, Transition)> {
        self.transitions.iter().map_while(move |&(at_us, transition)| {
            let age_us = u32::try_from(timestamp_us.saturating_sub(at_us)).ok()?;
            let is_recent = u128::from(age_us) <= BACKLOG.as_micros();
            (at_us > since_us && is_recent).then_some((age_us, transition))
        })
    }
}
