//! A computer that has paired with very many others, which are switched off.

use std::fs;
use std::time::Instant;

use padlink_link::PublicKey;
use serde_json::{Value, json};

use crate::computer::Computer;
use crate::play::{LinkedPair, press};
use crate::support::{Node, eventually};

const MAX_PEAK_MEMORY_KB: u64 = 60_000;

/// Beacons would tell which peer is there.
const NO_BEACONS: &str = "
    table inet wall {
        chain input { type filter hook input priority 0; meta pkttype != host drop; }
    }";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Dialler {
    Crowded,
    LivePeer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum AbsentAddresses {
    SwallowPackets,
    HaveNoRoute,
}

fn keys() -> impl Iterator<Item = PublicKey> {
    (1_u64..).map(|number| serde_json::from_value(json!(format!("{number:064x}"))).unwrap())
}

fn stored_pairings(computer: &Computer) -> Value {
    serde_json::from_slice(&fs::read(computer.home().join("pairings.json")).unwrap()).unwrap()
}

/// Adds peers that were paired long ago, and were last seen in 10.1.0.0/16.
fn add_absent_peers(computer: &Computer, keys: impl Iterator<Item = PublicKey>) {
    let mut pairings = stored_pairings(computer);
    let absent = keys.enumerate().map(|(number, key)| {
        json!({
            "public_key": key, "name": "", "host_name": format!("absent-{number}"),
            "paired_unix_s": 1_000_000_000 + number,
            "last_address": format!("10.1.{}.{}:27500", number / 250, number % 250 + 1),
            "reconnect": true, "gamepad_only": true, "allow_assignments": false,
            "share_only": null, "rendezvous": null,
        })
    });
    pairings["peers"].as_array_mut().unwrap().extend(absent);
    fs::write(computer.home().join("pairings.json"), pairings.to_string()).unwrap();
}

/// Routes the absent peers' addresses to a gateway that is not there.
fn swallow_packets(computer: &Computer) {
    computer.run("ip neighbour add 10.0.0.254 lladdr 02:00:00:00:00:fe dev lan");
    computer.run("ip route add 10.1.0.0/16 via 10.0.0.254");
}

/// Runs `share` with this many descriptors, 512 MiB of memory and a minute of processor time.
fn share_under_limits(computer: &Computer, descriptors: u32) -> Node {
    let share = ["share", "--name", computer.name, "--feed", computer.fifo.arg()];
    let node = computer.padlink(computer.name, &share);
    let mut limited = std::process::Command::new("prlimit");
    limited.args([&format!("--nofile={descriptors}"), "--data=536870912", "--cpu=60"]);
    limited.arg(node.get_program()).args(node.get_args());
    Node::spawn(limited)
}

fn peak_memory_kb(node: &Node) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", node.child.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn with_more_of_them_than_descriptors_a_revocation_is_answered_and_saved() {
    let LinkedPair { owner, den, .. } = &mut LinkedPair::start();
    owner.terminate();
    // The lower fingerprint of a pair dials without delay, so all of these are due at once.
    let is_dialled_at_once = |key: &PublicKey| key.fingerprint().to_string() > owner.fingerprint;
    add_absent_peers(den, keys().filter(is_dialled_at_once).take(300));
    swallow_packets(den);

    let _owner = share_under_limits(den, 256);
    eventually(|| den.run("ss -Htn state syn-sent").contains("10.1."));
    for name in ["absent-7", "absent-299"] {
        assert_eq!(den.json(&["peers", "revoke", name])["name"], name);
        let peers = stored_pairings(den)["peers"].take();
        assert!(peers.as_array().unwrap().iter().all(|peer| peer["host_name"] != name));
    }
    assert_eq!(stored_pairings(den)["peers"].as_array().unwrap().len(), 299);
}

/// The time to link is printed, and its target is 3 s.
fn a_live_peer_links_among_5000(dialler: Dialler, addresses: AbsentAddresses) {
    let LinkedPair { mut owner, mut consumer, pad, den, office, lan: _lan } = LinkedPair::start();
    match dialler {
        Dialler::Crowded => office.json(&["peers", "deny", "den", "reconnect"]),
        Dialler::LivePeer => den.json(&["peers", "deny", "office", "reconnect"]),
    };
    drop(pad);
    owner.terminate();
    consumer.terminate();
    add_absent_peers(&den, keys().take(5000));
    den.load_firewall(NO_BEACONS);
    if addresses == AbsentAddresses::SwallowPackets {
        swallow_packets(&den);
    }

    let waiting = (dialler == Dialler::Crowded).then(|| office.start(&["use"]));
    let started = Instant::now();
    let owner = share_under_limits(&den, 1024);
    let consumer = waiting.unwrap_or_else(|| office.start(&["use", "10.0.0.1"]));
    assert_eq!(consumer.next("linked")["peer"], owner.fingerprint);
    let time_to_link = started.elapsed();
    press(&mut den.fifo.plug("pad"), 1, &owner, &consumer);
    den.json(&["status"]);

    let peak_kb = peak_memory_kb(&owner);
    eprintln!("{dialler:?} dials, {addresses:?}: linked in {time_to_link:.2?}, peak {peak_kb} kB");
    assert!(peak_kb < MAX_PEAK_MEMORY_KB, "its memory peaked at {peak_kb} kB");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn among_5000_a_live_peer_that_dials_in_links() {
    a_live_peer_links_among_5000(Dialler::LivePeer, AbsentAddresses::SwallowPackets);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn among_5000_the_peer_that_was_linked_last_is_dialled() {
    a_live_peer_links_among_5000(Dialler::Crowded, AbsentAddresses::SwallowPackets);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn among_5000_dials_that_fail_at_once_leave_time_for_the_live_peer() {
    a_live_peer_links_among_5000(Dialler::Crowded, AbsentAddresses::HaveNoRoute);
}
