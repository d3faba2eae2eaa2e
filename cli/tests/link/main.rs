//! Two or three real binaries on loopback, driven as a script would drive them.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod control;
mod deadlines;
mod doctor;
mod dsu;
mod feedback;
mod feeds;
mod guests;
mod help;
mod json_escapes;
mod keep_awake;
mod loss;
mod maps;
mod mistakes;
mod one_node;
mod overflow;
mod pages;
mod pairing;
mod playing;
mod record;
mod request_limit;
mod seats;
#[cfg(target_os = "linux")]
mod selectors;
mod service;
mod signals;
mod sound;
#[path = "../support/mod.rs"]
mod support;
mod switching;
mod terminal;
#[cfg(target_os = "linux")]
mod unwritable;
mod watch;

use std::path::PathBuf;

use support::{FedPad, Fifo, Node};
use tempfile::TempDir;

/// A scratch directory with a FIFO to feed from.
struct TestDir {
    directory: TempDir,
    fifo: Fifo,
}

impl TestDir {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self { fifo: Fifo::new(directory.path().join("pad")), directory }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// What a command that must succeed prints, for the node in `home`.
    #[track_caller]
    fn stdout(&self, home: &str, args: &[&str]) -> String {
        let output = support::padlink(&self.path(home)).args(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, home: &str, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.stdout(home, &[args, &["--json"]].concat())).unwrap()
    }

    fn owner(&self) -> Node {
        Node::start(&self.path("den"), &["share", "--name", "den", "--feed", self.fifo.arg()])
    }

    fn consumer(&self, owner: &Node) -> Node {
        Node::start(&self.path("office"), &["use", &owner.address(), "--name", "office", "--print"])
    }

    /// An owner and a consumer, paired, with a pad called `pad` between them.
    fn linked_pair(&self) -> (Node, Node, FedPad) {
        let mut owner = self.owner();
        let mut consumer = self.consumer(&owner);
        owner.pair_with(&mut consumer);
        let pad = self.fifo.plug("pad");
        assert_eq!(consumer.next("device_added")["device"]["id"], "pad");
        (owner, consumer, pad)
    }
}
