//! A wake-up for systems where threads do not sleep on file descriptors.

use std::io;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Wakeup {
    is_pending: Mutex<bool>,
    changed: Condvar,
}

impl Wakeup {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self::default())
    }

    pub(crate) fn wake(&self) {
        *self.is_pending.lock() = true;
        self.changed.notify_one();
    }

    /// Sleeps until [`Wakeup::wake`] is called or the timeout passes.
    pub(crate) fn wait(&self, timeout: Option<Duration>) {
        let mut is_pending = self.is_pending.lock();
        let is_idle = |is_pending: &mut bool| !*is_pending;
        match timeout {
            Some(timeout) => _ = self.changed.wait_while_for(&mut is_pending, is_idle, timeout),
            None => self.changed.wait_while(&mut is_pending, is_idle),
        }
        *is_pending = false;
    }
}
