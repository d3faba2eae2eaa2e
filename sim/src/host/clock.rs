//! A host's clock, its sleeping tasks and its timerfd.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{Clock, Instant};
use padlink_link::Alarm;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::time::TrueTime;

/// The calendar when every world begins: the start of 2026.
const CALENDAR_ORIGIN: Duration = Duration::from_secs(1_767_225_600);
const MILLION: u32 = 1_000_000;
/// Time stands still while a process works, so this many readings at one time are a busy loop.
const MOST_READINGS_IN_AN_INSTANT: u32 = 200_000;

/// One computer's clock, with an origin and a rate of its own.
pub(crate) struct HostClock {
    time: TrueTime,
    state: Mutex<State>,
}

struct State {
    /// The true time at which the rate was last set, and the reading then.
    anchor: (Duration, Instant),
    micros_per_second: u32,
    /// By deadline, then by order of asking.
    sleepers: BTreeMap<(Instant, u64), oneshot::Sender<()>>,
    sleeps: u64,
    /// The deadline that was last given to [`Alarm::set`].
    alarm: Instant,
    /// That deadline has passed, and [`HostClock::take_expired`] has not said so yet.
    expired: bool,
    calendar_lag: Duration,
    /// The true time of the last reading, and how many were taken then.
    readings: (Duration, u32),
}

impl HostClock {
    pub(crate) fn new(time: TrueTime, reading: Instant) -> Self {
        let anchor = (time.now(), reading);
        let state = State {
            anchor,
            micros_per_second: MILLION,
            sleepers: BTreeMap::new(),
            sleeps: 0,
            alarm: Instant::NEVER,
            expired: false,
            calendar_lag: Duration::ZERO,
            readings: (Duration::ZERO, 0),
        };
        Self { time, state: state.into() }
    }

    pub(crate) fn set_drift(&self, parts_per_million: i32) {
        let anchor = (self.time.now(), self.now());
        let mut state = self.state.lock();
        state.anchor = anchor;
        state.micros_per_second = MILLION.saturating_add_signed(parts_per_million).max(1);
    }

    /// Jumps ahead, which is the only way that a monotonic clock can. The calendar jumps back.
    pub(crate) fn step(&self, jump: Duration) {
        let anchor = (self.time.now(), self.now() + jump);
        let mut state = self.state.lock();
        state.anchor = anchor;
        state.calendar_lag += jump;
    }

    pub(crate) fn sleepers(&self) -> usize {
        self.state.lock().sleepers.values().filter(|sleeper| !sleeper.is_closed()).count()
    }

    /// Whether the time that was last [set](Alarm::set) has come since this was last asked.
    pub(crate) fn take_expired(&self) -> bool {
        std::mem::take(&mut self.state.lock().expired)
    }

    /// The true time at which a sleeper or the alarm is next due.
    pub(crate) fn next_alarm(&self) -> Option<Duration> {
        let mut state = self.state.lock();
        while let Some(cancelled) = state.sleepers.first_entry().filter(|it| it.get().is_closed()) {
            cancelled.remove();
        }
        let sleeper = state.sleepers.first_key_value().map(|(&(deadline, _), _)| deadline);
        let deadline = sleeper.map_or(state.alarm, |sleeper| sleeper.min(state.alarm));
        if deadline == Instant::NEVER {
            return None;
        }
        let (since, reading) = state.anchor;
        // The extra nanosecond makes up for the division rounding down.
        let rounding = Duration::from_nanos((state.micros_per_second != MILLION).into());
        Some(since + (deadline - reading) * MILLION / state.micros_per_second + rounding)
    }

    pub(crate) fn wake_due(&self) {
        let now = self.now();
        let mut state = self.state.lock();
        while let Some(due) = state.sleepers.first_entry().filter(|first| first.key().0 <= now) {
            due.remove().send(()).ok();
        }
        state.expire_if_due(now);
    }
}

impl State {
    /// Turns a busy loop, which would hang the sweep, into a failure with a seed.
    fn count_reading(&mut self, now: Duration) {
        let (then, count) = self.readings;
        self.readings = (now, if then == now { count + 1 } else { 1 });
        // Only once, since destructors read the clock while that panic unwinds.
        assert!(self.readings.1 != MOST_READINGS_IN_AN_INSTANT, "a process is in a busy loop");
    }

    fn expire_if_due(&mut self, now: Instant) {
        if self.alarm <= now {
            self.alarm = Instant::NEVER;
            self.expired = true;
        }
    }
}

/// Like a timerfd: setting it wakes nobody before its time.
impl Alarm for HostClock {
    fn set(&self, deadline: Instant) {
        let now = self.now();
        let mut state = self.state.lock();
        state.alarm = deadline;
        state.expire_if_due(now);
    }
}

#[async_trait]
impl Clock for HostClock {
    fn now(&self) -> Instant {
        let now = self.time.now();
        let mut state = self.state.lock();
        state.count_reading(now);
        let (since, reading) = state.anchor;
        reading + (now - since) * state.micros_per_second / MILLION
    }

    fn unix_time(&self) -> Duration {
        CALENDAR_ORIGIN + self.time.now() - self.state.lock().calendar_lag
    }

    async fn sleep_until(&self, deadline: Instant) {
        if deadline == Instant::NEVER {
            return std::future::pending().await;
        }
        if deadline <= self.now() {
            return;
        }
        let (wake, woken) = oneshot::channel();
        {
            let mut state = self.state.lock();
            state.sleeps += 1;
            let key = (deadline, state.sleeps);
            state.sleepers.insert(key, wake);
        }
        woken.await.ok();
    }
}
