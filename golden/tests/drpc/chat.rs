//! Version 1.10's line of chat. No frame of the reference's has one, so these follow its description.

use padlink_drpc::{CodecError, Frame, Version};
use serde_json::{Value, json};

use crate::Row;

const AL_SAYS_HI: [&str; 2] = ["0501010200416c0002006869", "0501010403020101010200416c0002006869"];
const THE_SYSTEM_SAYS_HI: [&str; 2] = ["0506000002006869", "05060000000002006869"];

/// A poll's response with one event, whose update is `update` in hex.
fn frame_with(update: &str) -> Vec<u8> {
    let payload =
        hex::decode(format!("01000000000100{}{update}", "01000000".repeat(3))).expect("it is hex");
    let length = u32::try_from(payload.len()).expect("it is short").to_le_bytes();
    [&b"DRPC\x01\0\x0c\0"[..], &[0; 8], &length, &payload].concat()
}

fn decode(update: &str) -> Result<Frame, CodecError> {
    Frame::decode(&frame_with(update), Version::V1_10)
}

fn update_of(frame: &Frame) -> Value {
    json!(frame)["message"]["result"]["events"][0]["update"].take()
}

#[test]
fn the_sender_s_id_and_type_come_after_the_kind_and_are_left_out_for_1_9() {
    for [old, new] in [AL_SAYS_HI, THE_SYSTEM_SAYS_HI] {
        let frame = decode(new).unwrap();
        assert_eq!(frame.encode(Version::V1_10), Ok(frame_with(new)));
        assert_eq!(frame.encode(Version::V1_9), Ok(frame_with(old)));
        assert_eq!(serde_json::from_value::<Frame>(json!(frame)).unwrap(), frame);
    }
    assert_eq!(
        update_of(&decode(AL_SAYS_HI[1]).unwrap()),
        json!({"type": "message", "kind": "say", "sender_id": 0x0102_0304, "sender_type": "player",
            "sender": "Al", "recipient": null, "text": "hi"})
    );
    assert_eq!(
        decode(THE_SYSTEM_SAYS_HI[1]),
        Frame::decode(&frame_with(THE_SYSTEM_SAYS_HI[0]), Version::V1_9)
    );
}

#[test]
fn any_id_goes_with_any_type() {
    for (sender, id, sender_type) in [
        ("010000000000", json!(0), "unknown"),
        ("01ffffffff02", json!(u32::MAX), "monster"),
        ("0003", json!(null), "mundane"),
    ] {
        let update = format!("0501{sender}00000000");
        let frame = decode(&update).unwrap();
        let json = update_of(&frame);
        assert_eq!((&json["sender_id"], &json["sender_type"]), (&id, &json!(sender_type)));
        assert_eq!(frame.encode(Version::V1_10), Ok(frame_with(&update)));
    }
}

#[test]
fn a_bad_type_flag_or_id_is_refused_by_name() {
    for (update, field) in [
        ("0501000400000000", "sender_type"),
        ("0501020000000000", "sender_id"),
        ("050101", "sender_id"),
        ("0501012a", "sender_id"),
        ("0501012a00", "sender_id"),
        ("0501012a0000", "sender_id"),
    ] {
        assert!(
            decode(update).unwrap_err().path().ends_with(&format!("Message.{field}")),
            "{update}"
        );
    }
}

#[test]
fn every_frame_of_1_9_without_chat_is_the_same_in_1_10() {
    let rows = Row::accepted().filter(|row| row.version == Version::V1_9);
    let (with_chat, others): (Vec<_>, Vec<_>) =
        rows.partition(|row| row.json().contains(r#""update":{"type":"message","#));
    assert!(!with_chat.is_empty() && others.len() > 100);
    for row in others {
        assert_eq!(Frame::decode(&row.bytes, Version::V1_10), row.decode(), "{}", row.name);
    }
    for row in with_chat {
        let bytes = row.frame().encode(Version::V1_10).unwrap();
        assert_eq!(Frame::decode(&bytes, Version::V1_10), row.decode(), "{}", row.name);
    }
}
