//! Meeting by code.

use padlink_link::Path;
use padlink_link::testing::{Prefix, new_code};
use padlink_sim::NatKind::{FullCone, PortRestricted, Random};
use padlink_sim::{
    Conditions, Generation, NatKind, ProblemKind, Service, TraceEvent, User, millis, seconds,
};

use crate::fixture::{Fixture, INTERNET};

const HOME_ROUTERS: [NatKind; 2] = [PortRestricted; 2];

fn codes_shown(fixture: &Fixture) -> usize {
    fixture.count(fixture.den, |it| matches!(it, TraceEvent::Code(_)))
}

#[test]
fn slow_users_are_each_asked_once_though_every_route_works() {
    let mut fixture = Fixture::on_internet([FullCone; 2]);
    fixture.world.set_user(fixture.den, User::ApprovesAfter(seconds(100)));
    fixture.world.set_user(fixture.office, User::ApprovesAfter(seconds(20)));
    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(102));
    fixture.world.run_for(seconds(60));

    assert_eq!(fixture.prompts(), [1, 1]);
    assert_eq!(fixture.links_made_and_ended(fixture.office), (1, 0));
    assert_eq!(fixture.problems(fixture.office), []);
}

#[test]
fn a_call_gets_through_heavy_loss() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    fixture.world.set_conditions(Conditions { loss: 0.3, jitter: millis(30), ..INTERNET });
    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(10));
    assert_eq!(fixture.prompts(), [1, 1]);
}

#[test]
fn any_one_relay_may_be_down() {
    for relay in Service::RELAYS {
        let mut fixture = Fixture::on_internet([Random; 2]);
        fixture.world.set_services_up(&[relay, Service::Dht], false);
        fixture.enter_code();
        fixture.wait_until_linked(seconds(2));
    }
}

#[test]
fn with_the_relays_down_the_dht_call_connects() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(11));
    assert_eq!(fixture.prompts(), [1, 1]);
}

#[test]
fn with_every_service_down_an_open_port_is_enough() {
    let mut fixture = Fixture::on_internet([FullCone, Random]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.world.set_services_up(&[Service::Dht, Service::Stun], false);
    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(4));
}

#[test]
fn an_outage_is_named_and_the_call_goes_through_when_it_ends() {
    let mut fixture = Fixture::on_internet([Random; 2]);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.enter_code();
    fixture.world.run_for(seconds(60));
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::NoRelay]);

    fixture.world.set_services_up(&Service::RELAYS, true);
    fixture.wait_until_linked(seconds(15));
}

#[test]
fn a_mistyped_code_is_reported_once_as_unanswered() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    let mut typed = fixture.world.code(fixture.den).unwrap().to_string();
    typed.replace_range(14..15, if &typed[14..15] == "X" { "Y" } else { "X" });
    fixture.world.dial_code(fixture.office, &typed.parse().unwrap());
    fixture.world.run_for(seconds(7));
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::NobodyAnswers]);
    fixture.world.run_for(seconds(120));
    assert_eq!((fixture.problems(fixture.office).len(), fixture.prompts()), (1, [0, 0]));
}

#[test]
fn a_code_is_renewed_on_expiry_and_the_old_one_is_named_as_expired() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    let old = fixture.world.code(fixture.den).unwrap();
    fixture.world.run_for(seconds(3600));
    assert_eq!(codes_shown(&fixture), 2);

    fixture.world.dial_code(fixture.office, &old);
    fixture.world.run_for(seconds(30));
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::CodeExpired]);
    fixture.world.open_pairing(fixture.den);
    fixture.enter_code();
    fixture.wait_until_linked(seconds(2));
}

#[test]
fn a_link_outlives_the_code_that_made_it() {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    fixture.world.unplug(fixture.pad);
    fixture.world.run_for(seconds(3700));
    assert_eq!((codes_shown(&fixture), fixture.links_made_and_ended(fixture.office)), (2, (1, 0)));
}

#[test]
fn a_move_brings_a_new_code_and_the_old_one_still_works() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    let old = fixture.world.code(fixture.den).unwrap();
    fixture.world.move_to(fixture.den, [10, 0, 0, 77].into());
    fixture.world.run_for(seconds(2));
    let new = fixture.world.code(fixture.den).unwrap();
    assert_eq!(new.public_address().unwrap().ip().to_string(), "203.0.113.77");

    fixture.world.dial_code(fixture.office, &old);
    fixture.wait_for_path(Path::Direct, seconds(3));
}

#[test]
fn a_stun_outage_does_not_change_the_code() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    fixture.world.set_services_up(&[Service::Stun], false);
    fixture.world.run_for(seconds(60));
    fixture.world.set_services_up(&[Service::Stun], true);
    fixture.world.run_for(seconds(60));
    assert_eq!(codes_shown(&fixture), 1);
}

#[test]
fn another_identity_at_the_code_s_address_is_named_and_nobody_is_asked_here() {
    let mut fixture = Fixture::mixed_on_internet([FullCone; 2], [Some(Generation::V5_2), None]);
    let real = fixture.world.code(fixture.den).unwrap();
    // The impostor knows the code, so it can take the code's place at the relay.
    let claimed = new_code(None, None, Prefix([7; 8]), real.expiry());
    fixture.world.listen_for(fixture.den, &claimed);
    fixture.world.dial_code(fixture.office, &claimed);
    fixture.world.run_for(seconds(60));
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::WrongIdentity]);
    assert_eq!(fixture.prompts()[1], 0);
}

#[test]
fn a_code_whose_place_at_the_relay_is_taken_gets_it_back() {
    let mut fixture = Fixture::on_internet([Random; 2]);
    let thief = fixture.world.add_padforge("thief", Generation::V5_2);
    fixture.world.restart_with(thief, |it| it.internet = true);
    let code = fixture.world.code(fixture.den).unwrap();
    fixture.world.listen_for(thief, &code);
    fixture.world.run_for(seconds(2));
    fixture.enter_code();
    fixture.wait_until_linked(seconds(2));
    assert_eq!(fixture.problems(fixture.office), []);
}

#[test]
fn closed_pairing_raises_no_prompt_and_both_ends_hear_of_it() {
    let mut fixture = Fixture::on_internet(HOME_ROUTERS);
    fixture.world.run_for(seconds(600));
    fixture.enter_code();
    fixture.world.run_for(seconds(30));
    assert_eq!(fixture.prompts()[0], 0);
    assert_eq!(fixture.problems(fixture.den), [ProblemKind::PairingClosed]);
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::TurnedAway]);
}

#[test]
fn an_older_padforge_is_called_back_at_its_relay() {
    let mut fixture = Fixture::mixed_on_internet([Random; 2], [None, Some(Generation::V4_3)]);
    fixture.enter_code();
    fixture.wait_for_path(Path::Relay, seconds(30));
}

#[test]
fn a_code_has_the_port_that_the_router_forwards() {
    let mut fixture = Fixture::on_internet([Random; 2]);
    fixture.world.allow_port_mapping(fixture.den);
    fixture.world.set_services_up(&Service::RELAYS, false);
    fixture.world.set_services_up(&[Service::Dht], false);
    fixture.world.restart_with(fixture.den, |_| ());
    fixture.world.open_pairing(fixture.den);
    fixture.world.run_for(seconds(3));
    assert_eq!(codes_shown(&fixture), 2, "one for each start");

    fixture.enter_code();
    fixture.wait_for_path(Path::Direct, seconds(4));
}
