//! Which sensors of a peer's device are of any use here.

use padlink_core::Instant;

use crate::limits::MOTION_REQUEST_GAP;

/// What the node's own program does with sensors, beside showing them on virtual devices.
#[derive(Clone, Copy)]
pub(super) struct SensorUse {
    /// It reads every sensor's data.
    pub(super) reads_all: bool,
    /// Otherwise it has no use for motion.
    pub(super) declines_motion: bool,
}

impl SensorUse {
    pub(super) fn reads_motion(self) -> bool {
        self.reads_all || !self.declines_motion
    }
}

/// Asks one device's owner to start or stop sending motion.
///
/// No request is acknowledged. Each frame shows what the owner is doing, so it is asked again for as
/// long as that is the wrong thing.
#[derive(Default)]
pub(super) struct MotionChoice {
    is_declined: bool,
    last_frame: Motion,
    next_request_at: Instant,
}

/// What a frame shows of its device's motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Motion {
    /// The device gives none.
    #[default]
    Absent,
    Sent,
    Withheld,
}

impl MotionChoice {
    pub(super) fn set_wanted(&mut self, is_wanted: bool) {
        if self.is_declined == is_wanted {
            self.is_declined = !is_wanted;
            self.next_request_at = Instant::default();
        }
    }

    pub(super) fn note_frame(&mut self, motion: Motion) {
        self.last_frame = motion;
    }

    /// Whether to ask for motion or to decline it, if a request is due.
    pub(super) fn poll(&mut self, now: Instant) -> Option<bool> {
        let unwanted = if self.is_declined { Motion::Sent } else { Motion::Withheld };
        if self.last_frame != unwanted || now < self.next_request_at {
            return None;
        }
        self.next_request_at = now + MOTION_REQUEST_GAP;
        Some(!self.is_declined)
    }
}
