//! Datagrams and timers, each on a thread that sleeps in the one system call that it needs.
//!
//! A datagram then costs one call where epoll takes three, and a sender sets the timer for its
//! repeat without waking a thread that would compete with the receiver. The timer is also exact,
//! where tokio's rounds up to a millisecond, and it counts the time that the computer sleeps.

use std::io;
use std::net::{Shutdown, UdpSocket};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use padlink_core::Instant;
use padlink_core::sync::Mutex;
use padlink_link::{Alarm, Node};
use rustix::net::{RecvFlags, recvfrom};
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};
use socket2::SockRef;

use super::{DataThread, Worker, spawn};
use crate::Inbox;
use crate::local_address::{self, Received};
use crate::sockets::canonical;
use crate::udp::MAX_DATAGRAM_BYTES;

/// The threads end when this is dropped.
pub(super) struct Running(Arc<Sources>);

/// What the threads sleep in.
struct Sources {
    inbox: Inbox,
    timer: OwnedFd,
    finished: AtomicBool,
    /// Held to set the timer, so that the node cannot put off the ring that ends its thread.
    setting: Mutex<()>,
}

pub(super) fn start(
    node: &Node,
    inbox: &Inbox,
    on_start: fn(DataThread),
) -> io::Result<(Running, Vec<Worker>)> {
    let running = Running(Arc::new(Sources {
        inbox: inbox.clone(),
        timer: timerfd_create(TimerfdClockId::Boottime, TimerfdFlags::CLOEXEC)?,
        finished: AtomicBool::new(false),
        setting: Mutex::new(()),
    }));
    node.use_alarm(running.0.clone());
    let receiver = running.0.clone();
    let timekeeper = running.0.clone();
    let threads = vec![
        spawn(DataThread::Datagrams, node, on_start, move |node| receiver.receive(node))?,
        spawn(DataThread::Timers, node, on_start, move |node| timekeeper.keep_time(node))?,
    ];
    Ok((running, threads))
}

impl Sources {
    fn receive(&self, node: &Node) -> io::Result<()> {
        let socket = &self.inbox.0.socket;
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        socket.set_nonblocking(false)?;
        let receive =
            if self.inbox.0.tells_address { local_address::receive } else { next_datagram };
        loop {
            match receive(socket, &mut buffer) {
                Ok(Some(Received { length, from, at })) if !self.is_finished() => {
                    node.handle_datagram_at(from, at, &buffer[..length]);
                }
                Ok(_) => return Ok(()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    fn keep_time(&self, node: &Node) -> io::Result<()> {
        loop {
            rustix::io::retry_on_intr(|| rustix::io::read(&self.timer, &mut [0; 8]))?;
            if self.is_finished() {
                return Ok(());
            }
            node.handle_alarm();
        }
    }

    fn is_finished(&self) -> bool {
        self.finished.load(Ordering::Acquire)
    }
}

/// Waits for a datagram on a socket that has one address. `None` once the socket is shut down.
///
/// A shutdown ends the wait with no sender. The standard library's `recv_from` then reads one from
/// memory that the kernel never wrote, and panics if that happens to look like an address.
fn next_datagram(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<Option<Received>> {
    let (length, _, from) = recvfrom(socket, buffer, RecvFlags::empty())?;
    let Some(from) = from else { return Ok(None) };
    Ok(Some(Received { length, from: canonical(from.try_into()?), at: None }))
}

impl Alarm for Sources {
    fn set(&self, deadline: Instant) {
        let _setting = self.setting.lock();
        let micros = if self.is_finished() { 0 } else { deadline.as_micros() };
        // A time of zero would turn the timer off.
        let uptime = Duration::from_micros(micros.max(1));
        let it_value = uptime.try_into().expect("64 bits of microseconds fit a timespec");
        let once = Itimerspec { it_value, it_interval: Timespec::default() };
        timerfd_settime(&self.timer, TimerfdTimerFlags::ABSTIME, &once)
            .expect("an open timer takes any valid time");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.finished.store(true, Ordering::Release);
        self.0.set(Instant::default());
        // Linux answers that the socket is not connected, and wakes its reader all the same.
        SockRef::from(&self.0.inbox.0.socket).shutdown(Shutdown::Read).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shutdown_just_after_a_datagram_is_told_from_an_empty_datagram() {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let mut buffer = [0; 8];
        socket.send_to(&[], address).unwrap();

        let empty = next_datagram(&socket, &mut buffer).unwrap();
        SockRef::from(&socket).shutdown(Shutdown::Read).ok();
        let after_shutdown = next_datagram(&socket, &mut buffer).unwrap();

        assert_eq!(empty, Some(Received { length: 0, from: address, at: None }));
        assert_eq!(after_shutdown, None);
    }
}
