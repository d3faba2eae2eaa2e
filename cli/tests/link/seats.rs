//! Two guests at one game: swapping and merging players, and computers that have one name.

use serde_json::json;

use crate::TestDir;
use crate::support::{FedPad, Fifo, Node, failure, padlink};
use crate::terminal::Terminal;

/// Pairs a second owner with this name, whose pad "other" is player 2.
fn second_guest(dir: &TestDir, consumer: &mut Node, name: &str) -> (Node, FedPad) {
    dir.stdout("office", &["pair", "--guest", "1h"]);
    let fifo = Fifo::new(dir.path("other"));
    let args = ["share", &consumer.address(), "--name", name, "--feed", fifo.arg()];
    let mut owner = Node::start(&dir.path("attic"), &args);
    owner.pair_with(consumer);
    let pad = fifo.plug("other");
    assert_eq!(consumer.next("placed")["player"], 2);
    (owner, pad)
}

#[test]
fn a_script_merges_and_is_told_unless_it_asks_for_a_swap() {
    let dir = TestDir::new();
    let (_owner, mut consumer, _pad) = dir.linked_pair();
    let _second = second_guest(&dir, &mut consumer, "attic");
    let swapped = dir.json("office", &["assign", "den", "2", "--swap"]);
    assert_eq!(swapped["swapped_with"][0]["players"], json!([1]));
    let merged = dir.json("office", &["assign", "den", "1"]);
    assert_eq!(merged["shared_with"][0]["id"], "other");
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn a_person_is_offered_a_swap() {
    let dir = TestDir::new();
    let (_owner, mut consumer, _pad) = dir.linked_pair();
    let _second = second_guest(&dir, &mut consumer, "attic");
    let terminal = Terminal::open(&dir, "office");
    terminal.press(&["$PADLINK assign den 2; echo status $?", "Enter"]);
    terminal.wait_for_text("[S/m/cancel]");
    terminal.press(&["Enter"]);
    terminal.wait_for_text("status 0");
    assert_eq!(dir.json("office", &["assign", "attic"])["players"], json!([1]));
}

#[test]
fn two_computers_with_one_name_are_shown_as_two_and_neither_is_guessed() {
    let dir = TestDir::new();
    let (first, mut consumer, _pad) = dir.linked_pair();
    let (second, _other) = second_guest(&dir, &mut consumer, "den");
    let shorts = [&first, &second].map(|owner| &owner.fingerprint[..8]);
    let refusal = failure(padlink(&dir.path("office")).args(["kick", "den"]));
    for text in [dir.stdout("office", &["devices"]), dir.stdout("office", &["status"]), refusal] {
        assert!(shorts.iter().all(|short| text.contains(short)), "{text}");
    }
    dir.stdout("office", &["kick", shorts[1]]);
    assert_eq!(consumer.next("device_removed")["peer"], second.fingerprint);
}

#[test]
fn a_whole_id_beats_a_number_and_a_device_s_name_does_not_beat_a_computer_s() {
    let dir = TestDir::new();
    let (_owner, mut consumer, _pad) = dir.linked_pair();
    let _attic = second_guest(&dir, &mut consumer, "attic");
    let fifo = Fifo::new(dir.path("third"));
    let feeds = ["other", "third"].map(|name| dir.path(name).display().to_string());
    dir.stdout("attic", &["set", "feeds", &feeds[0], &feeds[1]]);
    let line = json!({"id": "1", "name": "Golden pad", "axes": 6, "buttons": 11});
    let _golden = fifo.plug_device(line);
    while consumer.next("placed")["id"] != "1" {}

    assert_eq!(dir.json("office", &["assign", "1"])["name"], "Golden pad");
    let message = failure(padlink(&dir.path("office")).args(["assign", "den", "5"]));
    assert!(message.contains("both a computer and"), "{message}");
}
