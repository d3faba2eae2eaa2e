//! Drives the real binary through its scripting contract.

#![allow(dead_code, reason = "each test binary uses a different part")]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

#[cfg(unix)]
pub mod busy_pad;
#[cfg(unix)]
pub mod control;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a hung test waits this long, even in an emulated guest.
const TIMEOUT: Duration = Duration::from_secs(60);

/// The binary, with its state in `home`.
pub fn padlink(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_padlink"));
    command.arg("--home").arg(home).stdin(Stdio::null());
    command
}

/// `share`, `use` or `up` on loopback with `--json`, and on a free port unless `args` has one.
pub fn node_command(home: &Path, args: &[&str]) -> Command {
    let mut command = padlink(home);
    command.args(args).args(["--bind", "127.0.0.1", "--json"]);
    if !args.contains(&"--port") {
        command.args(["--port", "0"]);
    }
    command
}

/// What a command that must fail with status 1 wrote to standard error.
#[track_caller]
pub fn failure(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(1), "{message}");
    message
}

/// As [`failure`], for a command that has been started and might hang.
#[track_caller]
pub fn failure_of(mut child: Child) -> String {
    let messages = lines_of(child.stderr.take().unwrap());
    let message = Vec::from_iter(std::iter::from_fn(|| messages.recv_timeout(TIMEOUT).ok()));
    let has_hung = messages.try_recv() == Err(TryRecvError::Empty);
    if has_hung {
        child.kill().unwrap();
    }
    assert_eq!(child.wait().unwrap().code(), Some(1), "{message:?}");
    message.join("\n")
}

/// Waits for something that sends no event, by looking again and again.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < TIMEOUT, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A running node. Dropping it kills it.
pub struct Node {
    pub child: Child,
    pub port: u16,
    pub fingerprint: String,
    events: Receiver<String>,
    messages: Receiver<String>,
}

impl Node {
    pub fn start(home: &Path, args: &[&str]) -> Self {
        Self::spawn(node_command(home, args))
    }

    pub fn spawn(command: Command) -> Self {
        let (mut node, stdout) = Self::spawn_unread(command);
        node.events = lines_of(stdout);
        node
    }

    /// A node whose events after `ready` are left in the pipe.
    pub fn spawn_unread(mut command: Command) -> (Self, BufReader<ChildStdout>) {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let messages = lines_of(child.stderr.take().unwrap());
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        let ready: Value = serde_json::from_str(&line)
            .unwrap_or_else(|_| panic!("not ready: {:?}", messages.iter().collect::<Vec<_>>()));
        assert_eq!(ready["event"], "ready");
        let port = serde_json::from_value(ready["port"].clone()).unwrap();
        let fingerprint = ready["fingerprint"].as_str().unwrap().to_owned();
        (Self { child, port, fingerprint, events: channel().1, messages }, stdout)
    }

    /// Any other command that writes events, and so has no port or fingerprint.
    pub fn spawn_other(command: &mut Command) -> Self {
        command.arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let events = lines_of(child.stdout.take().unwrap());
        let messages = lines_of(child.stderr.take().unwrap());
        Self { child, port: 0, fingerprint: String::new(), events, messages }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Skips to the next event of this name.
    #[track_caller]
    pub fn next(&self, name: &str) -> Value {
        self.until(name).pop().unwrap()
    }

    /// Every event up to and including the next of this name.
    #[track_caller]
    pub fn until(&self, name: &str) -> Vec<Value> {
        let mut events: Vec<Value> = Vec::new();
        while events.last().is_none_or(|event| event["event"] != name) {
            let Ok(line) = self.events.recv_timeout(TIMEOUT) else {
                let messages: Vec<_> = self.messages.try_iter().collect();
                panic!("no {name} event after {events:?}; standard error: {messages:?}");
            };
            events.push(serde_json::from_str(&line).unwrap());
        }
        events
    }

    /// Skips to the next line of standard error that contains `text`.
    #[track_caller]
    pub fn message(&self, text: &str) -> String {
        self.messages_until(text).pop().unwrap()
    }

    /// Every line of standard error up to and including the next that contains `text`.
    #[track_caller]
    pub fn messages_until(&self, text: &str) -> Vec<String> {
        let deadline = Instant::now() + TIMEOUT;
        let mut lines: Vec<String> = Vec::new();
        while lines.last().is_none_or(|line| !line.contains(text)) {
            let Ok(line) = self.messages.recv_timeout(deadline - Instant::now()) else {
                panic!("no message with {text:?} in {lines:#?}");
            };
            lines.push(line);
        }
        lines
    }

    pub fn write_line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Approves on both sides, and waits for the link.
    pub fn pair_with(&mut self, other: &mut Self) {
        assert_eq!(self.next("confirm")["sas"], other.next("confirm")["sas"]);
        self.write_line("y");
        other.write_line("y");
        assert_eq!(self.next("linked")["peer"], other.fingerprint);
        assert_eq!(other.next("linked")["peer"], self.fingerprint);
    }

    /// Sends SIGTERM, and checks that the node exits cleanly.
    #[cfg(unix)]
    pub fn terminate(&mut self) {
        self.signal(rustix::process::Signal::TERM);
        let code = self.exit_code();
        let messages = || self.messages.try_iter().collect::<Vec<_>>();
        assert_eq!(code, Some(0), "standard error: {:#?}", messages());
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The path of a FIFO for `--feed`.
pub struct Fifo(PathBuf);

/// A fed pad. Dropping it unplugs it.
pub struct FedPad(File);

#[cfg(unix)]
impl Fifo {
    pub fn new(path: PathBuf) -> Self {
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        Self(path)
    }

    pub fn arg(&self) -> &str {
        self.0.to_str().unwrap()
    }

    pub fn plug(&self, id: &str) -> FedPad {
        self.plug_device(
            json!({"id": id, "name": "Test pad", "axes": 6, "buttons": 22, "rumble": true}),
        )
    }

    pub fn plug_device(&self, device: Value) -> FedPad {
        self.plug_with_line(&json!({"device": device}))
    }

    pub fn plug_with_line(&self, first_line: &Value) -> FedPad {
        let mut pad = FedPad(File::options().write(true).open(&self.0).unwrap());
        pad.write_line(first_line);
        pad
    }
}

impl FedPad {
    pub fn input(&mut self, input: &Value) {
        self.write_line(json!({"input": input}));
    }

    pub fn write_line(&mut self, line: impl std::fmt::Display) {
        self.0.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

pub fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}
