//! Unplugs a device whose node has stopped answering. The kernel waits for ever for some answers,
//! and so would the game that caused the question.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::net::{RecvFlags, recv};

use super::vhci::{self, Port};

const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// Checks are counted, and not timed, so that a pause of the whole computer counts as one.
const CHECKS_OF_A_STALL: u32 = 8;
/// Enough of a message to hold its sequence number.
const HEAD_BYTES: usize = 8;

/// Dropping it unplugs every device.
#[derive(Default)]
pub(super) struct Watchdog {
    devices: Vec<Watched>,
    checked_at: Option<Instant>,
}

/// Dropping it unplugs it.
struct Watched {
    /// The node's own end, at which what it has not read can be seen.
    socket: UnixStream,
    port: Port,
    unread: [u8; HEAD_BYTES],
    /// How many checks in a row have found those bytes.
    times_seen: u32,
}

impl Watchdog {
    pub(super) fn watch(&mut self, socket: UnixStream, port: Port) {
        self.devices.push(Watched { socket, port, unread: [0; _], times_seen: 0 });
    }

    pub(super) fn until_next_check(&self) -> Option<Duration> {
        let since = self.checked_at.map_or(CHECK_INTERVAL, |at| at.elapsed());
        (!self.devices.is_empty()).then(|| CHECK_INTERVAL.saturating_sub(since))
    }

    pub(super) fn check_if_due(&mut self) {
        if self.until_next_check() == Some(Duration::ZERO) {
            self.checked_at = Some(Instant::now());
            self.devices.retain_mut(Watched::is_being_served);
        }
    }

    /// Returns once the kernel has let them go.
    pub(super) fn unplug_all(&mut self) {
        let ports = Vec::from_iter(self.devices.drain(..).map(|device| device.port));
        vhci::wait_briefly_until(|| ports.iter().all(|port| port.is_free()));
    }
}

impl Watched {
    fn is_being_served(&mut self) -> bool {
        let mut unread = [0; HEAD_BYTES];
        self.times_seen =
            match recv(&self.socket, &mut unread, RecvFlags::PEEK | RecvFlags::DONTWAIT) {
                Err(Errno::AGAIN) => 0,
                // It has been unplugged already.
                Ok((0, _)) | Err(_) => return false,
                Ok(_) if unread == self.unread => self.times_seen + 1,
                Ok(_) => 1,
            };
        self.unread = unread;
        self.times_seen < CHECKS_OF_A_STALL
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.socket.shutdown(Shutdown::Both).ok();
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    #[test]
    fn only_a_message_that_stays_unread_is_a_stall() {
        let (mut kernel, mut node) = UnixStream::pair().unwrap();
        let socket = node.try_clone().unwrap();
        let mut device = Watched { socket, port: Port(0), unread: [0; _], times_seen: 0 };
        assert!((0..20).all(|_| device.is_being_served()));
        for sequence in 0..20 {
            kernel.write_all(&[sequence; 48]).unwrap();
            assert!(device.is_being_served());
            node.read_exact(&mut [0; 48]).unwrap();
        }

        kernel.write_all(&[20; 48]).unwrap();
        assert_eq!((1..20).find(|_| !device.is_being_served()), Some(8));
        drop(device);
        assert_eq!(kernel.read(&mut [0]).unwrap(), 0);
    }
}
