//! Which player each pad is, as the consumer's user decides.

use padlink_link::ports::Player;
use padlink_link::wire::input::axis;
use padlink_sim::{TraceEvent, millis, seconds};

use crate::fixture::{Fixture, STRENGTH};

/// The office's user makes one of the den's pads player `number`, or with 0 no player.
fn assign(fixture: &mut Fixture, id: &str, number: u8) {
    let office = fixture.world.node(fixture.office);
    let den = fixture.world.fingerprint(fixture.den);
    fixture
        .world
        .finish(office.assign(den, id, Player::from_number(number)))
        .expect("the pad is there");
    fixture.settle();
}

#[test]
fn a_pad_moves_with_its_buttons_and_leaves_its_old_rumble_behind() {
    let mut fixture = Fixture::holding(1);
    fixture.start_rumble(None);
    assign(&mut fixture, "pad", 5);
    assert!(fixture.sees_press(fixture.office, 5));
    assert_eq!(fixture.world.virtual_state(fixture.office, 1), None);
    assert_eq!(fixture.levels(fixture.pad), [STRENGTH, 0]);
    assert_eq!(fixture.world.node(fixture.den).status().shared[0].consumers[0].1, Some(5));

    assign(&mut fixture, "pad", 0);
    assert_eq!(fixture.pads_made_and_removed(), (2, 2));
    assert_eq!(fixture.world.node(fixture.den).status().shared[0].consumers[0].1, None);
}

#[test]
fn two_pads_on_one_player_are_merged_and_both_rumble() {
    let mut fixture = Fixture::holding(1);
    let second = fixture.world.plug(fixture.den, "second");
    fixture.settle();
    assign(&mut fixture, "second", 1);
    fixture.world.set_input(fixture.pad, |state| state.axes[axis::LEFT_X] = 40_000);
    fixture.world.set_input(second, |state| state.axes[axis::LEFT_X] = 0);
    fixture.start_rumble(None);
    fixture.settle();

    let mut merged = fixture.world.real_state(fixture.pad);
    merged.axes[axis::LEFT_X] = 0;
    assert_eq!(fixture.world.virtual_state(fixture.office, 1), Some(merged));
    assert_eq!([fixture.pad, second].map(|pad| fixture.levels(pad)), [[STRENGTH]; 2]);

    fixture.world.unplug(second);
    fixture.wait_for_state(millis(1));
}

#[test]
fn a_seventeenth_pad_waits_for_a_player_to_leave() {
    let mut fixture = Fixture::linked(1);
    for number in 2..=17 {
        fixture.world.plug(fixture.den, &format!("pad-{number:02}"));
    }
    fixture.settle();
    assert_eq!(fixture.seats(fixture.office)[15..], [("pad-16".into(), 16), ("pad-17".into(), 0)]);

    fixture.world.unplug(fixture.pad);
    fixture.settle();
    assert_eq!(fixture.seats(fixture.office).last(), Some(&("pad-17".into(), 1)));
    assert_eq!(fixture.pads_made_and_removed(), (16, 0));
}

#[test]
fn player_numbers_survive_the_consumer_losing_power() {
    let mut fixture = Fixture::linked(1);
    for id in ["second", "third", "unused"] {
        fixture.world.plug(fixture.den, id);
    }
    fixture.settle();
    assign(&mut fixture, "pad", 9);
    assign(&mut fixture, "unused", 0);
    fixture.world.cut_power(fixture.office);
    fixture.world.start(fixture.office);
    fixture.world.run_for(seconds(2));
    fixture.assert_seats(fixture.office, &[("pad", 9), ("second", 2), ("third", 3), ("unused", 0)]);
}

#[test]
fn a_peer_that_churns_device_ids_gets_sixteen_pads_and_takes_nobodys_player() {
    let mut fixture = Fixture::holding(1);
    let churner = fixture.add_peer_of(fixture.office, "churner");
    for round in 0..20 {
        let pads: Vec<_> =
            (0..20).map(|n| fixture.world.plug(churner, &format!("{round}-{n}"))).collect();
        fixture.world.run_for(millis(20));
        pads.into_iter().for_each(|pad| fixture.world.unplug(pad));
    }
    fixture.world.run_for(seconds(2));
    assert!(fixture.count(fixture.office, |it| matches!(it, TraceEvent::DeviceAdded { .. })) > 300);
    assert_eq!(fixture.pads_made_and_removed(), (16, 0));
    assert!(fixture.world.stored(fixture.office).seats.len() <= 16);
    assert!(fixture.sees_press(fixture.office, 1));
}
