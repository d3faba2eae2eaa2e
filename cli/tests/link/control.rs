//! The commands that talk to a running node: `status`, `peers`, `pair`, `assign` and `identify`.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::TestDir;
use crate::support::{Fifo, Node, failure, padlink};

#[test]
fn status_gives_each_peer_s_figures_and_each_device_s_player_and_battery() {
    let dir = TestDir::new();
    let (owner, consumer, mut pad) = dir.linked_pair();
    pad.input(&json!({"battery": {"percent": 80, "charging": true}}));
    consumer.next("input");

    let status = dir.json("office", &["status"]);
    let peer = &status["peers"][0];
    let device = &status["devices"][0];
    assert_eq!((&peer["peer"], &peer["path"]), (&json!(owner.fingerprint), &json!("direct")));
    assert!(["round_trip_ms", "jitter_ms", "loss"].iter().all(|field| peer[field].is_number()));
    assert_eq!((&device["player"], &device["battery_percent"]), (&json!(1), &json!(80)));
    assert_eq!(dir.json("office", &["devices"])["devices"][0], *device);

    let text = dir.stdout("office", &["status"]);
    assert!(text.contains("den   direct") && text.contains("80%, charging"), "{text}");
    let socket = std::fs::metadata(dir.path("office/control")).unwrap();
    assert_eq!(socket.permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_peer_s_text_cannot_drive_the_terminal() {
    let dir = TestDir::new();
    let mut owner =
        Node::start(&dir.path("den"), &["share", "--name", "\x1b[2J", "--feed", dir.fifo.arg()]);
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    let _pad = dir.fifo.plug_device(json!({"id": "\u{7}", "name": "\u{1b}]0;x\n"}));
    consumer.next("device_added");
    for command in [&["status"][..], &["peers"], &["devices"], &["assign", "x"]] {
        let text = dir.stdout("office", command);
        assert!(text.contains(r"\u{1b}") && !text.contains(['\x1b', '\x07']), "{text}");
    }
}

#[test]
fn a_home_too_deep_for_a_socket_path_still_works() {
    let dir = TestDir::new();
    let home = "deep/".repeat(30);
    let node = Node::start(&dir.path(&home), &["use", "--print"]);
    assert_eq!(dir.json(&home, &["status"])["port"], node.port);
}

#[test]
fn with_no_node_only_peers_works() {
    let dir = TestDir::new();
    drop(dir.linked_pair());
    assert!(failure(padlink(&dir.path("office")).arg("status")).contains("not running"));

    dir.stdout("office", &["peers", "rename", "den", "Living room"]);
    dir.stdout("office", &["peers", "deny", "living ROOM", "reconnect"]);
    let peer = &dir.json("office", &["peers"])["peers"][0];
    assert_eq!((&peer["name"], &peer["reconnect"]), (&json!("Living room"), &json!(false)));

    let unknown = failure(padlink(&dir.path("office")).args(["peers", "revoke", "attic"]));
    assert!(unknown.contains("no paired computer is called `attic`"), "{unknown}");
    dir.stdout("office", &["peers", "revoke", "Living room"]);
    assert_eq!(dir.json("office", &["peers"]), json!({"peers": []}));
}

#[test]
fn a_revocation_that_cannot_be_saved_is_an_error_then_and_again_at_exit() {
    let dir = TestDir::new();
    let (mut owner, _consumer, _pad) = dir.linked_pair();
    // No file can be renamed over a directory, even by root.
    let path = dir.path("den/pairings.json");
    crate::support::eventually(|| {
        std::fs::remove_file(&path).and_then(|()| std::fs::create_dir(&path)).is_ok()
    });

    let message = failure(padlink(&dir.path("den")).args(["peers", "revoke", "office"]));
    owner.signal(rustix::process::Signal::TERM);

    assert_eq!(message.matches("Is a directory").count(), 1, "{message}");
    owner.message("changes to the pairings are lost");
    assert_eq!(owner.exit_code(), Some(1));
}

#[test]
fn revoking_cuts_the_link_at_once() {
    let dir = TestDir::new();
    let (owner, consumer, _pad) = dir.linked_pair();
    dir.stdout("den", &["peers", "revoke", &consumer.fingerprint[..8]]);
    assert_eq!(owner.next("unlinked")["reason"], "revoked");
    assert_eq!(consumer.next("unlinked")["reason"], "unpaired");
    let stored = std::fs::read_to_string(dir.path("den/pairings.json")).unwrap();
    assert!(!stored.contains("office"), "{stored}");
}

#[test]
fn pair_opens_pairing_and_can_answer_for_the_node() {
    let dir = TestDir::new();
    drop(dir.linked_pair());
    let owner = dir.owner();
    assert_eq!(dir.json("den", &["status"])["pairing_open"], false);
    let mut command = padlink(&dir.path("den"));
    let mut pair = command
        .args(["pair", "--wait"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(pair.stdin.as_mut().unwrap(), "y").unwrap();
    let mut lines = BufReader::new(pair.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "Pairing is open for 10 minutes.");

    let mut attic =
        Node::start(&dir.path("attic"), &["use", &owner.address(), "--name", "attic", "--print"]);
    let sas = attic.next("confirm")["sas"].as_str().unwrap().to_owned();
    attic.write_line("y");
    let text: String = lines.collect();
    assert!(text.contains(&format!("show {} {}?", &sas[..3], &sas[3..])), "{text}");
    assert!(text.ends_with("Paired with attic.") && pair.wait().unwrap().success(), "{text}");
}

#[test]
fn sharing_is_chosen_per_peer_and_per_device() {
    let dir = TestDir::new();
    let second = Fifo::new(dir.path("second"));
    let mut owner =
        Node::start(&dir.path("den"), &["share", "--feed", dir.fifo.arg(), "--feed", second.arg()]);
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    let _pads = [dir.fifo.plug("pad"), second.plug("wheel")];
    consumer.next("device_added");
    consumer.next("device_added");

    dir.stdout("den", &["peers", "share", "office", "wheel"]);
    assert_eq!(consumer.next("device_removed")["device"]["id"], "pad");
    dir.stdout("den", &["peers", "share", "office", "all"]);
    assert_eq!(consumer.next("device_added")["device"]["id"], "pad");
}

#[test]
fn a_keyboard_is_kept_out_until_its_peer_is_allowed() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    let mut keyboard =
        dir.fifo.plug_device(json!({"id": "keys", "name": "Keys", "device_type": 19}));
    keyboard.input(&json!({"buttons": [65]}));
    consumer.message("kept out");
    assert_eq!(dir.json("office", &["devices"]), json!({"devices": []}));

    dir.stdout("office", &["peers", "allow", "den", "keyboard"]);
    assert_eq!(consumer.next("input")["input"], json!({"buttons": [65]}));
    dir.stdout("office", &["peers", "deny", "den", "keyboard"]);
    assert_eq!(consumer.next("input")["input"], json!({}));
    consumer.next("device_removed");
}

#[test]
fn the_consumer_assigns_players_and_the_owner_may_once_allowed() {
    let dir = TestDir::new();
    let _playing = dir.linked_pair();
    assert_eq!(dir.stdout("office", &["assign", "test", "3"]), "Test pad is player 3.\n");

    let denied = failure(padlink(&dir.path("den")).args(["assign", "pad", "2"]));
    assert!(denied.contains("padlink peers allow"), "{denied}");
    dir.stdout("office", &["peers", "allow", "den", "assignments"]);
    assert_eq!(dir.stdout("den", &["assign", "pad"]), "Test pad is player 3 at office.\n");
    assert_eq!(dir.json("den", &["assign", "pad", "2"])["players"], json!([2]));
    assert_eq!(dir.json("office", &["devices"])["devices"][0]["player"], 2);
    let both = "Test pad is player 1 and player 4";
    assert_eq!(dir.stdout("den", &["assign", "pad", "4", "1"]), format!("{both} at office.\n"));
    assert_eq!(dir.json("office", &["devices"])["devices"][0]["players"], json!([1, 4]));
    assert_eq!(dir.stdout("office", &["assign", "pad", "1,4"]), format!("{both}.\n"));
    assert_eq!(
        dir.stdout("den", &["assign", "pad", "none"]),
        "Test pad is not assigned to a player at office.\n"
    );
}

#[test]
fn identify_buzzes_three_times_from_either_side() {
    for side in ["office", "den"] {
        let dir = TestDir::new();
        let (owner, _consumer, _pad) = dir.linked_pair();
        assert_eq!(dir.stdout(side, &["identify"]), "Buzzed Test pad.\n");
        let levels = [(); 6].map(|()| owner.next("effect")["effect"]["left"].as_u64().unwrap_or(0));
        assert_eq!(levels, [65535, 0, 65535, 0, 65535, 0]);
    }
}
