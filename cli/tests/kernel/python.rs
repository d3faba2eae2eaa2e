//! The Python programs beside this file. Each takes and gives one JSON object a line.

use std::env;
use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::lines_of;

/// Python takes many seconds to start on an emulated machine.
const TIMEOUT: Duration = Duration::from_secs(90);

/// Dropping it ends the program.
pub struct Program {
    child: Child,
    lines: Receiver<String>,
    latest: Value,
}

impl Program {
    /// A game on the system's SDL2. It opens the controller that SDL2 reads from one of `nodes`.
    pub fn sdl2_game(nodes: &[impl AsRef<OsStr>]) -> Self {
        Self::start("/usr/bin/python3", "sdl2_game.py", nodes)
    }

    /// A pad that hid-tools emulates, once the kernel's driver has it.
    pub fn sony_pad(model: &str) -> Self {
        let mut pad = Self::start(&virtual_python(), "sony_pad.py", &[model]);
        pad.expect("plugged", true);
        pad
    }

    /// A stand-in for systemd-logind, once it is on the system bus.
    pub fn logind() -> Self {
        let mut logind = Self::start(&virtual_python(), "logind.py", &[""; 0]);
        logind.expect("delays", 0);
        logind
    }

    fn start(python: &str, file: &str, args: &[impl AsRef<OsStr>]) -> Self {
        let mut command = Command::new(python);
        command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernel/python").join(file));
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { lines: lines_of(child.stdout.take().unwrap()), child, latest: Value::Null }
    }

    pub fn send(&mut self, command: &Value) {
        let line = format!("{command}\n");
        self.child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }

    /// Waits for a line whose `field` is `expected`. The last line that was read counts too.
    #[track_caller]
    pub fn expect(&mut self, field: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        let deadline = Instant::now() + TIMEOUT;
        while self.latest.get(field) != Some(&expected) {
            match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => self.latest = serde_json::from_str(&line).unwrap(),
                Err(error) => panic!("no {field} of {expected} after {}: {error}", self.latest),
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn virtual_python() -> String {
    env::var("PADLINK_PYTHON").expect("PADLINK_PYTHON is what ci/python prints")
}
