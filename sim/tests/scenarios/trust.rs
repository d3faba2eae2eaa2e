//! What a paired peer is allowed, and how it stops being one.

use padlink_link::testing::MessageKind;
use padlink_link::wire::output::{Effect, Vibration};
use padlink_link::{Sas, UnlinkReason};
use padlink_sim::{HostId, TraceEvent, User, millis, seconds};

use crate::fixture::{Fixture, keyboard, list_of, press, untimed};

fn revoke(fixture: &mut Fixture, host: HostId) {
    let node = fixture.world.node(host);
    let peer = fixture.world.fingerprint(fixture.other(host));
    fixture.world.finish(node.revoke(peer)).expect("the two are paired");
}

fn last_code_shown(fixture: &Fixture, host: HostId) -> Option<Sas> {
    let codes = fixture.world.trace().select(host, |event| match event {
        TraceEvent::Confirm(prompt) | TraceEvent::AwaitingApproval(prompt) => {
            Some(prompt.sas.clone())
        }
        _ => None,
    });
    untimed(codes).pop()
}

#[test]
fn a_keyboard_exists_only_while_gamepad_only_is_off() {
    let mut fixture = Fixture::holding(1);
    let keys = fixture.world.plug_device(fixture.den, keyboard("keys"));
    fixture.world.set_input(keys, press);
    let held = |fixture: &Fixture| {
        untimed(fixture.world.trace().select(fixture.office, |event| match event {
            TraceEvent::Input { id, state, .. } if id == "keys" => {
                Some(state.buttons.iter().count())
            }
            _ => None,
        }))
    };
    for (gamepad_only, devices, inputs) in
        [(true, 1, &[][..]), (false, 2, &[1]), (true, 1, &[1, 0])]
    {
        fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = gamepad_only);
        fixture.world.run_for(seconds(3));
        assert_eq!((fixture.seats(fixture.office).len(), &held(&fixture)[..]), (devices, inputs));
    }
    assert_eq!(fixture.shown().len(), 1, "the gamepad is undisturbed");
}

#[test]
fn revoking_cuts_the_link_at_once_and_keeps_the_peer_out() {
    for by_owner in [true, false] {
        let mut fixture = Fixture::unpaired(1);
        let host = if by_owner { fixture.den } else { fixture.office };
        let peer = fixture.other(host);
        // The host dials, so pairing is never open there.
        fixture.world.pair(host, peer);
        fixture.start_rumble(None);
        fixture.settle();
        revoke(&mut fixture, host);
        assert_eq!(fixture.world.stored(host).peers.len(), 0);
        fixture.world.run_for(millis(1));
        assert_eq!(fixture.world.virtual_state(fixture.office, 1), None);
        assert_eq!(fixture.levels(fixture.pad).last(), Some(&0));
        let told = |it: &TraceEvent| matches!(it, TraceEvent::Unlinked(_, UnlinkReason::Unpaired));
        assert_eq!(fixture.count(peer, told), 1);

        let sent = fixture.sent(host).len();
        fixture.world.restart_with(peer, |_| ());
        fixture.world.run_for(seconds(60));
        assert_eq!(fixture.sent(host).len(), sent);
        assert_eq!(fixture.links_made_and_ended(host), (1, 1));
        assert_eq!(fixture.pads_made_and_removed(), (1, 1));
    }
}

#[test]
fn when_only_one_side_has_forgotten_both_show_the_same_new_code() {
    for forgetful_dials in [true, false] {
        let mut fixture = Fixture::linked(1);
        let Fixture { den, office, .. } = fixture;
        let old = last_code_shown(&fixture, office);
        revoke(&mut fixture, den);
        fixture.settle();
        fixture.world.set_user(den, User::ApprovesAfter(seconds(5)));
        fixture.world.node(den).open_pairing();
        let caller = if forgetful_dials { den } else { office };
        fixture.world.dial(caller, fixture.other(caller));
        fixture.world.run_for(seconds(2));

        assert_ne!(last_code_shown(&fixture, office), old);
        assert_eq!(last_code_shown(&fixture, office), last_code_shown(&fixture, den));
        fixture.wait_until_linked(seconds(4));
        let secret =
            |host: HostId| fixture.world.stored(host).peers.pop_first().unwrap().1.rendezvous;
        assert_eq!(secret(den), secret(office));
    }
}

#[test]
fn revoking_a_padforge_owner_stops_its_rumble_first() {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.office, &list_of(&[(0, "pad")]));
    raw.send(MessageKind::INPUT, 0, &[1, 0, 0]);
    fixture.settle();
    fixture.start_rumble(None);
    let node = fixture.world.node(fixture.office);
    let peer = fixture.world.fingerprint(raw.host);
    fixture.world.finish(node.revoke(peer)).expect("the two are paired");

    let effects =
        raw.new_messages(&fixture.world).into_iter().filter(|it| it.kind == MessageKind::OUTPUT);
    let last = effects.map(|it| Effect::decode(&it.payload)).next_back();
    assert_eq!(last, Some(Ok(Effect::Vibration(Vibration::rumble(0, 0)))));
}

#[test]
fn a_peer_that_was_revoked_while_away_stops_asking_after_two_refusals() {
    let mut fixture = Fixture::linked(1);
    let den = fixture.den;
    let office = fixture.office;
    fixture.world.kill(office);
    revoke(&mut fixture, den);
    fixture.world.set_user(den, User::RefusesAfter(seconds(2)));
    let asked = |fixture: &Fixture| fixture.count(den, |it| matches!(it, TraceEvent::Confirm(_)));
    let before = asked(&fixture);
    fixture.world.start(office);
    fixture.world.run_for(seconds(30));
    assert_eq!(asked(&fixture) - before, 2);
}
