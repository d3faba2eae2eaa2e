//! Frames, as bytes and as JSON.

use padlink_drpc::model::Message;
use padlink_drpc::{Frame, Version};

use super::{HEADER_BYTES, NEWEST, frames_named, split_version};
use crate::parsers::assert_json_round_trip;

/// A frame that decodes also encodes, and to the same bytes unless it is a snapshot, which decoding
/// may normalize.
pub(crate) fn frame(input: &[u8]) {
    let Some((version, bytes)) = split_version(input) else { return };
    round_trip(bytes, version);

    // Try again with the header's length corrected, or few mutations would get past the header.
    let Some(length) = bytes.len().checked_sub(HEADER_BYTES) else { return };
    let length = u32::try_from(length).expect("an input is small").to_le_bytes();
    let corrected = [&bytes[..HEADER_BYTES - 4], &length, &bytes[HEADER_BYTES..]].concat();
    if corrected != bytes {
        round_trip(&corrected, version);
    }
}

fn round_trip(bytes: &[u8], version: Version) {
    let frame = match Frame::decode(bytes, version) {
        Ok(frame) => frame,
        Err(error) => return assert!(error.offset() <= bytes.len(), "{error}"),
    };
    let encoded = frame.encode(version).expect("what decodes encodes");
    assert!(encoded == bytes || matches!(frame.message, Message::SnapshotResponse { .. }));
    assert_json_round_trip(&frame);
    assert_eq!(Frame::decode(&encoded, version), Ok(frame));
}

/// JSON can hold values that break any limit. Whatever the encoder accepts, the decoder must too.
pub(crate) fn json(input: &[u8]) {
    let Some((version, text)) = split_version(input) else { return };
    let Ok(frame) = serde_json::from_slice::<Frame>(text) else { return };
    if let Ok(bytes) = frame.encode(version) {
        Frame::decode(&bytes, version).expect("what encodes decodes");
    }
}

pub(crate) fn frame_seeds() -> Vec<Vec<u8>> {
    let tagged = |choice, prefix| {
        frames_named(prefix).into_iter().map(move |frame| [vec![choice], frame].concat())
    };
    let in_1_10 = frames_named("event/").into_iter().filter_map(|bytes| {
        let bytes = Frame::decode(&bytes, Version::V1_9).ok()?.encode(Version::V1_10).ok()?;
        Some([vec![NEWEST], bytes].concat())
    });
    tagged(0, "").chain(tagged(2, "v1.7/")).chain(in_1_10).collect()
}

pub(crate) fn json_seeds() -> Vec<Vec<u8>> {
    let small = frames_named("").into_iter().filter(|bytes| bytes.len() < 1000);
    let frames = small.filter_map(|bytes| Frame::decode(&bytes, Version::V1_9).ok());
    let text = |frame| serde_json::to_vec(&frame).expect("a frame serializes");
    frames.map(|frame| [vec![NEWEST], text(frame)].concat()).collect()
}
