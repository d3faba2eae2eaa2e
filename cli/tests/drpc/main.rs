//! The real binary as a daRPC client, against its own simulated game over a Unix socket.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod client;
mod play;
mod scripts;
mod sharing;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::Value;
use support::{Node, padlink};
use tempfile::TempDir;

/// A directory that stands for the whole computer, so that tests never find each other's games.
struct Computer(TempDir);

impl Computer {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn drpc(&self, line: &str) -> Command {
        let mut command = padlink(&self.0.path().join("home"));
        command.current_dir(&self.0).env("XDG_RUNTIME_DIR", self.0.path());
        command.arg("drpc").args(shlex::split(line).unwrap());
        command
    }

    fn start(&self, line: &str) -> Node {
        Node::spawn_other(&mut self.drpc(line))
    }

    fn serve(&self, flags: &str) -> Node {
        let game = self.start(&format!("serve {flags}"));
        game.next("ready");
        game
    }

    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let output = self.drpc(line).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("--json {line}"))).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, line: &str, status: i32, cause: &str) {
        let output = self.drpc(line).output().unwrap();
        let message = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(status) && message.contains(cause),
            "{line}: {message}"
        );
    }
}
