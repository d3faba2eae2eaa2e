//! Nothing is trusted, made or shared until both users have approved.

use padlink_link::{PAIRING_WINDOW, Prompt};
use padlink_sim::{HostId, ProblemKind, TraceEvent, User, World, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, assert_millis, untimed};

/// The office dials the den, where pairing is open.
fn start_pairing(at_den: User, at_office: User) -> Fixture {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.set_user(fixture.den, at_den);
    fixture.world.set_user(fixture.office, at_office);
    fixture.world.node(fixture.den).open_pairing();
    fixture.world.dial(fixture.office, fixture.den);
    fixture
}

fn prompts(fixture: &Fixture, host: HostId) -> Vec<Prompt> {
    untimed(fixture.world.trace().select(host, |event| match event {
        TraceEvent::Confirm(prompt) => Some(prompt.clone()),
        _ => None,
    }))
}

#[track_caller]
fn assert_unpaired(fixture: &Fixture) {
    for host in [fixture.den, fixture.office] {
        assert_eq!(fixture.world.stored(host).peers.len(), 0);
        assert_eq!(fixture.world.node(host).status().peers.len(), 0);
        assert_eq!(fixture.sent(host), []);
    }
    assert_eq!(fixture.pads_made_and_removed(), (0, 0));
}

#[test]
fn both_users_see_the_same_code_and_the_pad_appears() {
    let fixture = Fixture::linked(1);
    let at_den = prompts(&fixture, fixture.den);
    let at_office = prompts(&fixture, fixture.office);
    assert_eq!((at_den.len(), at_office.len()), (1, 1));
    assert_eq!(at_den[0].sas, at_office[0].sas);
    assert_eq!(at_den[0].peer, fixture.world.fingerprint(fixture.office));
    assert_eq!(at_office[0].peer, fixture.world.fingerprint(fixture.den));
    assert_eq!(fixture.pads_made_and_removed(), (1, 0));
}

#[test]
fn nothing_is_saved_until_the_slower_user_approves() {
    let quick = User::default();
    let slow = User::ApprovesAfter(seconds(60));
    for (at_den, at_office) in [(quick, slow), (slow, quick)] {
        let mut fixture = start_pairing(at_den, at_office);
        fixture.world.run_for(seconds(60));
        assert_unpaired(&fixture);

        fixture.wait_for_state(millis(50));
        for (host, peer) in [(fixture.den, fixture.office), (fixture.office, fixture.den)] {
            assert!(
                fixture.world.stored(host).peers.contains_key(&fixture.world.fingerprint(peer))
            );
        }
    }
}

#[test]
fn a_refusal_on_either_side_leaves_nothing_and_nobody_is_asked_again() {
    let yes = User::default();
    let no = User::RefusesAfter(seconds(2));
    for (at_den, at_office) in [(yes, no), (no, yes)] {
        let mut fixture = start_pairing(at_den, at_office);
        fixture.world.run_for(seconds(300));
        assert_unpaired(&fixture);
        for (host, user) in [(fixture.den, at_den), (fixture.office, at_office)] {
            assert_eq!(prompts(&fixture, host).len(), 1);
            assert_eq!(
                fixture.count_problems(
                    host,
                    if user == no { ProblemKind::Declined } else { ProblemKind::TurnedAway }
                ),
                1
            );
        }
    }
}

#[test]
fn a_prompt_that_nobody_answers_is_withdrawn_after_two_minutes() {
    let mut fixture = start_pairing(User::Away, User::default());
    fixture.world.run_for(seconds(300));
    let withdrawn = fixture
        .world
        .trace()
        .times(fixture.den, |it| matches!(it, TraceEvent::ConfirmWithdrawn(_)));
    assert_millis(withdrawn[0], 120_000..=120_010);
    assert_eq!(fixture.count_problems(fixture.den, ProblemKind::Unanswered), 1);
    assert_unpaired(&fixture);
}

#[test]
fn a_stranger_gets_no_prompt_once_pairing_has_closed() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.node(fixture.den).open_pairing();
    fixture.world.run_for(PAIRING_WINDOW);
    fixture.world.dial(fixture.office, fixture.den);
    fixture.world.run_for(seconds(60));

    assert_eq!(prompts(&fixture, fixture.den), []);
    assert_eq!(fixture.count_problems(fixture.den, ProblemKind::PairingClosed), 1);
    assert_eq!(fixture.count_problems(fixture.office, ProblemKind::TurnedAway), 1);
    assert_unpaired(&fixture);
}

#[test]
fn a_pairing_that_cannot_be_saved_is_not_trusted_and_can_be_made_later() {
    let mut fixture = start_pairing(User::default(), User::default());
    fixture.world.set_disk_full(fixture.den, true);
    fixture.world.run_for(seconds(1));
    assert!(fixture.count_problems(fixture.den, ProblemKind::NotSaved) > 0);
    assert_eq!(fixture.world.node(fixture.den).status().peers.len(), 0);
    assert_eq!(fixture.sent(fixture.den), []);
    assert_eq!(fixture.pads_made_and_removed(), (0, 0));

    fixture.world.set_disk_full(fixture.den, false);
    fixture.wait_for_state(seconds(10));
    assert_eq!(fixture.world.stored(fixture.den).peers.len(), 1);
}

#[test]
fn a_known_peer_is_back_with_no_prompt_however_it_went() {
    for seed in 0..4 {
        let mut fixture = Fixture::linked(seed);
        let Fixture { den, office, .. } = fixture;
        for leave in [World::stop, World::kill, World::cut_power] {
            for host in [den, office] {
                leave(&mut fixture.world, host);
                fixture.world.run_for(seconds(1));
                fixture.world.start(host);
                fixture.world.run_until(seconds(2), |world| world.are_linked(den, office));
                fixture.sweep_stick(1);
                fixture.wait_for_state(millis(10));
            }
        }
        assert_eq!([den, office].map(|host| prompts(&fixture, host).len()), [1, 1]);
    }
}

#[test]
fn two_computers_that_dial_each_other_at_once_pair_once() {
    for seed in 0..8 {
        let mut fixture = Fixture::unpaired(seed);
        let Fixture { den, office, .. } = fixture;
        for (caller, callee) in [(den, office), (office, den)] {
            fixture.world.node(caller).open_pairing();
            fixture.world.dial(caller, callee);
        }
        fixture.wait_for_state(seconds(3));
        fixture.world.run_for(seconds(30));
        for host in [den, office] {
            assert_eq!(
                fixture.count(host, |it| matches!(it, TraceEvent::Linked(_))),
                1,
                "seed {seed}"
            );
            assert_eq!(fixture.problems(host), [], "seed {seed}");
        }
    }
}

#[test]
fn pairing_works_over_a_bad_network() {
    for seed in 0..8 {
        let mut fixture = Fixture::unpaired(seed);
        fixture.world.set_conditions(BAD_WIFI);
        fixture.world.pair(fixture.office, fixture.den);
        fixture.sweep_stick(1);
        fixture.wait_for_state(millis(250));
    }
}
