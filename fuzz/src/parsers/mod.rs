//! Checks that feed each parser arbitrary bytes, and the assertions that they share.

pub mod descriptions;
pub(crate) mod handshake;
pub(crate) mod internet;
pub(crate) mod maps;
pub(crate) mod payloads;
pub(crate) mod sealed;
pub(crate) mod text;

use std::fmt::Debug;

use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn input_frame(state: &InputState) -> Vec<u8> {
    let mut frame = Vec::new();
    state.encode(&mut frame);
    frame
}

pub(crate) fn effect_frame(effect: &Effect) -> Vec<u8> {
    let mut frame = Vec::new();
    effect.encode(&mut frame);
    frame
}

/// Whatever `--json` prints, `--feed` must read back.
pub(crate) fn assert_json_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(
    value: &T,
) {
    let json = serde_json::to_string(value).expect("every value has a JSON form");
    let read: T = serde_json::from_str(&json).unwrap_or_else(|error| panic!("{error}: {json}"));
    assert_eq!(read, *value);
}

/// One round trip may normalize a value, but a second must change nothing. Returns the normal form.
fn assert_stable<T: PartialEq + Debug, E: Debug>(
    value: &T,
    send: impl Fn(&T) -> Result<T, E>,
) -> T {
    let normalized = send(value).expect("what we encode decodes");
    assert_eq!(send(&normalized).expect("what we encode decodes"), normalized);
    normalized
}
