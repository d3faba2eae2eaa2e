//! Input on its way from the real pad to the game.

use padlink_link::testing::Kind;
use padlink_link::wire::input::{InputState, axis};
use padlink_sim::{Conditions, Datagram, Happening, millis, seconds};

use crate::stage::{BAD_WIFI, Stage, press, untimed};

/// The timestamp in the clear header of an input frame.
fn input_timestamp_us(datagram: &Datagram) -> Option<u64> {
    let timestamp = u64::from_le_bytes(*datagram.bytes[6..].first_chunk()?);
    (Kind(datagram.bytes[0] >> 4) == Kind::INPUT).then_some(timestamp)
}

fn owner_datagrams_per_second(stage: &mut Stage) -> usize {
    stage.world.run_for(seconds(1));
    let before = stage.sent(stage.den).len();
    stage.world.run_for(seconds(10));
    (stage.sent(stage.den).len() - before).div_ceil(10)
}

#[test]
fn a_change_is_sent_in_the_same_instant_and_shown_as_it_arrives() {
    let mut stage = Stage::linked(1);
    let before = stage.sent(stage.den).len();
    stage.world.play(stage.pad, press);
    assert_eq!(stage.sent(stage.den).len(), before + 1);

    stage.wait_until_in_step(Conditions::WIRED.delay);
}

#[test]
fn a_bad_network_invents_and_reorders_nothing_and_the_state_converges() {
    for seed in 0..8 {
        let mut stage = Stage::linked(seed);
        stage.world.set_conditions(Conditions { corruption: 0.05, ..BAD_WIFI });
        stage.sweep_stick(1000);
        stage.wait_until_in_step(millis(250));

        let played = untimed(stage.world.trace().select(stage.den, |what| match what {
            Happening::Played { state, .. } => Some((**state).clone()),
            _ => None,
        }));
        let (shown, mut rest) = (stage.shown(), played.iter());
        assert!(shown.iter().all(|state| rest.any(|played| played == state)), "seed {seed}");
        assert!((100..800).contains(&shown.len()), "seed {seed}: {} got through", shown.len());
    }
}

#[test]
fn a_hold_never_flickers_though_packets_are_lost_and_clocks_drift() {
    for seed in 0..4 {
        let mut stage = Stage::holding(seed);
        stage.world.set_conditions(BAD_WIFI);
        stage.world.set_clock_drift(stage.den, -20_000);
        stage.world.set_clock_drift(stage.office, 20_000);
        stage.world.run_for(seconds(60));
        assert_eq!(stage.shown(), [stage.world.real_state(stage.pad)], "seed {seed}");
    }
}

#[test]
fn a_lost_release_is_soon_repeated() {
    let mut stage = Stage::holding(1);
    stage.world.cut(stage.den, stage.office);
    stage.world.play(stage.pad, |state| *state = InputState::default());
    stage.world.run_for(millis(5));
    assert_ne!(stage.world.virtual_state(stage.office, 1), Some(InputState::default()));

    stage.world.heal();
    stage.wait_until_in_step(millis(5));
}

#[test]
fn an_owner_sends_about_fifty_datagrams_a_second_when_held_and_at_most_five_at_rest() {
    let at_rest = owner_datagrams_per_second(&mut Stage::linked(1));
    assert!((1..=5).contains(&at_rest), "{at_rest} at rest");
    let held = owner_datagrams_per_second(&mut Stage::holding(1));
    assert!((48..=55).contains(&held), "{held} when held");
}

#[test]
fn timestamps_strictly_increase_even_within_one_instant() {
    let mut stage = Stage::linked(1);
    for position in 0..100 {
        stage.world.play(stage.pad, |state| state.axes[axis::LEFT_X] = position);
    }
    stage.world.run_for(seconds(1));

    let timestamps: Vec<_> = stage.sent(stage.den).iter().filter_map(input_timestamp_us).collect();
    assert!(timestamps.len() > 100 && timestamps.is_sorted_by(|earlier, later| earlier < later));
    assert_eq!(stage.shown().len(), 100);
}
