//! Makes up for lost input frames, without waiting for anything to be sent again.
//!
//! A frame is a whole state, so the next one repairs a loss, except for what happened only in
//! between: a tap, some mouse movement, some rotation. Between padlinks every frame therefore ends
//! in a [`Trailer`] with the recent presses, trigger pulls and running totals of motion. The owner keeps
//! those in a [`Journal`], and the consumer's [`Recovery`] plays back whatever it has missed.

mod delay;
mod digital;
mod journal;
mod motion;
mod playback;
mod trailer;
mod triggers;

use padlink_core::Instant;

pub(crate) use delay::{DelayEstimator, StaleFrame};
#[cfg(feature = "testing")]
pub use digital::Transition;
pub(crate) use journal::{Journal, TrailerReader};
pub use trailer::Trailer;
#[cfg(feature = "testing")]
pub use trailer::Turn;
#[cfg(feature = "testing")]
pub use triggers::TriggerMark;

use crate::wire::input::InputState;
use digital::DigitalState;
use motion::{MissedMotion, MotionTracker};
use playback::Playback;

/// Turns one device's frames into the series of states that the game should see.
///
/// After each [`Recovery::handle_frame`], and at each [`Recovery::deadline`], call
/// [`Recovery::advance`] until it returns `false`.
#[derive(Debug, Default)]
pub(crate) struct Recovery {
    delay: DelayEstimator,
    playback: Playback,
    motion: MotionTracker,
    /// The motion in the frames that were lost before `latest`. It is shown first.
    missed: Option<MissedMotion>,
    /// The newest frame, until it has been shown.
    latest: Option<PendingFrame>,
    has_shown_axes: bool,
}

#[derive(Debug)]
struct PendingFrame {
    state: InputState,
    /// Its mouse counts are a new movement, and not those of an earlier frame sent again.
    is_new_movement: bool,
}

impl Recovery {
    /// Takes a frame that is newer than all before it.
    #[inline]
    pub(crate) fn handle_frame(
        &mut self,
        now: Instant,
        timestamp_us: u64,
        mut state: InputState,
        trailer: &Trailer,
    ) -> Result<(), StaleFrame> {
        let delay = self.delay.extra_delay(now, timestamp_us)?;
        self.playback.handle_frame(now, timestamp_us, delay, DigitalState::of(&state), trailer);
        state.sensor_us = trailer.turn.map(|turn| turn.sensor_us);

        let (is_new_movement, missed) = self.motion.handle_frame(&state, trailer);
        self.missed = missed;
        self.latest = Some(PendingFrame { state, is_new_movement });
        Ok(())
    }

    /// Whether [`Recovery::advance`] has anything to look at.
    pub(crate) fn has_pending(&self, now: Instant, shown: &InputState) -> bool {
        self.missed.is_some() || self.latest.is_some() || now >= self.deadline(shown)
    }

    /// Changes `shown` to the next state that is due. Returns `false` if there is none.
    ///
    /// Mouse counts are distances, so each appears in exactly one of the states.
    pub(crate) fn advance(&mut self, now: Instant, shown: &mut InputState) -> bool {
        if !self.has_shown_axes
            && let Some(frame) = &self.latest
        {
            // A press from before the first frame would come with a gamepad's neutral axes, and on
            // a wheel those are pedals half down.
            self.has_shown_axes = true;
            let mut analog = (frame.state.axes, frame.state.sliders);
            self.playback.keep_busy_triggers(now, shown, &mut analog.0);
            if self.playback.has_backlog() && analog != (shown.axes, shown.sliders) {
                (shown.axes, shown.sliders) = analog;
                return true;
            }
        }
        if let Some(missed) = self.missed.take() {
            missed.apply_to(shown);
            return true;
        }
        let before = DigitalState::of(shown);
        loop {
            let change = self.playback.next(now, before).unwrap_or_default();
            let digital = change.digital_after(before);
            // The newest frame goes out with the last change that is due. So sticks and sensors
            // never wait for a tap that is being held.
            let is_caught_up = self.playback.deadline(digital) > now;
            if is_caught_up && let Some(frame) = &mut self.latest {
                // A state is large, so it is worked on where it lies.
                self.playback.keep_busy_triggers(now, shown, &mut frame.state.axes);
                change.move_triggers(&mut frame.state);
                let is_new = frame.show(digital, shown);
                self.latest = None;
                return is_new;
            }
            if change.move_triggers(shown) || digital != before {
                digital.apply_to(shown);
                shown.set_mouse_travel([0; 4]);
                return true;
            }
            if is_caught_up {
                return false;
            }
        }
    }

    /// The owner's time up to which every transition has been received.
    pub(crate) fn seen_us(&self) -> u64 {
        self.playback.seen_us
    }

    /// Treats the transitions up to this time on the owner's clock as received, so that they are
    /// not played back.
    pub(crate) fn skip_to(&mut self, seen_us: u64) {
        self.playback.seen_us = seen_us;
    }

    /// Drops whatever has not been shown, as the device is being released or is muted.
    pub(crate) fn discard_pending(&mut self) {
        self.latest = None;
        self.missed = None;
        self.playback.clear();
        self.motion.discard_missed_travel();
    }

    /// When [`Recovery::advance`] next has a state to give.
    pub(crate) fn deadline(&self, shown: &InputState) -> Instant {
        self.playback.deadline(DigitalState::of(shown))
    }
}

impl PendingFrame {
    /// Makes `shown` this frame, with the buttons and hats of `digital`. Returns whether there is
    /// anything new for the game.
    fn show(&mut self, digital: DigitalState, shown: &mut InputState) -> bool {
        let state = &mut self.state;
        digital.apply_to(state);
        if !self.is_new_movement && state.moves_mouse() {
            // Repeated counts must neither count as a change, nor move the pointer a second time.
            state.set_mouse_travel(shown.mouse_travel());
            if state != shown {
                state.set_mouse_travel([0; 4]);
            }
        }
        let changed = self.is_new_movement || state != shown;
        std::mem::swap(shown, state);
        changed
    }
}

#[cfg(test)]
mod tests;
