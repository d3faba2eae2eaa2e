//! A muted device keeps its place, and nothing that it does reaches the game.

use padlink_link::Access;
use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::{InputState, axis, button};
use padlink_sim::{Conditions, Generation, TraceEvent, gamepad, millis, seconds};
use rand::RngExt;

use crate::fixture::{BAD_WIFI, Fixture, press, pressed, untimed};

fn set_muted(fixture: &mut Fixture, id: Option<&str>, is_muted: bool) {
    let den = fixture.world.fingerprint(fixture.den);
    fixture.world.node(fixture.office).set_muted(den, id, is_muted).expect("the two are paired");
    fixture.settle();
}

#[test]
fn a_muted_pad_stays_its_player_at_rest_and_what_is_held_shows_again_afterwards() {
    for owner in [None, Some(Generation::V5_2)] {
        let mut fixture = Fixture::mixed([owner, None]);
        fixture.world.set_input(fixture.pad, |state| {
            press(state);
            state.axes[axis::LEFT_X] = 60_000;
            state.axes[axis::RIGHT_TRIGGER] = u16::MAX;
        });
        fixture.wait_for_state(seconds(1));
        set_muted(&mut fixture, Some("pad"), true);
        fixture.world.run_for(seconds(90));
        assert_eq!(fixture.world.virtual_state(fixture.office, 1), Some(InputState::default()));
        fixture.assert_seats(fixture.office, &[("pad", 1)]);

        set_muted(&mut fixture, Some("pad"), false);
        fixture.wait_for_state(millis(100));
        assert_eq!(fixture.pads_made_and_removed(), (1, 0));
        let expected = if owner.is_none() { vec![Access::Muted, Access::Allowed] } else { vec![] };
        assert_eq!(fixture.told(fixture.den), expected);
    }
}

#[test]
fn a_muted_guest_does_not_get_out_by_restarting_or_by_plugging_in_another_pad() {
    let mut fixture = Fixture::linked(1);
    set_muted(&mut fixture, None, true);
    fixture.world.restart_with(fixture.den, |_| ());
    let second = fixture.world.plug(fixture.den, "second");
    fixture.world.run_for(seconds(20));
    for pad in [fixture.pad, second] {
        fixture.world.set_input(pad, press);
    }
    fixture.world.run_for(seconds(1));
    fixture.assert_seats(fixture.office, &[("pad", 1), ("second", 2)]);
    assert!(!fixture.shown().contains(&pressed()));
}

#[test]
fn the_other_pad_on_a_shared_player_plays_on() {
    let mut fixture = Fixture::holding(1);
    let second = fixture.world.plug(fixture.den, "second");
    fixture.world.run_for(seconds(1));
    let (node, den) = (fixture.world.node(fixture.office), fixture.world.fingerprint(fixture.den));
    fixture
        .world
        .finish(node.assign(den, "second", padlink_link::ports::Player::from_number(1)))
        .unwrap();
    set_muted(&mut fixture, Some("pad"), true);
    fixture.world.set_input(second, |state| state.buttons.set(button::EAST, true));
    fixture.world.run_for(seconds(1));
    let shown = fixture.world.virtual_state(fixture.office, 1);
    assert_eq!(shown, Some(fixture.world.real_state(second)));
}

#[test]
fn a_mouse_does_not_make_up_for_its_travel_while_muted() {
    let mut fixture = Fixture::linked(1);
    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = false);
    let mut info = gamepad("mouse");
    info.device_type = device_type::MOUSE;
    let mouse = fixture.world.plug_device(fixture.den, info);
    fixture.world.run_for(seconds(3));
    for (is_muted, counts) in [(false, 1), (true, 500), (false, 20)] {
        set_muted(&mut fixture, Some("mouse"), is_muted);
        fixture.world.move_mouse(mouse, counts);
        fixture.world.run_for(millis(100));
    }
    let moves = fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::PeripheralUpdated(_, state) => Some(state.mouse_raw[0]),
        _ => None,
    });
    assert_eq!(untimed(moves).iter().sum::<i32>(), 21);
}

#[test]
fn through_loss_nothing_shows_while_muted_or_kicked_and_both_ends_agree_afterwards() {
    for seed in 0..20 {
        let mut fixture = Fixture::linked(seed);
        let mut rng = fixture.world.fork_rng();
        let (node, den) =
            (fixture.world.node(fixture.office), fixture.world.fingerprint(fixture.den));
        fixture.world.set_conditions(BAD_WIFI);
        let mut access = Access::Allowed;
        for _ in 0..30 {
            access = [Access::Allowed, Access::Muted, Access::Kicked][rng.random_range(0..3)];
            // In this order, so that the pad is never let in between a mute and a kick.
            node.set_muted(den, None, access != Access::Allowed).unwrap();
            node.set_kicked(den, access == Access::Kicked).unwrap();
            let shown_before = fixture.shown().len();
            for _ in 0..rng.random_range(1..12) {
                let is_down = rng.random();
                fixture.world.set_input(fixture.pad, |it| it.buttons.set(button::SOUTH, is_down));
                fixture.world.run_for(millis(rng.random_range(1..30)));
            }
            let has_pressed = fixture.shown()[shown_before..].contains(&pressed());
            assert!(access == Access::Allowed || !has_pressed, "seed {seed}: {access:?}");
        }

        fixture.world.set_conditions(Conditions::WIRED);
        fixture.world.set_input(fixture.pad, press);
        fixture.world.run_for(seconds(3));
        assert_eq!(fixture.sees_press(fixture.office, 1), access == Access::Allowed, "seed {seed}");
        assert_eq!(fixture.told(fixture.den).pop(), Some(access), "seed {seed}");
    }
}
