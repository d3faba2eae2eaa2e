//! The owner holds off sleep while its pad is in use, and no longer.

#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::channel;
use std::time::Duration;

use crate::Desk;
use crate::support::{Fifo, Node, node_command};

/// Stands in for `systemd-inhibit --what WHAT --who WHO --why WHY COMMAND`.
const INHIBIT: &str = r#"#!/bin/sh
[ "$2" = sleep ] || exit 1
echo "held by $4" >"$LOG"
"$7"
echo released >"$LOG"
"#;

#[test]
fn sleep_is_held_off_until_the_consumer_leaves_or_the_owner_dies() {
    let desk = Desk::new();
    let (tool, log) = (desk.path("systemd-inhibit"), Fifo::new(desk.path("log")));
    fs::write(&tool, INHIBIT).unwrap();
    fs::set_permissions(&tool, Permissions::from_mode(0o755)).unwrap();
    let reader = BufReader::new(File::options().read(true).write(true).open(log.arg()).unwrap());
    let (sender, lines) = channel();
    std::thread::spawn(move || reader.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next = || lines.recv_timeout(Duration::from_secs(60)).unwrap();

    let mut command = node_command(&desk.path("den"), &["share", "--feed", desk.fifo.arg()]);
    let path = format!("{}:/usr/bin:/bin", desk.directory.path().display());
    command.env("PATH", path).env("LOG", log.arg());
    let mut owner = Node::spawn(command);
    let _pad = desk.fifo.plug("pad");
    let mut consumer = desk.consumer(&owner);
    assert!(lines.try_recv().is_err(), "nobody is playing yet");
    owner.pair_with(&mut consumer);
    assert_eq!(next(), "held by padlink");
    consumer.terminate();
    assert_eq!(next(), "released");

    let _consumer = desk.consumer(&owner);
    assert_eq!(next(), "held by padlink");
    owner.kill();
    assert_eq!(next(), "released");
}
