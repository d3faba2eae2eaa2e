//! `padlink map`.

use serde_json::json;

use crate::TestDir;
use crate::support::{Node, failure, padlink};

#[test]
fn a_map_changes_what_is_printed_at_once_and_after_a_restart() {
    let dir = TestDir::new();
    let (owner, mut consumer, mut pad) = dir.linked_pair();
    pad.input(&json!({"buttons": [0, 10], "axes": {"0": 36000}}));
    consumer.next("input");
    let changes = ["--dead-zone", "20", "--swap", "South=East", "--block", "guide"];
    dir.stdout("office", &[&["map", "1"], &changes[..]].concat());
    let mapped = consumer.next("input")["input"].take();
    assert_eq!((&mapped["buttons"], mapped["axes"].get("0")), (&json!([1]), None), "{mapped}");

    consumer.terminate();
    let consumer: Node = dir.consumer(&owner);
    assert_eq!(consumer.next("input")["input"], mapped);
    assert!(dir.stdout("office", &["status"]).contains("south=east"));
    dir.stdout("office", &["map", "den", "--reset"]);
    assert_eq!(consumer.next("input")["input"]["buttons"], json!([0, 10]));
}

#[test]
fn rumble_is_weakened() {
    let dir = TestDir::new();
    let (owner, mut consumer, _pad) = dir.linked_pair();
    dir.stdout("office", &["map", "test pad", "--rumble", "50%"]);
    consumer.write_line(json!({"id": "pad", "effect": {"kind": "vibration", "left": 40000}}));
    let mut effects = std::iter::repeat_with(|| owner.next("effect")["effect"].take());
    assert_eq!(effects.find(|effect| effect["kind"] == "vibration").unwrap()["left"], 20000);
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let dir = TestDir::new();
    let _linked = dir.linked_pair();
    for (flag, value, cause) in [
        ("--dead-zone", "120", "0 to 100"),
        ("--swap", "south=jump", "jump"),
        ("--swap", "south", "south=east"),
        ("--invert", "south", "axis"),
    ] {
        let output = padlink(&dir.path("office")).args(["map", "1", flag, value]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(cause), "{message}");
    }
    let message = failure(padlink(&dir.path("office")).args(["map", "2", "--block", "guide"]));
    assert!(message.contains("nobody is player 2"), "{message}");
    assert!(!std::fs::read_to_string(dir.path("office/pairings.json")).unwrap().contains("maps"));
}
