//! A wake-up that a thread can `poll` together with its devices.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use rustix::io::Errno;

/// It is readable from a call of [`Wakeup::wake`] until it is cleared.
pub(crate) struct Wakeup(OwnedFd);

impl Wakeup {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?))
    }

    /// Never blocks.
    pub(crate) fn wake(&self) {
        // It fails only when the counter is full, and then it is readable already.
        let _ = rustix::io::write(&self.0, &1_u64.to_ne_bytes());
    }

    /// Sleeps until [`Wakeup::wake`] is called or the timeout passes. It may return early.
    pub(crate) fn wait(&self, timeout: Option<Duration>) {
        // A failed wait is only a spurious wake-up.
        let _ = wait_for_any(&mut [PollFd::new(self, PollFlags::IN)], timeout);
        self.clear();
    }

    /// As [`Wakeup::wait`], and it also returns when `other` is readable.
    pub(crate) fn wait_or_readable(
        &self,
        other: BorrowedFd<'_>,
        timeout: Option<Duration>,
    ) -> io::Result<()> {
        let mut fds = [other, self.as_fd()].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        wait_for_any(&mut fds, timeout)?;
        if !fds[1].revents().is_empty() {
            self.clear();
        }
        Ok(())
    }

    pub(crate) fn clear(&self) {
        // It fails only when no wake-up was pending.
        let _ = rustix::io::read(&self.0, &mut [0; 8]);
    }
}

impl AsFd for Wakeup {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Sleeps until a descriptor is ready, the timeout passes or a signal arrives.
pub(crate) fn wait_for_any(fds: &mut [PollFd<'_>], timeout: Option<Duration>) -> io::Result<()> {
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    match poll(fds, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(errno) => Err(errno.into()),
    }
}
