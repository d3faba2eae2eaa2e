//! Sleeps until there is something to read. SDL's own wait would poll every millisecond.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use smallvec::SmallVec;

use super::Node;
use super::access::DeniedPads;
use crate::wakeup::{Wakeup, wait_for_any};

/// SDL has work left after an event that no descriptor announces: it holds back a quick release
/// of Guide for 250 ms, and skips a hidraw pad while a write to it is under way.
const FOLLOW_UP_FOR: Duration = Duration::from_millis(300);
const FOLLOW_UP_INTERVAL: Duration = Duration::from_millis(4);

/// Often enough for SDL to resend rumble, which it does every 2 s.
const IDLE_INTERVAL: Duration = Duration::from_millis(500);

/// How long udev gets to set a new node's permissions before we complain of them.
const PERMISSIONS_GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Waiter {
    /// Watches the directories that SDL watches.
    hotplug: OwnedFd,
    last_event: Instant,
    check_permissions_at: Option<Instant>,
    denied: DeniedPads,
    input_directory_is_new: bool,
}

impl Waiter {
    pub(crate) fn new() -> io::Result<Self> {
        let hotplug = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let changes =
            WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ATTRIB;
        inotify::add_watch(&hotplug, "/dev", changes)?;
        match inotify::add_watch(&hotplug, "/dev/input", changes) {
            Ok(_) | Err(rustix::io::Errno::NOENT) => {}
            Err(errno) => return Err(errno.into()),
        }
        let now = Instant::now();
        Ok(Self {
            hotplug,
            last_event: now,
            check_permissions_at: Some(now),
            denied: DeniedPads::default(),
            input_directory_is_new: false,
        })
    }

    /// Says whether any node has appeared, gone or changed its permissions. If `is_waiting`, the
    /// sleep is short.
    pub(crate) fn wait<'a>(
        &mut self,
        wakeup: &Wakeup,
        nodes: impl Iterator<Item = &'a Node> + Clone,
        is_waiting: bool,
    ) -> io::Result<bool> {
        let now = Instant::now();
        if self.check_permissions_at.take_if(|at| *at <= now).is_some() {
            self.denied.warn_of_new(nodes.clone());
        }
        let busy = is_waiting
            || now < self.last_event + FOLLOW_UP_FOR
            || nodes.clone().any(|it| it.needs_polling);

        let mut fds = SmallVec::<[PollFd<'_>; 32]>::new();
        fds.extend([PollFd::new(wakeup, PollFlags::IN), PollFd::new(&self.hotplug, PollFlags::IN)]);
        let wake_fds = nodes.clone().flat_map(|node| &node.wake_fds);
        fds.extend(wake_fds.map(|(_, descriptor)| PollFd::new(descriptor, PollFlags::IN)));
        wait_for_any(&mut fds, Some(if busy { FOLLOW_UP_INTERVAL } else { IDLE_INTERVAL }))?;

        let is_ready = |fd: &PollFd<'_>| !fd.revents().is_empty();
        let readable = || fds[2..].iter().filter(|fd| is_ready(fd));
        if fds[..2].iter().any(is_ready) || readable().next().is_some() {
            self.last_event = Instant::now();
        }
        if is_ready(&fds[0]) {
            wakeup.clear();
        }
        for fd in readable() {
            // Unread reports, or a pad that has gone, wake us again after SDL's next update.
            let _ = rustix::io::read(fd, &mut [MaybeUninit::uninit(); 4096]);
        }
        let plugged = is_ready(&fds[1]);
        drop(fds);
        if plugged {
            self.read_hotplug();
        }
        Ok(plugged)
    }

    /// `/dev/input` exists only while there is an input device, and SDL does not watch a new one.
    pub(crate) fn sdl_needs_restart(&self) -> bool {
        self.input_directory_is_new
    }

    fn read_hotplug(&mut self) {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.hotplug, &mut buffer);
        while let Ok(event) = events.next() {
            self.input_directory_is_new |= event.file_name() == Some(c"input")
                && event.events().contains(inotify::ReadFlags::CREATE);
        }
        self.check_permissions_at = Some(self.last_event + PERMISSIONS_GRACE);
    }
}
