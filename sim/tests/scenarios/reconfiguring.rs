//! Changing a node while it runs, and what it can say of its peers.

use padlink_link::PeerStatus;
use padlink_sim::{Generation, HostId, seconds};

use crate::fixture::Fixture;

fn only_peer(fixture: &Fixture, host: HostId) -> PeerStatus {
    fixture.world.node(host).status().peers.remove(0)
}

#[test]
fn two_computers_change_roles_with_no_restart() {
    let mut fixture = Fixture::holding(1);
    let (den, office) = (fixture.den, fixture.office);
    fixture.world.plug(office, "other");
    for (owner, consumer, seats) in [(office, den, ("other", 1)), (den, office, ("pad", 1))] {
        for host in [den, office] {
            fixture.world.node(host).reconfigure(|config| {
                config.share = host == owner;
                config.consume = host == consumer;
            });
        }
        fixture.world.run_for(seconds(5));
        fixture.assert_seats(consumer, &[seats]);
        assert_eq!(fixture.world.virtual_state(owner, 1), None);
    }
    assert!(fixture.sees_press(office, 1));
    assert_eq!(fixture.links_made_and_ended(office), (1, 0));
}

#[test]
fn a_device_that_is_no_longer_shared_leaves_the_game_at_once() {
    let mut fixture = Fixture::holding(1);
    fixture.world.unplug(fixture.pad);
    fixture.world.node(fixture.den).withdraw("pad");
    fixture.world.run_for(seconds(1));
    assert_eq!(fixture.pads_made_and_removed(), (1, 1));
}

#[test]
fn a_new_name_reaches_a_linked_peer() {
    let mut fixture = Fixture::holding(1);
    fixture.world.node(fixture.den).reconfigure(|config| config.name = "lounge".into());
    fixture.world.run_for(seconds(5));
    assert_eq!(only_peer(&fixture, fixture.office).peer.host_name, "lounge");
    assert_eq!(fixture.pads_made_and_removed(), (1, 0));
}

#[test]
fn a_peer_was_last_seen_when_its_link_ended() {
    let mut fixture = Fixture::linked(1);
    fixture.world.run_for(seconds(600));
    fixture.world.stop(fixture.den);
    fixture.world.run_for(seconds(600));
    let den = fixture.world.stored(fixture.office).peers.into_values().next().unwrap();
    let seen_after_s = den.last_linked_unix_s.unwrap() - den.paired_unix_s;
    assert!((570..=632).contains(&seen_after_s), "{seen_after_s}");
}

#[test]
fn only_a_padlink_has_a_version() {
    for (owner, expected) in
        [(None, Some(env!("CARGO_PKG_VERSION"))), (Some(Generation::V5_2), None)]
    {
        let fixture = Fixture::mixed([owner, None]);
        let version = only_peer(&fixture, fixture.office).link.unwrap().version;
        assert_eq!(version.map(|it| it.to_string()).as_deref(), expected);
    }
}
