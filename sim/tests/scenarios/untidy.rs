//! Networks and homes as they really are: small packets, several addresses, dead connections,
//! clones, and peers that are never switched on.

use padlink_link::MAX_ID_BYTES;
use padlink_sim::{Conditions, NatKind, ProblemKind, TraceEvent, User, gamepad, millis, seconds};

use crate::fixture::{Fixture, keyboard, list_of, press};

#[test]
fn sixteen_long_descriptions_arrive_through_the_least_mtu_and_heavy_loss() {
    let mut fixture = Fixture::linked(1);
    fixture.world.set_mtu(1280);
    fixture.world.set_conditions(Conditions { loss: 0.3, ..Conditions::WIRED });
    for number in 2..=16 {
        let mut info = gamepad(&format!("pad {number}"));
        info.name = "DualSense Wireless Controller ".repeat(8);
        fixture.world.plug_device(fixture.den, info);
    }
    let office = fixture.office;
    fixture.world.run_until(seconds(3), |world| world.virtual_state(office, 16).is_some());
}

#[test]
fn a_firewalled_caller_links_with_either_address_of_its_peer() {
    for dialled in ["10.0.0.1", "10.0.1.1"] {
        let mut fixture = Fixture::unpaired(1);
        fixture.world.add_second_address(fixture.den, [10, 0, 1, 1].into());
        fixture.world.firewall(fixture.office);
        fixture.world.open_pairing(fixture.den);
        fixture.world.node(fixture.office).connect(dialled.parse().unwrap());
        fixture.wait_for_state(seconds(1));
    }
}

#[test]
fn a_connection_that_dies_during_pairing_costs_seconds_and_a_slow_user_keeps_theirs() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.set_user(fixture.den, User::Away);
    fixture.world.open_pairing(fixture.den);
    fixture.world.dial(fixture.office, fixture.den);
    fixture.world.run_for(seconds(100));
    assert_eq!(fixture.prompts(), [1, 1]);

    fixture.world.cut_power(fixture.den);
    fixture.world.set_user(fixture.den, User::default());
    fixture.world.move_to(fixture.den, [10, 0, 0, 77].into());
    fixture.world.start(fixture.den);
    fixture.world.open_pairing(fixture.den);
    fixture.wait_until_linked(seconds(7));
}

#[test]
fn a_cut_at_any_moment_of_a_rekey_leaves_the_other_direction_working() {
    for cut_after_ms in 0..10 {
        let mut fixture = Fixture::holding(1);
        for number in 0..=256 {
            let visitor = fixture.world.plug_device(fixture.office, keyboard(&format!("{number}")));
            fixture.world.unplug(visitor);
        }
        fixture.world.run_for(millis(cut_after_ms));
        fixture.world.cut(fixture.office, fixture.den);
        fixture.world.run_for(seconds(10));

        assert_eq!(fixture.shown().len(), 1, "after {cut_after_ms} ms, the button was let go");
        fixture.sweep_stick(1);
        fixture.wait_for_state(millis(1));
    }
}

#[test]
fn a_clone_is_named_at_both_ends_and_the_first_keeps_its_link() {
    let mut fixture = Fixture::holding(1);
    let clone = fixture.world.add_clone(fixture.den, "attic");
    fixture.world.run_for(seconds(120));

    assert_eq!((fixture.links_made_and_ended(fixture.office), fixture.shown().len()), ((1, 0), 1));
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::SharedIdentity]);
    assert_eq!(fixture.problems(clone), [ProblemKind::IdentityInUse]);

    fixture.world.stop(fixture.den);
    let office = fixture.office;
    fixture.world.run_until(seconds(31), |world| world.are_linked(clone, office));
}

#[test]
fn asking_for_a_clone_of_this_computer_by_name_says_that_it_is_one() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.restart_with(fixture.den, |setup| setup.beacons = true);
    let clone = fixture.world.add_clone(fixture.den, "attic");
    fixture.world.dial(clone, fixture.den);
    fixture.world.run_for(seconds(10));
    assert_eq!(fixture.problems(clone), [ProblemKind::OwnIdentity]);
}

#[test]
fn among_five_thousand_absent_peers_the_live_one_links_within_three_seconds() {
    let mut fixture = Fixture::linked(1);
    fixture.edit_peer(fixture.den, fixture.office, |office| office.reconnect = false);
    let started = fixture.world.now();
    fixture.world.add_absent_peers(fixture.office, 5000);
    let office = fixture.office;
    fixture.world.run_for(seconds(3));

    assert_eq!(fixture.links_made_and_ended(office).0, 2);
    let dials = fixture.world.trace().times(office, |it| matches!(it, TraceEvent::Dialed(_)));
    // None has timed out after a second, so those are all in flight at once.
    let in_flight =
        dials.iter().filter(|&&at| (started..started + seconds(1)).contains(&at)).count();
    assert!((16..=48).contains(&in_flight), "{in_flight} dials");
}

#[test]
fn absent_peers_do_not_keep_a_live_one_waiting_across_the_internet() {
    let mut fixture = Fixture::linked_on_internet([NatKind::PortRestricted; 2]);
    fixture.world.add_absent_peers(fixture.den, 300);
    fixture.world.set_input(fixture.pad, press);
    fixture.wait_for_state(seconds(4));
}

#[test]
fn a_device_with_too_long_an_id_is_named_once_and_never_stored() {
    let mut fixture = Fixture::unpaired(1);
    let [longest, too_long] = [MAX_ID_BYTES, 3000].map(|bytes| "x".repeat(bytes));
    let _peer = fixture.add_raw_peer_of(fixture.office, &list_of(&[(0, &too_long), (1, &longest)]));
    fixture.world.run_for(seconds(2));

    fixture.assert_seats(fixture.office, &[(&longest, 1)]);
    assert_eq!(fixture.world.stored(fixture.office).seats.len(), 1);
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::IdTooLong]);
}
