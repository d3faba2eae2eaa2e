//! An evdev grab, which sends a node's events to one open file and to no other, and its opposite.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::{Mode, OFlags};

const EVIOCGRAB: libc::Ioctl = libc::_IOW::<libc::c_int>(b'E' as u32, 0x90);
const EVIOCREVOKE: libc::Ioctl = libc::_IOW::<libc::c_int>(b'E' as u32, 0x91);

pub(super) fn open(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?)
}

/// It lasts until every copy of `descriptor` is closed.
pub(super) fn grab(descriptor: &OwnedFd) -> io::Result<()> {
    // SAFETY: the request takes a number, and touches no memory of ours.
    let result = unsafe { libc::ioctl(descriptor.as_raw_fd(), EVIOCGRAB, 1 as libc::c_ulong) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub(super) fn release(descriptor: &OwnedFd) {
    // SAFETY: the request takes a number. It fails only if there is no grab left to release.
    unsafe { libc::ioctl(descriptor.as_raw_fd(), EVIOCGRAB, 0 as libc::c_ulong) };
}

/// Ends this open file's use of the node for good, which wakes a thread that sleeps in a read of it.
pub(super) fn revoke(descriptor: &OwnedFd) {
    // SAFETY: the request takes a zero. It fails only if the device has gone, which has the same effect.
    unsafe { libc::ioctl(descriptor.as_raw_fd(), EVIOCREVOKE, 0 as libc::c_ulong) };
}
