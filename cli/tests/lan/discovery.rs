//! Finding a computer by its beacons, on LANs of several shapes.

use serde_json::Value;

use crate::computer::{Computer, Switch};
use crate::play::press;

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_vpn_as_the_default_route_does_not_hide_a_computer_from_pairing_by_name() {
    let lan = Switch::new("lan");
    let vpn = Switch::new("vpn");
    let den = lan.computer("den", "10.0.0.1/24");
    let office = lan.computer("office", "10.0.0.2/24");
    for (computer, address) in [(&den, "10.8.1.1/24"), (&office, "10.8.2.1/24")] {
        vpn.connect(computer, address);
        computer.run("ip route add default dev vpn");
    }
    vpn.isolate(&[&den, &office]);

    let mut owner = den.start(&["share", "--port", "0"]);
    let mut consumer = office.start(&["use", "den"]);
    let nearby = consumer.next("nearby");
    assert_eq!(nearby["peer"], owner.fingerprint);
    assert_eq!(nearby["address"], format!("10.0.0.1:{}", owner.port));
    owner.pair_with(&mut consumer);
    press(&mut den.fifo.plug("pad"), 0, &owner, &consumer);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_computer_that_starts_offline_says_so_and_is_found_once_it_is_connected() {
    let lan = Switch::new("lan");
    let den = Computer::new("den");
    let office = lan.computer("office", "10.0.0.2/24");
    let owner = den.start(&["share"]);
    let consumer = office.start(&["use"]);
    owner.message("no local IPv4 network is connected");

    lan.connect(&den, "10.0.0.1/24");
    assert_eq!(consumer.next("nearby")["name"], "den");
    assert_eq!(owner.next("nearby")["name"], "office");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn two_nodes_on_one_computer_share_the_beacon_port() {
    let lan = Switch::new("lan");
    let den = lan.computer("den", "10.0.0.1/24");
    let first = den.start(&["share"]);
    let second = den.start_as("guest", &["use", "--port", "0"]);
    assert_eq!(first.next("nearby")["name"], "guest");
    assert_eq!(second.next("nearby")["name"], "den");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn bind_keeps_beacons_to_one_address_and_its_interface() {
    let lan = Switch::new("lan");
    let other = Switch::new("other");
    let den = lan.computer("den", "10.0.0.1/24");
    den.run("ip address add 10.0.0.11/24 dev lan");
    other.connect(&den, "10.1.0.1/24");
    let attic = other.computer("attic", "10.1.0.3/24");
    let bound = den.start(&["share", "--bind", "10.0.0.11"]);
    let sockets = den.run("ss --no-header --listening --numeric --tcp --udp");
    let mut addresses: Vec<_> =
        sockets.lines().filter_map(|line| line.split_whitespace().nth(4)).collect();
    addresses.retain(|address| address.ends_with(":27501") || !address.starts_with("10.0.0.11:"));
    assert_eq!(addresses, ["255.255.255.255%lan:27501"]);

    // An unbound node beside it shows that beacons have crossed the other network, both ways.
    let stranger = attic.start(&["use"]);
    let unbound = den.start_as("guest", &["use", "--port", "0"]);
    while unbound.next("nearby")["name"] != "attic" {}
    assert_eq!(stranger.next("nearby")["name"], "guest");

    let office = lan.computer("office", "10.0.0.2/24");
    let neighbour = office.start(&["use"]);
    while neighbour.next("nearby")["name"] != "den" {}
    while bound.next("nearby")["name"] != "office" {}
    assert_eq!(addresses_heard(&office, "den"), ["10.0.0.11:27500"]);
    assert!(addresses_heard(&attic, "den").is_empty());
    assert!(addresses_heard(&den, "attic").is_empty());
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_bound_node_hears_beacons_again_after_its_adapter_is_replugged() {
    let lan = Switch::new("lan");
    let den = lan.computer("den", "10.0.0.1/24");
    let owner = den.start(&["share", "--bind", "10.0.0.1"]);
    den.run("ip link delete dev lan");
    lan.connect(&den, "10.0.0.1/24");

    let office = lan.computer("office", "10.0.0.2/24");
    let _consumer = office.start(&["use"]);
    assert_eq!(owner.next("nearby")["name"], "office");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_network_with_only_ipv6_links_by_address() {
    for (prefix, peer) in [("fd00", "fd00::1"), ("fe80", "[fe80::1%lan]:27500")] {
        let lan = Switch::new("lan");
        let den = lan.computer("den", &format!("{prefix}::1/64"));
        let office = lan.computer("office", &format!("{prefix}::2/64"));
        let mut owner = den.start(&["share"]);
        let mut consumer = office.start(&["use", peer]);
        owner.pair_with(&mut consumer);
        press(&mut den.fifo.plug("pad"), 0, &owner, &consumer);
    }
}

fn addresses_heard(computer: &Computer, name: &str) -> Vec<Value> {
    let status = computer.json(&["status"]);
    let nearby = status["nearby"].as_array().unwrap().iter();
    nearby.filter(|entry| entry["name"] == name).map(|entry| entry["address"].clone()).collect()
}
