//! A fed device at one end of a link, and virtual devices at the other.

use std::ffi::OsStr;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{FedPad, Fifo, Node, node_command, padlink};

pub struct FeedLink {
    pub pad: FedPad,
    pub owner: Node,
    pub consumer: Node,
    homes: [TempDir; 2],
}

impl FeedLink {
    pub fn start(device: Value, consumer_flags: &[&str]) -> Self {
        Self::start_under(&["env"], device, consumer_flags)
    }

    /// The consumer's command line follows `wrapper`.
    pub fn start_under(
        wrapper: &[impl AsRef<OsStr>],
        device: Value,
        consumer_flags: &[&str],
    ) -> Self {
        Self::start_with_line(wrapper, &json!({"device": device}), consumer_flags)
    }

    /// The same, with the whole of the feed's first line.
    pub fn start_with_line(
        wrapper: &[impl AsRef<OsStr>],
        first_line: &Value,
        consumer_flags: &[&str],
    ) -> Self {
        let homes = [TempDir::new().unwrap(), TempDir::new().unwrap()];
        let fifo = Fifo::new(homes[0].path().join("feed"));
        let mut owner = Node::start(homes[0].path(), &["share", "--feed", fifo.arg()]);
        let node = node_command(homes[1].path(), &["use", &owner.address()]);
        let mut command = under(wrapper, &node);
        command.args(consumer_flags);
        let mut consumer = Node::spawn(command);
        owner.pair_with(&mut consumer);
        Self { pad: fifo.plug_with_line(first_line), owner, consumer, homes }
    }

    /// `verb` is `allow` or `deny`.
    pub fn set_keyboard(&self, verb: &str) {
        set_keyboard(&self.homes[1], verb, &self.owner);
    }

    pub fn consumer_home(&self) -> &std::path::Path {
        self.homes[1].path()
    }

    /// Skips to the next effect on the fed device that `is_wanted`.
    #[track_caller]
    pub fn effect(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let effect = self.owner.next("effect")["effect"].take();
            if is_wanted(&effect) {
                return effect;
            }
            eprintln!("skipped {effect}");
        }
    }
}

pub fn set_keyboard(home: &TempDir, verb: &str, peer: &Node) {
    let output = padlink(home.path()).args(["peers", verb, &peer.fingerprint, "keyboard"]).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

pub fn under(wrapper: &[impl AsRef<OsStr>], inner: &Command) -> Command {
    let mut command = Command::new(&wrapper[0]);
    command.args(&wrapper[1..]).arg(inner.get_program()).args(inner.get_args());
    command
}
