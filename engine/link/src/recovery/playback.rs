use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::Instant;

use super::switches::{Controls, Switches};
use super::trailer::Trailer;
use crate::limits::{BACKLOG, LATE, MAX_QUEUED_STEPS, STALL, TAP_DWELL};

/// Shows every change of a device's buttons and hats once, in order, and for long enough.
///
/// A change that arrives on time is shown at once. One that came late stays visible for a while
/// before the same control may change again, or a game that polls would miss it.
#[derive(Debug, Default)]
pub(super) struct Playback {
    /// The timestamp of the last frame taken: anything later in a trailer was missed.
    pub(super) seen_us: u64,
    queue: VecDeque<Step>,
    dwelling: Vec<Dwell>,
}

/// The switches after one of the owner's changes.
#[derive(Clone, Copy, Debug)]
struct Step {
    switches: Switches,
    owner_us: u64,
    /// The timestamp of the frame that brought it.
    frame_us: u64,
    /// How much longer than usual that frame took.
    delay: Duration,
    arrived: Instant,
}

/// A late change that is still being given time to be seen.
#[derive(Debug)]
struct Dwell {
    controls: Controls,
    shown: Instant,
    step: Step,
}

impl Playback {
    pub(super) fn take(
        &mut self,
        now: Instant,
        frame_us: u64,
        delay: Duration,
        latest: Switches,
        trailer: &Trailer,
    ) {
        let first_new = self.queue.len();
        let mut step = Step { switches: latest, owner_us: frame_us, frame_us, delay, arrived: now };
        let mut switches = latest;
        // Walk back from the frame's own state, undoing one change at a time.
        for (age_us, flip) in trailer.transitions() {
            let owner_us = frame_us.saturating_sub(age_us.into());
            if owner_us <= self.seen_us {
                break;
            }
            if self.queue.len() == first_new || owner_us != step.owner_us {
                step = Step { switches, owner_us, ..step };
                self.queue.insert(first_new, step);
            }
            switches.undo(flip);
        }
        // With no news in the trailer the state can still differ, after a long outage.
        let queued = self.queue.back().is_some_and(|last| last.switches == latest);
        if !queued {
            self.queue.push_back(step);
        }
        self.seen_us = frame_us;
    }

    /// The switches to show next, if their time has come.
    pub(super) fn next(&mut self, now: Instant, shown: Switches) -> Option<Switches> {
        if self.deadline(shown) > now {
            return None;
        }
        let step = self.queue.pop_front()?;
        let overtaken = !self.queue.is_empty();
        if step.switches != shown && (overtaken || step.lag(now) >= LATE || step.delay >= STALL) {
            self.dwelling.retain(|dwell| now < dwell.shown + TAP_DWELL);
            let controls = shown.differences(&step.switches);
            if self.dwelling.len() < MAX_QUEUED_STEPS {
                self.dwelling.push(Dwell { controls, shown: now, step });
            }
        }
        Some(step.switches)
    }

    pub(super) fn abandon(&mut self) {
        self.queue.clear();
        self.dwelling.clear();
    }

    /// When the next step may be shown.
    pub(super) fn deadline(&self, shown: Switches) -> Instant {
        let Some(step) = self.queue.front() else { return Instant::NEVER };
        if self.dwelling.is_empty() || self.queue.len() > MAX_QUEUED_STEPS {
            return step.arrived;
        }
        let changing = shown.differences(&step.switches);
        let undone = self.dwelling.iter().filter(|dwell| dwell.controls.overlaps(&changing));
        let seen = undone.map(|dwell| dwell.until(step)).fold(step.arrived, Instant::max);
        // Being seen gives way to being on time: nothing is ever further behind than this.
        seen.min(step.arrived + BACKLOG.saturating_sub(step.lag(step.arrived) + step.delay))
    }
}

impl Step {
    /// How far behind the network's own delay it is.
    fn lag(&self, now: Instant) -> Duration {
        Duration::from_micros(self.frame_us - self.owner_us) + (now - self.arrived)
    }
}

impl Dwell {
    fn until(&self, next: &Step) -> Instant {
        if next.frame_us == self.step.frame_us {
            return self.shown + TAP_DWELL;
        }
        // A little less than it really lasted, so that a backlog shrinks while play goes on.
        let lasted = Duration::from_micros(next.owner_us.saturating_sub(self.step.owner_us));
        self.shown + TAP_DWELL.min(lasted * 3 / 4)
    }
}
