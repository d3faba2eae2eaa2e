//! RealtimeKit, the service by which a desktop's ordinary programs get real-time priority.

use std::io;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

const NAME: &str = "org.freedesktop.RealtimeKit1";
const PATH: &str = "/org/freedesktop/RealtimeKit1";
/// It serves only a process that the kernel will kill if a real-time thread runs this long without
/// sleeping. The budget takes a thread's priority away well before then.
const LONGEST_RUN_US: u64 = 200_000;

/// Asks for real-time priority for one of our threads. The child succeeds if that is granted.
///
/// `busctl` comes with systemd and with elogind, and saves us a D-Bus library for one call.
pub(super) fn ask(thread: Pid, level: u32) -> io::Result<Child> {
    let longest = getrlimit(Resource::Rttime).maximum.unwrap_or(u64::MAX).min(LONGEST_RUN_US);
    setrlimit(Resource::Rttime, Rlimit { current: Some(longest), maximum: Some(longest) })?;
    Command::new("busctl")
        .args(["--system", "--timeout=5", "--allow-interactive-authorization=no"])
        .args(["call", NAME, PATH, NAME, "MakeThreadRealtimeWithPID", "ttu"])
        .args([std::process::id().to_string(), thread.as_raw_pid().to_string(), level.to_string()])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
