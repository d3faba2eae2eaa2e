use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

/// The true time since the world began. No node sees it: each has a clock of its own.
#[derive(Clone, Default)]
pub(crate) struct TrueTime(Arc<Mutex<Duration>>);

impl TrueTime {
    pub(crate) fn now(&self) -> Duration {
        *self.0.lock()
    }

    pub(crate) fn advance_to(&self, moment: Duration) {
        let mut now = self.0.lock();
        *now = moment.max(*now);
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
