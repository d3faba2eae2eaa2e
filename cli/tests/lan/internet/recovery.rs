use super::servers::Relay;
use super::session::Apart;
use super::world::Nat::{Cone, Symmetric};
use crate::play::assert_none_of;

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn cutting_the_direct_path_in_mid_play_loses_no_pad() {
    let apart = Apart::new(Cone, Cone, Relay::Plain);
    let mut session = apart.pair();
    session.reach("direct");
    session.play(1);

    apart.home.cut_off(&apart.work);
    session.play(2);
    session.reach("relay");
    session.play(3);

    apart.home.mend();
    session.reach("direct");
    session.play(4);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_restart_of_the_relay_loses_no_pad() {
    let mut apart = Apart::new(Symmetric, Symmetric, Relay::Plain);
    let mut session = apart.pair();
    apart.world.servers.start_relay();
    session.play(1);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_relay_connection_that_dies_in_silence_is_replaced_before_the_link_ends() {
    let apart = Apart::new(Symmetric, Symmetric, Relay::Plain);
    let mut session = apart.pair();
    // As a router does that has forgotten its connections: only new ones get through.
    apart.home.router.run("nft add rule ip router pass tcp flags == syn ct mark set 1");
    apart.home.router.run("nft add rule ip router pass meta l4proto tcp ct mark 0 drop");
    assert_none_of(&session.press(1), &["unlinked", "device_removed"]);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_peer_that_moves_in_mid_play_is_found_and_shows_a_new_code() {
    let apart = Apart::new(Cone, Cone, Relay::Plain);
    let mut session = apart.pair();
    let (cafe, old_code) = (apart.world.site(3, Cone), apart.den.ask(&["status"])["code"].take());
    apart.den.run("ip link delete lan");
    cafe.admit(&apart.den, 2);

    assert_none_of(&session.press(1), &["confirm", "device_removed"]);
    let renewed = session.owner.next("code");
    assert!(renewed["renewed"] == true && renewed["code"] != old_code, "{renewed}");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_peer_that_moved_while_stopped_is_found_by_the_relay_or_by_the_dht() {
    for relay in [Relay::Plain, Relay::Down] {
        let apart = Apart::new(Cone, Cone, relay);
        drop(apart.pair());
        let cafe = apart.world.site(3, Cone);
        apart.den.run("ip link delete lan");
        cafe.admit(&apart.den, 2);
        apart.resume().reach("direct");
    }
}
