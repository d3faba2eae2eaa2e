//! A link survives the loss of a path or a relay, and a move to another network.

use super::servers::Relay;
use super::session::TwoSites;
use super::topology::Nat::{Cone, Symmetric};
use crate::play::assert_none_of;

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn cutting_the_direct_path_in_mid_play_loses_no_pad() {
    let sites = TwoSites::new(Cone, Cone, Relay::Plain);
    let mut session = sites.pair();
    session.wait_for_path("direct");
    session.play(1);

    sites.home.block(&sites.work);
    session.play(2);
    session.wait_for_path("relay");
    session.play(3);

    sites.home.restore();
    session.wait_for_path("direct");
    session.play(4);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_restart_of_the_relay_loses_no_pad() {
    let mut sites = TwoSites::new(Symmetric, Symmetric, Relay::Plain);
    let mut session = sites.pair();
    sites.topology.servers.start_relay();
    session.play(1);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_relay_connection_that_dies_in_silence_is_replaced_before_the_link_ends() {
    let sites = TwoSites::new(Symmetric, Symmetric, Relay::Plain);
    let mut session = sites.pair();
    // As a router does that has forgotten its connections: only new ones get through.
    sites.home.router.run("nft add rule ip router pass tcp flags == syn ct mark set 1");
    sites.home.router.run("nft add rule ip router pass meta l4proto tcp ct mark 0 drop");
    assert_none_of(&session.press(1), &["unlinked", "device_removed"]);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_peer_that_moves_in_mid_play_is_found_and_shows_a_new_code() {
    let sites = TwoSites::new(Cone, Cone, Relay::Plain);
    let mut session = sites.pair();
    let cafe = sites.topology.site(3, Cone);
    let old_code = sites.den.json(&["status"])["code"].take();
    sites.den.run("ip link delete lan");
    cafe.attach(&sites.den, 2);

    assert_none_of(&session.press(1), &["confirm", "device_removed"]);
    let renewed = session.owner.next("code");
    assert!(renewed["renewed"] == true && renewed["code"] != old_code, "{renewed}");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_peer_that_moved_while_stopped_is_found_by_the_relay_or_by_the_dht() {
    for relay in [Relay::Plain, Relay::Down] {
        let sites = TwoSites::new(Cone, Cone, relay);
        drop(sites.pair());
        let cafe = sites.topology.site(3, Cone);
        sites.den.run("ip link delete lan");
        cafe.attach(&sites.den, 2);
        sites.resume().wait_for_path("direct");
    }
}
