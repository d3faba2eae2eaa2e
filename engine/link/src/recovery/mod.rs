//! Making up for lost input frames without waiting for anything to be sent again.
//!
//! A frame is a whole state, so the next one heals a loss, except for what happened only in
//! between: a tap, some mouse movement, part of a turn. Between padlinks every frame therefore ends
//! in a [`Trailer`] with the recent transitions and running totals. The owner keeps those in a
//! [`Journal`], and the consumer's [`Recovery`] plays back whatever it finds it has missed.

mod journal;
mod motion;
mod playback;
mod switches;
mod trailer;
mod transit;

use padlink_core::Instant;

pub(crate) use journal::Journal;
pub use trailer::Trailer;
#[cfg(feature = "testing")]
pub use {switches::Flip, trailer::Turn};

use crate::wire::input::InputState;
use motion::{Missed, Odometer};
use playback::Playback;
use switches::Switches;
pub(crate) use transit::Transit;

/// Turns one device's frames into the series of states that the game should see.
#[derive(Debug, Default)]
pub(crate) struct Recovery {
    transit: Transit,
    playback: Playback,
    odometer: Odometer,
    missed: Option<Missed>,
    /// The newest frame, until it has been shown, and whether it moves the mouse.
    latest: Option<(InputState, bool)>,
}

impl Recovery {
    /// Takes a frame that is newer than all before it, unless it is stale. Call
    /// [`Recovery::advance`] next.
    pub(crate) fn take(
        &mut self,
        now: Instant,
        timestamp_us: u64,
        mut state: InputState,
        trailer: &Trailer,
    ) -> Option<()> {
        let delay = self.transit.delay(now, timestamp_us)?;
        self.playback.take(now, timestamp_us, delay, Switches::of(&state), trailer);
        state.sensor_us = trailer.turn.map(|turn| turn.sensor_us);
        let (moved, missed) = self.odometer.take(&state, trailer);
        (self.latest, self.missed) = (Some((state, moved)), missed);
        Some(())
    }

    /// Moves `shown` on to the next state that is due. Call it until it says that there is none.
    ///
    /// Mouse counts are distances, so each appears in exactly one of the states.
    pub(crate) fn advance(&mut self, now: Instant, shown: &mut InputState) -> bool {
        if let Some(missed) = self.missed.take() {
            missed.apply_to(shown);
            return true;
        }
        let before = Switches::of(shown);
        let switches = self.playback.next(now, before).unwrap_or(before);
        // Sticks and sensors never wait for a tap to be played back.
        let caught_up = self.playback.deadline(switches) > now;
        let Some((mut state, moved)) = self.latest.take_if(|_| caught_up) else {
            if switches == before {
                return !caught_up && self.advance(now, shown);
            }
            switches.apply_to(shown);
            (shown.mouse_raw, shown.mouse_wheel) = Default::default();
            return true;
        };
        switches.apply_to(&mut state);
        if !moved && state.moves_mouse() {
            (state.mouse_raw, state.mouse_wheel) = (shown.mouse_raw, shown.mouse_wheel);
            if state != *shown {
                (state.mouse_raw, state.mouse_wheel) = Default::default();
            }
        }
        let changed = moved || state != *shown;
        *shown = state;
        changed
    }

    /// The owner's time up to which a trailer tells nothing new.
    pub(crate) fn seen_us(&self) -> u64 {
        self.playback.seen_us
    }

    /// Has the next frame's transitions up to this time of the owner's count as seen.
    pub(crate) fn skip_to(&mut self, seen_us: u64) {
        self.playback.seen_us = seen_us;
    }

    /// Drops whatever has not been shown, because the device is being released.
    pub(crate) fn abandon(&mut self) {
        self.playback.abandon();
        self.odometer.abandon();
    }

    pub(crate) fn deadline(&self, shown: &InputState) -> Instant {
        self.playback.deadline(Switches::of(shown))
    }
}

#[cfg(test)]
mod tests;
