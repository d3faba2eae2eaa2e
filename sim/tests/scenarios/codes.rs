//! Meeting by code.

use padlink_link::Path;
use padlink_link::testing::{Prefix, new_code};
use padlink_sim::NatKind::{FullCone, PortRestricted, Random};
use padlink_sim::{
    Conditions, Generation, Happening, NatKind, Person, Service, Trouble, millis, seconds,
};

use crate::stage::{INTERNET, Stage};

const HOMES: [NatKind; 2] = [PortRestricted; 2];

fn codes_shown(stage: &Stage) -> usize {
    stage.count(stage.den, |it| matches!(it, Happening::Code(_)))
}

#[test]
fn slow_people_are_each_asked_once_though_every_lane_works() {
    let mut stage = Stage::abroad([FullCone; 2]);
    stage.world.set_person(stage.den, Person::ApprovesAfter(seconds(100)));
    stage.world.set_person(stage.office, Person::ApprovesAfter(seconds(20)));
    stage.enter_code();
    stage.wait_for_path(Path::Direct, seconds(102));
    stage.world.run_for(seconds(60));

    assert_eq!(stage.prompts(), [1, 1]);
    assert_eq!(stage.links_made_and_ended(stage.office), (1, 0));
    assert_eq!(stage.troubles(stage.office), []);
}

#[test]
fn a_call_gets_through_heavy_loss() {
    let mut stage = Stage::abroad(HOMES);
    stage.world.set_conditions(Conditions { loss: 0.3, jitter: millis(30), ..INTERNET });
    stage.enter_code();
    stage.wait_for_path(Path::Direct, seconds(10));
    assert_eq!(stage.prompts(), [1, 1]);
}

#[test]
fn any_one_relay_may_be_down() {
    for relay in Service::RELAYS {
        let mut stage = Stage::abroad([Random; 2]);
        stage.world.set_up(&[relay, Service::Dht], false);
        stage.enter_code();
        stage.wait_until_linked(seconds(2));
    }
}

#[test]
fn with_the_relays_down_the_dht_call_connects() {
    let mut stage = Stage::abroad(HOMES);
    stage.world.set_up(&Service::RELAYS, false);
    stage.enter_code();
    stage.wait_for_path(Path::Direct, seconds(8));
    assert_eq!(stage.prompts(), [1, 1]);
}

#[test]
fn with_every_service_down_an_open_port_is_enough() {
    let mut stage = Stage::abroad([FullCone, Random]);
    stage.world.set_up(&Service::RELAYS, false);
    stage.world.set_up(&[Service::Dht, Service::Stun], false);
    stage.enter_code();
    stage.wait_for_path(Path::Direct, seconds(4));
}

#[test]
fn an_outage_is_named_and_the_call_goes_through_when_it_ends() {
    let mut stage = Stage::abroad([Random; 2]);
    stage.world.set_up(&Service::RELAYS, false);
    stage.enter_code();
    stage.world.run_for(seconds(60));
    assert_eq!(stage.troubles(stage.office), [Trouble::NoRelay]);

    stage.world.set_up(&Service::RELAYS, true);
    stage.wait_until_linked(seconds(15));
}

#[test]
fn a_mistyped_code_is_reported_once_as_unanswered() {
    let mut stage = Stage::abroad(HOMES);
    let mut typed = stage.world.code(stage.den).unwrap().to_string();
    typed.replace_range(14..15, if &typed[14..15] == "X" { "Y" } else { "X" });
    stage.world.dial_code(stage.office, &typed.parse().unwrap());
    stage.world.run_for(seconds(7));
    assert_eq!(stage.troubles(stage.office), [Trouble::NobodyAnswers]);
    stage.world.run_for(seconds(120));
    assert_eq!((stage.troubles(stage.office).len(), stage.prompts()), (1, [0, 0]));
}

#[test]
fn a_code_is_renewed_on_expiry_and_the_old_one_is_named_as_expired() {
    let mut stage = Stage::abroad(HOMES);
    let old = stage.world.code(stage.den).unwrap();
    stage.world.run_for(seconds(3600));
    assert_eq!(codes_shown(&stage), 2);

    stage.world.dial_code(stage.office, &old);
    stage.world.run_for(seconds(30));
    assert_eq!(stage.troubles(stage.office), [Trouble::CodeExpired]);
    stage.world.open_pairing(stage.den);
    stage.enter_code();
    stage.wait_until_linked(seconds(2));
}

#[test]
fn a_link_outlives_the_code_that_made_it() {
    let mut stage = Stage::linked_abroad([Random; 2]);
    stage.world.unplug(stage.pad);
    stage.world.run_for(seconds(3700));
    assert_eq!((codes_shown(&stage), stage.links_made_and_ended(stage.office)), (2, (1, 0)));
}

#[test]
fn a_move_brings_a_new_code_and_the_old_one_still_works() {
    let mut stage = Stage::abroad(HOMES);
    let old = stage.world.code(stage.den).unwrap();
    stage.world.move_to(stage.den, [10, 0, 0, 77].into());
    stage.world.run_for(seconds(2));
    let new = stage.world.code(stage.den).unwrap();
    assert_eq!(new.public_address().unwrap().ip().to_string(), "203.0.113.77");

    stage.world.dial_code(stage.office, &old);
    stage.wait_for_path(Path::Direct, seconds(3));
}

#[test]
fn a_stun_outage_does_not_change_the_code() {
    let mut stage = Stage::abroad(HOMES);
    stage.world.set_up(&[Service::Stun], false);
    stage.world.run_for(seconds(60));
    stage.world.set_up(&[Service::Stun], true);
    stage.world.run_for(seconds(60));
    assert_eq!(codes_shown(&stage), 1);
}

#[test]
fn another_identity_at_the_code_s_address_is_named_and_nobody_is_asked_here() {
    let mut stage = Stage::mixed_abroad([FullCone; 2], [Some(Generation::V5_2), None]);
    let real = stage.world.code(stage.den).unwrap();
    // The impostor knows the code, so it can take the code's place at the relay.
    let claimed = new_code(None, None, Prefix([7; 8]), real.expiry());
    stage.world.listen_for(stage.den, &claimed);
    stage.world.dial_code(stage.office, &claimed);
    stage.world.run_for(seconds(60));
    assert_eq!(stage.troubles(stage.office), [Trouble::WrongIdentity]);
    assert_eq!(stage.prompts()[1], 0);
}

#[test]
fn a_code_whose_place_at_the_relay_is_taken_gets_it_back() {
    let mut stage = Stage::abroad([Random; 2]);
    let thief = stage.world.add_padforge("thief", Generation::V5_2);
    stage.world.restart_with(thief, |it| it.internet = true);
    let code = stage.world.code(stage.den).unwrap();
    stage.world.listen_for(thief, &code);
    stage.world.run_for(seconds(2));
    stage.enter_code();
    stage.wait_until_linked(seconds(2));
    assert_eq!(stage.troubles(stage.office), []);
}

#[test]
fn closed_pairing_raises_no_prompt_and_both_ends_hear_of_it() {
    let mut stage = Stage::abroad(HOMES);
    stage.world.run_for(seconds(600));
    stage.enter_code();
    stage.world.run_for(seconds(30));
    assert_eq!(stage.prompts()[0], 0);
    assert_eq!(stage.troubles(stage.den), [Trouble::PairingClosed]);
    assert_eq!(stage.troubles(stage.office), [Trouble::TurnedAway]);
}

#[test]
fn an_older_padforge_is_called_back_at_its_relay() {
    let mut stage = Stage::mixed_abroad([Random; 2], [None, Some(Generation::V4_3)]);
    stage.enter_code();
    stage.wait_for_path(Path::Relay, seconds(30));
}
