//! How long a device's frames usually take to reach a consumer. Lateness is counted from that.

use std::collections::VecDeque;
use std::time::Duration;

use crate::time::millis;

/// A delay that lasts for 100 ms is the path's new normal. This leaves a margin for fast clocks.
const NORMAL_AFTER: Duration = millis(90);
/// A path that has slowed by this much may have a new normal.
const MUCH_SLOWER: Duration = millis(200);
/// A consumer allows for clocks that drift apart by as much as one part in this many.
const DRIFT_DIVISOR: u32 = 16;

/// Bounds on the delay that a consumer may take for the usual one.
#[derive(Default)]
pub(super) struct UsualDelay {
    quickest: Option<Duration>,
    /// The frames of the last [`NORMAL_AFTER`], and the one before them.
    recent: VecDeque<Trip>,
}

struct Trip {
    arrived: Duration,
    took: Duration,
}

impl UsualDelay {
    pub(super) fn note_frame(&mut self, now: Duration, sent: Duration) {
        let took = now - sent;
        self.note_possible_frame(took);
        self.recent.push_back(Trip { arrived: now, took });
        while self.recent.get(1).is_some_and(|next| now - next.arrived >= NORMAL_AFTER) {
            self.recent.pop_front();
        }
    }

    /// Notes a frame that the consumer may have measured, though nothing shows that it has.
    pub(super) fn note_possible_frame(&mut self, took: Duration) {
        self.quickest = Some(self.quickest.map_or(took, |quickest| quickest.min(took)));
    }

    /// Forgets the recent frames, for a consumer that starts to measure afresh.
    pub(super) fn restart(&mut self) {
        self.recent.clear();
    }

    pub(super) fn least(&self) -> Duration {
        self.quickest.unwrap_or_default()
    }

    /// `None` until a frame has arrived.
    pub(super) fn most(&self, now: Duration) -> Option<Duration> {
        let has_slowed = self.recent.iter().all(|trip| trip.took > self.least() + MUCH_SLOWER);
        let delays = self.recent.iter().map(|it| it.took + (now - it.arrived) / DRIFT_DIVISOR);
        if has_slowed { delays.max() } else { delays.min() }
    }
}
