//! Play through a relay that limits each client's rate.

use padlink_link::Feedback;
use padlink_link::wire::input::{axis, button};
use padlink_sim::NatKind::Random;
use padlink_sim::{ProblemKind, TraceEvent, millis, seconds};

use crate::fixture::Fixture;

/// To the relay and on from it.
const ONE_WAY_MS: u64 = 50;

fn limited_to(bytes_per_second: u32) -> Fixture {
    let mut fixture = Fixture::linked_on_internet([Random; 2]);
    fixture.world.limit_relays(bytes_per_second);
    fixture
}

#[test]
fn a_stick_at_a_thousand_changes_a_second_stays_under_a_modest_limit() {
    let mut fixture = limited_to(20_000);
    fixture.sweep_stick(10_000);
    fixture.wait_for_state(millis(ONE_WAY_MS + 9));
    assert_eq!(fixture.problems(fixture.den), []);
}

#[test]
fn a_press_does_not_wait_for_the_stick_s_turn() {
    let mut fixture = limited_to(20_000);
    fixture.world.set_input(fixture.pad, |state| state.axes[axis::LEFT_X] = 1);
    fixture.world.run_for(millis(1));
    fixture.world.set_input(fixture.pad, |state| state.buttons.set(button::EAST, true));
    fixture.wait_for_state(millis(ONE_WAY_MS));
}

#[test]
fn the_relay_s_notice_slows_the_stick_further_and_the_user_is_told() {
    let mut fixture = limited_to(6000);
    fixture.sweep_stick(20_000);
    fixture.wait_for_state(millis(ONE_WAY_MS + 33));
    assert_eq!(fixture.problems(fixture.den), [ProblemKind::RelayRateLimited]);
    assert_eq!(fixture.links_made_and_ended(fixture.office), (1, 0));
}

#[test]
fn sound_gives_way_so_that_rumble_still_arrives() {
    let mut fixture = limited_to(20_000);
    for _ in 0..2000 {
        fixture.world.feed_back(fixture.office, (fixture.den, "pad"), Feedback::Audio(&[0; 1024]));
        fixture.world.run_for(millis(5));
    }
    assert!(fixture.count(fixture.den, |it| matches!(it, TraceEvent::Audio { .. })) > 0);
    fixture.start_rumble(Some(seconds(1)));
    fixture.world.run_for(millis(ONE_WAY_MS + 1));
    assert_eq!(fixture.levels(fixture.pad).len(), 1);
}
