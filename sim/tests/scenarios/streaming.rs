//! Input on its way from the real pad to the game.

use padlink_link::testing::MessageKind;
use padlink_link::wire::input::{InputState, axis};
use padlink_sim::{Conditions, Datagram, TraceEvent, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, press, untimed};

/// The timestamp in the clear header of an input frame.
fn input_timestamp_us(datagram: &Datagram) -> Option<u64> {
    let timestamp = u64::from_le_bytes(*datagram.bytes[6..].first_chunk()?);
    (MessageKind(datagram.bytes[0] >> 4) == MessageKind::INPUT).then_some(timestamp)
}

fn owner_datagrams_per_second(fixture: &mut Fixture) -> usize {
    fixture.world.run_for(seconds(1));
    let before = fixture.sent(fixture.den).len();
    fixture.world.run_for(seconds(10));
    (fixture.sent(fixture.den).len() - before).div_ceil(10)
}

#[test]
fn a_change_is_sent_in_the_same_instant_and_shown_as_it_arrives() {
    let mut fixture = Fixture::linked(1);
    let before = fixture.sent(fixture.den).len();
    fixture.world.set_input(fixture.pad, press);
    assert_eq!(fixture.sent(fixture.den).len(), before + 1);

    fixture.wait_for_state(Conditions::WIRED.delay);
}

#[test]
fn a_bad_network_invents_and_reorders_nothing_and_the_state_converges() {
    for seed in 0..8 {
        let mut fixture = Fixture::linked(seed);
        fixture.world.set_conditions(Conditions { corruption: 0.05, ..BAD_WIFI });
        fixture.sweep_stick(1000);
        fixture.wait_for_state(millis(250));

        let played = untimed(fixture.world.trace().select(fixture.den, |event| match event {
            TraceEvent::InputSet { state, .. } => Some((**state).clone()),
            _ => None,
        }));
        let shown = fixture.shown();
        let mut rest = played.iter();
        assert!(shown.iter().all(|state| rest.any(|played| played == state)), "seed {seed}");
        assert!((100..800).contains(&shown.len()), "seed {seed}: {} got through", shown.len());
    }
}

#[test]
fn a_hold_never_flickers_though_packets_are_lost_and_clocks_drift() {
    for seed in 0..4 {
        let mut fixture = Fixture::holding(seed);
        fixture.world.set_conditions(BAD_WIFI);
        fixture.world.set_clock_drift(fixture.den, -20_000);
        fixture.world.set_clock_drift(fixture.office, 20_000);
        fixture.world.run_for(seconds(60));
        assert_eq!(fixture.shown(), [fixture.world.real_state(fixture.pad)], "seed {seed}");
    }
}

#[test]
fn a_lost_release_is_soon_repeated() {
    let mut fixture = Fixture::holding(1);
    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
    fixture.world.run_for(millis(5));
    assert_ne!(fixture.world.virtual_state(fixture.office, 1), Some(InputState::default()));

    fixture.world.heal();
    fixture.wait_for_state(millis(5));
}

#[test]
fn an_owner_sends_ninety_datagrams_a_second_in_play_fifty_when_held_and_at_most_five_at_rest() {
    let at_rest = owner_datagrams_per_second(&mut Fixture::linked(1));
    assert!((1..=5).contains(&at_rest), "{at_rest} at rest");
    let mut holding = Fixture::holding(1);
    let in_play = owner_datagrams_per_second(&mut holding);
    assert!((88..=95).contains(&in_play), "{in_play} in play");
    holding.world.run_for(seconds(60));
    let held = owner_datagrams_per_second(&mut holding);
    assert!((48..=55).contains(&held), "{held} when held");
}

#[test]
fn timestamps_strictly_increase_even_within_one_instant() {
    let mut fixture = Fixture::linked(1);
    for position in 0..100 {
        fixture.world.set_input(fixture.pad, |state| state.axes[axis::LEFT_X] = position);
    }
    fixture.world.run_for(seconds(1));

    let timestamps: Vec<_> =
        fixture.sent(fixture.den).iter().filter_map(input_timestamp_us).collect();
    assert!(timestamps.len() > 100 && timestamps.is_sorted_by(|earlier, later| earlier < later));
    assert_eq!(fixture.shown().len(), 100);
}
