//! The consumer's queue of presses and releases, which replays those that were lost.

use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::Instant;

use super::digital::{ControlSet, DigitalState};
use super::trailer::Trailer;
use super::triggers::{TRIGGER_AXES, TriggerMark};
use crate::limits::{BACKLOG, LATE, MAX_QUEUED_STEPS, STALL, TAP_DWELL};
use crate::wire::input::InputState;

/// Shows every change of a device's buttons, hats and triggers once, in order, and for long enough.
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

/// What one of the owner's changes sets. It leaves alone whatever is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Change {
    digital: Option<DigitalState>,
    triggers: [Option<TriggerMark>; 2],
}

/// A change that waits to be shown.
#[derive(Clone, Copy, Debug)]
struct Step {
    change: Change,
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
        let seen_us = std::mem::replace(&mut self.seen_us, frame_us);
        let step_at = |owner_us, digital| {
            let change = Change { digital, triggers: [None; 2] };
            Step { change, owner_us, frame_us, delay, arrived: now }
        };
        let time_if_new = |age_us: u32| {
            let owner_us = frame_us.saturating_sub(age_us.into());
            let is_too_old = Duration::from_micros(age_us.into()) + delay > BACKLOG;
            (owner_us > seen_us && !is_too_old).then_some(owner_us)
        };

        // Walk back from the frame's own state, undoing one change at a time.
        let mut digital = latest;
        for (age_us, transition) in trailer.transitions() {
            let Some(owner_us) = time_if_new(age_us) else { break };
            if self.queue.get(first_new).is_none_or(|step| step.owner_us != owner_us) {
                self.queue.insert(first_new, step_at(owner_us, Some(digital)));
            }
            digital.undo(transition);
        }
        // After a long outage the state can differ although no transition is new and young enough.
        if self.queue.iter().rev().find_map(|step| step.change.digital) != Some(latest) {
            self.queue.push_back(step_at(frame_us, Some(latest)));
        }

        // Each trigger mark takes its place among those steps.
        for (age_us, mark) in trailer.trigger_marks() {
            let Some(owner_us) = time_if_new(age_us) else { break };
            let earlier = self.queue.range(first_new..).take_while(|it| it.owner_us < owner_us);
            let index = first_new + earlier.count();
            if self.queue.get(index).is_none_or(|step| step.owner_us != owner_us) {
                self.queue.insert(index, step_at(owner_us, None));
            }
            self.queue[index].change.triggers[mark.trigger()] = Some(mark);
        }
    }

    /// The change to show next, if it is due.
    pub(super) fn next(&mut self, now: Instant, shown: DigitalState) -> Option<Change> {
        if self.deadline(shown) > now {
            return None;
        }
        // This computer may have stalled while steps were waiting. Even the last may be over by now,
        // and if it is not, the next frame brings it again.
        while self.queue.pop_front_if(|step| step.age(now) > BACKLOG + STALL).is_some() {}
        let step = self.queue.pop_front()?;
        self.holds.retain(|hold| now < hold.shown + TAP_DWELL);
        let has_successor = !self.queue.is_empty();
        let is_late = has_successor || step.lag(now) >= LATE || step.delay >= STALL;
        if is_late && self.holds.len() < MAX_QUEUED_STEPS {
            let controls = step.change.controls(shown);
            if controls != ControlSet::default() {
                self.holds.push(Hold { controls, shown: now, step });
            }
        }
        Some(step.change)
    }

    /// Puts back in `axes` the `shown` position of each trigger that is held or has a mark waiting.
    /// A frame's newer position would undo the hold, or jump the queue.
    pub(super) fn keep_busy_triggers(&self, now: Instant, shown: &InputState, axes: &mut [u16]) {
        for (trigger, axis) in TRIGGER_AXES.into_iter().enumerate() {
            let is_held = |hold: &Hold| {
                hold.controls.pulls[trigger].is_some() && now < hold.shown + TAP_DWELL
            };
            let is_waiting = |step: &Step| step.change.triggers[trigger].is_some();
            if self.holds.iter().any(is_held) || self.queue.iter().any(is_waiting) {
                axes[axis] = shown.axes[axis];
            }
        }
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
        let changing = step.change.controls(shown);
        let blocking = self.holds.iter().filter(|hold| hold.controls.overlaps(&changing));
        let holds_end = blocking.map(|hold| hold.until(step)).fold(step.arrived, Instant::max);
        // No hold may put a step more than `BACKLOG` behind the moment when it happened. Once the
        // path has got faster, a step further back in the queue can be the first to get there.
        let latest = |step: &Step| step.arrived + BACKLOG.saturating_sub(step.age(step.arrived));
        self.queue.iter().map(latest).fold(holds_end, Instant::min)
    }
}

impl Change {
    /// The buttons and hats once it has been made.
    pub(super) fn digital_after(&self, before: DigitalState) -> DigitalState {
        self.digital.unwrap_or(before)
    }

    /// Moves the triggers of `state`. Returns whether either was somewhere else.
    pub(super) fn move_triggers(&self, state: &mut InputState) -> bool {
        let mut has_moved = false;
        for mark in self.triggers.into_iter().flatten() {
            let position = &mut state.axes[TRIGGER_AXES[mark.trigger()]];
            has_moved |= std::mem::replace(position, mark.position) != mark.position;
        }
        has_moved
    }

    fn controls(&self, before: DigitalState) -> ControlSet {
        let mut controls = before.differences(&self.digital_after(before));
        controls.pulls = self.triggers.map(|mark| Some(mark?.is_pull));
        controls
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
