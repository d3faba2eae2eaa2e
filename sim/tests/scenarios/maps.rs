//! What a consumer changes in a controller before the game sees it.

use padlink_link::map::{MapChange, PadModel};
use padlink_link::wire::input::{InputState, axis, button};
use padlink_sim::{Conditions, Generation, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, STRENGTH, press};

/// Changes the map of the den's device with this id, or of all.
fn map(fixture: &mut Fixture, id: Option<&str>, edit: impl FnOnce(&mut MapChange)) {
    let mut change = MapChange::default();
    edit(&mut change);
    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.maps.change(id, &change));
}

fn swap_south_and_east(change: &mut MapChange) {
    change.swap.push("south=east".parse().expect("both are buttons"));
}

fn held(fixture: &Fixture, number: u8) -> Vec<usize> {
    let state = fixture.world.virtual_state(fixture.office, number);
    state.expect("the player has a pad").buttons.iter().collect()
}

#[test]
fn a_map_changes_what_is_held_at_once_whatever_the_owner_runs() {
    for owner in [None, Some(Generation::V5_2)] {
        let mut fixture = Fixture::mixed([owner, None]);
        fixture.world.set_input(fixture.pad, |state| {
            state.buttons = [button::SOUTH, button::GUIDE].into_iter().collect();
            state.axes[axis::LEFT_X] = 36_000;
            state.axes[axis::RIGHT_Y] = 0;
        });
        fixture.wait_for_state(seconds(1));
        map(&mut fixture, Some("pad"), |change| {
            swap_south_and_east(change);
            change.dead_zone = "15".parse().ok();
            change.invert.push("right_y".parse().unwrap());
            change.block.push("guide".parse().unwrap());
        });
        let mut expected = InputState::default();
        expected.buttons.set(button::EAST, true);
        expected.axes[axis::RIGHT_Y] = u16::MAX;
        assert_eq!(fixture.world.virtual_state(fixture.office, 1), Some(expected));

        map(&mut fixture, Some("pad"), |change| change.reset = true);
        fixture.wait_for_state(millis(1));
        assert_eq!(fixture.pads_made_and_removed(), (1, 0));
    }
}

#[test]
fn a_peer_s_map_outlasts_a_power_cut_and_covers_a_pad_that_comes_later() {
    let mut fixture = Fixture::holding(1);
    map(&mut fixture, None, swap_south_and_east);
    map(&mut fixture, Some("pad"), |change| change.block.push("south".parse().unwrap()));
    fixture.world.cut_power(fixture.office);
    fixture.world.start(fixture.office);
    let second = fixture.world.plug(fixture.den, "second");
    fixture.world.set_input(second, press);
    fixture.world.run_for(seconds(30));
    assert_eq!([held(&fixture, 1), held(&fixture, 2)], [vec![], vec![button::EAST]]);
}

#[test]
fn no_tap_of_a_mapped_button_is_lost_on_bad_wifi() {
    for seed in 0..10 {
        let mut fixture = Fixture::linked(seed);
        map(&mut fixture, None, swap_south_and_east);
        fixture.world.set_conditions(BAD_WIFI);
        for _ in 0..100 {
            for (is_down, span_ms) in [(true, 4), (false, 60)] {
                fixture.world.set_input(fixture.pad, |it| it.buttons.set(button::SOUTH, is_down));
                fixture.world.run_for(millis(span_ms));
            }
        }
        fixture.world.set_conditions(Conditions::WIRED);
        fixture.world.run_for(seconds(1));
        let taps = |button| fixture.shown().iter().filter(|it| it.buttons.contains(button)).count();
        assert_eq!([taps(button::SOUTH), taps(button::EAST)], [0, 100], "seed {seed}");
    }
}

#[test]
fn rumble_that_is_playing_takes_its_new_strength() {
    let mut fixture = Fixture::linked(1);
    fixture.start_rumble(None);
    for (percent, level) in [("25", STRENGTH / 4), ("0", 0), ("100", STRENGTH)] {
        map(&mut fixture, Some("pad"), |change| change.rumble = percent.parse().ok());
        fixture.world.run_for(millis(50));
        assert_eq!(fixture.world.pad_outputs(fixture.pad).motors[0], level);
    }
}

#[test]
fn a_map_s_model_overrules_the_node_s_and_replaces_the_pad_once() {
    let mut fixture = Fixture::holding(1);
    fixture.world.node(fixture.office).reconfigure(|it| it.pad_model = Some(PadModel::Xbox));
    for _ in 0..2 {
        map(&mut fixture, Some("pad"), |change| change.model = Some(PadModel::Dualsense));
    }
    assert_eq!(fixture.world.virtual_model(fixture.office, 1), Some(PadModel::Dualsense));
    assert_eq!(fixture.pads_made_and_removed(), (3, 2));
    assert!(fixture.sees_press(fixture.office, 1));
}
