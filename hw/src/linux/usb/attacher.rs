//! All that runs as root. It takes one byte at a time from its node, and never reads what a device
//! or a peer says.
//!
//! Being another process, it can also unplug the devices of a node that has stalled.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nix::sys::signal::{SigSet, Signal};
use padlink_usb::Speed;
use rustix::event::{PollFd, PollFlags};

use super::channel::{Channel, READY};
use super::sleep::SleepWatch;
use super::vhci;
use super::watchdog::Watchdog;
use crate::wakeup::wait_for_any;

/// The one argument that makes this program an attacher. Its channel is its standard input.
pub(super) const ARGUMENT: &str = "usb-attacher";

/// sudo may pass on the user's own `PATH`, which must not choose what root runs. The last is NixOS's.
const SYSTEM_PATH: &str = "/usr/sbin:/usr/bin:/sbin:/bin:/run/current-system/sw/bin";

pub(crate) fn run_attacher_if_asked() {
    if !std::env::args_os().skip(1).eq([ARGUMENT]) {
        return;
    }
    if let Err(error) = run() {
        eprintln!("padlink: only `padlink use --usb` can start the attacher: {error}");
        std::process::exit(1);
    }
    std::process::exit(0);
}

fn run() -> io::Result<()> {
    rustix::net::sockopt::socket_type(io::stdin())?;
    let channel = Channel(io::stdin().as_fd().try_clone_to_owned()?);
    // SAFETY: this process has only one thread.
    unsafe { std::env::set_var("PATH", SYSTEM_PATH) };
    leave_the_terminal()?;
    if let Err(error) = vhci::load() {
        return channel.send(error.to_string().as_bytes(), None);
    }
    let mut attacher =
        Attacher { channel, sleep: SleepWatch::start(), devices: Watchdog::default() };
    attacher.channel.send(READY, None)?;
    while attacher.serve()? {}
    Ok(())
}

/// Lets sudo end and give the terminal back, and keeps Ctrl-Z from pausing us with the node.
fn leave_the_terminal() -> io::Result<()> {
    // sudo hangs up as it ends, which can be before the child has a session of its own.
    SigSet::from(Signal::SIGHUP).thread_block()?;
    // SAFETY: it forks, and this process has only one thread.
    if unsafe { libc::daemon(0, 0) } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

struct Attacher {
    channel: Channel,
    sleep: SleepWatch,
    devices: Watchdog,
}

impl Attacher {
    /// Waits for something to do, and does it. Returns false once the node has gone.
    fn serve(&mut self) -> io::Result<bool> {
        let watched = [Some(self.channel.as_fd()), self.sleep.news()].into_iter().flatten();
        let mut fds = Vec::from_iter(watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)));
        wait_for_any(&mut fds, self.devices.until_next_check())?;
        let [has_request, has_news] =
            [0, 1].map(|index| fds.get(index).is_some_and(|fd| !fd.revents().is_empty()));

        self.devices.check_if_due();
        if has_news {
            self.sleep.read_news(|| self.devices.unplug_all());
        }
        if has_request {
            let (request, _) = self.channel.receive()?;
            let [speed] = request[..] else { return Ok(false) };
            if let Err(error) = self.attach(speed) {
                self.channel.send(error.to_string().as_bytes(), None)?;
            }
        }
        Ok(true)
    }

    fn attach(&mut self, speed: u8) -> io::Result<()> {
        if ![Speed::Full, Speed::High].map(|speed| speed as u8).contains(&speed) {
            return Err(io::Error::other(format!("{speed} is no speed of USB 2")));
        }
        if self.sleep.is_sleeping() {
            return Err(io::Error::other("the computer is going to sleep"));
        }
        let (kernel_end, node_end) = UnixStream::pair()?;
        let port = vhci::attach(kernel_end.as_fd(), speed)?;
        self.channel.send(port.0.to_string().as_bytes(), Some(node_end.as_fd()))?;
        self.devices.watch(node_end, port);
        Ok(())
    }
}
