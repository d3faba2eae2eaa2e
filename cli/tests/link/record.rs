//! `padlink record`, and replaying what it writes.

use std::fs;

use serde_json::{Value, json};

use crate::TestDir;
use crate::support::{Node, failure, lines_of, padlink};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/recording.jsonl");

/// Every state that a consumer sees of a feed, between the neutral ones at its ends.
fn replay(feed: &str) -> Vec<Value> {
    let dir = TestDir::new();
    let mut owner = Node::start(&dir.path("den"), &["share", "--feed", feed]);
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    let inputs =
        consumer.until("device_removed").into_iter().map(|mut event| event["input"].take());
    inputs.filter(|input| input.as_object().is_some_and(|fields| !fields.is_empty())).collect()
}

#[test]
fn a_version_1_recording_replays() {
    let pressed = json!({"buttons": [0], "gyro": [0.5, 0.0, -1.0]});
    assert_eq!(replay(VERSION_1), [pressed, json!({"axes": {"0": 65535}})]);
}

#[test]
fn a_later_format_is_refused_by_name() {
    let dir = TestDir::new();
    fs::write(dir.path("new"), r#"{"version":2,"devices":[]}"#).unwrap();
    let mut record = padlink(&dir.path("den"));
    let message =
        failure(record.arg("record").arg(dir.path("out")).arg("--feed").arg(dir.path("new")));
    assert!(message.contains("format version 2") && !dir.path("out").exists(), "{message}");
}

#[test]
fn what_either_end_records_replays_the_same_and_overwrites_nothing() {
    let states =
        [json!({"buttons": [1]}), json!({"povs": {"0": 9000}}), json!({"buttons": [2, 3]})];
    for home in ["den", "office"] {
        let dir = TestDir::new();
        let (_owner, consumer, mut pad) = dir.linked_pair();
        let file = dir.path("bug.jsonl");
        let mut record = padlink(&dir.path(home));
        let mut recorder =
            record.arg("record").arg(&file).stdout(std::process::Stdio::piped()).spawn().unwrap();
        let said = lines_of(recorder.stdout.take().unwrap());
        said.iter().find(|line| line.starts_with("Recording Test pad")).unwrap();
        for state in &states {
            pad.input(state);
            while consumer.next("input")["input"] != *state {}
        }
        drop(pad);
        assert!(recorder.wait().unwrap().success());

        let recording = fs::read_to_string(&file).unwrap();
        assert!(recording.starts_with(r#"{"version":1,"device":{"#), "{recording}");
        assert_eq!(replay(file.to_str().unwrap()), states, "{recording}");
        assert!(failure(&mut record).contains("exists"));
        assert_eq!(fs::read_to_string(&file).unwrap(), recording);
    }
}
