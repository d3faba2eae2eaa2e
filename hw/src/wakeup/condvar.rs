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

#[cfg(windows)]
impl Wakeup {
    /// Sleeps until `socket` is readable or the timeout passes. It may return early. Windows cannot
    /// wait for a socket and a condition variable together, so a wake-up is noticed up to 50 ms late.
    pub(crate) fn wait_or_readable(
        &self,
        socket: rustix::fd::BorrowedFd<'_>,
        timeout: Option<Duration>,
    ) -> io::Result<()> {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        const LONGEST_SLEEP: Duration = Duration::from_millis(50);
        let timeout = timeout.map_or(LONGEST_SLEEP, |timeout| timeout.min(LONGEST_SLEEP));
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        poll(&mut [PollFd::from_borrowed_fd(socket, PollFlags::IN)], Some(&timeout))?;
        Ok(())
    }
}
