//! Peers that paired across the internet, finding each other again.

use padlink_link::{Path, Secret};
use padlink_sim::NatKind::{PortRestricted, Random};
use padlink_sim::{Generation, Happening, Service, Trouble, seconds};

use crate::stage::Stage;

/// Both start again with no flag and no code, and the den is somewhere else.
fn part(stage: &mut Stage) {
    stage.world.move_to(stage.den, [10, 0, 0, 77].into());
    for host in [stage.den, stage.office] {
        let is_padforge = stage.world.generation(host).is_some();
        stage.world.restart_with(host, |setup| setup.internet = is_padforge);
    }
}

#[test]
fn they_meet_at_the_relay_with_no_flag_no_code_and_no_prompt() {
    let mut stage = Stage::linked_abroad([Random; 2]);
    stage.world.set_up(&[Service::Dht], false);
    part(&mut stage);
    stage.wait_until_linked(seconds(2));
    stage.world.run_for(seconds(60));
    assert_eq!((stage.prompts(), stage.links_made_and_ended(stage.office)), ([1, 1], (2, 0)));
    assert_eq!(stage.world.code(stage.den), None);
}

#[test]
fn with_the_relays_down_they_meet_by_presence() {
    let mut stage = Stage::linked_abroad([PortRestricted; 2]);
    stage.world.set_up(&Service::RELAYS, false);
    part(&mut stage);
    stage.wait_for_path(Path::Direct, seconds(10));
}

#[test]
fn one_that_moves_in_mid_play_is_found_by_its_new_presence() {
    let mut stage = Stage::linked_abroad([PortRestricted; 2]);
    stage.world.set_up(&Service::RELAYS, false);
    stage.world.move_to(stage.den, [10, 0, 0, 77].into());
    stage.world.run_for(seconds(25));
    assert!(stage.world.are_linked(stage.den, stage.office));
    assert_eq!(stage.pads_made_and_removed(), (1, 0));
}

#[test]
fn a_padforge_is_found_again_by_either_lane() {
    let model = Some(Generation::V5_2);
    for programs in [[model, None], [None, model]] {
        for down in [&Service::RELAYS[..], &[Service::Dht]] {
            let mut stage = Stage::mixed_abroad([PortRestricted; 2], programs);
            stage.enter_code();
            stage.wait_until_linked(seconds(10));
            stage.world.set_up(down, false);
            part(&mut stage);
            stage.wait_for_path(Path::Direct, seconds(30));
        }
    }
}

#[test]
fn an_expired_code_of_a_paired_peer_still_finds_it() {
    let mut stage = Stage::linked_abroad([Random; 2]);
    let old = stage.world.code(stage.den).unwrap();
    stage.edit_peer(stage.office, stage.den, |it| (it.reconnect, it.internet) = (false, false));
    stage.edit_peer(stage.den, stage.office, |it| it.reconnect = false);
    stage.world.kill(stage.office);
    stage.world.run_for(seconds(3700));
    stage.world.start(stage.office);
    stage.world.dial_code(stage.office, &old);
    stage.wait_until_linked(seconds(2));
    assert_eq!(stage.problems(stage.office, Trouble::CodeExpired), 0);
}

#[test]
fn secrets_that_differ_are_mended() {
    let mut stage = Stage::linked_abroad([Random; 2]);
    stage.edit_peer(stage.office, stage.den, |it| it.rendezvous = Secret::from_slice(&[1; 32]));
    stage.world.run_for(seconds(40));
    let [ours, theirs] = [stage.den, stage.office]
        .map(|host| stage.world.stored(host).peers.pop_first().unwrap().1.rendezvous);
    assert_eq!(ours, theirs);
}

#[test]
fn a_revoked_peer_raises_no_prompt_even_while_pairing_is_open() {
    let mut stage = Stage::linked_abroad([Random; 2]);
    let attic = stage.world.add_host("attic");
    stage.world.dial_code(attic, &stage.world.code(stage.den).unwrap());
    stage.world.run_for(seconds(5));
    stage.world.kill(stage.office);
    let (node, office) = (stage.world.node(stage.den), stage.world.fingerprint(stage.office));
    stage.world.finish(node.revoke(office)).unwrap();
    stage.world.start(stage.office);
    stage.world.run_for(seconds(120));
    assert_eq!(stage.prompts(), [2, 1]);
    assert_eq!(stage.troubles(stage.office), [Trouble::TurnedAway]);
}

#[test]
fn taking_the_permission_away_ends_all_contact_with_third_parties() {
    let mut stage = Stage::linked_abroad([PortRestricted; 2]);
    stage.world.kill(stage.den);
    stage.world.restart_with(stage.office, |_| {});
    stage.world.run_for(seconds(5));
    stage.edit_peer(stage.office, stage.den, |it| it.internet = false);
    let contacts = |stage: &Stage| {
        stage.count(stage.office, |it| matches!(it, Happening::Contacted(_) | Happening::Sent(_)))
    };
    let before = contacts(&stage);
    stage.world.run_for(seconds(2000));
    assert_eq!(contacts(&stage), before);
}
