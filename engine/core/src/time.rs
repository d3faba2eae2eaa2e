//! The port for time: instants, the clock, and a timeout on that clock.

use std::ops::{Add, Sub};
use std::pin::pin;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{Either, select};

/// A reading of a [`Clock`]. Arithmetic saturates, so adding to [`Instant::NEVER`] leaves it
/// unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant {
    micros: u64,
}

impl Instant {
    /// Later than every reading: the deadline of something that has none.
    pub const NEVER: Self = Self { micros: u64::MAX };

    /// The instant this many microseconds after the clock's origin.
    pub const fn from_micros(micros: u64) -> Self {
        Self { micros }
    }

    /// Microseconds since the clock's origin.
    pub const fn as_micros(self) -> u64 {
        self.micros
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        let micros = u64::try_from(span.as_micros()).unwrap_or(u64::MAX);
        Self { micros: self.micros.saturating_add(micros) }
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.micros.saturating_sub(earlier.micros))
    }
}

/// The passage of time.
#[async_trait]
pub trait Clock: Send + Sync {
    /// Never goes backwards, and keeps counting while the computer sleeps.
    fn now(&self) -> Instant;

    /// The calendar time since 1970. It can jump, so use it for timestamps, never for timers.
    fn unix_time(&self) -> Duration;

    /// Completes once [`Clock::now`] has reached `deadline`.
    async fn sleep_until(&self, deadline: Instant);
}

/// The result of `work`, or `None` if `deadline` comes first. If both are ready, `work` wins.
pub async fn before<T>(
    clock: &dyn Clock,
    deadline: Instant,
    work: impl Future<Output = T>,
) -> Option<T> {
    match select(pin!(work), clock.sleep_until(deadline)).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}
