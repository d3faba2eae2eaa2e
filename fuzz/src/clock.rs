//! A clock that advances only when it is set.

use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{Clock, Instant};
use parking_lot::Mutex;
use tokio::sync::oneshot;

/// How many sleeps in a row may have a deadline that has already passed. Correct code needs two or
/// three, so more means a busy loop.
const MAX_OVERDUE_SLEEPS: u32 = 32;

#[derive(Default)]
pub(crate) struct ManualClock(Mutex<Time>);

#[derive(Default)]
struct Time {
    now: Instant,
    sleepers: Vec<(Instant, oneshot::Sender<()>)>,
    overdue_sleeps: u32,
}

impl ManualClock {
    pub(crate) fn next_deadline(&self) -> Instant {
        let sleepers = &mut self.0.lock().sleepers;
        sleepers.retain(|(_, sleeper)| !sleeper.is_closed());
        sleepers.iter().map(|&(deadline, _)| deadline).min().unwrap_or(Instant::NEVER)
    }

    /// Moves the clock to `now`, and wakes the sleepers that are due.
    pub(crate) fn set(&self, now: Instant) {
        let mut time = self.0.lock();
        time.now = now;
        time.sleepers.retain(|&(deadline, _)| deadline > now);
    }
}

#[async_trait]
impl Clock for ManualClock {
    fn now(&self) -> Instant {
        self.0.lock().now
    }

    fn unix_time(&self) -> Duration {
        self.now() - Instant::default()
    }

    async fn sleep_until(&self, deadline: Instant) {
        let (sleeper, woken) = oneshot::channel();
        {
            let mut time = self.0.lock();
            if deadline <= time.now {
                time.overdue_sleeps += 1;
                assert!(time.overdue_sleeps < MAX_OVERDUE_SLEEPS, "a timer spins");
                return;
            }
            time.overdue_sleeps = 0;
            time.sleepers.push((deadline, sleeper));
        }
        // Dropping the sender is what wakes it.
        woken.await.ok();
    }
}
