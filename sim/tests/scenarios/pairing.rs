//! Nothing is trusted, made or shared until both people have approved.

use padlink_link::{PAIRING_WINDOW, Prompt};
use padlink_sim::{Happening, HostId, Person, Trouble, World, millis, seconds};

use crate::stage::{BAD_WIFI, Stage, assert_millis, untimed};

/// The office dials the den, where pairing is open.
fn introduce(at_den: Person, at_office: Person) -> Stage {
    let mut stage = Stage::strangers(1);
    stage.world.set_person(stage.den, at_den);
    stage.world.set_person(stage.office, at_office);
    stage.world.node(stage.den).open_pairing();
    stage.world.dial(stage.office, stage.den);
    stage
}

fn prompts(stage: &Stage, host: HostId) -> Vec<Prompt> {
    untimed(stage.world.trace().select(host, |what| match what {
        Happening::Confirm(prompt) => Some(prompt.clone()),
        _ => None,
    }))
}

#[track_caller]
fn assert_still_strangers(stage: &Stage) {
    for host in [stage.den, stage.office] {
        assert_eq!(stage.world.stored(host).peers.len(), 0);
        assert_eq!(stage.world.node(host).status().peers.len(), 0);
        assert_eq!(stage.sent(host), []);
    }
    assert_eq!(stage.pads_made_and_removed(), (0, 0));
}

#[test]
fn both_people_see_the_same_code_and_the_pad_appears() {
    let stage = Stage::linked(1);
    let (at_den, at_office) = (prompts(&stage, stage.den), prompts(&stage, stage.office));
    assert_eq!((at_den.len(), at_office.len()), (1, 1));
    assert_eq!(at_den[0].sas, at_office[0].sas);
    assert_eq!(at_den[0].peer, stage.world.fingerprint(stage.office));
    assert_eq!(at_office[0].peer, stage.world.fingerprint(stage.den));
    assert_eq!(stage.pads_made_and_removed(), (1, 0));
}

#[test]
fn nothing_is_saved_until_the_slower_person_approves() {
    let (quick, slow) = (Person::default(), Person::ApprovesAfter(seconds(60)));
    for (at_den, at_office) in [(quick, slow), (slow, quick)] {
        let mut stage = introduce(at_den, at_office);
        stage.world.run_for(seconds(60));
        assert_still_strangers(&stage);

        stage.wait_until_in_step(millis(50));
        for (host, peer) in [(stage.den, stage.office), (stage.office, stage.den)] {
            assert!(stage.world.stored(host).peers.contains_key(&stage.world.fingerprint(peer)));
        }
    }
}

#[test]
fn a_refusal_on_either_side_leaves_nothing_and_nobody_is_asked_again() {
    let (yes, no) = (Person::default(), Person::RefusesAfter(seconds(2)));
    for (at_den, at_office) in [(yes, no), (no, yes)] {
        let mut stage = introduce(at_den, at_office);
        stage.world.run_for(seconds(300));
        assert_still_strangers(&stage);
        for (host, person) in [(stage.den, at_den), (stage.office, at_office)] {
            assert_eq!(prompts(&stage, host).len(), 1);
            assert_eq!(
                stage.problems(
                    host,
                    if person == no { Trouble::Declined } else { Trouble::TurnedAway }
                ),
                1
            );
        }
    }
}

#[test]
fn a_prompt_that_nobody_answers_is_withdrawn_after_two_minutes() {
    let mut stage = introduce(Person::Away, Person::default());
    stage.world.run_for(seconds(300));
    let withdrawn =
        stage.world.trace().times(stage.den, |it| matches!(it, Happening::ConfirmWithdrawn(_)));
    assert_millis(withdrawn[0], 120_000..=120_010);
    assert_eq!(stage.problems(stage.den, Trouble::Unanswered), 1);
    assert_still_strangers(&stage);
}

#[test]
fn a_stranger_gets_no_prompt_once_pairing_has_closed() {
    let mut stage = Stage::strangers(1);
    stage.world.node(stage.den).open_pairing();
    stage.world.run_for(PAIRING_WINDOW);
    stage.world.dial(stage.office, stage.den);
    stage.world.run_for(seconds(60));

    assert_eq!(prompts(&stage, stage.den), []);
    assert_eq!(stage.problems(stage.den, Trouble::PairingClosed), 1);
    assert_eq!(stage.problems(stage.office, Trouble::TurnedAway), 1);
    assert_still_strangers(&stage);
}

#[test]
fn a_pairing_that_cannot_be_saved_is_not_trusted_and_can_be_made_later() {
    let mut stage = introduce(Person::default(), Person::default());
    stage.world.set_disk_full(stage.den, true);
    stage.world.run_for(seconds(1));
    assert!(stage.problems(stage.den, Trouble::NotSaved) > 0);
    assert_eq!(stage.world.node(stage.den).status().peers.len(), 0);
    assert_eq!(stage.sent(stage.den), []);
    assert_eq!(stage.pads_made_and_removed(), (0, 0));

    stage.world.set_disk_full(stage.den, false);
    stage.wait_until_in_step(seconds(10));
    assert_eq!(stage.world.stored(stage.den).peers.len(), 1);
}

#[test]
fn a_known_peer_is_back_with_no_prompt_however_it_went() {
    for seed in 0..4 {
        let mut stage = Stage::linked(seed);
        let Stage { den, office, .. } = stage;
        for leave in [World::stop, World::kill, World::cut_power] {
            for host in [den, office] {
                leave(&mut stage.world, host);
                stage.world.run_for(seconds(1));
                stage.world.start(host);
                stage.world.run_until(seconds(2), |world| world.are_linked(den, office));
                stage.sweep_stick(1);
                stage.wait_until_in_step(millis(10));
            }
        }
        assert_eq!([den, office].map(|host| prompts(&stage, host).len()), [1, 1]);
    }
}

#[test]
fn two_computers_that_dial_each_other_at_once_pair_once() {
    for seed in 0..8 {
        let mut stage = Stage::strangers(seed);
        let Stage { den, office, .. } = stage;
        for (caller, callee) in [(den, office), (office, den)] {
            stage.world.node(caller).open_pairing();
            stage.world.dial(caller, callee);
        }
        stage.wait_until_in_step(seconds(3));
        stage.world.run_for(seconds(30));
        for host in [den, office] {
            assert_eq!(
                stage.count(host, |it| matches!(it, Happening::Linked(_))),
                1,
                "seed {seed}"
            );
            assert_eq!(stage.troubles(host), [], "seed {seed}");
        }
    }
}

#[test]
fn pairing_works_over_a_bad_network() {
    for seed in 0..8 {
        let mut stage = Stage::strangers(seed);
        stage.world.set_conditions(BAD_WIFI);
        stage.world.pair(stage.office, stage.den);
        stage.sweep_stick(1);
        stage.wait_until_in_step(millis(250));
    }
}
