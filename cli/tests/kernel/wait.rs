//! Polling, for the state that raises no event.

use std::fmt::Debug;
use std::os::fd::AsFd;
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Long enough for an emulated machine. It is shorter than the 60 s that a pad outlives a dropout
/// and the 30 s after which the kernel gives up on an upload, so neither passes for success.
const TIMEOUT: Duration = Duration::from_secs(25);

/// Waits until `observe` gives `expected`. SDL and sysfs have nothing to block on.
#[track_caller]
pub fn until<T: PartialEq + Debug>(what: &str, expected: T, mut observe: impl FnMut() -> T) {
    let start = Instant::now();
    loop {
        let observed = observe();
        if observed == expected {
            return;
        }
        assert!(start.elapsed() < TIMEOUT, "{what}: expected {expected:?}, still {observed:?}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Waits briefly for something to read, so that a device's thread can notice when to end.
pub fn readable(fd: impl AsFd) -> bool {
    let timeout = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    poll(&mut [PollFd::new(&fd, PollFlags::IN)], Some(&timeout)) == Ok(1)
}
