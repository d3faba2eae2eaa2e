use super::servers::Relay;
use super::world::{Nat, World};
use crate::computer::Computer;
use crate::play::press;

/// Starts watching, and returns a test of whether `computer` has sent what one of `rules` matches.
fn watch<'a>(computer: &'a Computer, rules: &[&str]) -> impl Fn() -> bool + use<'a> {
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
    let world = World::new(Relay::Plain);
    let site = world.site(1, Nat::Cone);
    let (den, office) = (world.computer("den", &site, 2), world.computer("office", &site, 3));
    let strangers = "ip daddr != { 192.168.1.2, 192.168.1.3, 192.168.1.255, 255.255.255.255 }";
    let has_sent = [watch(&den, &[strangers]), watch(&office, &[strangers])];

    let (mut owner, mut consumer) = (den.start(&["share"]), office.start(&["use", "192.168.1.2"]));
    owner.pair_with(&mut consumer);
    press(&mut den.fifo.plug("pad"), 0, &owner, &consumer);
    assert_eq!(has_sent.each_ref().map(|it| it()), [false, false]);

    den.ask(&["pair", "--internet"]);
    assert_eq!(has_sent.each_ref().map(|it| it()), [true, false]);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn bound_to_loopback_nothing_leaves_and_no_name_is_looked_up() {
    let world = World::new(Relay::Plain);
    let site = world.site(1, Nat::Cone);
    let den = world.computer("den", &site, 2);
    let has_sent = watch(&den, &["oifname != lo", "th dport 53"]);
    let named = "stun_servers = ['a.test:1']\nrelays = ['b.test']\ndht_routers = ['c.test:1']";
    for settings in [named, &world.servers.settings()] {
        den.set(settings);
        for address in ["127.0.0.1", "::1"] {
            let checked = den.padlink("den", &["netcheck", "--bind", address]).output().unwrap();
            assert_eq!(checked.status.code(), Some(1));
        }
        den.start(&["use", "--internet", "--bind", "127.0.0.1"]).next("code");
    }
    assert!(!has_sent());

    den.ask(&["netcheck"]);
    assert!(has_sent());
}
