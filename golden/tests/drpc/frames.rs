//! Each row's verdict, bytes and JSON.

use padlink_drpc::model::{Architecture, Hello, Message};
use padlink_drpc::{Frame, Version};

use crate::Row;

#[test]
fn every_row_gets_the_references_verdict() {
    let wrong: Vec<_> = Row::all()
        .filter(|row| row.decode().is_ok() != row.accepted)
        .map(|row| (row.decode().err(), row.name))
        .collect();
    assert_eq!((Row::all().count(), wrong), (325, vec![]));
}

#[test]
fn exactly_the_canonical_rows_encode_to_their_own_bytes() {
    for row in Row::accepted() {
        let encoded = row.frame().encode(row.version).unwrap();
        assert_eq!(encoded == row.bytes, row.canonical, "{}", row.name);
        assert_eq!(Frame::decode(&encoded, row.version), row.decode(), "{}", row.name);
    }
}

#[test]
fn every_frame_survives_json() {
    for row in Row::accepted() {
        let read = serde_json::from_str(&row.json()).map_err(|error| error.to_string());
        assert_eq!(read, Ok(row.frame()), "{}", row.name);
    }
}

#[test]
fn the_specifications_example_hello_is_read_and_written() {
    let bytes = hex::decode(
        "445250430100010034120000123456784b00000000010001000102030405060708090a0b0c0d0e0f\
         44332211080706050403020101010000000000a0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4\
         b5b6b7b8b9babbbcbdbebfe5020000",
    )
    .unwrap();
    let first = Version { major: 1, minor: 0 };
    let hello = Hello {
        protocol_min: first,
        protocol_max: first,
        dll_instance_id: Vec::from_iter(0..16).try_into().unwrap(),
        process_id: 0x1122_3344,
        process_creation_time: 0x0102_0304_0506_0708,
        architecture: Architecture::X86,
        major: 1,
        minor: 0,
        patch: 0,
        executable_fingerprint: Vec::from_iter(0xa0..0xc0).try_into().unwrap(),
        client_version: 741,
    };
    let frame = Frame { sequence: 0x1234, tick_ms: 0x7856_3412, message: Message::Hello(hello) };
    assert_eq!(bytes.len(), 95);
    assert_eq!(Frame::decode(&bytes, Version::V1_9).as_ref(), Ok(&frame));
    assert_eq!(frame.encode(Version::V1_9), Ok(bytes));
}

/// Only the rows whose `describes` is not cut short.
#[test]
fn decoded_forms() {
    let whole = Row::accepted().filter(|row| !row.describes.ends_with("..."));
    let lines: String = whole.map(|row| format!("{}\n  {}\n", row.name, row.json())).collect();
    insta::assert_snapshot!(lines);
}
