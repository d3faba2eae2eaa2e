//! Every row of the identity blobs.

#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::sync::Mutex;

use padlink_core::Entropy;
use padlink_golden::{bytes, rows};
use padlink_link::{BlobError, Identity, IdentityBlob, Secret};
use serde_json::{Value, json};

/// Hands out the random bytes that PadForge drew.
struct Replayed(Mutex<Vec<u8>>);

impl Entropy for Replayed {
    fn fill(&self, buffer: &mut [u8]) {
        buffer.copy_from_slice(self.0.lock().unwrap().drain(..buffer.len()).as_slice());
    }
}

fn unlock(row: &Value) -> Result<Identity, BlobError> {
    row["base64"].as_str().unwrap().parse::<IdentityBlob>()?.unlock(row["password"].as_str())
}

#[test]
fn every_blob_gets_padforges_verdict() {
    let rows = rows("identity-blob");
    assert_eq!(rows.len(), 26);
    for row in rows {
        let status = match unlock(&row) {
            Ok(identity) => {
                let found = json!([identity.seed(), identity.public_key(), identity.fingerprint()]);
                let keys = ["identity_seed", "public_key", "fingerprint"];
                assert_eq!(found, json!(keys.map(|key| &row["value"][key])), "{}", row["name"]);
                "ok"
            }
            Err(BlobError::Empty) => "empty",
            Err(BlobError::Corrupt) => "corrupt",
            Err(BlobError::NeedsPassword) => "needs_password",
            Err(BlobError::WrongPassword) => "wrong_password",
            Err(BlobError::WrongMachine) => "wrong_machine",
            Err(other) => panic!("{}: {other}", row["name"]),
        };
        assert_eq!(row["status"], status, "{}", row["name"]);
    }
}

#[test]
fn canonical_blobs_are_written_byte_for_byte() {
    let mut rows = rows("identity-blob");
    rows.retain(|row| row["canonical"] == true);
    assert_eq!(rows.len(), 3);
    for row in rows {
        let value = &row["value"];
        let identity =
            Identity::from_seed(&Secret::from_slice(&bytes(&value["identity_seed"])).unwrap());
        let blob = match row["password"].as_str() {
            None => IdentityBlob::open(&identity),
            Some(password) => {
                let drawn = [bytes(&value["salt"]), bytes(&value["nonce"])].concat();
                IdentityBlob::with_password(&identity, password, &Replayed(drawn.into())).unwrap()
            }
        };
        assert_eq!(row["base64"], *blob.to_base64(), "{}", row["name"]);
    }
}
