//! What the decoder and the encoder refuse, and the wording of their errors.

use padlink_drpc::{Frame, Version};
use padlink_golden::get;
use serde_json::{Value, json};

use crate::Row;

#[test]
fn wording() {
    let line = |row: Row| Some(format!("{}\n  {}\n", row.name, row.decode().err()?));
    insta::assert_snapshot!(Row::all().filter_map(line).collect::<String>());
}

#[test]
fn both_directions_name_the_same_field_and_offset() {
    let mut row = Row::named("event/inventory");
    let mut frame: Value = serde_json::from_str(&row.json()).unwrap();
    frame["message"]["result"]["events"][0]["update"]["entry"]["after"]["slot"] = json!(61);
    let written = get::<Frame>(&frame).encode(row.version).unwrap_err();

    // The header, the response's start, the event's counters, and the update up to its mask.
    let offset = 20 + 7 + 12 + 6;
    row.bytes[offset] = 61;
    let path = "EventPollResponse.result.Events.events[0].update.Inventory.entry.after.slot";
    assert_eq!((written.offset(), written.path()), (offset, path));
    assert_eq!(row.decode(), Err(written));
}

/// The reference's encoder writes all of these, although its decoder refuses them.
#[test]
fn the_references_unreadable_frames_are_not_written() {
    let first = "/message/result/events/0/update";
    for (name, pointer, value, problem) in [
        ("event/status-all", first.into(), json!({"type": "status"}), "mask"),
        ("event/inventory", format!("{first}/slot"), json!(7), "another slot"),
        (
            "event/exchange-open-item-gold",
            "/message/result/events/1/update/update/item/index".into(),
            json!(8),
            "index",
        ),
        ("event/action-resync", format!("{first}/update/resync_id"), json!(0), "resync_id"),
        ("event/look", format!("{first}/command_id"), json!(0), "command_id"),
        (
            "result/status-failed",
            "/message/result/status/command_id".into(),
            json!(0),
            "command_id",
        ),
    ] {
        let mut frame = json!(Row::named(name).frame());
        *frame.pointer_mut(&pointer).expect(name) = value;
        let error = get::<Frame>(&frame).encode(Version::V1_9).expect_err(name).to_string();
        assert!(error.contains(problem), "{name}: {error}");
    }
}

/// The JSON pointer of each value in `value`, itself included.
fn json_pointers(value: &Value, here: String) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => (0..).map(|it: usize| it.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let inner =
        inner.into_iter().flat_map(|(step, it)| json_pointers(it, format!("{here}/{step}")));
    inner.chain([here.clone()]).collect()
}

fn extremes(value: &Value) -> Vec<Value> {
    match value {
        Value::Number(_) => vec![json!(0), json!(255), json!(65535)],
        Value::String(_) => ["", "\0é", &"x".repeat(300)].map(|it| json!(it)).into(),
        Value::Array(items) => vec![json!([]), json!([&items[..], items].concat())],
        _ => vec![Value::Null],
    }
}

#[test]
fn every_edit_that_encodes_also_decodes() {
    let mut written = 0;
    let mut refused = 0;
    for row in Row::accepted().filter(|row| row.bytes.len() < 600) {
        let original = json!(row.frame());
        for pointer in json_pointers(&original, String::new()) {
            for extreme in extremes(original.pointer(&pointer).unwrap()) {
                let mut edited = original.clone();
                *edited.pointer_mut(&pointer).unwrap() = extreme;
                let Ok(frame) = serde_json::from_value::<Frame>(edited) else { continue };
                let Ok(bytes) = frame.encode(row.version) else {
                    refused += 1;
                    continue;
                };
                let read = Frame::decode(&bytes, row.version);
                assert_eq!(read.err(), None, "{} at {pointer}", row.name);
                written += 1;
            }
        }
    }
    assert!(written > 5000 && refused > 500, "{written} written, {refused} refused");
}

#[test]
fn an_older_version_refuses_what_it_does_not_have() {
    for name in ["event/bulletin-opened", "command/bulletin-close"] {
        let row = Row::named(name);
        let error = row.frame().encode(Version::V1_8).unwrap_err();
        assert_eq!(Frame::decode(&row.bytes, Version::V1_8), Err(error), "{name}");
    }
    let many_objects = Row::named("edge/ClientSnapshot.objects/count-1024").frame();
    assert_eq!(
        [Version::V1_7, Version::V1_8].map(|it| many_objects.encode(it).is_ok()),
        [false, true]
    );
}
