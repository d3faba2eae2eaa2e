//! Peers that paired across the internet, finding each other again.

use padlink_link::{Path, Secret};
use padlink_sim::NatKind::{PortRestricted, Random};
use padlink_sim::{Generation, ProblemKind, Service, TraceEvent, seconds};

use crate::fixture::Fixture;

/// Both start again with no flag and no code, and the den is somewhere else.
fn restart_apart(fixture: &mut Fixture) {
    fixture.world.move_to(fixture.den, [10, 0, 0, 77].into());
    for host in [fixture.den, fixture.office] {
        let is_padforge = fixture.world.generation(host).is_some();
        fixture.world.restart_with(host, |setup| setup.internet = is_padforge);
    }
}

#[test]
fn they_meet_at_the_relay_with_no_flag_no_code_and_no_prompt() {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    fixture.world.set_services_up(&[Service::Dht], false);
    restart_apart(&mut fixture);
    fixture.wait_until_linked(seconds(2));
    fixture.world.run_for(seconds(60));
    assert_eq!((fixture.prompts(), fixture.links_made_and_ended(fixture.office)), ([1, 1], (2, 0)));
    assert_eq!(fixture.world.code(fixture.den), None);
}

#[test]
fn with_the_relays_down_they_meet_by_presence() {
    let mut fixture = Fixture::linked_on_internet([PortRestricted; 2]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    restart_apart(&mut fixture);
    fixture.wait_for_path(Path::Direct, seconds(10));
}

#[test]
fn one_that_moves_in_mid_play_is_found_by_its_new_presence() {
    let mut fixture = Fixture::linked_on_internet([PortRestricted; 2]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.world.move_to(fixture.den, [10, 0, 0, 77].into());
    fixture.world.run_for(seconds(25));
    assert!(fixture.world.are_linked(fixture.den, fixture.office));
    assert_eq!(fixture.pads_made_and_removed(), (1, 0));
}

#[test]
fn a_padforge_is_found_again_by_relay_or_by_presence() {
    let model = Some(Generation::V5_2);
    for programs in [[model, None], [None, model]] {
        for down in [&Service::RELAYS[..], &[Service::Dht]] {
            let mut fixture = Fixture::mixed_on_internet([PortRestricted; 2], programs);
            fixture.enter_code();
            fixture.wait_until_linked(seconds(10));
            fixture.world.set_services_up(down, false);
            restart_apart(&mut fixture);
            fixture.wait_for_path(Path::Direct, seconds(30));
        }
    }
}

#[test]
fn an_expired_code_of_a_paired_peer_still_finds_it() {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    let old = fixture.world.code(fixture.den).unwrap();
    fixture.edit_peer(fixture.office, fixture.den, |peer| {
        peer.reconnect = false;
        peer.internet = false;
    });
    fixture.edit_peer(fixture.den, fixture.office, |it| it.reconnect = false);
    fixture.world.kill(fixture.office);
    fixture.world.run_for(seconds(3700));
    fixture.world.start(fixture.office);
    fixture.world.dial_code(fixture.office, &old);
    fixture.wait_until_linked(seconds(2));
    assert_eq!(fixture.count_problems(fixture.office, ProblemKind::CodeExpired), 0);
}

#[test]
fn secrets_that_differ_are_made_equal() {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    fixture
        .edit_peer(fixture.office, fixture.den, |it| it.rendezvous = Secret::from_slice(&[1; 32]));
    fixture.world.run_for(seconds(40));
    let [ours, theirs] = [fixture.den, fixture.office]
        .map(|host| fixture.world.stored(host).peers.pop_first().unwrap().1.rendezvous);
    assert_eq!(ours, theirs);
}

#[test]
fn a_revoked_peer_raises_no_prompt_even_while_pairing_is_open() {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    let attic = fixture.world.add_host("attic");
    fixture.world.dial_code(attic, &fixture.world.code(fixture.den).unwrap());
    fixture.world.run_for(seconds(5));
    fixture.world.kill(fixture.office);
    let node = fixture.world.node(fixture.den);
    let office = fixture.world.fingerprint(fixture.office);
    fixture.world.finish(node.revoke(office)).unwrap();
    fixture.world.start(fixture.office);
    fixture.world.run_for(seconds(120));
    assert_eq!(fixture.prompts(), [2, 1]);
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::TurnedAway]);
}

#[test]
fn taking_the_permission_away_ends_all_contact_with_third_parties() {
    let mut fixture = Fixture::linked_on_internet([PortRestricted; 2]);
    fixture.world.kill(fixture.den);
    fixture.world.restart_with(fixture.office, |_| {});
    fixture.world.run_for(seconds(5));
    fixture.edit_peer(fixture.office, fixture.den, |it| it.internet = false);
    let contacts = |fixture: &Fixture| {
        fixture.count(fixture.office, |it| {
            matches!(it, TraceEvent::Contacted(_) | TraceEvent::Sent(_))
        })
    };
    let before = contacts(&fixture);
    fixture.world.run_for(seconds(2000));
    assert_eq!(contacts(&fixture), before);
}
