//! No third party is contacted unless the user asks for the internet.

use super::servers::Relay;
use super::topology::{Nat, Topology};
use crate::computer::Computer;
use crate::play::press;

/// Starts counting. The returned function says whether `computer` has since sent a packet that
/// matches one of `rules`.
fn count_packets<'a>(computer: &'a Computer, rules: &[&str]) -> impl Fn() -> bool + use<'a> {
    computer.run("nft add table inet tally");
    computer.run("nft add counter inet tally sent");
    computer.run("nft add chain inet tally out { type filter hook output priority 0 ; }");
    for rule in rules {
        let matching = format!("meta l4proto {{ tcp, udp }} {rule}");
        computer.run(&format!("nft add rule inet tally out {matching} counter name sent"));
    }
    || !computer.run("nft list counter inet tally sent").contains("packets 0 ")
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn no_server_or_router_is_contacted_until_the_user_asks() {
    let topology = Topology::new(Relay::Plain);
    let site = topology.site(1, Nat::Cone);
    let den = topology.computer("den", &site, 2);
    let office = topology.computer("office", &site, 3);
    let strangers = "ip daddr != { 192.168.1.2, 192.168.1.3, 192.168.1.255, 255.255.255.255 }";
    let has_sent = [count_packets(&den, &[strangers]), count_packets(&office, &[strangers])];

    let mut owner = den.start(&["share"]);
    let mut consumer = office.start(&["use", "192.168.1.2"]);
    owner.pair_with(&mut consumer);
    press(&mut den.fifo.plug("pad"), 0, &owner, &consumer);
    assert_eq!(has_sent.each_ref().map(|check| check()), [false, false]);

    den.json(&["pair", "--internet"]);
    assert_eq!(has_sent.each_ref().map(|check| check()), [true, false]);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn bound_to_loopback_nothing_leaves_and_no_name_is_looked_up() {
    let topology = Topology::new(Relay::Plain);
    let site = topology.site(1, Nat::Cone);
    let den = topology.computer("den", &site, 2);
    let has_sent = count_packets(&den, &["oifname != lo", "th dport 53"]);
    let named = "stun_servers = ['a.test:1']\nrelays = ['b.test']\ndht_routers = ['c.test:1']";
    for settings in [named, &topology.servers.settings()] {
        den.write_settings(settings);
        for address in ["127.0.0.1", "::1"] {
            let checked = den.padlink("den", &["netcheck", "--bind", address]).output().unwrap();
            assert_eq!(checked.status.code(), Some(1));
        }
        den.start(&["use", "--internet", "--bind", "127.0.0.1"]).next("code");
    }
    assert!(!has_sent());

    den.json(&["netcheck"]);
    assert!(has_sent());
}
