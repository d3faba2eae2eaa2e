//! Each kind of device gets a game's feedback in the kind of frame that PadForge expects for it.

use std::time::Duration;

use padlink_link::ports::{Condition, Envelope, Force, RumbleCommand, Shape, Waveform};
use padlink_link::wire::device_list::device_type::{DRIVING, FLIGHT, GAMEPAD};
use padlink_link::wire::input::axis;
use padlink_link::wire::output::{ConditionAxis, Effect, Vibration, Wheel, effect_type};
use padlink_sim::{Generation, gamepad, millis, seconds};

use crate::fixture::{Fixture, untimed};

const DUALSENSE: (u16, u16, u16) = (0x054c, 0x0ce6, GAMEPAD);
const DUALSHOCK_4: (u16, u16, u16) = (0x054c, 0x09cc, GAMEPAD);
const XBOX: (u16, u16, u16) = (0x045e, 0x028e, GAMEPAD);
const G29: (u16, u16, u16) = (0x046d, 0xc24f, DRIVING);
const STICK: (u16, u16, u16) = (0x045e, 0x001b, FLIGHT);

/// The device is player 2, and `fixture.pad`.
fn with(model: (u16, u16, u16), owner: Option<Generation>) -> Fixture {
    let mut fixture = Fixture::mixed([owner, None]);
    let mut info = gamepad("device");
    (info.vendor_id, info.product_id, info.device_type) = model;
    fixture.pad = fixture.world.plug_device(fixture.den, info);
    fixture.world.run_for(seconds(3));
    fixture
}

fn played(fixture: &mut Fixture) -> Vec<Effect> {
    fixture.world.run_for(millis(5));
    let mut effects = untimed(fixture.world.effects(fixture.pad));
    effects.retain(|effect| !matches!(effect, Effect::PlayerIndex(_)));
    effects
}

fn last_wheel(fixture: &mut Fixture) -> Wheel {
    let Some(Effect::Wheel(wheel)) = played(fixture).pop() else { panic!("no wheel frame") };
    wheel
}

fn play(fixture: &mut Fixture, id: u8, force: Force) {
    let upload = RumbleCommand::UploadForce { id, force, delay: Duration::ZERO, length: None };
    fixture.world.rumble(fixture.office, 2, upload);
    fixture.world.rumble(fixture.office, 2, RumbleCommand::Play { id, count: 1 });
}

fn push(shape: Shape, direction: u16) -> Force {
    Force::Directional { shape, direction, envelope: Envelope::default() }
}

fn spring() -> Force {
    let mut axis = ConditionAxis::default();
    axis.positive_coefficient = 6000;
    axis.positive_saturation = 8000;
    Force::Condition { kind: Condition::Spring, axes: [axis; 2] }
}

fn sine() -> Force {
    let waveform = Waveform::Sine;
    let period = millis(80);
    push(Shape::Periodic { waveform, magnitude: 20_000, offset: 0, period, phase: 0 }, 0x4000)
}

fn report(length: usize, bytes: &[(usize, u8)]) -> Effect {
    let mut body = vec![0; length];
    bytes.iter().for_each(|&(offset, byte)| body[offset] = byte);
    Effect::SonyEffect(body)
}

#[test]
fn plain_rumble_reaches_sony_pads_as_their_own_reports() {
    let expected = [
        // The older rumble mode is twice as strong, so its levels are halved.
        (DUALSENSE, report(47, &[(0, 0x03), (3, 128)])),
        // Player 2 is red.
        (DUALSHOCK_4, report(31, &[(0, 0x03), (4, 255), (5, 0x40)])),
        (XBOX, Effect::Vibration(Vibration::rumble(u16::MAX, 0))),
    ];
    for (model, expected) in expected {
        let mut fixture = with(model, Some(Generation::V5_2));
        fixture.rumble_at((fixture.office, 2), u16::MAX, None);
        assert_eq!(played(&mut fixture), [expected]);
    }
}

#[test]
fn a_padlink_s_dualsense_rumbles_in_the_newer_mode_at_the_game_s_own_level() {
    let mut fixture = with(DUALSENSE, None);
    fixture.rumble_at((fixture.office, 2), u16::MAX, None);
    assert_eq!(played(&mut fixture), [report(47, &[(0, 0x02), (3, 255), (38, 0x04)])]);
}

#[test]
fn a_dualsense_report_is_passed_on_whole_or_as_much_as_the_pad_can_play() {
    let game = report(47, &[(0, 0x07), (1, 0x04), (2, 9), (10, 0x21), (44, 200)]);
    let expected = [
        (DUALSENSE, vec![game.clone()]),
        (DUALSHOCK_4, vec![report(31, &[(0, 0x03), (3, 9), (5, 200)])]),
        (XBOX, vec![Effect::Vibration(Vibration::rumble(0, 9 * 257)), Effect::GuideLed(78)]),
    ];
    for (model, expected) in expected {
        let mut fixture = with(model, None);
        fixture.world.set_effect(fixture.office, 2, &game);
        assert_eq!(played(&mut fixture), expected);
    }
}

#[test]
fn a_replugged_dualsense_gets_its_triggers_and_lightbar_back() {
    let mut fixture = with(DUALSENSE, None);
    fixture.world.set_effect(fixture.office, 2, &report(47, &[(0, 0x04), (10, 0x21)]));
    fixture.world.set_effect(fixture.office, 2, &report(47, &[(1, 0x04), (44, 200)]));
    fixture.world.unplug(fixture.pad);
    fixture.world.run_for(seconds(1));
    fixture.world.replug(fixture.pad);
    let both = report(47, &[(0, 0x04), (1, 0x04), (10, 0x21), (44, 200)]);
    assert_eq!(played(&mut fixture).pop(), Some(both));
}

#[test]
fn a_padlink_wheel_plays_a_push_and_a_spring_together_until_its_consumer_dies() {
    let mut fixture = with(G29, None);
    fixture.world.rumble(fixture.office, 2, RumbleCommand::Gain(0x8000));
    play(&mut fixture, 0, push(Shape::Constant { level: 20_000 }, 0xc000));
    play(&mut fixture, 1, spring());
    let frame = last_wheel(&mut fixture);
    assert_eq!((frame.directional, frame.force), (true, -10_000));
    assert_eq!((frame.condition, frame.effect_type), (true, effect_type::SPRING));
    assert_eq!((frame.positive_coefficient, frame.positive_saturation), (3000, 4000));

    fixture.world.cut_power(fixture.office);
    fixture.world.run_for(millis(495));
    let frame = last_wheel(&mut fixture);
    assert_eq!((frame.force, frame.condition, frame.keep_range), (0, false, true));
}

#[test]
fn a_padforge_wheel_keeps_the_push_and_gets_the_spring_as_centring() {
    let mut fixture = with(G29, Generation::ALL.last().copied());
    play(&mut fixture, 0, spring());
    play(&mut fixture, 1, push(Shape::Constant { level: 5000 }, 0x4000));
    let frame = last_wheel(&mut fixture);
    assert_eq!(
        (frame.force, frame.condition, frame.centering.spring_coefficient),
        (5000, false, 6000)
    );
}

#[test]
fn a_wave_is_sampled_only_for_a_wheel_that_cannot_play_it() {
    let mut fixture = with(G29, None);
    play(&mut fixture, 0, sine());
    let frame = last_wheel(&mut fixture);
    assert_eq!((frame.peak, frame.period_ms, frame.effect_type), (20_000, 80, effect_type::SINE));

    let mut fixture = with(G29, Some(Generation::V5_2));
    play(&mut fixture, 0, sine());
    fixture.world.run_for(millis(16));
    assert_eq!(last_wheel(&mut fixture).force, 20_000);
    fixture.world.run_for(millis(35));
    assert_eq!(last_wheel(&mut fixture).force, -20_000);
}

#[test]
fn a_joystick_gets_the_sum_of_its_pushes_with_a_direction() {
    let mut fixture = with(STICK, None);
    play(&mut fixture, 0, push(Shape::Constant { level: 9830 }, 0x4000));
    play(&mut fixture, 1, push(Shape::Constant { level: 9830 }, 0x8000));
    let Some(Effect::Vibration(frame)) = played(&mut fixture).pop() else { panic!("no vibration") };
    assert_eq!(
        (frame.effect_type, frame.magnitude, frame.direction),
        (effect_type::CONSTANT, 4243, 12_288)
    );
}

#[test]
fn a_silent_wheel_centres_and_its_pedals_go_back_to_their_own_ends() {
    let mut fixture = with(G29, None);
    for axes in [[900, 65_535, 65_000, 0], [900, 100, 30_000, 65_535]] {
        fixture.world.set_input(fixture.pad, |state| state.axes[..4].copy_from_slice(&axes));
        fixture.world.run_for(millis(10));
    }
    fixture.world.cut_power(fixture.den);
    fixture.world.run_for(millis(500));
    let shown = fixture.world.virtual_state(fixture.office, 2).unwrap();
    assert_eq!(shown.axes[..4], [32_768, 65_535, 65_535, 0]);
}

#[test]
fn rumble_stops_on_a_dualsense_whose_game_has_sent_reports_only_for_its_lights() {
    for owner in [None, Some(Generation::V5_2)] {
        let mut fixture = with(DUALSENSE, owner);
        fixture.world.set_effect(fixture.office, 2, &report(47, &[(1, 0x04), (44, 200)]));
        let motors = [u16::MAX, 0].map(|level| {
            fixture.rumble_at((fixture.office, 2), level, None);
            fixture.settle();
            fixture.world.pad_outputs(fixture.pad).motors[0] > 0
        });
        assert_eq!(motors, [true, false]);
    }
}

#[test]
fn a_padforge_gets_a_lost_stop_again_though_a_colour_has_followed_it() {
    let mut fixture = with(DUALSENSE, Some(Generation::V5_2));
    fixture.world.set_effect(fixture.office, 2, &report(47, &[(0, 0x03), (3, 200)]));
    fixture.settle();
    fixture.world.cut(fixture.office, fixture.den);
    fixture.world.set_effect(fixture.office, 2, &report(47, &[(0, 0x03)]));
    fixture.world.set_effect(fixture.office, 2, &report(47, &[(1, 0x04), (44, 200)]));
    fixture.settle();
    fixture.world.heal();
    fixture.world.run_for(millis(100));
    assert_eq!(fixture.world.pad_outputs(fixture.pad).motors, [0, 0]);
}

#[test]
fn a_wheel_that_padforge_does_not_list_is_pushed_by_a_vibration() {
    for wheel in [(0x046d, 0xc262, DRIVING), (0x044f, 0xb677, DRIVING)] {
        let mut fixture = with(wheel, Some(Generation::V5_2));
        play(&mut fixture, 0, push(Shape::Constant { level: 16_384 }, 0x4000));
        let Some(Effect::Vibration(frame)) = played(&mut fixture).pop() else {
            panic!("{wheel:x?}")
        };
        assert_eq!((frame.directional, frame.magnitude, frame.direction), (true, 5000, 8192));
    }
}

#[test]
fn a_padforge_s_dualshock_4_is_told_its_motors_and_colour_each_time() {
    let mut fixture = with(DUALSHOCK_4, Some(Generation::V5_2));
    let mut colour = vec![0x02, 0, 0, 0, 0, 1, 2, 3];
    colour.resize(31, 0);
    fixture.world.set_effect(
        fixture.office,
        2,
        &Effect::Vibration(Vibration::rumble(0x8080, 0x4040)),
    );
    fixture.world.set_effect(fixture.office, 2, &Effect::SonyEffect(colour));
    fixture.world.stop(fixture.office);

    let mut bodies = played(&mut fixture);
    bodies.dedup();
    let fields = bodies.iter().map(|effect| match effect {
        Effect::SonyEffect(body) => &body[3..8],
        other => panic!("{other:?}"),
    });
    let expected = [[0x40, 0x80, 0x40, 0, 0], [0x40, 0x80, 1, 2, 3], [0, 0, 1, 2, 3]];
    assert_eq!(Vec::from_iter(fields), expected);
}

#[test]
fn a_padforge_s_sinput_pad_is_given_its_player_number() {
    for (vendor, product) in [(0x2e8a, 0x10c6), (0x2e8a, 0x10e5), (0x38d2, 0x1014)] {
        let fixture = with((vendor, product, GAMEPAD), Some(Generation::V6_0));
        let effects = untimed(fixture.world.effects(fixture.pad));
        assert_eq!(effects.first(), Some(&Effect::PlayerIndex(2)));
    }
}

#[test]
fn a_trigger_that_the_game_makes_vibrate_runs_its_motor_only_while_it_is_pulled() {
    let mut fixture = Fixture::linked(1);
    let mut xbox_one = gamepad("device");
    xbox_one.trigger_rumble = true;
    fixture.pad = fixture.world.plug_device(fixture.den, xbox_one);
    fixture.settle();
    // The right trigger, at 30 Hz and a strength of 100, from halfway.
    let machine_gun = report(47, &[(0, 0x04), (10, 0x06), (11, 30), (12, 100), (13, 0x80)]);
    fixture.world.set_effect(fixture.office, 2, &machine_gun);

    let mut pull = |position| {
        fixture.world.set_input(fixture.pad, |state| state.axes[axis::RIGHT_TRIGGER] = position);
        played(&mut fixture).pop().map(|effect| match effect {
            Effect::Vibration(motors) => [motors.left_trigger, motors.right_trigger],
            other => panic!("{other:?}"),
        })
    };
    let on = Some([0, 100 * 257]);
    assert_eq!([20_000, 50_000, 0, 65_535].map(&mut pull), [None, on, Some([0, 0]), on]);

    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.run_for(millis(500));
    assert_eq!(played(&mut fixture).pop(), Some(Effect::Vibration(Vibration::rumble(0, 0))));
}
