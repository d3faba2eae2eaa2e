//! Which player each pad is, as the consumer's user decides.

use padlink_link::ports::Player;
use padlink_link::wire::input::axis;
use padlink_sim::{Happening, millis, seconds};

use crate::stage::{STRENGTH, Stage};

/// The office's user makes one of the den's pads player `number`, or with 0 no player.
fn assign(stage: &mut Stage, id: &str, number: u8) {
    let (office, den) = (stage.world.node(stage.office), stage.world.fingerprint(stage.den));
    stage
        .world
        .finish(office.assign(den, id, Player::from_number(number)))
        .expect("the pad is there");
    stage.settle();
}

#[test]
fn a_pad_moves_with_its_buttons_and_leaves_its_old_rumble_behind() {
    let mut stage = Stage::holding(1);
    stage.start_rumble(None);
    assign(&mut stage, "pad", 5);
    assert!(stage.sees_press(stage.office, 5));
    assert_eq!(stage.world.virtual_state(stage.office, 1), None);
    assert_eq!(stage.levels(stage.pad), [STRENGTH, 0]);
    assert_eq!(stage.world.node(stage.den).status().shared[0].consumers[0].1, Some(5));

    assign(&mut stage, "pad", 0);
    assert_eq!(stage.pads_made_and_removed(), (2, 2));
    assert_eq!(stage.world.node(stage.den).status().shared[0].consumers[0].1, None);
}

#[test]
fn two_pads_on_one_player_are_merged_and_both_rumble() {
    let mut stage = Stage::holding(1);
    let second = stage.world.plug(stage.den, "second");
    stage.settle();
    assign(&mut stage, "second", 1);
    stage.world.play(stage.pad, |state| state.axes[axis::LEFT_X] = 40_000);
    stage.world.play(second, |state| state.axes[axis::LEFT_X] = 0);
    stage.start_rumble(None);
    stage.settle();

    let mut merged = stage.world.real_state(stage.pad);
    merged.axes[axis::LEFT_X] = 0;
    assert_eq!(stage.world.virtual_state(stage.office, 1), Some(merged));
    assert_eq!([stage.pad, second].map(|pad| stage.levels(pad)), [[STRENGTH]; 2]);

    stage.world.unplug(second);
    stage.wait_until_in_step(millis(1));
}

#[test]
fn a_seventeenth_pad_waits_for_a_player_to_leave() {
    let mut stage = Stage::linked(1);
    for number in 2..=17 {
        stage.world.plug(stage.den, &format!("pad-{number:02}"));
    }
    stage.settle();
    assert_eq!(stage.seats(stage.office)[15..], [("pad-16".into(), 16), ("pad-17".into(), 0)]);

    stage.world.unplug(stage.pad);
    stage.settle();
    assert_eq!(stage.seats(stage.office).last(), Some(&("pad-17".into(), 1)));
    assert_eq!(stage.pads_made_and_removed(), (16, 0));
}

#[test]
fn player_numbers_survive_the_consumer_losing_power() {
    let mut stage = Stage::linked(1);
    for id in ["second", "third", "unused"] {
        stage.world.plug(stage.den, id);
    }
    stage.settle();
    assign(&mut stage, "pad", 9);
    assign(&mut stage, "unused", 0);
    stage.world.cut_power(stage.office);
    stage.world.start(stage.office);
    stage.world.run_for(seconds(2));
    stage.assert_seats(stage.office, &[("pad", 9), ("second", 2), ("third", 3), ("unused", 0)]);
}

#[test]
fn a_peer_that_churns_device_ids_gets_sixteen_pads_and_takes_nobodys_player() {
    let mut stage = Stage::holding(1);
    let churner = stage.add_peer_of(stage.office, "churner");
    for round in 0..20 {
        let pads: Vec<_> =
            (0..20).map(|n| stage.world.plug(churner, &format!("{round}-{n}"))).collect();
        stage.world.run_for(millis(20));
        pads.into_iter().for_each(|pad| stage.world.unplug(pad));
    }
    stage.world.run_for(seconds(2));
    assert!(stage.count(stage.office, |it| matches!(it, Happening::DeviceAdded { .. })) > 300);
    assert_eq!(stage.pads_made_and_removed(), (16, 0));
    assert!(stage.world.stored(stage.office).seats.len() <= 16);
    assert!(stage.sees_press(stage.office, 1));
}
