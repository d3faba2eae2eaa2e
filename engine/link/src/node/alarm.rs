//! How a node is woken for its timers.

use std::sync::Arc;

use padlink_core::{Clock, Instant, before};
use parking_lot::Mutex;
use tokio::sync::Notify;

/// A timer that any thread can set. See [`Node::use_alarm`](crate::Node::use_alarm).
pub trait Alarm: Send + Sync {
    /// Rings once when the node's clock reaches `deadline`, in place of any earlier setting.
    ///
    /// It is on the input path: return at once, and do not call the node from here.
    fn set(&self, deadline: Instant);
}

/// When the timers will next run. Moving that costs a system call and running early costs little,
/// so it only ever moves earlier until it is cleared.
pub(super) struct WakeUp {
    at: Instant,
    alarm: Option<Arc<dyn Alarm>>,
}

impl Default for WakeUp {
    fn default() -> Self {
        Self { at: Instant::NEVER, alarm: None }
    }
}

impl WakeUp {
    pub(super) fn use_alarm(&mut self, alarm: Arc<dyn Alarm>) {
        self.alarm = Some(alarm);
    }

    pub(super) fn clear(&mut self) {
        self.at = Instant::NEVER;
    }

    pub(super) fn no_later_than(&mut self, deadline: Instant) {
        if deadline < self.at {
            self.at = deadline;
            if let Some(alarm) = &self.alarm {
                alarm.set(deadline);
            }
        }
    }
}

/// An alarm for an async task, made of nothing but a [`Clock`].
pub(super) struct TaskAlarm {
    deadline: Mutex<Instant>,
    moved: Notify,
}

impl Default for TaskAlarm {
    fn default() -> Self {
        Self { deadline: Mutex::new(Instant::NEVER), moved: Notify::new() }
    }
}

impl TaskAlarm {
    pub(super) async fn rung(&self, clock: &dyn Clock) {
        loop {
            let deadline = *self.deadline.lock();
            if before(clock, deadline, self.moved.notified()).await.is_none() {
                *self.deadline.lock() = Instant::NEVER;
                return;
            }
        }
    }
}

impl Alarm for TaskAlarm {
    fn set(&self, deadline: Instant) {
        *self.deadline.lock() = deadline;
        self.moved.notify_one();
    }
}
