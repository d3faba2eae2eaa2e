//! The operating system's clock and random numbers.

use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use padlink_core::{Clock, Entropy, Instant};

/// tokio's timers stand still while the computer sleeps, so a long wait rechecks the clock this
/// often.
const MAX_SLEEP_STEP: Duration = Duration::from_millis(500);

/// The operating system's clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

#[async_trait]
impl Clock for SystemClock {
    fn now(&self) -> Instant {
        Instant::default() + uptime()
    }

    fn unix_time(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    async fn sleep_until(&self, deadline: Instant) {
        while self.now() < deadline {
            tokio::time::sleep((deadline - self.now()).min(MAX_SLEEP_STEP)).await;
        }
    }
}

#[cfg(unix)]
fn uptime() -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    // These clocks count time spent suspended, which the standard library's does not.
    let clock = cfg_select! {
        target_os = "linux" => ClockId::Boottime,
        _ => ClockId::Monotonic,
    };
    clock_gettime(clock).try_into().unwrap_or_default()
}

#[cfg(not(unix))]
fn uptime() -> Duration {
    static ORIGIN: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    ORIGIN.elapsed()
}

/// The operating system's random numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct OsEntropy;

impl Entropy for OsEntropy {
    fn fill(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("no key can be made without the system's random numbers");
    }
}
