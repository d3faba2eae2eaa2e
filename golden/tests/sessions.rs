//! Every row of the handshake, sealed-message and replay-window frames.

#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::io::Cursor;
use std::sync::Mutex;

use futures_util::FutureExt;
use padlink_core::{ControlChannel, Entropy};
use padlink_golden::{bytes, rows};
use padlink_link::testing::{
    Authenticated, Commitment, Contribution, Framed, Message, MessageKind, Opened, ReplayWindow,
    Session, Side, initiate, respond,
};
use padlink_link::{Identity, Secret};
use serde_json::{Value, json};

const KEEPALIVE: Message =
    Message { kind: MessageKind::KEEPALIVE, slot: 0, timestamp_us: 0, payload: &[] };

fn secret(digits: &Value) -> Secret {
    Secret::from_slice(&bytes(digits)).unwrap()
}

fn role(name: &Value) -> Side {
    if name == "initiator" { Side::Initiator } else { Side::Responder }
}

fn seal(session: &mut Session, message: &Message) -> Vec<u8> {
    let mut sealed = Vec::new();
    session.seal(message, &mut sealed).unwrap();
    sealed
}

/// Hands out the row's ephemeral key and nonce as if they were random.
struct Scripted(Mutex<Vec<u8>>);

impl Entropy for Scripted {
    fn fill(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.0.lock().unwrap().drain(..bytes.len()).as_slice());
    }
}

/// What one side did with a fixed stream of input.
struct Run {
    written: Vec<u8>,
    peer: Option<Authenticated>,
    linked: bool,
}

fn run(role: Side, side: &Value, list_payload: &[u8], input: Vec<u8>) -> Run {
    let identity = Identity::from_seed(&secret(&side["identity_seed"]));
    let random = [bytes(&side["ephemeral_secret"]), bytes(&side["nonce"])].concat();
    let capabilities = bytes(&side["capabilities"]);
    let ours = Contribution::new(&Scripted(random.into()), identity.public_key(), capabilities);

    let mut written = Vec::new();
    let mut authenticated = None;
    let connection = async {
        let channel = &mut Framed::new(tokio::io::join(Cursor::new(input), &mut written));
        let peer = authenticated.insert(match role {
            Side::Initiator => initiate(channel, &identity, ours, || ()).await?,
            Side::Responder => {
                let commitment = Commitment::decode(&channel.receive().await?)?;
                respond(channel, &identity, ours, commitment, || ()).await?
            }
        });
        channel.send(&peer.seal_list(list_payload)).await?;
        peer.open_list(&channel.receive().await?)
    };
    let linked = connection.now_or_never().unwrap().is_ok();
    Run { written, peer: authenticated, linked }
}

fn frame_count(mut stream: &[u8]) -> usize {
    let mut count = 0;
    while let Some((length, rest)) = stream.split_first_chunk() {
        stream = &rest[u32::from_be_bytes(*length) as usize..];
        count += 1;
    }
    count
}

#[test]
fn every_handshake_row() {
    let rows = rows("handshake");
    assert_eq!(rows.len(), 35);
    for row in &rows {
        println!("{}", row["name"]);
        if row["kind"] == "exchange" {
            check_exchange(row, "initiator", "responder");
            check_exchange(row, "responder", "initiator");
        } else {
            check_feed(row);
        }
    }
}

/// The stream holds every message, signature and sealed list, so it pins the transcript and the
/// control key as well.
fn check_exchange(row: &Value, ours: &str, theirs: &str) {
    let side = &row[ours];
    let other = &row[theirs];
    let run =
        run(role(&ours.into()), side, &bytes(&side["list_payload"]), bytes(&other["tcp_out"]));
    assert!(run.linked);
    assert_eq!(hex::encode(run.written), side["tcp_out"]);

    let peer = run.peer.unwrap();
    assert_eq!(peer.sas().to_string(), row["sas"]);
    assert_eq!(*peer.rendezvous(), secret(&row["rendezvous_capability"]));
    assert_eq!(peer.peer_capabilities(), bytes(&other["capabilities"]));
    assert_eq!(hex::encode(peer.peer_key().0), other["public_key"]);
    assert_eq!(peer.peer_key().fingerprint().to_string(), other["fingerprint"]);
    assert_eq!(peer.peer_key().fingerprint().grouped(), other["fingerprint_display"]);
    assert_eq!(seal(&mut peer.into_session(), &KEEPALIVE), bytes(&side["first_keepalive"]));
}

fn check_feed(row: &Value) {
    let role = role(&row["role"]);
    let run = run(role, row, &[0], bytes(&row["tcp_in"]));
    assert_eq!(run.linked, row["expect"] == "accept");
    assert_eq!(frame_count(&run.written), row["frames_sent"]);
    assert_eq!(run.peer.is_some(), row["authenticated"]);
    if let Some(peer) = run.peer.filter(|_| run.linked) {
        assert_eq!(peer.sas().to_string(), row["sas"]);
        let expected = seal(&mut Session::new(&secret(&row["data_key"]), role), &KEEPALIVE);
        assert_eq!(seal(&mut peer.into_session(), &KEEPALIVE), expected);
    }
}

#[test]
fn every_sealed_row() {
    let rows = rows("sealed");
    assert_eq!(rows.len(), 47);
    let mut decoded = serde_json::Map::new();
    for row in rows {
        let key = secret(&row["key"]);
        let sender = role(&row["sender"]);
        let receiver = if sender == Side::Initiator { Side::Responder } else { Side::Initiator };
        let datagram = bytes(&row["hex"]);
        let mut plaintext = Vec::new();
        let opened = Session::new(&key, receiver).open(&datagram, &mut plaintext).ok();
        let value = opened.map_or(Value::Null, |Opened { sequence, message }| {
            let Message { kind, slot, timestamp_us, payload } = message;
            json!({"type": kind.0, "slot": slot, "sequence": sequence,
                   "timestamp_us": timestamp_us, "payload": hex::encode(payload)})
        });
        assert_eq!(value, row["value"], "{}", row["name"]);
        assert_eq!(opened.is_some(), row["expect"] == "accept");

        if let Some(Opened { sequence, message }) = opened.filter(|_| row["canonical"] == true) {
            let mut session = Session::new(&key, sender);
            session.skip_to(sequence);
            assert_eq!(seal(&mut session, &message), datagram, "{}", row["name"]);
        }
        decoded.insert(row["name"].as_str().unwrap().to_owned(), value);
    }
    insta::assert_json_snapshot!("sealed", decoded);
}

#[test]
fn every_replay_window_row() {
    let rows = rows("replay-window");
    assert_eq!(rows.len(), 18);
    for row in rows {
        let sequences: Vec<u32> = serde_json::from_value(row["sequences"].clone()).unwrap();
        let mut window = ReplayWindow::default();
        let accepted: Vec<_> = sequences.into_iter().map(|it| window.accept(it)).collect();
        assert_eq!(json!(accepted), row["accepted"], "{}", row["name"]);
        assert_eq!(json!(window.highest()), row["highest"], "{}", row["name"]);
    }
}
