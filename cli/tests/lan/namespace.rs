//! Network namespaces that end with the test, however it ends.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command, Stdio};

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

/// A namespace with no name, held open by a `cat` that exits when its input closes.
pub struct Namespace(Child);

impl Namespace {
    pub fn new() -> Self {
        let mut command = Command::new("unshare");
        command.args(["--net", "cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut holder = command.spawn().expect("unshare is installed");
        // Until `cat` echoes, the process may still be in our own namespace.
        let sent = holder.stdin.as_mut().unwrap().write_all(b".");
        let echoed = sent.and_then(|()| holder.stdout.as_mut().unwrap().read_exact(&mut [0]));
        echoed.expect("making a network namespace needs root");
        let namespace = Self(holder);
        namespace.run("ip link set lo up");
        namespace
    }

    /// What `ip` and `nsenter` call it.
    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    /// `nsenter` replaces itself with `program`, so a signal to the child reaches that.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--target", &self.pid().to_string()]).arg(program);
        command
    }

    /// Runs `work` on a thread in here. The sockets and threads that it makes stay in here.
    pub fn run_inside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let namespace = File::open(format!("/proc/{}/ns/net", self.pid())).unwrap();
        let entered = || {
            move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network)).unwrap();
            work()
        };
        std::thread::scope(|scope| scope.spawn(entered).join().unwrap())
    }

    /// Runs a line of words that must succeed, and returns its output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let output = self.command(words.next().unwrap()).args(words).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        // This closes the holder's input first.
        self.0.wait().ok();
    }
}
