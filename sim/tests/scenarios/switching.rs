//! One pad and several computers: giving it to one at a time.

use padlink_link::Recipient;
use padlink_link::wire::input::button;
use padlink_sim::{HostId, TraceEvent, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, press, untimed};

const CHORD: [usize; 4] =
    [button::LEFT_SHOULDER, button::RIGHT_SHOULDER, button::BACK, button::NORTH];

/// The den's pad is player 1 in the office and in the attic, which was paired later.
fn two_games() -> (Fixture, HostId) {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.add_peer_of(fixture.den, "attic");
    fixture.world.run_for(seconds(5));
    (fixture, attic)
}

fn switch(fixture: &mut Fixture, id: Option<&str>, to: Recipient) {
    fixture.world.node(fixture.den).switch(id, Some(to)).expect("the den has the device");
    fixture.world.run_for(seconds(2));
}

/// Makes the chord, and returns how many pulses the pad answers with.
fn make_chord(fixture: &mut Fixture) -> usize {
    let before = fixture.levels(fixture.pad).len();
    for buttons in [&CHORD[..], &[]] {
        fixture.world.set_input(fixture.pad, |it| it.buttons = buttons.iter().copied().collect());
        fixture.world.run_for(millis(100));
    }
    fixture.world.run_for(seconds(2));
    let mut levels = fixture.levels(fixture.pad).split_off(before);
    levels.dedup();
    assert_eq!(fixture.world.pad_outputs(fixture.pad).motors, [0, 0]);
    levels.iter().filter(|&&level| level > 0).count()
}

/// Presses a button, and returns whether each game sees it.
fn who_sees(fixture: &mut Fixture, hosts: [HostId; 2]) -> [bool; 2] {
    fixture.world.set_input(fixture.pad, press);
    fixture.world.run_for(millis(500));
    let seen = hosts.map(|host| fixture.sees_press(host, 1));
    fixture.world.set_input(fixture.pad, |it| it.buttons = Default::default());
    fixture.world.run_for(millis(500));
    seen
}

#[test]
fn the_chord_moves_the_pad_on_and_then_takes_it_back_and_a_buzz_counts_the_computer() {
    let (mut fixture, attic) = two_games();
    let games = [fixture.office, attic];
    assert_eq!(make_chord(&mut fixture), 0, "the chord is off unless it is asked for");
    assert_eq!(who_sees(&mut fixture, games), [true, true]);

    fixture.world.node(fixture.den).reconfigure(|config| config.switch_chord = true);
    for expected in [(1, [true, false]), (2, [false, true]), (1, [false; 2]), (1, [true, false])] {
        assert_eq!((make_chord(&mut fixture), who_sees(&mut fixture, games)), expected);
    }
}

#[test]
fn the_game_that_is_left_lets_go_and_stops_rumbling_the_pad() {
    let (mut fixture, attic) = two_games();
    fixture.world.set_input(fixture.pad, press);
    fixture.start_rumble(None);
    fixture.world.run_for(seconds(1));
    fixture.world.set_conditions(BAD_WIFI);
    let to = Recipient::Peer(fixture.world.fingerprint(attic));
    switch(&mut fixture, None, to);
    assert_eq!([fixture.office, attic].map(|host| fixture.sees_press(host, 1)), [false, true]);
    assert_eq!(fixture.world.pad_outputs(fixture.pad).motors, [0, 0]);
}

#[test]
fn a_switched_pad_stays_there_through_a_replug_and_the_other_game_s_restart() {
    let (mut fixture, attic) = two_games();
    let second = fixture.world.plug(fixture.den, "second");
    let to = Recipient::Peer(fixture.world.fingerprint(attic));
    switch(&mut fixture, Some("pad"), to);
    fixture.world.unplug(fixture.pad);
    fixture.world.replug(fixture.pad);
    fixture.world.restart_with(fixture.office, |_| ());
    fixture.world.set_input(second, press);
    fixture.world.run_for(seconds(20));
    let games = [fixture.office, attic];
    assert_eq!(who_sees(&mut fixture, games), [false, true]);
    assert!(fixture.sees_press(fixture.office, 2));
}

#[test]
fn the_owner_learns_when_its_pad_drives_two_games_and_when_it_no_longer_does() {
    let (mut fixture, attic) = two_games();
    let to = Recipient::Peer(fixture.world.fingerprint(attic));
    switch(&mut fixture, None, to);
    switch(&mut fixture, None, Recipient::Everyone);
    let mut games = untimed(fixture.world.trace().select(fixture.den, |event| match event {
        TraceEvent::Consumers { consumers, .. } => Some(consumers.len()),
        _ => None,
    }));
    games.dedup();
    assert_eq!(games, [1, 2, 1, 2]);
}

#[test]
fn a_pad_is_taken_back_from_a_computer_that_is_unpaired() {
    let (mut fixture, attic) = two_games();
    let attic = fixture.world.fingerprint(attic);
    switch(&mut fixture, None, Recipient::Peer(attic));
    let node = fixture.world.node(fixture.den);
    fixture.world.finish(node.revoke(attic)).unwrap();
    assert_eq!(node.status().shared[0].recipient, Recipient::Nobody);
}
