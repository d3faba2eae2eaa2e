use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::Desk;
use crate::support::{Fifo, Node, failure, padlink};

#[test]
fn status_gives_each_peer_s_figures_and_each_device_s_player_and_battery() {
    let desk = Desk::new();
    let (owner, consumer, mut pad) = desk.playing();
    pad.input(&json!({"battery": {"percent": 80, "charging": true}}));
    consumer.next("input");

    let status = desk.json("office", &["status"]);
    let (peer, device) = (&status["peers"][0], &status["devices"][0]);
    assert_eq!((&peer["peer"], &peer["path"]), (&json!(owner.fingerprint), &json!("direct")));
    assert!(["round_trip_ms", "jitter_ms", "loss"].iter().all(|field| peer[field].is_number()));
    assert_eq!((&device["player"], &device["battery_percent"]), (&json!(1), &json!(80)));
    assert_eq!(desk.json("office", &["devices"])["devices"][0], *device);

    let words = desk.words("office", &["status"]);
    assert!(words.contains("den   direct") && words.contains("80%, charging"), "{words}");
    let socket = std::fs::metadata(desk.path("office/control")).unwrap();
    assert_eq!(socket.permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_peer_s_text_cannot_drive_the_terminal() {
    let desk = Desk::new();
    let mut owner =
        Node::start(&desk.path("den"), &["share", "--name", "\x1b[2J", "--feed", desk.fifo.arg()]);
    let mut consumer = desk.consumer(&owner);
    owner.pair_with(&mut consumer);
    let _pad = desk.fifo.plug_device(json!({"id": "\u{7}", "name": "\u{1b}]0;x\n"}));
    consumer.next("device_added");
    for command in [&["status"][..], &["peers"], &["devices"], &["assign", "x"]] {
        let words = desk.words("office", command);
        assert!(words.contains(r"\u{1b}") && !words.contains(['\x1b', '\x07']), "{words}");
    }
}

#[test]
fn a_home_too_deep_for_a_socket_path_still_works() {
    let (desk, home) = (Desk::new(), "deep/".repeat(30));
    let node = Node::start(&desk.path(&home), &["use", "--print"]);
    assert_eq!(desk.json(&home, &["status"])["port"], node.port);
}

#[test]
fn with_no_node_only_peers_works() {
    let desk = Desk::new();
    drop(desk.playing());
    assert!(failure(padlink(&desk.path("office")).arg("status")).contains("not running"));

    desk.words("office", &["peers", "rename", "den", "Living room"]);
    desk.words("office", &["peers", "deny", "living ROOM", "reconnect"]);
    let peer = &desk.json("office", &["peers"])["peers"][0];
    assert_eq!((&peer["name"], &peer["reconnect"]), (&json!("Living room"), &json!(false)));

    let unknown = failure(padlink(&desk.path("office")).args(["peers", "revoke", "attic"]));
    assert!(unknown.contains("no paired computer is called `attic`"), "{unknown}");
    desk.words("office", &["peers", "revoke", "Living room"]);
    assert_eq!(desk.json("office", &["peers"]), json!({"peers": []}));
}

#[test]
fn revoking_cuts_the_link_at_once() {
    let desk = Desk::new();
    let (owner, consumer, _pad) = desk.playing();
    desk.words("den", &["peers", "revoke", &consumer.fingerprint[..8]]);
    assert_eq!(owner.next("unlinked")["reason"], "revoked");
    assert_eq!(consumer.next("unlinked")["reason"], "unpaired");
    let stored = std::fs::read_to_string(desk.path("den/pairings.json")).unwrap();
    assert!(!stored.contains("office"), "{stored}");
}

#[test]
fn pair_opens_pairing_and_can_answer_for_the_node() {
    let desk = Desk::new();
    drop(desk.playing());
    let owner = desk.owner();
    assert_eq!(desk.json("den", &["status"])["pairing_open"], false);
    let mut command = padlink(&desk.path("den"));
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
        Node::start(&desk.path("attic"), &["use", &owner.address(), "--name", "attic", "--print"]);
    let sas = attic.next("confirm")["sas"].as_str().unwrap().to_owned();
    attic.write_line("y");
    let text: String = lines.collect();
    assert!(text.contains(&format!("show {} {}?", &sas[..3], &sas[3..])), "{text}");
    assert!(text.ends_with("Paired with attic.") && pair.wait().unwrap().success(), "{text}");
}

#[test]
fn sharing_is_chosen_per_peer_and_per_device() {
    let desk = Desk::new();
    let second = Fifo::new(desk.path("second"));
    let mut owner = Node::start(
        &desk.path("den"),
        &["share", "--feed", desk.fifo.arg(), "--feed", second.arg()],
    );
    let mut consumer = desk.consumer(&owner);
    owner.pair_with(&mut consumer);
    let _pads = [desk.fifo.plug("pad"), second.plug("wheel")];
    consumer.next("device_added");
    consumer.next("device_added");

    desk.words("den", &["peers", "share", "office", "wheel"]);
    assert_eq!(consumer.next("device_removed")["device"]["id"], "pad");
    desk.words("den", &["peers", "share", "office", "all"]);
    assert_eq!(consumer.next("device_added")["device"]["id"], "pad");
}

#[test]
fn a_keyboard_is_kept_out_until_its_peer_is_allowed() {
    let desk = Desk::new();
    let mut owner = desk.owner();
    let mut consumer = desk.consumer(&owner);
    owner.pair_with(&mut consumer);
    let mut keyboard =
        desk.fifo.plug_device(json!({"id": "keys", "name": "Keys", "device_type": 19}));
    keyboard.input(&json!({"buttons": [65]}));
    consumer.message("kept out");
    assert_eq!(desk.json("office", &["devices"]), json!({"devices": []}));

    desk.words("office", &["peers", "allow", "den", "keyboard"]);
    assert_eq!(consumer.next("input")["input"], json!({"buttons": [65]}));
    desk.words("office", &["peers", "deny", "den", "keyboard"]);
    assert_eq!(consumer.next("input")["input"], json!({}));
    consumer.next("device_removed");
}

#[test]
fn the_consumer_assigns_players_and_the_owner_may_once_allowed() {
    let desk = Desk::new();
    let _playing = desk.playing();
    assert_eq!(desk.words("office", &["assign", "test", "3"]), "Test pad is player 3.\n");

    let denied = failure(padlink(&desk.path("den")).args(["assign", "pad", "2"]));
    assert!(denied.contains("padlink peers allow"), "{denied}");
    desk.words("office", &["peers", "allow", "den", "assignments"]);
    assert_eq!(desk.words("den", &["assign", "pad"]), "Test pad is player 3 at office.\n");
    assert_eq!(desk.json("den", &["assign", "pad", "2"])["players"], json!([2]));
    assert_eq!(desk.json("office", &["devices"])["devices"][0]["player"], 2);
    assert_eq!(desk.words("den", &["assign", "pad", "none"]), "Test pad is no player at office.\n");
}

#[test]
fn identify_buzzes_three_times_from_either_side() {
    for side in ["office", "den"] {
        let desk = Desk::new();
        let (owner, _consumer, _pad) = desk.playing();
        assert_eq!(desk.words(side, &["identify"]), "Buzzed Test pad.\n");
        let levels = [(); 6].map(|()| owner.next("effect")["effect"]["left"].as_u64().unwrap_or(0));
        assert_eq!(levels, [65535, 0, 65535, 0, 65535, 0]);
    }
}
