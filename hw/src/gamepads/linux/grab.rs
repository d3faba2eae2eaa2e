//! An evdev grab, which sends a node's events to one open file and to no other.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::{fs, io};

use rustix::fs::{Mode, OFlags};

use crate::sysfs::children;

const EVIOCGRAB: libc::Ioctl = libc::_IOW::<libc::c_int>(b'E' as u32, 0x90);

pub(super) fn open(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?)
}

/// It lasts until every copy of `descriptor` is closed.
pub(super) fn grab(descriptor: &OwnedFd) -> io::Result<()> {
    // SAFETY: the request takes a number, and touches no memory of ours.
    let result = unsafe { libc::ioctl(descriptor.as_raw_fd(), EVIOCGRAB, 1 as libc::c_ulong) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// A copy of the descriptor with which SDL reads `path`. A grab through any other would leave SDL
/// deaf, and SDL has no call that gives it. It is this process's one that is not among `ours`.
pub(super) fn copy_sdl_descriptor(path: &Path, ours: &[RawFd]) -> io::Result<OwnedFd> {
    let links = children(Path::new("/proc/self/fd"));
    let links = links.filter(|link| fs::read_link(link).is_ok_and(|target| target == path));
    let numbers = links.filter_map(|link| link.file_name()?.to_str()?.parse().ok());
    let [number] = numbers.filter(|it| !ours.contains(it)).collect::<Vec<RawFd>>()[..] else {
        return Err(io::Error::other("/proc does not tell which descriptor is SDL's"));
    };
    // SAFETY: the call touches no memory, and what it returns is an error or a new descriptor.
    unsafe {
        match libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0) {
            ..0 => Err(io::Error::last_os_error()),
            copy => Ok(OwnedFd::from_raw_fd(copy)),
        }
    }
}
