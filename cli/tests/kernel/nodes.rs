//! An owner and a consumer, paired on loopback.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::consumer::feed_link::set_keyboard;
use crate::support::{Node, node_command, padlink};
use crate::user::User;

/// Two nodes that have just paired.
pub struct Nodes {
    pub owner: Node,
    pub consumer: Node,
    homes: [TempDir; 2],
}

impl Nodes {
    pub fn share_and_use() -> Self {
        Self::link(&["share"], &["use"])
    }

    /// Starts each with its arguments. The consumer dials.
    pub fn link(owner: &[&str], consumer: &[&str]) -> Self {
        Self::link_with(node_command, owner, consumer)
    }

    pub fn link_as(user: &User, owner: &[&str], consumer: &[&str]) -> Self {
        Self::link_with(|home, args| user.command(home, &node_command(home, args)), owner, consumer)
    }

    fn link_with(
        command: impl Fn(&Path, &[&str]) -> Command,
        owner: &[&str],
        consumer: &[&str],
    ) -> Self {
        let homes = [TempDir::new().unwrap(), TempDir::new().unwrap()];
        let mut owner = Node::spawn(command(homes[0].path(), owner));
        let mut consumer =
            Node::spawn(command(homes[1].path(), &[consumer, &[&owner.address()]].concat()));
        owner.pair_with(&mut consumer);
        Self { owner, consumer, homes }
    }

    /// Has the consumer let in the owner's keyboards, pointers and MIDI devices.
    pub fn allow_keyboard(&self) {
        set_keyboard(&self.homes[1], "allow", &self.owner);
    }

    /// The binary, ready to talk to the consumer.
    pub fn consumer_command(&self) -> Command {
        padlink(self.homes[1].path())
    }

    /// The devices in the owner's `padlink status`.
    pub fn owner_devices(&self) -> Vec<Value> {
        let output = padlink(self.homes[0].path()).args(["status", "--json"]).output().unwrap();
        let status: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        status["devices"].as_array().unwrap().clone()
    }
}
