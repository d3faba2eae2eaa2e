use std::collections::VecDeque;

use super::motion::Rotation;
use super::switches::{Flip, Switches};
use super::trailer::Trailer;
use crate::limits::{BACKLOG, MAX_TRANSITIONS};
use crate::wire::input::InputState;

/// What the owner remembers of one device's recent past.
#[derive(Debug)]
pub(crate) struct Journal {
    /// Each with the timestamp of the frame that first showed it, newest first.
    transitions: VecDeque<(u64, Flip)>,
    rotation: Rotation,
    totals: Trailer<'static>,
}

impl Journal {
    pub(crate) fn new(epoch: u8) -> Self {
        let mut totals = Trailer::default();
        totals.epoch = epoch;
        Self {
            transitions: VecDeque::with_capacity(MAX_TRANSITIONS),
            rotation: Rotation::default(),
            totals,
        }
    }

    /// Notes that the frame with this timestamp goes from `old` to `new`. Says whether a button or
    /// a hat changed.
    pub(crate) fn record(&mut self, timestamp_us: u64, old: &InputState, new: &InputState) -> bool {
        for (total, counts) in self.totals.travel.iter_mut().zip(new.mouse_travel()) {
            *total = total.wrapping_add(counts);
        }
        self.totals.turn = self.rotation.record(new);

        let (old, new) = (Switches::of(old), Switches::of(new));
        if old == new {
            return false;
        }
        // Flips of one frame go together, since undoing only some would invent a state.
        let mut forgotten_us = None;
        old.flips_to(&new, |flip| {
            if self.transitions.len() == MAX_TRANSITIONS {
                forgotten_us = self.transitions.pop_back().map(|(at_us, _)| at_us);
            }
            self.transitions.push_front((timestamp_us, flip));
        });
        while self.transitions.pop_back_if(|(at_us, _)| Some(*at_us) == forgotten_us).is_some() {}
        true
    }

    /// Whether a frame sent now would still carry a transition.
    pub(crate) fn has_news(&self, timestamp_us: u64) -> bool {
        self.recent(timestamp_us, 0).next().is_some()
    }

    /// Ends a frame with its trailer, for a peer that has had the device since `since_us`.
    pub(crate) fn append_trailer(&self, timestamp_us: u64, since_us: u64, frame: &mut Vec<u8>) {
        self.totals.append(self.recent(timestamp_us, since_us), frame);
    }

    fn recent(&self, timestamp_us: u64, since_us: u64) -> impl Iterator<Item = (u32, Flip)> {
        self.transitions.iter().map_while(move |&(at_us, flip)| {
            let age_us = u32::try_from(timestamp_us.saturating_sub(at_us)).ok()?;
            (at_us > since_us && u128::from(age_us) <= BACKLOG.as_micros())
                .then_some((age_us, flip))
        })
    }
}
