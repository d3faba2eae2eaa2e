//! How a node is woken for its timers.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use padlink_core::sync::Mutex;
use padlink_core::{Clock, Instant, before};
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
    /// It is written under the lock, and read without it, as most frames leave it where it is.
    at_us: AtomicU64,
    alarm: Mutex<Option<Arc<dyn Alarm>>>,
}

impl Default for WakeUp {
    fn default() -> Self {
        Self { at_us: Instant::NEVER.as_micros().into(), alarm: Mutex::default() }
    }
}

impl WakeUp {
    pub(super) fn use_alarm(&self, alarm: Arc<dyn Alarm>) {
        *self.alarm.lock() = Some(alarm);
    }

    /// Call this before the timers run. A change that they do not see comes after them under the
    /// node's lock, and so finds the time cleared.
    pub(super) fn clear(&self) {
        let _alarm = self.alarm.lock();
        self.at_us.store(Instant::NEVER.as_micros(), Relaxed);
    }

    pub(super) fn no_later_than(&self, deadline: Instant) {
        let deadline_us = deadline.as_micros();
        if deadline_us >= self.at_us.load(Relaxed) {
            return;
        }
        let alarm = self.alarm.lock();
        let earlier_us = self.at_us.fetch_min(deadline_us, Relaxed);
        if deadline_us < earlier_us
            && let Some(alarm) = &*alarm
        {
            alarm.set(deadline);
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
