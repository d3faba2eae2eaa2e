//! A computer that runs one of the two versions.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Fifo, Node};

const PANIC_EXIT_CODE: i32 = 101;

/// Which binary runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Released,
    Current,
}

impl Version {
    fn binary(self) -> PathBuf {
        match self {
            Self::Released => env::var_os("PADLINK_RELEASED").expect("run ci/released").into(),
            Self::Current => env!("CARGO_BIN_EXE_padlink").into(),
        }
    }
}

/// A scratch directory that holds a home, and a FIFO named `pad` to feed a device from.
pub struct Computer {
    pub version: Version,
    pub fifo: Fifo,
    directory: TempDir,
}

impl Computer {
    pub fn new(version: Version) -> Self {
        let directory = TempDir::new().unwrap();
        let fifo = Fifo::new(directory.path().join("pad"));
        Self { version, fifo, directory }
    }

    /// Installs the current version, and keeps the files.
    pub fn upgrade(&mut self) {
        self.version = Version::Current;
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// A command that runs in this computer's directory. `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(self.version.binary());
        command.arg("--home").arg(self.path("home")).args(line.split_whitespace());
        command.current_dir(&self.directory).stdin(Stdio::null());
        // daRPC looks for games there, and must find no other test's.
        command.env("XDG_RUNTIME_DIR", self.directory.path());
        command
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Starts `share` or `use` on a free loopback port.
    pub fn start(&self, line: &str) -> Node {
        Node::spawn(self.command(&format!("{line} --bind 127.0.0.1 --port 0 --json")))
    }

    /// Sends SIGTERM to this computer's node, and waits for it to exit.
    #[track_caller]
    pub fn stop(&self, node: &mut Node) {
        node.signal(Signal::TERM);
        let code = node.exit_code();
        // c37537b sometimes panics as it closes its socket, after it has said goodbye.
        let known_panic = self.version == Version::Released && code == Some(PANIC_EXIT_CODE);
        assert!(code == Some(0) || known_panic, "{:?} exited with {code:?}", self.version);
    }
}

/// Skips to the next event of this name that is about the device `id`.
#[track_caller]
pub fn next_about(node: &Node, name: &str, id: &str) -> Value {
    loop {
        let event = node.next(name);
        if event["id"] == id || event["device"]["id"] == id {
            return event;
        }
    }
}
