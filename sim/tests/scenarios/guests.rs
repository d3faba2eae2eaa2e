//! Who may play: kicks, playing with one computer alone, guests that expire, and closing pairing.

use std::time::Duration;

use padlink_link::{Access, UnlinkReason};
use padlink_sim::{Generation, TraceEvent, User, millis, seconds};

use crate::fixture::{Fixture, assert_millis, press};

fn set_kicked(fixture: &mut Fixture, is_kicked: bool) {
    let den = fixture.world.fingerprint(fixture.den);
    fixture.world.node(fixture.office).set_kicked(den, is_kicked).expect("the two are paired");
    fixture.settle();
}

/// The den has just been paired as the office's guest.
fn guest_for(span: Duration) -> Fixture {
    let mut fixture = Fixture::unpaired(1);
    fixture.settle();
    fixture.world.node(fixture.office).open_pairing_for_guests(span);
    fixture.world.dial(fixture.den, fixture.office);
    fixture.wait_until_linked(seconds(5));
    fixture.settle();
    fixture
}

#[test]
fn a_kicked_guest_s_pad_leaves_with_its_motors_stopped_and_comes_back_as_the_same_player() {
    for owner in [None, Some(Generation::V5_2)] {
        let mut fixture = Fixture::mixed([owner, None]);
        fixture.world.run_for(seconds(1));
        fixture.start_rumble(None);
        fixture.world.run_for(millis(100));
        set_kicked(&mut fixture, true);
        assert_eq!(fixture.pads_made_and_removed(), (1, 1));
        assert_eq!(fixture.levels(fixture.pad).pop(), Some(0));

        let attic = fixture.add_peer_of(fixture.office, "attic");
        fixture.world.plug(attic, "other");
        fixture.world.run_for(seconds(60));
        fixture.assert_seats(fixture.office, &[("other", 2)]);
        assert!(fixture.world.are_linked(fixture.den, fixture.office));

        set_kicked(&mut fixture, false);
        fixture.world.set_input(fixture.pad, press);
        fixture.wait_for_state(millis(100));
    }
}

#[test]
fn a_kick_outlasts_the_guest_s_restart_but_not_the_host_s() {
    let mut fixture = Fixture::linked(1);
    set_kicked(&mut fixture, true);
    fixture.world.restart_with(fixture.den, |_| ());
    fixture.world.run_for(seconds(20));
    fixture.assert_seats(fixture.office, &[]);
    assert_eq!(fixture.told(fixture.den), [Access::Kicked; 2], "each run is told");

    fixture.world.restart_with(fixture.office, |_| ());
    fixture.world.run_for(seconds(20));
    fixture.assert_seats(fixture.office, &[("pad", 1)]);
    assert_eq!(fixture.world.node(fixture.den).status().shared[0].restrictions, []);
}

#[test]
fn playing_with_one_computer_alone_keeps_out_last_week_s_guest() {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.world.add_host("attic");
    fixture.world.plug(attic, "other");
    fixture.world.open_pairing(attic);
    fixture.world.node(fixture.office).connect_only(fixture.world.address(attic).into());
    fixture.world.run_for(seconds(10));
    fixture.assert_seats(fixture.office, &[("other", 2)]);
    assert_eq!([fixture.told(fixture.den), fixture.told(attic)], [vec![Access::NotChosen], vec![]]);
}

#[test]
fn a_guest_is_unpaired_on_time_and_told() {
    let mut fixture = guest_for(seconds(100));
    fixture.assert_seats(fixture.office, &[("pad", 1)]);
    let office = fixture.office;
    let stayed = fixture.world.run_until(seconds(200), |it| it.virtual_state(office, 1).is_none());
    // The time of pairing is stored in whole seconds.
    assert_millis(stayed, 98_900..=100_000);

    fixture.world.run_for(seconds(30));
    assert!(fixture.world.stored(office).peers.is_empty());
    let is_told = |it: &TraceEvent| matches!(it, TraceEvent::Unlinked(_, UnlinkReason::Unpaired));
    assert_eq!(fixture.count(fixture.den, is_told), 1);
    assert_eq!(fixture.links_made_and_ended(office), (1, 1));
}

#[test]
fn a_guest_s_time_runs_on_while_the_host_is_off() {
    let mut fixture = guest_for(seconds(100));
    for (off_for, links) in [(seconds(30), 2), (seconds(100), 2)] {
        fixture.world.cut_power(fixture.office);
        fixture.world.run_for(off_for);
        fixture.world.start(fixture.office);
        fixture.world.run_for(seconds(30));
        assert_eq!(fixture.links_made_and_ended(fixture.office).0, links);
    }
    assert_eq!(fixture.count(fixture.office, |it| matches!(it, TraceEvent::GuestExpired(_))), 1);
    assert!(fixture.world.stored(fixture.office).peers.is_empty());
}

#[test]
fn a_pairing_that_is_opened_afterwards_is_for_good() {
    let mut fixture = guest_for(seconds(10));
    let attic = fixture.add_peer_of(fixture.office, "attic");
    fixture.world.run_for(seconds(30));
    let stored: Vec<_> = fixture.world.stored(fixture.office).peers.into_keys().collect();
    assert_eq!(stored, [fixture.world.fingerprint(attic)]);
}

#[test]
fn closing_pairing_withdraws_the_prompt_and_lets_no_other_open() {
    let mut fixture = Fixture::unpaired(1);
    let office = fixture.office;
    fixture.world.set_user(office, User::Away);
    fixture.world.open_pairing(office);
    fixture.world.dial(fixture.den, office);
    fixture.world.run_for(seconds(3));
    fixture.world.node(office).close_pairing();
    fixture.settle();
    assert_eq!(fixture.count(office, |it| matches!(it, TraceEvent::ConfirmWithdrawn(_))), 1);

    let attic = fixture.world.add_host("attic");
    fixture.settle();
    fixture.world.dial(attic, office);
    fixture.world.run_for(seconds(30));
    assert_eq!(fixture.prompts()[1], 1);
}

#[test]
fn choosing_a_computer_that_is_playing_does_not_unplug_its_pad() {
    for by_address in [false, true] {
        let mut fixture = Fixture::holding(1);
        let address = fixture.world.address(fixture.den).into();
        let den = if by_address { address } else { "den".parse().unwrap() };
        fixture.world.node(fixture.office).connect_only(den);
        fixture.world.run_for(seconds(5));
        assert_eq!(fixture.pads_made_and_removed(), (1, 0), "by address: {by_address}");
    }
}
