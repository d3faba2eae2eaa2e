//! The node's side: starts the attacher as root, and asks it for sockets.

use std::fs::File;
use std::io;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use padlink_usb::Speed;
use parking_lot::Mutex;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

use super::attacher::ARGUMENT;
use super::channel::{Channel, READY};
use super::vhci::Port;
use crate::Error;

/// Far longer than loading a module or attaching takes.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
const PROMPT: &str = "Attaching virtual USB devices needs root. Password for %p: ";
const NO_NEW_PRIVILEGES: &str = "attaching them needs root, and padlink was started with no way to \
    become it. For the service, run `systemctl --user edit padlink`, and put NoNewPrivileges=no under \
    [Service]";

/// Dropping it ends the attacher.
pub(crate) struct Driver(Mutex<Channel>);

impl Driver {
    pub(crate) fn start(may_ask: bool) -> Result<Self, Error> {
        let is_root = rustix::process::geteuid().is_root();
        if !is_root && rustix::thread::no_new_privs() == Ok(true) {
            return Err(explain(NO_NEW_PRIVILEGES));
        }
        // Otherwise any program of this user could take the channel, and with it root's power.
        set_dumpable_behavior(DumpableBehavior::NotDumpable).map_err(explain)?;
        let mut refusals = Vec::new();
        for elevation in if is_root { vec![&[][..]] } else { ways_to_root(may_ask) } {
            match launch(elevation) {
                Ok(channel) => return Self::await_ready(channel).map_err(explain),
                Err(refusal) => refusals.push(refusal.to_string()),
            }
        }
        Err(Error::Usb(format!(
            "attaching them needs root ({}). Start padlink in a terminal, where sudo can ask for a \
             password, or do without --usb and --haptics",
            refusals.join("; ")
        )))
    }

    /// A socket that the kernel takes for a USB device's cable. It never blocks.
    pub(super) fn attach(&self, speed: Speed) -> Result<(UnixStream, Port), Error> {
        let channel = self.0.lock();
        let answer = channel.send(&[speed as u8], None).and_then(|()| channel.receive());
        let Some((message, socket)) = answer.ok().filter(|(message, _)| !message.is_empty()) else {
            // An answer that came late would be taken for the next one.
            rustix::net::shutdown(&*channel, rustix::net::Shutdown::Both).ok();
            return Err(explain("padlink's attacher has ended. Start padlink again"));
        };
        let text = String::from_utf8_lossy(&message);
        let (Some(socket), Ok(port)) = (socket, text.parse()) else { return Err(explain(text)) };
        let stream = UnixStream::from(socket);
        stream.set_nonblocking(true).map_err(explain)?;
        Ok((stream, Port(port)))
    }

    fn await_ready(channel: Channel) -> io::Result<Self> {
        set_socket_timeout(&channel, Timeout::Recv, Some(ANSWER_TIMEOUT))?;
        match &channel.receive()?.0[..] {
            READY => Ok(Self(channel.into())),
            [] => Err(io::Error::other("padlink's attacher ended without a word")),
            reason => Err(io::Error::other(String::from_utf8_lossy(reason))),
        }
    }
}

/// The commands to put before the attacher's, in the order in which to try them.
fn ways_to_root(may_ask: bool) -> Vec<&'static [&'static str]> {
    const SUDO_UNASKED: &[&str] = &["sudo", "--non-interactive"];
    if !may_ask {
        vec![SUDO_UNASKED]
    } else if File::open("/dev/tty").is_ok() {
        vec![&["sudo", "--prompt", PROMPT]]
    } else {
        // The desktop asks, in a window.
        vec![SUDO_UNASKED, &["pkexec", "--disable-internal-agent"]]
    }
}

/// Returns once the attacher has gone into the background.
fn launch(elevation: &[&str]) -> io::Result<Channel> {
    let (ours, theirs) = Channel::pair()?;
    let mut words = Vec::from_iter(elevation.iter().map(std::ffi::OsString::from));
    words.extend([std::env::current_exe()?.into(), ARGUMENT.into()]);
    let program = words[0].display();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(theirs.0).stdout(Stdio::null());
    match command.status() {
        Ok(status) if status.success() => Ok(ours),
        Ok(_) => Err(io::Error::other(format!("{program} refused"))),
        Err(error) => Err(io::Error::other(format!("{program}: {error}"))),
    }
}

fn explain(cause: impl ToString) -> Error {
    Error::Usb(cause.to_string())
}
