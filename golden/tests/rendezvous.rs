//! DHT records, relay addresses and path offers.
//!
//! The `krpc_get`, `krpc_put` and `relay_auth` rows show frames that `mainline` and `iroh-relay`
//! write for us. What we give those crates, the keys and the signed items, is checked here.

use padlink_core::Entropy;
use padlink_golden::{array, bytes, get, rows_of};
use padlink_link::internet::{Code, DEFAULT_RELAYS};
use padlink_link::testing::{
    CallRecord, Frame, Mailbox, PathOffer, Prefix, PresenceRecord, RelayListener, Side,
    rendezvous_secret,
};
use padlink_link::{Fingerprint, Identity, PublicKey, Secret};
use serde_json::{Value, json};

const FILE: &str = "rendezvous";

/// Supplies the nonce that a golden record was sealed with, which is its first bytes.
struct Recorded(Vec<u8>);

impl Entropy for Recorded {
    fn fill(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.0[..bytes.len()]);
    }
}

fn secret(digits: &Value) -> Secret {
    Secret::from_slice(&bytes(digits)).expect("a secret has 32 bytes")
}

fn code(row: &Value) -> Code {
    get::<String>(&row["code"]).parse().expect("the row's code is valid")
}

fn assert_listener(listener: &RelayListener, row: &Value) {
    assert_eq!(listener.key.seed(), secret(&row["relay_seed"]));
    assert_eq!(listener.key.public_key(), get(&row["relay_public"]));
    assert_eq!(json!(listener.relays(&DEFAULT_RELAYS).next()), row["relay_host"]);
}

fn assert_seals_to_row(mailbox: &Mailbox, signer: &Identity, record: &[u8], row: &Value) {
    let item = mailbox.seal(signer, get(&row["seq"]), record, &Recorded(bytes(&row["hex"])));
    assert_eq!(record, bytes(&row["plaintext"]), "{}", row["name"]);
    assert_eq!((item.value, item.signature), (bytes(&row["hex"]), array(&row["signature"])));
}

#[test]
fn keys_from_a_code_an_identity_and_a_session() {
    for row in rows_of(FILE, "code_keys") {
        let (mailbox, signer) = Mailbox::for_calls(&code(&row));
        assert_eq!(signer.seed(), secret(&row["dht_seed"]));
        assert_eq!(
            (mailbox.address.key, mailbox.address.salt),
            (get(&row["dht_public"]), array(&row["salt"]))
        );
        assert_listener(&RelayListener::for_code(&code(&row)), &row);
        assert_eq!(RelayListener::code_channel(&code(&row)), row["relay_channel"]);
    }
    for row in rows_of(FILE, "identity_relay") {
        assert_listener(&RelayListener::for_identity(get(&row["identity_public"])), &row);
    }
    for row in rows_of(FILE, "capability") {
        let pair: [Fingerprint; 2] =
            ["own_fingerprint", "peer_fingerprint"].map(|key| get(&row[key]));
        let derived = rendezvous_secret(&secret(&row["session_key"]), pair);
        assert_eq!(derived, secret(&row["capability"]));
        assert_eq!(u8::from(pair[0] > pair[1]), row["own_direction"]);
        assert_eq!(RelayListener::pair_channel(&derived), row["relay_channel"]);
    }
}

#[test]
fn call_records() {
    for row in rows_of(FILE, "call") {
        let (mailbox, signer) = Mailbox::for_calls(&code(&row));
        let call = mailbox
            .open(get(&row["seq"]), &bytes(&row["hex"]))
            .and_then(|it| CallRecord::decode(&it).ok());
        let value = call.clone().map(|call| {
            let (key, host) = call.relay.unzip();
            json!({
                "issued_unix": call.issued_unix_s, "caller_prefix": hex::encode(call.caller.0),
                "candidates": call.endpoints, "relay_key": key, "relay_host": host,
            })
        });
        assert_eq!(json!(value), row["value"], "{}", row["name"]);
        if let Some(call) = call.filter(|_| row["canonical"] == true) {
            assert_seals_to_row(&mailbox, &signer, &call.encode(), &row);
        }
    }
    for row in rows_of(FILE, "call_fresh") {
        let call = CallRecord {
            issued_unix_s: get(&row["issued_unix"]),
            caller: Prefix([0; 8]),
            endpoints: Vec::new(),
            relay: None,
        };
        assert_eq!(call.is_fresh(get(&row["now_unix"])), row["fresh"], "{}", row["name"]);
    }
}

#[test]
fn presence_records() {
    for row in rows_of(FILE, "presence") {
        let mailbox = Mailbox::for_presence(
            &secret(&row["capability"]),
            get(&row["publisher_public"]),
            row["direction"] == 1,
        );
        let record = mailbox.open(get(&row["seq"]), &bytes(&row["hex"]));
        let presence = record.and_then(|record| PresenceRecord::decode(&record).ok());
        let value = presence.as_ref().map(|it| {
            let candidates = it.candidates.iter().map(|it| json!({ "kind": it.kind, "endpoint": it.endpoint }));
            json!({
                "issued_unix": it.issued_unix_s, "expiry_unix": it.expiry_unix_s,
                "nat_kind": it.nat.kind, "nat_delta": it.nat.step, "candidates": Value::from_iter(candidates),
            })
        });
        assert_eq!(json!(value), row["value"], "{}", row["name"]);
        if let Some(presence) = presence.filter(|_| row["canonical"] == true) {
            let publisher = Identity::from_seed(&secret(&row["publisher_seed"]));
            assert_seals_to_row(&mailbox, &publisher, &presence.encode(), &row);
        }
    }
}

#[test]
fn hellos_roles_and_offers() {
    for row in rows_of(FILE, "relay_hello") {
        let channel = get(&row["channel"]);
        for (frame, key) in [(Frame::Hello(channel), "hello"), (Frame::HelloAnswer(channel), "ack")]
        {
            assert_eq!(
                (frame.encode(), Frame::decode(&bytes(&row[key]))),
                (bytes(&row[key]), Ok(frame))
            );
        }
    }
    for row in rows_of(FILE, "relay_role") {
        let role = Side::by_rank::<PublicKey>(get(&row["caller_key"]), get(&row["listener_key"]));
        assert_eq!(role == Side::Initiator, row["caller_is_initiator"]);
    }
    for row in rows_of(FILE, "path_offer") {
        let offer = PathOffer::decode(&bytes(&row["hex"]));
        assert_eq!(json!(offer.0), row["value"], "{}", row["name"]);
        assert_eq!(offer.encode() == bytes(&row["hex"]), row["canonical"], "{}", row["name"]);
    }
}
