//! Checks one device's input frames, and turns them into the changes of state to show.

use padlink_core::Instant;

use super::sensors::Motion;
use crate::recovery::{DelayEstimator, Recovery, Trailer};
use crate::refusal::Refusal;
use crate::session::{Message, Opened};
use crate::wire::input::InputState;

pub(super) struct FrameReader {
    unshown: Unshown,
    /// Frames up to this sequence predate the list that brought the device or took it offline.
    listed_at_sequence: Option<u32>,
    last_sequence: Option<u32>,
    last_timestamp_us: u64,
    /// When the device stopped being kept out, until its first frame tells the owner's time.
    allowed_at: Option<Instant>,
}

/// How far a device's frames have been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReadPosition {
    /// Up to this sequence of the present link, if any.
    Sequence(Option<u32>),
    /// Up to this time on a padlink's clock. Its sequences would not do: during a rekey, its frames
    /// come with those of two links.
    OwnerTime { seen_us: u64 },
}

/// The frames that have been taken and not yet shown.
enum Unshown {
    /// They are whole states and no more.
    Plain { latest: Option<InputState>, delay: DelayEstimator },
    /// They end in trailers, from which lost presses are recovered.
    Recovering(Recovery),
}

impl FrameReader {
    /// `list_sequence` is that of the list that brought the device, unless it was the handshake's.
    pub(super) fn new(has_trailers: bool, list_sequence: Option<u32>) -> Self {
        let unshown = if has_trailers {
            Unshown::Recovering(Recovery::default())
        } else {
            Unshown::Plain { latest: None, delay: DelayEstimator::default() }
        };
        Self {
            unshown,
            listed_at_sequence: list_sequence,
            last_sequence: None,
            last_timestamp_us: 0,
            allowed_at: None,
        }
    }

    /// Takes frames from a new link, whose sequences start over. So may a PadForge's timestamps.
    pub(super) fn handle_new_link(&mut self) {
        self.listed_at_sequence = None;
        self.last_sequence = None;
        if matches!(self.unshown, Unshown::Plain { .. }) {
            self.last_timestamp_us = 0;
        }
    }

    /// Refuses the frames that were sent before the list with this sequence.
    pub(super) fn ignore_frames_before(&mut self, list_sequence: Option<u32>) {
        self.listed_at_sequence = list_sequence;
    }

    /// Plays back no press from before `now`.
    pub(super) fn ignore_presses_before(&mut self, now: Instant) {
        self.allowed_at = Some(now);
    }

    pub(super) fn position(&self) -> ReadPosition {
        match &self.unshown {
            Unshown::Recovering(recovery) => {
                ReadPosition::OwnerTime { seen_us: recovery.seen_us() }
            }
            Unshown::Plain { .. } => {
                ReadPosition::Sequence(self.last_sequence.max(self.listed_at_sequence))
            }
        }
    }

    /// Refuses the frames, and plays back none of the presses, that an earlier reader had passed.
    pub(super) fn resume(&mut self, position: ReadPosition) {
        match (position, &mut self.unshown) {
            (ReadPosition::OwnerTime { seen_us }, Unshown::Recovering(recovery)) => {
                recovery.skip_to(seen_us);
                self.last_timestamp_us = seen_us;
            }
            (ReadPosition::Sequence(sequence), Unshown::Plain { .. }) => {
                self.listed_at_sequence = self.listed_at_sequence.max(sequence);
            }
            _ => {}
        }
    }

    /// Takes a frame, if it is well formed and newer than all before it.
    pub(super) fn handle_frame(
        &mut self,
        now: Instant,
        frame: &Opened<'_>,
    ) -> Result<Motion, Refusal> {
        let Message { timestamp_us, payload, .. } = frame.message;
        let sequence = Some(frame.sequence);
        // An older PadForge stamps no time on its frames.
        let is_newer = match timestamp_us {
            0 => sequence > self.last_sequence,
            _ => timestamp_us > self.last_timestamp_us,
        };
        if !is_newer || sequence <= self.listed_at_sequence {
            return Err(Refusal::OutOfOrder);
        }

        // Only an owner that writes trailers can be asked to leave motion out.
        let mut motion = Motion::Absent;
        match &mut self.unshown {
            Unshown::Plain { latest, delay } => {
                let state = InputState::decode(payload)?;
                if timestamp_us != 0 {
                    delay.extra_delay(now, timestamp_us).map_err(|_| Refusal::Stale)?;
                }
                *latest = Some(state);
            }
            Unshown::Recovering(recovery) => {
                if let Some(allowed_at) = self.allowed_at.take() {
                    let allowed_for_us = now.as_micros() - allowed_at.as_micros();
                    recovery.skip_to(timestamp_us.saturating_sub(allowed_for_us));
                }
                let (payload, trailer) = Trailer::split(payload)?;
                let state = InputState::decode(payload)?;
                if trailer.is_motion_withheld {
                    motion = Motion::Withheld;
                } else if state.has_motion() {
                    motion = Motion::Sent;
                }
                recovery
                    .handle_frame(now, timestamp_us, state, &trailer)
                    .map_err(|_| Refusal::Stale)?;
            }
        }
        self.last_sequence = self.last_sequence.max(sequence);
        self.last_timestamp_us = self.last_timestamp_us.max(timestamp_us);
        Ok(motion)
    }

    /// The frame just taken, if its mouse counts are rates. The same rate again is more movement,
    /// though it is no change of state.
    pub(super) fn latest_rates(&self) -> Option<&InputState> {
        match &self.unshown {
            Unshown::Plain { latest, .. } => latest.as_ref(),
            Unshown::Recovering(_) => None,
        }
    }

    /// Whether the mouse counts in its states are distances, rather than rates.
    pub(super) fn gives_distances(&self) -> bool {
        matches!(self.unshown, Unshown::Recovering(_))
    }

    /// Whether [`FrameReader::advance`] has anything to look at.
    pub(super) fn has_pending(&self, now: Instant, state: &InputState) -> bool {
        match &self.unshown {
            Unshown::Recovering(recovery) => recovery.has_pending(now, state),
            Unshown::Plain { latest, .. } => latest.is_some(),
        }
    }

    /// Moves `state` on by one change that is due. Returns whether there was one.
    pub(super) fn advance(&mut self, now: Instant, state: &mut InputState) -> bool {
        match &mut self.unshown {
            Unshown::Recovering(recovery) => recovery.advance(now, state),
            Unshown::Plain { latest, .. } => match latest.take() {
                Some(latest) if latest != *state => {
                    *state = latest;
                    true
                }
                _ => false,
            },
        }
    }

    /// When [`FrameReader::advance`] will next have a change.
    pub(super) fn deadline(&self, state: &InputState) -> Instant {
        match &self.unshown {
            Unshown::Recovering(recovery) => recovery.deadline(state),
            Unshown::Plain { .. } => Instant::NEVER,
        }
    }

    /// Drops whatever has not been shown.
    pub(super) fn discard_pending(&mut self) {
        match &mut self.unshown {
            Unshown::Recovering(recovery) => recovery.discard_pending(),
            Unshown::Plain { latest, .. } => *latest = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::test_support::{HELD_FRAME, input_frame};

    #[test]
    fn only_frames_newer_than_the_list_and_the_last_frame_are_read() {
        let mut reader = FrameReader::new(false, Some(10));
        let frames = [(9, 50), (12, 100), (13, 100), (11, 90), (15, 0), (14, 0), (16, 101)];
        let read = frames.map(|(sequence, timestamp_us)| {
            reader.handle_frame(at_ms(0), &input_frame(sequence, timestamp_us, HELD_FRAME)).is_ok()
        });
        assert_eq!(read, [false, true, false, false, true, false, true]);
    }

    #[test]
    fn a_resumed_reader_refuses_a_frame_that_was_overtaken_before() {
        let mut before = FrameReader::new(false, Some(10));
        before.handle_frame(at_ms(0), &input_frame(30, 300, HELD_FRAME)).unwrap();
        let mut reader = FrameReader::new(false, Some(20));
        reader.resume(before.position());

        let read = [(25, 250), (31, 310)].map(|(sequence, timestamp_us)| {
            reader.handle_frame(at_ms(0), &input_frame(sequence, timestamp_us, HELD_FRAME))
        });
        assert_eq!(read, [Err(Refusal::OutOfOrder), Ok(Motion::Absent)]);
    }
}
