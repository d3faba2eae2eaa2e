//! What a paired peer is allowed, and how it stops being one.

use padlink_link::testing::Kind;
use padlink_link::wire::output::{Effect, Vibration};
use padlink_link::{Sas, UnlinkReason};
use padlink_sim::{Happening, HostId, Person, millis, seconds};

use crate::stage::{Stage, keyboard, list_of, press, untimed};

fn revoke(stage: &mut Stage, host: HostId) {
    let (node, peer) = (stage.world.node(host), stage.world.fingerprint(stage.other(host)));
    stage.world.finish(node.revoke(peer)).expect("the two are paired");
}

fn last_code_shown(stage: &Stage, host: HostId) -> Option<Sas> {
    let codes = stage.world.trace().select(host, |what| match what {
        Happening::Confirm(prompt) | Happening::AwaitingApproval(prompt) => {
            Some(prompt.sas.clone())
        }
        _ => None,
    });
    untimed(codes).pop()
}

#[test]
fn a_keyboard_exists_only_while_gamepad_only_is_off() {
    let mut stage = Stage::holding(1);
    let keys = stage.world.plug_device(stage.den, keyboard("keys"));
    stage.world.play(keys, press);
    let held = |stage: &Stage| {
        untimed(stage.world.trace().select(stage.office, |what| match what {
            Happening::Input { id, state, .. } if id == "keys" => {
                Some(state.buttons.iter().count())
            }
            _ => None,
        }))
    };
    for (gamepad_only, devices, inputs) in
        [(true, 1, &[][..]), (false, 2, &[1]), (true, 1, &[1, 0])]
    {
        stage.edit_peer(stage.office, stage.den, |peer| peer.gamepad_only = gamepad_only);
        stage.world.run_for(seconds(3));
        assert_eq!((stage.seats(stage.office).len(), &held(&stage)[..]), (devices, inputs));
    }
    assert_eq!(stage.shown().len(), 1, "the gamepad is undisturbed");
}

#[test]
fn revoking_cuts_the_link_at_once_and_keeps_the_peer_out() {
    for by_owner in [true, false] {
        let mut stage = Stage::strangers(1);
        let host = if by_owner { stage.den } else { stage.office };
        let peer = stage.other(host);
        // The host dials, so pairing is never open there.
        stage.world.pair(host, peer);
        stage.start_rumble(None);
        stage.settle();
        revoke(&mut stage, host);
        assert_eq!(stage.world.stored(host).peers.len(), 0);
        stage.world.run_for(millis(1));
        assert_eq!(stage.world.virtual_state(stage.office, 1), None);
        assert_eq!(stage.levels(stage.pad).last(), Some(&0));
        let told = |it: &Happening| matches!(it, Happening::Unlinked(_, UnlinkReason::Unpaired));
        assert_eq!(stage.count(peer, told), 1);

        let sent = stage.sent(host).len();
        stage.world.restart_with(peer, |_| ());
        stage.world.run_for(seconds(60));
        assert_eq!(stage.sent(host).len(), sent);
        assert_eq!(stage.links_made_and_ended(host), (1, 1));
        assert_eq!(stage.pads_made_and_removed(), (1, 1));
    }
}

#[test]
fn when_only_one_side_has_forgotten_both_show_the_same_new_code() {
    for forgetful_dials in [true, false] {
        let mut stage = Stage::linked(1);
        let Stage { den, office, .. } = stage;
        let old = last_code_shown(&stage, office);
        revoke(&mut stage, den);
        stage.settle();
        stage.world.set_person(den, Person::ApprovesAfter(seconds(5)));
        stage.world.node(den).open_pairing();
        let caller = if forgetful_dials { den } else { office };
        stage.world.dial(caller, stage.other(caller));
        stage.world.run_for(seconds(2));

        assert_ne!(last_code_shown(&stage, office), old);
        assert_eq!(last_code_shown(&stage, office), last_code_shown(&stage, den));
        stage.wait_until_linked(seconds(4));
        let secret =
            |host: HostId| stage.world.stored(host).peers.pop_first().unwrap().1.rendezvous;
        assert_eq!(secret(den), secret(office));
    }
}

#[test]
fn revoking_a_padforge_owner_stops_its_rumble_first() {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.office, &list_of(&[(0, "pad")]));
    raw.send(Kind::INPUT, 0, &[1, 0, 0]);
    stage.settle();
    stage.start_rumble(None);
    let (node, peer) = (stage.world.node(stage.office), stage.world.fingerprint(raw.host));
    stage.world.finish(node.revoke(peer)).expect("the two are paired");

    let effects = raw.hear(&stage.world).into_iter().filter(|it| it.kind == Kind::OUTPUT);
    let last = effects.map(|it| Effect::decode(&it.payload)).next_back();
    assert_eq!(last, Some(Ok(Effect::Vibration(Vibration::rumble(0, 0)))));
}

#[test]
fn a_peer_that_was_revoked_while_away_stops_asking_after_two_refusals() {
    let mut stage = Stage::linked(1);
    let (den, office) = (stage.den, stage.office);
    stage.world.kill(office);
    revoke(&mut stage, den);
    stage.world.set_person(den, Person::RefusesAfter(seconds(2)));
    let asked = |stage: &Stage| stage.count(den, |it| matches!(it, Happening::Confirm(_)));
    let before = asked(&stage);
    stage.world.start(office);
    stage.world.run_for(seconds(30));
    assert_eq!(asked(&stage) - before, 2);
}
