//! Keyboards, mice and touchpads in front of the consumer's desktop.

use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::InputState;
use padlink_sim::{Generation, PadId, TraceEvent, gamepad, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, keyboard, press, untimed};

fn allow(fixture: &mut Fixture, allowed: bool) {
    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = !allowed);
    fixture.world.run_for(seconds(1));
}

fn plug_mouse(fixture: &mut Fixture) -> PadId {
    let mut info = gamepad("mouse");
    info.device_type = device_type::MOUSE;
    let mouse = fixture.world.plug_device(fixture.den, info);
    fixture.world.run_for(seconds(3));
    mouse
}

fn shown(fixture: &Fixture) -> Vec<InputState> {
    untimed(fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::PeripheralUpdated(_, state) => Some((**state).clone()),
        _ => None,
    }))
}

fn distance(fixture: &Fixture) -> i32 {
    shown(fixture).iter().map(|state| state.mouse_raw[0]).sum()
}

#[test]
fn the_keyboard_and_the_pointer_follow_the_permission() {
    let mut fixture = Fixture::linked(1);
    fixture.world.plug_device(fixture.den, keyboard("keys"));
    [false, true, false].into_iter().for_each(|allowed| allow(&mut fixture, allowed));
    let changes = untimed(fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::PeripheralCreated(_) => Some("keyboard"),
        TraceEvent::PeripheralDestroyed(_) => Some("no keyboard"),
        TraceEvent::PointerAllowed(_, allowed) => {
            Some(["no pointer", "pointer"][*allowed as usize])
        }
        _ => None,
    }));
    assert_eq!(changes, ["keyboard", "pointer", "no keyboard", "no pointer"]);
    assert_eq!(fixture.pads_made_and_removed(), (1, 0), "a keyboard takes no player");
}

#[test]
fn a_held_key_is_released_when_its_owner_falls_silent() {
    let mut fixture = Fixture::linked(1);
    let keys = fixture.world.plug_device(fixture.den, keyboard("keys"));
    allow(&mut fixture, true);
    fixture.world.set_input(keys, press);
    fixture.world.run_for(millis(10));
    fixture.world.cut_power(fixture.den);
    fixture.world.run_for(millis(490));
    let held: Vec<_> = shown(&fixture).iter().map(|state| state.buttons.iter().count()).collect();
    assert_eq!(held, [1, 0]);
}

#[test]
fn between_padlinks_the_pointer_travels_exactly_as_far_through_loss() {
    let mut fixture = Fixture::linked(1);
    allow(&mut fixture, true);
    let mouse = plug_mouse(&mut fixture);
    fixture.world.set_conditions(BAD_WIFI);
    for _ in 0..500 {
        fixture.world.set_input(mouse, |state| state.mouse_raw = [3, 0]);
        fixture.world.run_for(millis(1));
    }
    fixture.world.run_for(seconds(1));
    assert_eq!(distance(&fixture), 1500);
}

#[test]
fn a_padforge_mouse_moves_by_its_rate_for_as_long_as_it_holds() {
    let mut fixture = Fixture::mixed([Some(Generation::V5_2), None]);
    allow(&mut fixture, true);
    let mouse = plug_mouse(&mut fixture);
    for (per_ms, span) in [(2, millis(80)), (0, seconds(1))] {
        fixture.world.set_input(mouse, |state| state.mouse_raw = [per_ms, 0]);
        fixture.world.run_for(span);
    }
    assert_eq!(distance(&fixture), 160);
}

#[test]
fn a_padforge_consumer_gets_a_distance_as_a_rate_and_then_a_still_frame() {
    let mut fixture = Fixture::mixed([None, Some(Generation::V5_2)]);
    let mouse = plug_mouse(&mut fixture);
    fixture.world.set_input(mouse, |state| state.mouse_raw = [40, 0]);
    fixture.world.run_for(seconds(1));
    let rates = fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::Input { id, state, .. } if id == "mouse" => Some(state.mouse_raw[0]),
        _ => None,
    });
    let [.., (start, 10), (end, 0)] = rates[..] else { panic!("{rates:?}") };
    assert_eq!(end - start, millis(4));
}
