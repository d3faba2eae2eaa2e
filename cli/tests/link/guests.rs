//! An evening with guests: `mute`, `kick`, `pair --guest`, `pair --close`, `--only` and `stop`.

use serde_json::json;

use crate::TestDir;
use crate::support::{Fifo, Node, failure, padlink};

#[test]
fn a_player_a_peer_or_a_device_is_muted_and_its_owner_told() {
    let dir = TestDir::new();
    let (owner, consumer, mut pad) = dir.linked_pair();
    pad.input(&json!({"buttons": [0]}));
    let held = consumer.next("input")["input"].clone();

    for who in ["1", "den", "test pad"] {
        dir.stdout("office", &["mute", who]);
        assert_ne!(consumer.next("input")["input"], held, "{who}");
        assert_eq!(owner.next("access")["access"], "muted");
        assert!(dir.stdout("office", &["devices"]).contains("1 (muted)"));
        assert!(dir.stdout("den", &["devices"]).contains("at office (muted)"));

        dir.stdout("office", &["unmute", who]);
        assert_eq!(consumer.next("input")["input"], held, "{who}");
        assert_eq!(owner.next("access")["access"], "allowed");
    }
}

#[test]
fn muting_nobody_or_on_the_wrong_computer_says_why() {
    let dir = TestDir::new();
    let _linked = dir.linked_pair();
    for (home, who, cause) in [
        ("office", "2", "nobody is player 2"),
        ("office", "attic", "no device matches `attic`"),
        ("den", "office", "only shares"),
    ] {
        let message = failure(padlink(&dir.path(home)).args(["mute", who]));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_kicked_peer_s_pad_leaves_until_it_is_let_back() {
    let dir = TestDir::new();
    let (owner, consumer, _pad) = dir.linked_pair();
    dir.stdout("office", &["kick", "den"]);
    consumer.next("device_removed");
    assert_eq!(owner.next("access")["access"], "kicked");
    let peer = &dir.json("office", &["peers"])["peers"][0];
    assert_eq!((&peer["access"], &peer["linked"]), (&json!("kicked"), &json!(true)));

    dir.stdout("office", &["unkick", "den"]);
    assert_eq!(consumer.next("placed")["player"], 1);
}

#[test]
fn a_guest_s_time_is_stored_and_ends_the_pairing_at_a_later_start() {
    let dir = TestDir::new();
    let mut host = Node::start(&dir.path("office"), &["use", "--print"]);
    dir.stdout("office", &["pair", "--guest", "3H"]);
    let mut guest =
        Node::start(&dir.path("den"), &["share", &host.address(), "--feed", dir.fifo.arg()]);
    host.pair_with(&mut guest);
    host.terminate();
    assert!(dir.stdout("office", &["peers"]).contains("expires in about 3 hours"));

    let path = dir.path("office/pairings.json");
    let mut stored: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let paired_unix_s = &mut stored["peers"][0]["paired_unix_s"];
    *paired_unix_s = json!(paired_unix_s.as_u64().unwrap() - 3 * 3600);
    std::fs::write(&path, stored.to_string()).unwrap();

    let host = Node::start(&dir.path("office"), &["use", "--print"]);
    assert_eq!(host.next("guest_expired")["peer"], guest.fingerprint);
    assert_eq!(dir.json("office", &["peers"]), json!({"peers": []}));
}

#[test]
fn closing_pairing_withdraws_an_open_prompt() {
    let dir = TestDir::new();
    let owner = dir.owner();
    let _consumer = dir.consumer(&owner);
    owner.next("confirm");
    dir.stdout("den", &["pair", "--close"]);
    owner.next("confirm_withdrawn");
    assert_eq!(dir.json("den", &["status"])["pairing_open"], false);
}

#[test]
fn only_the_named_computer_plays() {
    let dir = TestDir::new();
    let (earlier_guest, mut consumer, _pad) = dir.linked_pair();
    consumer.terminate();
    let fifo = Fifo::new(dir.path("other"));
    let mut friend = Node::start(&dir.path("attic"), &["share", "--feed", fifo.arg()]);
    let _other = fifo.plug("other");
    let mut consumer =
        Node::start(&dir.path("office"), &["use", "--only", &friend.address(), "--print"]);
    assert_eq!(earlier_guest.next("access")["access"], "not_chosen");

    consumer.next("confirm");
    friend.next("confirm");
    consumer.write_line("y");
    friend.write_line("y");
    assert_eq!(consumer.next("device_added")["device"]["id"], "other");
    assert_eq!(dir.json("office", &["devices"])["devices"].as_array().unwrap().len(), 1);
    assert!(failure(padlink(&dir.path("office")).args(["unkick", "den"])).contains("--only"));
}

#[test]
fn the_advice_after_being_unpaired_leads_to_a_new_pairing() {
    let dir = TestDir::new();
    let (mut owner, mut consumer, _pad) = dir.linked_pair();
    dir.stdout("den", &["peers", "revoke", "office"]);
    assert_eq!(consumer.next("unlinked")["reason"], "unpaired");
    let advice = dir.json("office", &["status"])["notice"].as_str().unwrap().to_owned();
    let [_, there, _, here, _] = advice.split('`').collect::<Vec<_>>()[..] else {
        panic!("{advice}")
    };
    for (home, command) in [("den", there), ("office", here)] {
        dir.stdout(home, &command.split(' ').skip(1).collect::<Vec<_>>());
    }
    owner.next("confirm");
    owner.write_line("y");
    consumer.next("linked");
    consumer.terminate();
}

#[test]
fn stop_ends_the_node_in_good_order_and_frees_its_home() {
    let dir = TestDir::new();
    let (owner, mut consumer, _pad) = dir.linked_pair();
    assert_eq!(dir.json("office", &["stop"]), json!({"was_running": true}));
    assert_eq!(dir.json("office", &["stop"]), json!({"was_running": false}));
    assert_eq!(consumer.exit_code(), Some(0));
    assert_eq!(owner.next("unlinked")["reason"], "goodbye");
}
