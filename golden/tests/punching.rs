//! Codes, NAT classes, STUN, probes and the reliable channel.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use padlink_core::Instant;
use padlink_golden::{array, bytes, get, rows, rows_of};
use padlink_link::Secret;
use padlink_link::internet::{Code, Nat};
use padlink_link::testing::{
    Arq, Frame, NatBytes, Nonce, Prefix, Probe, Segment, Side, classify_nat, first_round,
    predicted_ports, stun,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

fn hex_or_null(bytes: Option<Vec<u8>>) -> Value {
    json!(bytes.map(hex::encode))
}

#[test]
fn codes() {
    for row in rows("code") {
        let name = &row["name"];
        let text = get::<String>(&row["text"]);
        let code = text.parse::<Code>().ok();
        assert_eq!(json!(code), row["value"], "{name}");
        let Some(code) = code else { continue };
        assert_eq!(code.to_string().replace('-', ""), row["normalized"], "{name}");
        assert_eq!(code.expiry().as_secs() < 1_800_000_000, row["expired"], "{name}");
        assert_eq!(code.canonical().to_string() == text, row["canonical"], "{name}");
    }
}

#[test]
fn nat_classes() {
    for row in rows("nat") {
        let nat = classify_nat(&get::<Vec<u16>>(&row["ports"]));
        let step = if let Nat::Sequential { step } = nat { step } else { 0 };
        assert_eq!(
            json!([NatBytes::from(nat).kind, step]),
            json!([row["nat_kind"], row["delta"]]),
            "{}",
            row["name"]
        );
    }
}

#[test]
fn predicted_targets() {
    for row in rows("spray") {
        let mut targets: Vec<SocketAddr> = get(&row["advertised"]);
        let ip: Option<IpAddr> = get(&row["public_address"]);
        let base: u16 = get(&row["base_port"]);
        if let Some(ip) = ip
            && base != 0
            && row["nat_kind"] == 2
        {
            let ports = predicted_ports(
                base,
                get::<u16>(&row["delta"]).max(1),
                get(&row["steps"]),
                get(&row["radius"]),
            );
            targets.extend(ports.into_iter().map(|port| SocketAddr::new(ip, port)));
        }
        let mut seen = BTreeSet::new();
        let lines: String = targets
            .iter()
            .filter(|target| target.port() != 0 && seen.insert(**target))
            .map(|target| format!("{target}\n"))
            .collect();
        assert_eq!(Sha256::digest(lines).to_vec(), bytes(&row["sha256"]), "{}", row["name"]);
    }
}

#[test]
fn stun_requests_and_answers() {
    for row in rows_of("stun", "request") {
        assert_eq!(stun::request(array(&row["transaction"])), bytes(&row["hex"]));
    }
    for row in rows_of("stun", "response") {
        let answer = stun::answer(&bytes(&row["hex"]))
            .ok()
            .filter(|(id, _)| *id == array(&row["transaction"]));
        assert_eq!(answer.map(|(_, address)| address), get(&row["value"]), "{}", row["name"]);
    }
}

#[test]
fn nonces() {
    let secret = |digits| Secret::from_slice(&bytes(digits)).unwrap();
    for row in &rows_of("punch", "code_nonce") {
        let [ours, theirs] = ["own_prefix", "peer_prefix"].map(|key| Prefix(array(&row[key])));
        let nonce = Nonce::for_code(ours, theirs);
        assert_eq!((nonce.0, nonce.channel()), (array(&row["nonce"]), get(&row["channel"])));
        assert_eq!(Side::by_rank(ours, theirs) == Side::Initiator, row["initiator"]);
    }
    let paired = rows_of("punch", "paired_nonce");
    let upgrades = rows_of("punch", "upgrade_nonce");
    for row in &paired {
        let nonce = Nonce::for_pair(&secret(&row["capability"]));
        assert_eq!((nonce.0, nonce.channel()), (array(&row["nonce"]), get(&row["channel"])));
    }
    for row in &upgrades {
        assert_eq!(Nonce::for_upgrade(&secret(&row["data_key"])).0, array(&row["nonce"]));
    }
}

#[test]
fn sweeps_and_probes() {
    let ours = |row: &Value, pong| {
        let sender = Prefix(array(&row["own_prefix"]));
        let nonce = Nonce(array(&row["nonce"]));
        Frame::Probe(Probe { pong, sender, nonce }).encode()
    };
    for row in rows_of("punch", "sweep") {
        assert_eq!(ours(&row, false), bytes(&row["ping"]));
        let round = first_round(get(&row["own_endpoints"]), get(&row["candidates"]));
        assert_eq!(json!(round), row["sent_to"], "{}", row["name"]);
    }
    for row in rows_of("punch", "probe") {
        let name = &row["name"];
        let datagram = bytes(&row["hex"]);
        let probe = match Frame::decode(&datagram) {
            Ok(Frame::Probe(probe)) => Some(probe),
            _ => None,
        };
        assert_eq!(probe.is_some(), row["well_formed"], "{name}");
        let foreign = !first_round(get(&row["own_endpoints"]), vec![get(&row["from"])]).is_empty();
        let winner = probe.filter(|it| foreign && it.nonce.0 == array(&row["nonce"]));
        assert_eq!(winner.is_some(), row["wins"], "{name}");
        assert_eq!(
            hex_or_null(winner.filter(|it| !it.pong).map(|_| ours(&row, true))),
            row["reply"],
            "{name}"
        );
    }
}

#[test]
fn the_reliable_channel() {
    let now = Instant::default();
    for row in rows_of("punch", "arq_send") {
        let mut arq = Arq::new(get(&row["channel"]), 0);
        arq.wake(now);
        for (sequence, message) in (0..).zip(get::<Vec<Value>>(&row["messages"])) {
            arq.send(now, &bytes(&message));
            assert_eq!(hex_or_null(arq.poll(now)), row["frames"][sequence as usize]);
            arq.handle(now, Segment::Ack(sequence));
        }
    }
    for row in rows_of("punch", "arq_receive") {
        let name = &row["name"];
        let mut arq = Arq::new(get(&row["channel"]), 0);
        for step in get::<Vec<Value>>(&row["steps"]) {
            let reply = match Frame::decode(&bytes(&step["hex"])) {
                Ok(Frame::Control(channel, segment)) if row["channel"] == channel => {
                    arq.handle(now, segment)
                }
                _ => None,
            };
            assert_eq!(hex_or_null(reply), step["reply"], "{name}");
            assert_eq!(hex_or_null(arq.receive()), step["delivered"], "{name}");
        }
    }
}
