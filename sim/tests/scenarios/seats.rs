//! Player numbers that agree with the game's, which numbers pads in the order that they appear.

use padlink_link::ports::Player;
use padlink_link::{LocalPad, RequestError};
use padlink_sim::{TraceEvent, gamepad, seconds};

use crate::fixture::{Fixture, press, untimed};

fn player(number: u8) -> Player {
    Player::from_number(number).expect("players are 1 to 16")
}

fn plug_local_pads(fixture: &mut Fixture, ids: &[&str]) {
    let pad = |&id: &&str| LocalPad::new(id.into(), "Local pad".into(), [1, 2]);
    fixture.settle();
    fixture.world.node(fixture.office).set_local_pads(ids.iter().map(pad).collect());
    fixture.settle();
}

fn local_players(fixture: &Fixture) -> Vec<u8> {
    let local = fixture.world.node(fixture.office).status().local;
    local.iter().map(|(player, _)| player.number()).collect()
}

/// The players of the office's virtual pads, in the order in which those were made.
fn made(fixture: &Fixture) -> Vec<u8> {
    untimed(fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::PadCreated(player) => Some(player.number()),
        _ => None,
    }))
}

/// The den's "pad" is player 1, and the attic's "other" player 2.
fn two_guests() -> Fixture {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.add_peer_of(fixture.office, "attic");
    fixture.world.plug(attic, "other");
    fixture.world.run_for(seconds(5));
    fixture
}

#[test]
fn a_local_pad_takes_the_player_that_the_game_gives_it() {
    let mut fixture = Fixture::unpaired(1);
    plug_local_pads(&mut fixture, &["first"]);
    fixture.world.pair(fixture.office, fixture.den);
    plug_local_pads(&mut fixture, &["first", "second"]);
    fixture.world.plug(fixture.den, "later");
    fixture.world.run_for(seconds(1));
    assert_eq!(local_players(&fixture), [1, 3]);
    fixture.assert_seats(fixture.office, &[("later", 4), ("pad", 2)]);

    let (node, den) = (fixture.world.node(fixture.office), fixture.world.fingerprint(fixture.den));
    let refusal = fixture.world.finish(node.assign(den, "pad", Some(player(3))));
    assert!(matches!(refusal, Err(RequestError::LocalPlayer(it)) if it == player(3)));
}

#[test]
fn last_week_s_player_1_does_not_share_its_number_with_a_local_pad() {
    let mut fixture = Fixture::linked(1);
    fixture.world.stop(fixture.den);
    plug_local_pads(&mut fixture, &["first"]);
    fixture.world.start(fixture.den);
    fixture.world.run_for(seconds(20));
    fixture.assert_seats(fixture.office, &[("pad", 2)]);
}

#[test]
fn a_stand_in_keeps_player_2_second_in_the_game_when_it_joins_first() {
    for (den_is_away, pads) in [(seconds(1), vec![1, 2]), (seconds(70), vec![1, 2, 1])] {
        let mut fixture = two_guests();
        fixture.world.stop(fixture.den);
        fixture.world.restart_with(fixture.office, |it| it.config.stand_ins = true);
        let office = fixture.office;
        fixture.world.run_until(seconds(30), |world| world.virtual_state(office, 2).is_some());
        fixture.world.run_for(den_is_away);
        fixture.world.start(fixture.den);
        fixture.world.run_for(seconds(20));
        assert_eq!(made(&fixture)[2..], pads);
        fixture.assert_seats(office, &[("other", 2), ("pad", 1)]);
    }
}

#[test]
fn pads_that_are_made_ahead_stay_whoever_comes_and_goes() {
    let mut fixture = Fixture::unpaired(1);
    plug_local_pads(&mut fixture, &["first"]);
    fixture.world.node(fixture.office).reconfigure(|config| config.players_ahead = 3);
    fixture.settle();
    assert_eq!(made(&fixture), [2, 3]);

    let mut other_model = gamepad("other");
    other_model.product_id = 7;
    let other = fixture.world.plug_device(fixture.den, other_model);
    fixture.world.pair(fixture.office, fixture.den);
    fixture.world.set_input(other, press);
    fixture.world.run_for(seconds(1));
    assert!(fixture.sees_press(fixture.office, 3));

    fixture.world.stop(fixture.den);
    fixture.world.run_for(seconds(120));
    assert!(!fixture.sees_press(fixture.office, 3));
    assert_eq!(fixture.pads_made_and_removed(), (2, 0));

    fixture.world.node(fixture.office).reconfigure(|config| config.players_ahead = 0);
    fixture.settle();
    assert_eq!(fixture.pads_made_and_removed(), (2, 2));
}

#[test]
fn a_swap_exchanges_two_players_without_unplugging_either_and_is_remembered() {
    let mut fixture = two_guests();
    let den = fixture.world.fingerprint(fixture.den);
    fixture.world.set_input(fixture.pad, press);
    let node = fixture.world.node(fixture.office);
    fixture.world.finish(node.swap(den, "pad", player(2))).unwrap();
    drop(node);
    fixture.settle();
    assert_eq!([1, 2].map(|number| fixture.sees_press(fixture.office, number)), [false, true]);
    assert_eq!(fixture.pads_made_and_removed(), (2, 0));

    fixture.world.restart_with(fixture.office, |_| ());
    fixture.world.run_for(seconds(30));
    fixture.assert_seats(fixture.office, &[("other", 1), ("pad", 2)]);
}
