//! The owner inhibits sleep while its pad is in use, and no longer.

#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use crate::TestDir;
use crate::support::{Fifo, Node, lines_of, node_command};

/// Stands in for `systemd-inhibit --what WHAT --who WHO --why WHY COMMAND`.
const INHIBIT: &str = r#"#!/bin/sh
echo "$4 holds $2" >"$LOG"
"$7"
echo "$2 released" >"$LOG"
"#;

/// The lines that the fake `systemd-inhibit` has written.
struct Log(Receiver<String>);

impl Log {
    /// Each inhibitor is a process of its own, so their lines come in any order.
    #[track_caller]
    fn expect(&self, sorted: &[&str]) {
        let next = |_| self.0.recv_timeout(Duration::from_secs(60)).unwrap();
        let mut lines: Vec<_> = sorted.iter().map(next).collect();
        lines.sort();
        assert_eq!(lines, sorted);
    }
}

fn start_owner(dir: &TestDir, desktop: &str) -> (Node, Log) {
    let tool = dir.path("systemd-inhibit");
    let log = Fifo::new(dir.path("log"));
    fs::write(&tool, INHIBIT).unwrap();
    fs::set_permissions(&tool, Permissions::from_mode(0o755)).unwrap();
    let lines = lines_of(File::options().read(true).write(true).open(log.arg()).unwrap());

    let mut command = node_command(&dir.path("den"), &["share", "--feed", dir.fifo.arg()]);
    let path = format!("{}:/usr/bin:/bin", dir.directory.path().display());
    command.env("PATH", path).env("LOG", log.arg()).env("XDG_CURRENT_DESKTOP", desktop);
    (Node::spawn(command), Log(lines))
}

#[test]
fn sleep_is_held_off_until_the_consumer_leaves_or_the_owner_dies() {
    let held = ["padlink holds idle", "padlink holds sleep"];
    let released = ["idle released", "sleep released"];
    let dir = TestDir::new();
    let (mut owner, log) = start_owner(&dir, "GNOME");
    let _pad = dir.fifo.plug("pad");
    let mut consumer = dir.consumer(&owner);
    assert!(log.0.try_recv().is_err(), "nobody is playing yet");
    owner.pair_with(&mut consumer);
    log.expect(&held);
    consumer.terminate();
    log.expect(&released);

    let _consumer = dir.consumer(&owner);
    log.expect(&held);
    owner.kill();
    log.expect(&released);
}

#[test]
fn game_mode_is_kept_from_idling_and_never_refused_sleep() {
    let dir = TestDir::new();
    let (mut owner, log) = start_owner(&dir, "gamescope");
    let _pad = dir.fifo.plug("pad");
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    log.expect(&["padlink holds idle"]);
    consumer.terminate();
    log.expect(&["idle released"]);
}
