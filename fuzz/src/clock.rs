//! A clock that moves when told to.

use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{Clock, Instant};
use parking_lot::Mutex;
use tokio::sync::oneshot;

/// Sleeps in a row that may be over before they begin. Honest work needs two or three.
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
    pub(crate) fn next_alarm(&self) -> Instant {
        let sleepers = &mut self.0.lock().sleepers;
        sleepers.retain(|(_, sleeper)| !sleeper.is_closed());
        sleepers.iter().map(|&(alarm, _)| alarm).min().unwrap_or(Instant::NEVER)
    }

    pub(crate) fn set(&self, now: Instant) {
        let mut time = self.0.lock();
        time.now = now;
        time.sleepers.retain(|&(alarm, _)| alarm > now);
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
                return assert!(time.overdue_sleeps < MAX_OVERDUE_SLEEPS, "a timer spins");
            }
            time.overdue_sleeps = 0;
            time.sleepers.push((deadline, sleeper));
        }
        // Dropping the sender is what wakes it.
        woken.await.ok();
    }
}
