//! When one consumer is sent one device's frames, and what is in them.
//!
//! A relay limits its clients' rates. So through one, only presses and releases go at once.

use std::time::Duration;

use padlink_core::Instant;

use crate::capabilities::Feature;
use crate::devices::{Spreader, is_at_rest};
use crate::limits::{
    INPUT_REPEAT_FIRST, INPUT_REPEAT_HELD, INPUT_REPEAT_IN_PLAY, INPUT_REPEAT_REST, LONGEST_PAUSE,
    PRESS_REPEAT, PRESS_REPEAT_FIRST,
};
use crate::outbox::Outbox;
use crate::pacing::{Repeater, earliest};
use crate::recovery::{Journal, TrailerReader};
use crate::session::{Message, MessageKind};
use crate::trust::Fingerprint;
use crate::wire::input::InputState;

pub(super) struct Subscriber {
    peer: Fingerprint,
    slot: u8,
    format: Format,
    repeater: Repeater,
    /// The least time between frames that carry no press or release, on its present path.
    gap: Duration,
    last_sent: Instant,
    /// A frame was held back for that gap.
    is_owed_a_frame: bool,
    /// Until then, frames keep coming often even if the device is at rest.
    playing_until: Instant,
}

enum Format {
    /// Whole states and no more.
    Plain,
    /// The same, with a mouse's movement as a rate.
    MouseRates(Spreader),
    WithTrailer(TrailerReader),
}

/// A device at one moment, and a buffer in which to make its frames.
pub(super) struct Snapshot<'a> {
    pub(super) state: &'a InputState,
    pub(super) timestamp_us: u64,
    pub(super) journal: &'a Journal,
    pub(super) buffer: &'a mut Vec<u8>,
}

impl Subscriber {
    /// It has had the device since `since_us`, unless it carries on from an `earlier` link or slot.
    pub(super) fn new(
        outbox: &Outbox,
        (peer, slot): (Fingerprint, u8),
        is_mouse: bool,
        since_us: u64,
        earlier: Option<&Self>,
    ) -> Self {
        let earlier_reader = earlier.and_then(Self::trailer_reader);
        let format = if outbox.supports(peer, Feature::InputRecovery) {
            let may_decline = outbox.supports(peer, Feature::MotionChoice);
            Format::WithTrailer(TrailerReader {
                since_us: earlier_reader.map_or(since_us, |earlier| earlier.since_us),
                reads_trigger_marks: outbox.supports(peer, Feature::TriggerMarks),
                takes_motion: !may_decline || earlier.is_none_or(Self::takes_motion),
            })
        } else if is_mouse {
            Format::MouseRates(Spreader::default())
        } else {
            Format::Plain
        };
        Self {
            peer,
            slot,
            format,
            repeater: Repeater::STOPPED,
            gap: Duration::ZERO,
            last_sent: Instant::default(),
            is_owed_a_frame: false,
            playing_until: earlier.map_or(Instant::default(), |earlier| earlier.playing_until),
        }
    }

    pub(super) fn takes_motion(&self) -> bool {
        self.trailer_reader().is_none_or(|reader| reader.takes_motion)
    }

    pub(super) fn set_takes_motion(&mut self, takes_motion: bool) {
        if let Format::WithTrailer(reader) = &mut self.format {
            reader.takes_motion = takes_motion;
        }
    }

    pub(super) fn note_play(&mut self, now: Instant) {
        self.playing_until = now + LONGEST_PAUSE;
    }

    pub(super) fn is_playing(&self, now: Instant) -> bool {
        now < self.playing_until
    }

    /// Sends the present state, and starts to repeat it.
    pub(super) fn start(&mut self, outbox: &mut Outbox, snapshot: &mut Snapshot) {
        self.send(outbox, snapshot);
        self.repeater = Repeater::start(outbox.now(), INPUT_REPEAT_FIRST);
    }

    /// Sends a new state: at once if it has a press or a release, and otherwise in its turn.
    pub(super) fn send_change(
        &mut self,
        outbox: &mut Outbox,
        snapshot: &mut Snapshot,
        is_press: bool,
    ) {
        if let Format::MouseRates(spreader) = &mut self.format {
            spreader.add(snapshot.state);
        }
        self.is_owed_a_frame = true;
        if is_press || outbox.now() >= self.next_frame_at() {
            self.send(outbox, snapshot);
        }
        let first_gap = if is_press { PRESS_REPEAT_FIRST } else { INPUT_REPEAT_FIRST };
        self.repeater = Repeater::start(outbox.now(), first_gap);
    }

    /// Sends a repeat, or a frame that was held back, if one is due. Unless the device
    /// `rests_at_neutral`, as a wheel with its pedals does not, neutral is no reason to slow down.
    pub(super) fn tick(
        &mut self,
        outbox: &mut Outbox,
        snapshot: &mut Snapshot,
        rests_at_neutral: bool,
    ) {
        let now = outbox.now();
        if now >= self.repeater.due() {
            let longest_gap = if snapshot.journal.has_recent_transition(snapshot.timestamp_us) {
                PRESS_REPEAT
            } else if self.is_playing(now) {
                INPUT_REPEAT_IN_PLAY
            } else if rests_at_neutral && self.sees_rest(snapshot.state) {
                INPUT_REPEAT_REST
            } else {
                INPUT_REPEAT_HELD
            };
            self.is_owed_a_frame |= self.repeater.fire(now, longest_gap);
        }
        if now >= self.next_frame_at() {
            self.send(outbox, snapshot);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.repeater.due().min(self.next_frame_at())
    }

    fn next_frame_at(&self) -> Instant {
        let owed_at = self.is_owed_a_frame.then(|| self.last_sent + self.gap);
        // A rate holds until the next frame, so a late one would move the pointer too far.
        let rate_ends_at = match &self.format {
            Format::MouseRates(spreader) => Some(spreader.deadline()),
            _ => None,
        };
        earliest(owed_at.into_iter().chain(rate_ends_at))
    }

    fn sees_rest(&self, state: &InputState) -> bool {
        if self.takes_motion() { is_at_rest(state) } else { is_at_rest(&state.without_motion()) }
    }

    fn trailer_reader(&self) -> Option<TrailerReader> {
        match self.format {
            Format::WithTrailer(reader) => Some(reader),
            _ => None,
        }
    }

    fn send(&mut self, outbox: &mut Outbox, snapshot: &mut Snapshot) {
        let &mut Snapshot { state, timestamp_us, journal, ref mut buffer } = snapshot;
        buffer.clear();
        match &mut self.format {
            Format::Plain => state.encode(buffer),
            Format::MouseRates(spreader) => {
                spreader.update(outbox.now(), self.gap);
                spreader.frame(state).encode(buffer);
            }
            Format::WithTrailer(reader) => {
                if reader.takes_motion {
                    state.encode(buffer);
                } else {
                    state.without_motion().encode(buffer);
                }
                journal.append_trailer(timestamp_us, *reader, buffer);
            }
        }
        let frame =
            Message { kind: MessageKind::INPUT, slot: self.slot, timestamp_us, payload: buffer };
        self.gap = outbox.send_input(self.peer, &frame);
        self.last_sent = outbox.now();
        self.is_owed_a_frame = false;
    }
}
