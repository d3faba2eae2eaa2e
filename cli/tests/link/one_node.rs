//! Changing a node while it runs: `set`, `reload`, and `share` or `use` beside it. Also its `log`.

use std::fs;

use serde_json::json;

use crate::TestDir;
use crate::support::{Fifo, Node, failure, node_command, padlink};
use crate::terminal::Terminal;

/// For a node that will later be told to use pads, on a machine that may have no driver for them.
fn make_no_virtual_pads(dir: &TestDir, home: &str) {
    fs::create_dir(dir.path(home)).unwrap();
    fs::write(dir.path(home).join("settings.toml"), "print = true\n").unwrap();
}

#[test]
fn a_consumer_becomes_an_owner_too_and_its_link_stays() {
    let dir = TestDir::new();
    make_no_virtual_pads(&dir, "den");
    let (owner, consumer, _pad) = dir.linked_pair();
    let fifo = Fifo::new(dir.path("other"));
    dir.stdout("office", &["set", "feeds", fifo.arg()]);
    dir.stdout("office", &["set", "role", "up"]);
    dir.stdout("den", &["set", "role", "use"]);
    let _other = fifo.plug("other");
    assert_eq!(owner.next("device_added")["device"]["id"], "other");
    let events = consumer.until("device_removed");
    assert!(events.iter().all(|event| event["event"] != "unlinked"), "{events:?}");
}

#[test]
fn a_setting_that_is_wrong_or_cannot_change_says_why() {
    let dir = TestDir::new();
    let _owner = dir.owner();
    let before = dir.json("den", &["set"]);
    for (key, value, cause) in [
        ("role", "host", "share"),
        ("players", "17", "16"),
        ("colour", "red", "colour"),
        ("port", "27600", "padlink stop"),
    ] {
        let message = failure(padlink(&dir.path("den")).args(["set", key, value]));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(dir.json("den", &["set"]), before);
}

#[test]
fn reload_takes_up_what_changed_in_the_file_and_a_broken_file_changes_nothing() {
    let dir = TestDir::new();
    let _linked = dir.linked_pair();
    let file = dir.path("den/settings.toml");
    fs::write(&file, "name = \"lounge\"\nreal_time = false\n").unwrap();
    let reloaded = dir.json("den", &["reload"]);
    assert_eq!(reloaded["changed"], json!(["name"]));
    assert_eq!(reloaded["awaiting_restart"], json!(["real_time"]));
    assert_eq!(dir.json("den", &["reload"])["awaiting_restart"], json!(["real_time"]));

    fs::write(&file, "name = lounge room\n").unwrap();
    assert!(failure(padlink(&dir.path("den")).arg("reload")).contains("line 1"));
    assert_eq!(dir.json("den", &["status"])["name"], "lounge");
}

#[test]
fn the_settings_file_can_stand_in_for_the_flags() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    fs::create_dir(dir.path("office")).unwrap();
    let settings = format!("role = 'use'\nprint = true\npeer = '{}'\n", owner.address());
    fs::write(dir.path("office/settings.toml"), settings).unwrap();
    let mut consumer = Node::start(&dir.path("office"), &["up"]);
    owner.pair_with(&mut consumer);
    dir.fifo.plug("pad").input(&json!({"buttons": [2]}));
    assert_eq!(consumer.next("input")["input"]["buttons"], json!([2]));
    assert_eq!(dir.json("office", &["status"])["role"], "use");
}

#[test]
fn a_script_that_starts_a_second_node_fails_with_advice() {
    let dir = TestDir::new();
    let _owner = dir.owner();
    let message = failure(&mut node_command(&dir.path("den"), &["use", "--print"]));
    assert!(message.contains("padlink stop") && message.contains("padlink set"), "{message}");
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn a_person_s_use_is_given_to_the_running_node_and_pairs_there() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let _pad = dir.fifo.plug("pad");
    let other = Fifo::new(dir.path("other"));
    make_no_virtual_pads(&dir, "office");
    let service = Node::start(&dir.path("office"), &["share", "--feed", other.arg()]);
    let terminal = Terminal::open(&dir, "office");
    let line = format!("$PADLINK use {} --bind 127.0.0.1", owner.address());
    terminal.press(&[&format!("{line}; echo status $?"), "Enter"]);
    terminal.wait_for_text("[y/N]");
    terminal.press(&["y", "Enter"]);
    owner.next("confirm");
    owner.write_line("y");
    terminal.wait_for_text("status 0");
    assert_eq!(service.next("device_added")["device"]["id"], "pad");
}

#[test]
fn the_log_has_times_and_what_was_done_but_no_input() {
    let dir = TestDir::new();
    let (_owner, consumer, mut pad) = dir.linked_pair();
    consumer.next("placed");
    dir.stdout("office", &["map", "1", "--block", "guide"]);
    let before = dir.json("office", &["log"]);
    pad.input(&json!({"buttons": [0]}));
    consumer.next("input");
    assert_eq!(dir.json("office", &["log"]), before);

    let log = dir.stdout("office", &["log"]);
    assert!(log.contains("player 1") && log.contains("guide"), "{log}");
    assert!(humantime::parse_rfc3339(log.split(' ').next().unwrap()).is_ok(), "{log}");
}

#[test]
fn status_gives_both_versions_and_peers_when_each_was_last_seen() {
    let dir = TestDir::new();
    let (mut owner, consumer, _pad) = dir.linked_pair();
    let status = dir.stdout("office", &["status"]);
    assert_eq!(status.matches(env!("CARGO_PKG_VERSION")).count(), 2, "{status}");
    owner.terminate();
    consumer.next("unlinked");
    let peers = dir.stdout("office", &["peers"]);
    assert!(peers.contains("LAST SEEN") && !peers.contains("never"), "{peers}");
}

#[test]
fn going_online_waits_for_the_servers_that_the_same_edit_chose() {
    let dir = TestDir::new();
    let _owner = dir.owner();
    fs::write(dir.path("den/settings.toml"), "internet = true\nstun_servers = []\n").unwrap();
    let reloaded = dir.json("den", &["reload"]);
    assert_eq!(reloaded["awaiting_restart"], json!(["internet", "stun_servers"]));
    assert_eq!(reloaded["settings"]["internet"], false);
}

#[test]
fn a_feed_that_has_started_does_not_stand_in_the_way_of_a_change() {
    let dir = TestDir::new();
    let mut command = node_command(&dir.path("den"), &["share", "--feed", "pad"]);
    command.current_dir(dir.path(""));
    let _owner = Node::spawn(command);
    let other = Fifo::new(dir.path("other"));
    let whole_path = fs::canonicalize(dir.fifo.arg()).unwrap();
    dir.stdout("den", &["set", "feeds", whole_path.to_str().unwrap(), other.arg()]);
    fs::remove_file(other.arg()).unwrap();
    dir.stdout("den", &["set", "name", "lounge"]);
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn a_person_s_up_keeps_the_role_of_the_settings_and_the_guests_time() {
    let dir = TestDir::new();
    fs::create_dir(dir.path("office")).unwrap();
    fs::write(dir.path("office/settings.toml"), "print = true\nrole = 'use'\n").unwrap();
    let mut host = Node::start(&dir.path("office"), &["up"]);
    dir.stdout("office", &["pair", "--guest", "3h"]);
    let terminal = Terminal::open(&dir, "office");
    terminal.press(&["$PADLINK up --bind 127.0.0.1", "Enter"]);
    terminal.wait_for_text("Waiting for the other computer");
    assert_eq!(dir.json("office", &["status"])["role"], "use");

    let mut guest =
        Node::start(&dir.path("den"), &["share", &host.address(), "--feed", dir.fifo.arg()]);
    host.pair_with(&mut guest);
    assert!(dir.json("office", &["peers"])["peers"][0]["expiry_unix_s"].is_u64());
}
