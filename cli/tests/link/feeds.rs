//! `--feed`: recordings, and what happens to bad lines.

use serde_json::json;

use crate::TestDir;
use crate::support::{Node, failure, node_command};

const RECORDING: &str = r#"{"device":{"id":"pad","name":"Zoë's pad"}}
{"input":{"buttons":[0]},"at_us":0}

{"input":{},"at_us":1000}
{"input":{"buttons":[1]},"at_us":2000}"#;

#[test]
fn a_recording_waits_for_its_consumer_however_it_was_saved() {
    let windows = format!("\u{feff}{}\r\n", RECORDING.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [RECORDING.into(), windows.into_bytes(), utf16] {
        let dir = TestDir::new();
        let path = dir.path("recording.jsonl");
        std::fs::write::<_, Vec<u8>>(&path, bytes).unwrap();
        let mut owner = Node::start(&dir.path("den"), &["share", "--feed", path.to_str().unwrap()]);
        let mut consumer = dir.consumer(&owner);
        owner.pair_with(&mut consumer);

        assert_eq!(consumer.next("device_added")["device"]["name"], "Zoë's pad");
        let events = consumer.until("device_removed");
        let inputs: Vec<_> =
            events.iter().filter_map(|event| event.get("input")).cloned().collect();
        assert_eq!(
            inputs,
            [json!({"buttons": [0]}), json!({}), json!({"buttons": [1]}), json!({})]
        );
    }
}

#[test]
fn a_bad_line_is_named_and_skipped() {
    let dir = TestDir::new();
    let (owner, consumer, mut pad) = dir.linked_pair();
    let lines = [
        ("press A", "line 2: expected value at column 1"),
        (r#"{"input":{"butons":[0]}}"#, "line 3: unknown field `butons`"),
        (r#"{"input":{"axes":{"0":70000}}}"#, "line 4: "),
        (r#"{"device":{"id":"b","name":"B"}}"#, "line 5: a second device"),
        (r#"{"\u001b[2J":1}"#, r"line 6: unknown field `\u{1b}[2J`"),
        (&"x".repeat(2 << 20), "line 7: it is longer than 1 MiB"),
        (r#"{"input":{},"haptics":true}"#, "line 8: `haptics` belongs in the first line"),
    ];
    for (line, cause) in lines {
        pad.write_line(line);
        let message = owner.message("Feed ");
        assert!(message.contains(cause) && message.contains("It was skipped"), "{message}");
    }
    pad.input(&json!({"buttons": [4]}));
    assert_eq!(consumer.next("input")["input"], json!({"buttons": [4]}));
}

#[test]
fn a_feed_that_yields_no_device_is_a_failure() {
    let dir = TestDir::new();
    let path = dir.path("feed.jsonl");
    let share = || {
        failure(&mut node_command(&dir.path("den"), &["share", "--feed", path.to_str().unwrap()]))
    };
    assert!(share().contains("No such file"));
    for (text, cause) in
        [("", "it is empty"), (r#"{"input":{}}"#, "line 1: it describes no device")]
    {
        std::fs::write(&path, text).unwrap();
        let message = share();
        assert!(message.contains(cause) && message.contains("The first line must be"), "{message}");
    }
    std::fs::write(&path, r#"{"device":{"id":"","name":"Pad"}}"#).unwrap();
    assert!(share().contains("needs an `id` of its own"));
}

#[test]
fn one_feed_too_many_is_told_so() {
    let dir = TestDir::new();
    let mut share = node_command(&dir.path("den"), &["share"]);
    for number in 0..251 {
        let path = dir.path(&format!("{number}.jsonl"));
        let lines = [
            json!({"device": {"id": number.to_string(), "name": "Pad"}}),
            json!({"input": {}, "at_us": 0}),
        ];
        std::fs::write(&path, format!("{}\n{}", lines[0], lines[1])).unwrap();
        share.arg("--feed").arg(path);
    }
    let message = failure(&mut share);
    assert!(message.contains("250 devices are shared already. Share fewer devices"), "{message}");
}
