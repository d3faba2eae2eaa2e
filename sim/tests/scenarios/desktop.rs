//! Keyboards, mice and touchpads in front of the consumer's desktop.

use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::InputState;
use padlink_sim::{Generation, Happening, PadId, gamepad, millis, seconds};

use crate::stage::{BAD_WIFI, Stage, keyboard, press, untimed};

fn allow(stage: &mut Stage, allowed: bool) {
    stage.edit_peer(stage.office, stage.den, |peer| peer.gamepad_only = !allowed);
    stage.world.run_for(seconds(1));
}

fn plug_mouse(stage: &mut Stage) -> PadId {
    let mut info = gamepad("mouse");
    info.device_type = device_type::MOUSE;
    let mouse = stage.world.plug_device(stage.den, info);
    stage.world.run_for(seconds(3));
    mouse
}

fn shown(stage: &Stage) -> Vec<InputState> {
    untimed(stage.world.trace().select(stage.office, |what| match what {
        Happening::PeripheralShowed(_, state) => Some((**state).clone()),
        _ => None,
    }))
}

fn distance(stage: &Stage) -> i32 {
    shown(stage).iter().map(|state| state.mouse_raw[0]).sum()
}

#[test]
fn the_keyboard_and_the_pointer_follow_the_permission() {
    let mut stage = Stage::linked(1);
    stage.world.plug_device(stage.den, keyboard("keys"));
    [false, true, false].into_iter().for_each(|allowed| allow(&mut stage, allowed));
    let story = untimed(stage.world.trace().select(stage.office, |what| match what {
        Happening::PeripheralCreated(_) => Some("keyboard"),
        Happening::PeripheralDestroyed(_) => Some("no keyboard"),
        Happening::PointerAllowed(_, allowed) => Some(["no pointer", "pointer"][*allowed as usize]),
        _ => None,
    }));
    assert_eq!(story, ["keyboard", "pointer", "no keyboard", "no pointer"]);
    assert_eq!(stage.pads_made_and_removed(), (1, 0), "a keyboard takes no player");
}

#[test]
fn a_held_key_is_released_when_its_owner_falls_silent() {
    let mut stage = Stage::linked(1);
    let keys = stage.world.plug_device(stage.den, keyboard("keys"));
    allow(&mut stage, true);
    stage.world.play(keys, press);
    stage.world.run_for(millis(10));
    stage.world.cut_power(stage.den);
    stage.world.run_for(millis(490));
    let held: Vec<_> = shown(&stage).iter().map(|state| state.buttons.iter().count()).collect();
    assert_eq!(held, [1, 0]);
}

#[test]
fn between_padlinks_the_pointer_travels_exactly_as_far_through_loss() {
    let mut stage = Stage::linked(1);
    allow(&mut stage, true);
    let mouse = plug_mouse(&mut stage);
    stage.world.set_conditions(BAD_WIFI);
    for _ in 0..500 {
        stage.world.play(mouse, |state| state.mouse_raw = [3, 0]);
        stage.world.run_for(millis(1));
    }
    stage.world.run_for(seconds(1));
    assert_eq!(distance(&stage), 1500);
}

#[test]
fn a_padforge_mouse_moves_by_its_rate_for_as_long_as_it_holds() {
    let mut stage = Stage::mixed([Some(Generation::V5_2), None]);
    allow(&mut stage, true);
    let mouse = plug_mouse(&mut stage);
    for (per_ms, span) in [(2, millis(80)), (0, seconds(1))] {
        stage.world.play(mouse, |state| state.mouse_raw = [per_ms, 0]);
        stage.world.run_for(span);
    }
    assert_eq!(distance(&stage), 160);
}

#[test]
fn a_padforge_consumer_gets_a_distance_as_a_rate_and_then_a_still_frame() {
    let mut stage = Stage::mixed([None, Some(Generation::V5_2)]);
    let mouse = plug_mouse(&mut stage);
    stage.world.play(mouse, |state| state.mouse_raw = [40, 0]);
    stage.world.run_for(seconds(1));
    let rates = stage.world.trace().select(stage.office, |what| match what {
        Happening::Input { id, state, .. } if id == "mouse" => Some(state.mouse_raw[0]),
        _ => None,
    });
    let [.., (start, 10), (end, 0)] = rates[..] else { panic!("{rates:?}") };
    assert_eq!(end - start, millis(4));
}
