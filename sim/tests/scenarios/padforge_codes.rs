//! Pairing by code with a PadForge, whose attempts can get in each other's way.

use padlink_sim::NatKind::{FullCone, PortRestricted};
use padlink_sim::ProblemKind::NoRelay;
use padlink_sim::{Generation, NatKind, Service, TraceEvent, User, seconds};

use crate::fixture::Fixture;

const PADFORGE_HOSTS: [Option<Generation>; 2] = [Some(Generation::V5_2), None];
const PADFORGE_CALLS: [Option<Generation>; 2] = [None, Some(Generation::V5_2)];

/// Enough for each computer to have each side in a handshake.
fn each_pair(router: NatKind, programs: [Option<Generation>; 2]) -> impl Iterator<Item = Fixture> {
    (0..6).map(move |seed| Fixture::seeded_on_internet(seed, [router; 2], programs))
}

/// Waits out PadForge's time limits, and checks that it had one attempt, which made one link.
#[track_caller]
fn assert_linked_once(fixture: &mut Fixture) {
    fixture.world.unplug(fixture.pad);
    fixture.world.run_for(seconds(240));
    let began = |event: &TraceEvent| *event == TraceEvent::AttemptBegan;
    assert_eq!(fixture.count(fixture.den, began) + fixture.count(fixture.office, began), 1);
    for host in [fixture.den, fixture.office] {
        assert_eq!(fixture.links_made_and_ended(host), (1, 0));
        // A call that takes a while says why, and goes on.
        assert_eq!(
            Vec::from_iter(fixture.problems(host).into_iter().filter(|it| *it != NoRelay)),
            []
        );
    }
}

#[test]
fn a_padforge_that_calls_our_code_is_not_made_to_answer_itself() {
    for mut fixture in each_pair(PortRestricted, PADFORGE_CALLS) {
        fixture.enter_code();
        fixture.wait_until_linked(seconds(8));
        assert_linked_once(&mut fixture);
    }
}

#[test]
fn nor_is_one_that_answers_our_call_record() {
    for mut fixture in each_pair(PortRestricted, PADFORGE_HOSTS) {
        fixture.world.set_services_up(&Service::RELAYS, false);
        fixture.enter_code();
        fixture.wait_until_linked(seconds(12));
        assert_linked_once(&mut fixture);
    }
}

#[test]
fn a_far_relay_leaves_no_call_record_to_disturb_a_slow_pairing() {
    for router in [FullCone, PortRestricted] {
        for mut fixture in each_pair(router, PADFORGE_HOSTS) {
            fixture.world.delay_relay_joins(seconds(2));
            fixture.world.set_user(fixture.den, User::ApprovesAfter(seconds(20)));
            fixture.enter_code();
            fixture.wait_until_linked(seconds(24));
            assert_linked_once(&mut fixture);
        }
    }
}

#[test]
fn pings_for_a_record_that_came_too_late_start_no_second_handshake() {
    for mut fixture in each_pair(PortRestricted, PADFORGE_HOSTS) {
        fixture.world.restart_with(fixture.office, |setup| setup.internet = true);
        fixture.world.open_pairing(fixture.office);
        fixture.world.delay_relay_joins(seconds(8));
        fixture.enter_code();
        fixture.wait_until_linked(seconds(10));
        assert_linked_once(&mut fixture);
    }
}

#[test]
fn a_code_that_was_declined_here_can_be_tried_again_at_once() {
    for mut fixture in each_pair(PortRestricted, PADFORGE_HOSTS) {
        fixture.world.set_user(fixture.office, User::RefusesAfter(seconds(1)));
        fixture.world.set_user(fixture.den, User::ApprovesAfter(seconds(8)));
        fixture.enter_code();
        fixture.world.run_for(seconds(10));

        fixture.world.set_user(fixture.office, User::ApprovesAfter(seconds(1)));
        fixture.enter_code();
        fixture.wait_until_linked(seconds(3));
    }
}

#[test]
fn so_can_one_whose_prompt_was_interrupted() {
    for mut fixture in each_pair(PortRestricted, PADFORGE_HOSTS) {
        fixture.world.set_user(fixture.office, User::ApprovesAfter(seconds(60)));
        fixture.enter_code();
        fixture.world.run_for(seconds(5));
        fixture.world.stop(fixture.office);
        fixture.world.start(fixture.office);

        fixture.world.set_user(fixture.office, User::ApprovesAfter(seconds(1)));
        fixture.enter_code();
        fixture.wait_until_linked(seconds(3));
    }
}
