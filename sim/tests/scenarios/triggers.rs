//! A quick pull of a trigger is recovered, as a button's tap is.

use padlink_link::wire::input::{InputState, axis};
use padlink_sim::{TraceEvent, millis, seconds};
use rand::RngExt;

use crate::fixture::{BAD_WIFI, Fixture, assert_millis, press};

const PULLS_PER_WORLD: usize = 500;
const TRIGGERS: [usize; 2] = [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER];

/// Which triggers are all the way down, and whether a button is.
fn held(state: &InputState) -> ([bool; 2], bool) {
    (TRIGGERS.map(|axis| state.axes[axis] == u16::MAX), state.buttons.contains(0))
}

/// Pulls each trigger for 4 ms at a time, with a button among them, through a fifth of loss. Half of
/// the pulls go through the middle, as an analog trigger's do.
fn pull_through_loss(seed: u64) {
    let mut fixture = Fixture::linked(seed);
    fixture.world.set_conditions(BAD_WIFI);
    let mut rng = fixture.world.fork_rng();
    let mut played = vec![held(&InputState::default())];
    for _ in 0..PULLS_PER_WORLD {
        let trigger = TRIGGERS[rng.random_range(0..2)];
        let middle = if rng.random() { 30_000 } else { u16::MAX };
        for position in [middle, u16::MAX, u16::MAX, middle, 0] {
            fixture.world.set_input(fixture.pad, |state| state.axes[trigger] = position);
            played.push(held(&fixture.world.real_state(fixture.pad)));
            fixture.world.run_for(millis(1));
        }
        if rng.random_ratio(1, 4) {
            let is_down = fixture.world.real_state(fixture.pad).buttons.contains(0);
            fixture.world.set_input(fixture.pad, |state| state.buttons.set(0, !is_down));
            played.push(held(&fixture.world.real_state(fixture.pad)));
        }
        fixture.world.run_for(millis(rng.random_range(4..80)));
    }
    fixture.world.run_for(seconds(1));
    let mut shown = vec![held(&InputState::default())];
    shown.extend(fixture.shown().iter().map(held));
    shown.dedup();
    played.dedup();
    assert!(shown == played, "seed {seed}: {} changes played, {} shown", played.len(), shown.len());
}

#[test]
fn no_pull_is_lost_doubled_or_reordered() {
    (0..4).for_each(pull_through_loss);
}

#[test]
#[ignore = "slow; ci/sweep runs it"]
fn not_one_in_a_hundred_thousand_pulls_is_lost_doubled_or_reordered() {
    (0..(100_000 / PULLS_PER_WORLD) as u64).for_each(pull_through_loss);
}

#[test]
fn a_pull_inside_an_outage_is_shown_at_its_depth_for_a_frame_and_the_sticks_do_not_wait() {
    let mut fixture = Fixture::linked(1);
    fixture.world.cut(fixture.den, fixture.office);
    for position in [10_000, 25_000, 41_000, 20_000, 0] {
        fixture.world.set_input(fixture.pad, |state| state.axes[axis::RIGHT_TRIGGER] = position);
        fixture.world.run_for(millis(1));
    }
    fixture.world.set_input(fixture.pad, |state| state.axes[axis::LEFT_X] = 0);
    fixture.world.run_for(millis(100));
    fixture.world.heal();
    fixture.world.run_for(seconds(1));

    let shown = fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::Input { state, .. } => {
            Some([state.axes[axis::RIGHT_TRIGGER], state.axes[axis::LEFT_X]])
        }
        _ => None,
    });
    let [(down, [41_000, 0]), (up, [0, 0])] = shown[..] else { panic!("it showed {shown:?}") };
    assert_millis(up - down, 20..=21);
}

#[test]
fn with_no_loss_every_position_is_shown_at_once() {
    let mut fixture = Fixture::linked(1);
    let mut rng = fixture.world.fork_rng();
    for _ in 0..500 {
        fixture.world.set_input(fixture.pad, |state| {
            let step = rng.random_range(-9000..=9000);
            let position = &mut state.axes[TRIGGERS[rng.random_range(0..2)]];
            *position = position.saturating_add_signed(step);
            if rng.random_ratio(1, 50) {
                press(state);
            }
        });
        fixture.wait_for_state(millis(1));
    }
}
