//! Simulated time.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The true time since the world began. No node sees it: each has a clock of its own.
#[derive(Clone, Default)]
pub(crate) struct TrueTime {
    nanos: Arc<AtomicU64>,
}

impl TrueTime {
    pub(crate) fn now(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Relaxed))
    }

    pub(crate) fn advance_to(&self, moment: Duration) {
        let nanos = moment.as_nanos().try_into().expect("no world lasts for centuries");
        self.nanos.fetch_max(nanos, Relaxed);
    }
}

/// Short for [`Duration::from_millis`].
pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Short for [`Duration::from_secs`].
pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}
