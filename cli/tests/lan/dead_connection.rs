//! A connection that dies in silence before it has become a link, as when a router forgets it.
//! Waiting for a person takes longer than these tests' deadline, so they pass only if the nodes
//! notice.

use crate::computer::{Computer, Switch};
use crate::dualsenses::DualSenses;
use crate::play::press;
use crate::support::eventually;

/// Drops every packet of the connections whose local ports are in the set `dead`.
const DEAD_PORTS: &str = "
    table inet wall {
        set dead { type inet_service; flags dynamic; }
        chain trap { type filter hook input priority -1; }
        chain input { type filter hook input priority 0; tcp dport @dead drop; }
        chain output { type filter hook output priority 0; tcp sport @dead drop; }
    }";

fn two_computers() -> (Computer, Computer, Switch) {
    let lan = Switch::new("lan");
    let office = lan.computer("office", "10.0.0.2/24");
    office.load_firewall(DEAD_PORTS);
    (lan.computer("den", "10.0.0.1/24"), office, lan)
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn while_one_person_has_yet_to_answer_both_are_asked_again() {
    let (den, office, _lan) = two_computers();
    let mut owner = den.start(&["share"]);
    // As on a terminal, it then never gives up.
    let mut consumer = office.start(&["use", "10.0.0.1", "--service"]);
    owner.next("confirm");
    consumer.next("confirm");
    consumer.write_line("y");
    consumer.next("awaiting_approval");

    let connections = office.run("ss -Htn state established");
    let local_address = connections.split_whitespace().nth(2).unwrap();
    let (_, port) = local_address.rsplit_once(':').unwrap();
    office.run(&format!("nft add element inet wall dead {{ {port} }}"));

    owner.next("confirm_withdrawn");
    owner.pair_with(&mut consumer);
    press(&mut den.fifo.plug("pad"), 0, &owner, &consumer);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn between_the_handshake_and_the_device_list_paired_computers_try_again() {
    const PADS: usize = 6;
    let (den, office, _lan) = two_computers();
    let dualsenses = DualSenses::new(PADS);
    let mut owner = dualsenses.share_on(&den);
    let mut consumer = office.start(&["use", "10.0.0.1"]);
    owner.pair_with(&mut consumer);
    let mut pads: Vec<_> = (0..PADS).map(|number| dualsenses.plug(number)).collect();
    for _ in 0..PADS {
        consumer.next("device_added");
    }
    // Otherwise a dial from the other side would take the dead connection's place.
    den.json(&["peers", "deny", "office", "reconnect"]);
    consumer.terminate();

    // The list of these pads is the first message that is so long.
    office.run("nft add rule inet wall trap meta length > 700 add @dead { tcp dport }");
    let consumer = office.start(&["use", "10.0.0.1", "--service"]);
    eventually(|| office.run("nft list set inet wall dead").contains("elements"));
    office.run("nft flush chain inet wall trap");

    consumer.next("linked");
    press(&mut pads[0], 0, &owner, &consumer);
}
