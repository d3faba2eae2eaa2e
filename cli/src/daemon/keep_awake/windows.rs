//! Inhibits sleep with a power request. The power button still works.

use std::io;

use padlink_hw::system::StayAwake;

/// A request that failed is kept too, so that it is not made again and again.
#[derive(Default)]
pub(super) struct SleepLock(Option<io::Result<StayAwake>>);

impl SleepLock {
    pub(super) fn set(&mut self, on: bool) {
        if on == self.0.is_some() {
            return;
        }
        self.0 = on.then(|| StayAwake::request(super::REASON));
        if let Some(Err(error)) = &self.0 {
            tracing::debug!("cannot keep the computer awake: {error}");
        }
    }
}
