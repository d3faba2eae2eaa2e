//! How long one of a peer's devices has been silent.

use padlink_core::Instant;

use crate::limits::{SILENCE_NEUTRAL, SILENCE_OFFLINE, STALE_HOLD};

/// When a device was last heard. One that has sent nothing yet is not silent.
pub(super) struct LastHeard {
    any_frame: Instant,
    /// Not counting frames that were too stale to be played.
    played_frame: Instant,
}

/// How long a device has been silent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Silence {
    /// Long enough that its controls must be released.
    Short,
    /// Long enough that it counts as offline.
    Long,
}

impl LastHeard {
    pub(super) const NEVER: Self = Self { any_frame: Instant::NEVER, played_frame: Instant::NEVER };

    pub(super) fn at(now: Instant) -> Self {
        Self { any_frame: now, played_frame: now }
    }

    /// When the path gets slower, frames are stale until that is seen to last. A held button must
    /// not be released meanwhile.
    pub(super) fn note_stale_frame(&mut self, now: Instant) {
        self.any_frame = now;
    }

    pub(super) fn played_at(&self) -> Instant {
        self.played_frame
    }

    /// When a silence that begins with the last frame will be of this length.
    pub(super) fn reaches(&self, silence: Silence) -> Instant {
        match silence {
            Silence::Short => {
                (self.any_frame + SILENCE_NEUTRAL).min(self.played_frame + STALE_HOLD)
            }
            Silence::Long => self.any_frame + SILENCE_OFFLINE,
        }
    }
}
