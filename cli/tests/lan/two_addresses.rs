//! An owner with two addresses, and a consumer whose firewall lets in only replies.

use crate::computer::Switch;
use crate::play::{press, rumble};

const STATEFUL_FIREWALL: &str = "
    table inet wall {
        chain input {
            type filter hook input priority 0; policy drop;
            ct state established,related accept
            meta l4proto ipv6-icmp accept
        }
    }";

/// The system prefers one of the two as a source, so both are dialled.
fn dial_each(owner_addresses: [&str; 2], consumer_address: &str, prefix_length: u8) {
    let [first, second] = owner_addresses.map(|address| format!("{address}/{prefix_length}"));
    for dialled in owner_addresses {
        let lan = Switch::new("lan");
        let den = lan.computer("den", &first);
        den.add_address("lan", &second);
        let office = lan.computer("office", &format!("{consumer_address}/{prefix_length}"));
        office.load_firewall(STATEFUL_FIREWALL);

        eprintln!("dialling {dialled}");
        let mut owner = den.start(&["share"]);
        let mut consumer = office.start(&["use", dialled]);
        owner.pair_with(&mut consumer);
        let mut pad = den.fifo.plug("pad");
        press(&mut pad, 0, &owner, &consumer);
        rumble(&mut consumer, 100, &owner);
    }
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn either_ipv4_address_gives_input() {
    dial_each(["10.0.0.1", "10.0.0.11"], "10.0.0.2", 24);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn either_ipv6_address_gives_input() {
    dial_each(["fd00::1", "fd00::11"], "fd00::2", 64);
}
