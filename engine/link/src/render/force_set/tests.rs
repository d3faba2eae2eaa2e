//! How frames become forces, and how those are fitted to a device.

use std::time::Duration;

use crate::wire::output::ConditionAxis;

use super::*;

fn wheel(fill: impl FnOnce(&mut Wheel)) -> ForceSet {
    let mut frame = Wheel::default();
    fill(&mut frame);
    ForceSet::of_wheel(&frame)
}

fn spring(frame: &mut Wheel) {
    frame.condition = true;
    frame.effect_type = effect_type::SPRING;
    frame.condition_gain = 50;
    frame.positive_coefficient = 10_000;
    frame.negative_coefficient = -5000;
    frame.positive_saturation = 10_000;
    frame.negative_saturation = 5000;
    frame.offset = -10_000;
    frame.dead_band = 1000;
    frame.force = 700;
}

fn push(level: i16) -> DeviceForce {
    DeviceForce::Constant { level, direction: Direction::Steering }
}

#[test]
fn a_wheel_plays_the_condition_else_the_wave_else_the_force() {
    let axis = ConditionParams {
        coefficient: [16384, -8192],
        saturation: [32768, 16384],
        dead_band: 6554,
        center: -32767,
    };
    assert_eq!(wheel(spring).forces, [DeviceForce::steering(Condition::Spring, axis)]);
    let sine = wheel(|it| (it.effect_type, it.peak, it.force) = (effect_type::SINE, 9, 7));
    assert_eq!(sine.forces, [DeviceForce::wave(Waveform::Sine, 9, 1, Direction::Steering)]);
    assert_eq!(wheel(|it| (it.effect_type, it.force) = (effect_type::SINE, -7)).forces, [push(-7)]);
    assert_eq!(wheel(|it| it.auto_center = -1), ForceSet::default());
}

#[test]
fn both_flags_play_a_condition_and_a_constant_force() {
    let both = wheel(|it| {
        spring(it);
        it.directional = true;
    });
    assert_eq!(both.forces, [wheel(spring).forces[0], push(700)]);

    let mut frame = Vibration::rumble(0, 0);
    frame.condition = true;
    frame.directional = true;
    frame.effect_type = effect_type::DAMPER;
    let axis = ConditionAxis {
        positive_coefficient: 10_000,
        negative_saturation: u32::MAX,
        ..ConditionAxis::default()
    };
    frame.condition_axes.extend([ConditionAxis::default(), axis]);
    frame.magnitude = 10_000;
    frame.direction = 8192;
    let y = ConditionParams {
        coefficient: [32767, 0],
        saturation: [0, 65535],
        ..ConditionParams::default()
    };
    let axes = [ConditionParams::default(), y];
    let direction = Direction::Polar { centidegrees: 9000 };
    let damper = DeviceForce::Condition { kind: Condition::Damper, axes, direction };
    let expected = [damper, DeviceForce::Constant { level: 32767, direction }];
    assert_eq!(ForceSet::of_vibration(&frame, false).forces, expected);
}

#[test]
fn a_wheel_feels_a_joystick_s_force_by_the_sine_of_its_direction_and_the_gain() {
    let mut frame = Vibration::rumble(0, 0);
    frame.directional = true;
    frame.magnitude = 10_000;
    frame.gain = 51;
    for (direction, level) in [(0, 0), (8192, 6553), (4096, 4634), (24576, -6553)] {
        frame.direction = direction;
        assert_eq!(ForceSet::of_vibration(&frame, true).forces, [push(level)]);
    }
}

#[test]
fn centring_plays_on_top_of_the_game_s_force() {
    let set = wheel(|it| {
        it.force = 30_000;
        it.centering.level = 5000;
        it.centering.spring_coefficient = 10_000;
        it.centering.spring_saturation = 2000;
        it.centering.friction_saturation = 10_000;
    });
    let even = |kind, coefficient, saturation| {
        let coefficient = [coefficient; 2];
        let saturation = [saturation; 2];
        DeviceForce::steering(
            kind,
            ConditionParams { coefficient, saturation, ..ConditionParams::default() },
        )
    };
    let spring = even(Condition::Spring, 32767, 13107);
    assert_eq!(set.forces, [push(32767), spring, even(Condition::Friction, 32767, 65535)]);
}

#[test]
fn full_rumble_on_both_motors_takes_a_quarter_of_a_wheel_s_torque() {
    let magnitude = |force: &DeviceForce| match *force {
        DeviceForce::Wave { magnitude, .. } => magnitude,
        _ => panic!("{force:?}"),
    };
    assert_eq!(ForceSet::of_rumble([u16::MAX; 2]).forces.iter().map(magnitude).sum::<i16>(), 8190);
}

#[test]
fn a_wheel_with_only_a_constant_force_gets_sampled_waves_and_its_own_spring() {
    let set = wheel(spring).with(&ForceSet::of_rumble([16_000, 0])).with(&wheel(|it| it.force = 5));
    let basic = SupportedForces::matching(|kind| kind == ForceKind::Constant);
    let full = SupportedForces::matching(|_| true);
    for (time_us, level) in [(0, 5), (12_500, 1005), (87_500, -995)] {
        let expected = ForceSet { forces: vec![push(level)], auto_center: 32768 };
        assert_eq!(set.fit(&basic, Duration::from_micros(time_us)), expected);
    }
    assert_eq!(set.fit(&full, Duration::ZERO), set);
    assert_eq!([&basic, &full].map(|it| set.needs_sampling(it)), [true, false]);
}

#[test]
fn a_pad_rumbles_for_pushes_and_waves_but_not_for_a_spring() {
    let buzz = wheel(|it| (it.effect_type, it.peak, it.period_ms) = (effect_type::SQUARE, 100, 10));
    assert_eq!(wheel(|it| it.force = i16::MIN).with(&buzz).as_rumble(), [65535, 200]);
    assert_eq!(wheel(spring).as_rumble(), [0, 0]);
}
