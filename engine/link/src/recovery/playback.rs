//! The consumer's queue of button and hat changes, which replays those that were lost.

use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::Instant;

use super::digital::{ControlSet, DigitalState};
use super::trailer::Trailer;
use crate::limits::{BACKLOG, LATE, MAX_QUEUED_STEPS, STALL, TAP_DWELL};

/// Shows every change of a device's buttons and hats once, in order, and for long enough.
///
/// A change that arrives on time is shown at once. One that came late is *held*: the same control
/// may not change again for a while, or a game that polls would miss it.
#[derive(Debug, Default)]
pub(super) struct Playback {
    /// The timestamp of the last frame that arrived. Any later transition in a trailer is new.
    pub(super) seen_us: u64,
    queue: VecDeque<Step>,
    holds: Vec<Hold>,
}

/// The buttons and hats after one of the owner's changes.
#[derive(Clone, Copy, Debug)]
struct Step {
    digital: DigitalState,
    /// When the change happened, on the owner's clock.
    owner_us: u64,
    /// The timestamp of the frame that brought it.
    frame_us: u64,
    /// How much longer than usual that frame took.
    delay: Duration,
    arrived: Instant,
}

/// A late change that is being held, so that the game has time to see it.
#[derive(Debug)]
struct Hold {
    controls: ControlSet,
    shown: Instant,
    step: Step,
}

impl Playback {
    /// Queues a step for each change up to this frame, whose own buttons and hats are `latest`.
    pub(super) fn handle_frame(
        &mut self,
        now: Instant,
        frame_us: u64,
        delay: Duration,
        latest: DigitalState,
        trailer: &Trailer,
    ) {
        let first_new = self.queue.len();
        let mut step = Step { digital: latest, owner_us: frame_us, frame_us, delay, arrived: now };
        let mut digital = latest;
        // Walk back from the frame's own state, undoing one change at a time.
        for (age_us, transition) in trailer.transitions() {
            let owner_us = frame_us.saturating_sub(age_us.into());
            let is_too_old = Duration::from_micros(age_us.into()) + delay > BACKLOG;
            if owner_us <= self.seen_us || is_too_old {
                break;
            }
            if self.queue.len() == first_new || owner_us != step.owner_us {
                step = Step { digital, owner_us, ..step };
                self.queue.insert(first_new, step);
            }
            digital.undo(transition);
        }
        // After a long outage the state can differ although no transition is new and young enough.
        let is_queued = self.queue.back().is_some_and(|last| last.digital == latest);
        if !is_queued {
            self.queue.push_back(step);
        }
        self.seen_us = frame_us;
    }

    /// The state to show next, if it is due.
    pub(super) fn next(&mut self, now: Instant, shown: DigitalState) -> Option<DigitalState> {
        if self.deadline(shown) > now {
            return None;
        }
        // This computer may have stalled while steps were waiting. Even the last may be over by now,
        // and if it is not, the next frame brings it again.
        while self.queue.pop_front_if(|step| step.age(now) > BACKLOG + STALL).is_some() {}
        let step = self.queue.pop_front()?;
        let has_successor = !self.queue.is_empty();
        let is_late = has_successor || step.lag(now) >= LATE || step.delay >= STALL;
        if is_late && step.digital != shown {
            self.holds.retain(|hold| now < hold.shown + TAP_DWELL);
            let controls = shown.differences(&step.digital);
            if self.holds.len() < MAX_QUEUED_STEPS {
                self.holds.push(Hold { controls, shown: now, step });
            }
        }
        Some(step.digital)
    }

    /// Whether there is more to show than the newest frame's own state.
    pub(super) fn has_backlog(&self) -> bool {
        self.queue.len() > 1
    }

    pub(super) fn clear(&mut self) {
        self.queue.clear();
        self.holds.clear();
    }

    /// When the next step may be shown.
    pub(super) fn deadline(&self, shown: DigitalState) -> Instant {
        let Some(step) = self.queue.front() else { return Instant::NEVER };
        if self.holds.is_empty() || self.queue.len() > MAX_QUEUED_STEPS {
            return step.arrived;
        }
        let changing = shown.differences(&step.digital);
        let blocking = self.holds.iter().filter(|hold| hold.controls.overlaps(&changing));
        let holds_end = blocking.map(|hold| hold.until(step)).fold(step.arrived, Instant::max);
        // No hold may put a step more than `BACKLOG` behind the moment when it happened. Once the
        // path has got faster, a step further back in the queue can be the first to get there.
        let latest = |step: &Step| step.arrived + BACKLOG.saturating_sub(step.age(step.arrived));
        self.queue.iter().map(latest).fold(holds_end, Instant::min)
    }
}

impl Step {
    /// How late the step would be if it were shown `now`, not counting its frame's time in transit.
    fn lag(&self, now: Instant) -> Duration {
        Duration::from_micros(self.frame_us - self.owner_us) + (now - self.arrived)
    }

    /// The same, with the time for which its frame was held up.
    fn age(&self, now: Instant) -> Duration {
        self.lag(now) + self.delay
    }
}

impl Hold {
    /// When the hold ends, and `next` may change the same control.
    fn until(&self, next: &Step) -> Instant {
        if next.frame_us == self.step.frame_us {
            return self.shown + TAP_DWELL;
        }
        // A little less than it really lasted, so that a backlog shrinks while play goes on.
        let lasted = Duration::from_micros(next.owner_us.saturating_sub(self.step.owner_us));
        self.shown + TAP_DWELL.min(lasted * 3 / 4)
    }
}
