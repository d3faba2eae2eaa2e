//! What people and their programs write: JSON, stored identities and the names of computers.

use base64::prelude::{BASE64_STANDARD, Engine};
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{BlobError, Destination, IdentityBlob};

use super::{assert_json_round_trip, assert_stable, effect_frame, input_frame};
use crate::golden;

/// Key stretching is slow on purpose, and more of it would show nothing new.
const MAX_ITERATIONS: u32 = 4;
/// The password of the golden blob with one iteration.
const PASSWORD: &str = "quick";

pub(crate) fn input(json: &[u8]) {
    let Ok(state) = serde_json::from_slice::<InputState>(json) else { return };
    assert_json_round_trip(&state);
    let mut sent = assert_stable(&state, |state| InputState::decode(&input_frame(state)));
    // A key that is given twice, or is not down, is the only thing that may be dropped.
    sent.analog_keys.clone_from(&state.analog_keys);
    assert_eq!(sent, state);
}

pub(crate) fn effect(json: &[u8]) {
    let Ok(effect) = serde_json::from_slice::<Effect>(json) else { return };
    assert_json_round_trip(&effect);
    let sent = assert_stable(&effect, |effect| Effect::decode(&effect_frame(effect)));
    assert_eq!(sent.kind(), effect.kind());
}

pub(crate) fn device_list(json: &[u8]) {
    let Ok(list) = serde_json::from_slice::<DeviceList>(json) else { return };
    assert_json_round_trip(&list);
    let sent = assert_stable(&list, |list| DeviceList::decode(&list.encode(ListBudget::Update)));
    assert_eq!(sent.devices.len(), list.devices.len());
}

pub(crate) fn identity_blob(text: &[u8]) {
    let Ok(blob) = String::from_utf8_lossy(text).parse::<IdentityBlob>() else { return };
    let stored = blob.to_base64();
    assert_eq!(stored.parse().as_ref(), Ok(&blob));
    if blob.has_password() {
        assert_eq!(blob.unlock(None).err(), Some(BlobError::NeedsPassword));
        let bytes = BASE64_STANDARD.decode(&*stored).expect("we write base64");
        if bytes[2..].first_chunk().is_some_and(|&count| u32::from_le_bytes(count) > MAX_ITERATIONS)
        {
            return;
        }
        assert!(blob.unlock(Some("not the password")).is_err());
    }
    match blob.unlock(Some(PASSWORD)) {
        Ok(identity) => assert!(blob.has_password() || IdentityBlob::open(&identity) == blob),
        Err(error) => assert!(blob.has_password() || error == BlobError::WrongMachine),
    }
}

pub(crate) fn identity_blob_seeds() -> Vec<Vec<u8>> {
    let rows = golden::rows("identity-blob");
    rows.iter().filter_map(|row| row["base64"].as_str()).map(Vec::from).collect()
}

/// A destination is shown to people, who must be able to type it back.
pub(crate) fn destination(text: &[u8]) {
    let Ok(destination) = String::from_utf8_lossy(text).parse::<Destination>() else { return };
    assert_eq!(destination.to_string().parse(), Ok(destination));
}

pub(crate) fn destination_seeds() -> Vec<Vec<u8>> {
    ["den", "10.0.0.9:27510", "fd00::9", "[fd00::9]:7", "fe80::9%eth0"].map(Vec::from).into()
}
